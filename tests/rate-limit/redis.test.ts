import { test } from "node:test";
import { createClient, createClientPool } from "redis";
import { Base, Controller, HttpError, Post } from "@oribi/oribi";
import { RateLimit } from "@oribi/oribi/rate-limit";
import { redisBackend } from "@oribi/oribi/redis";
import { assert } from "../assert.ts";
import { startRedis } from "../mcp/stream-support.ts";
import { startServer, until } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { appOf, problemOf } from "../support/requests.ts";
import { runtime } from "../support/runtimes.ts";
import { connect, HOUR, limitedApp, tally, times, withStatuses } from "./support.ts";

const withRedis = needs("redis-server");
const INSTANCE = "tests/rate-limit/instance.ts";

async function redisOf(context, options) {
  const hooks = [];
  context.after(async () => {
    for (const hook of hooks) await hook();
  });
  const reversed = { after: (hook) => hooks.unshift(hook) };
  const redis = await startRedis(reversed);
  const client = await connect(reversed, redis.url);
  const pid = Number(/process_id:(\d+)/.exec(await client.info("server"))[1]);
  const thaw = () => process.kill(pid, "SIGCONT");
  const freeze = () => {
    reversed.after(thaw);
    process.kill(pid, "SIGSTOP");
  };
  return { ...redis, ...reversed, client, freeze, thaw, backend: redisBackend(client, options) };
}

test("a Deno and a Bun process on one Redis share their budgets", withRedis, async (context) => {
  const { url, client, after } = await redisOf(context);
  const urls = await Promise.all(["deno", "bun"].map(async (which) => {
    const server = await startServer(which, INSTANCE, { env: { REDIS_URL: url } });
    after(server.stop);
    return server.url;
  }));
  const spread = (count, path, method) =>
    tally(times(count, async (at) => {
      const response = await fetch(urls[at % 2] + path, { method });
      await response.text();
      return response.status;
    }));
  assert.deepEqual(await spread(40, "/", "GET"), { 204: 10, 429: 30 });
  assert.deepEqual(await spread(12, "/right", "POST"), { 204: 12 });
  assert.deepEqual(await spread(40, "/guess", "POST"), { 401: 3, 429: 37 });

  // A later release must find these. The digest is that of "address:127.0.0.1".
  const keys = (await client.keys("*")).sort();
  assert.deepEqual(keys, [
    "oribi:v1:rooms:limit:Rooms.index:3600000:5cb01652e9d4c3a822628b8cb5cad545",
    "oribi:v1:rooms:limit:Rooms.signIn:failures:3600000:5cb01652e9d4c3a822628b8cb5cad545",
  ]);
  assert.deepEqual(await client.mGet(keys), ["40", String(3 * 2 ** 20)]);
  for (const key of keys) assert.ok(await client.pTTL(key) > 0);
});

test("while Redis is down a limited route gets 503, or counts in memory if it says so", withRedis, async (context) => {
  const { backend, client, stop, start } = await redisOf(context, { timeout: 60_000 });
  const strict = limitedApp({ limit: 2 }, { backend });
  const lenient = limitedApp({ limit: 2, fallback: "memory" }, { backend, name: "lenient" });
  assert.equal(await strict.status("/"), 200);
  await stop();
  await until(() => !client.isReady);

  const response = await strict.send("/");
  assert.equal(response.headers.get("retry-after"), "1");
  assert.equal((await problemOf(response, 503)).detail, "The rate limit cannot be checked. Try again in 1 second.");
  assert.equal(await strict.status("/"), 503);
  assert.deepEqual(strict.errors(), ["The Redis client has no connection"]);
  assert.deepEqual(await lenient.statuses(["/", "/", "/"]), [200, 200, 429]);

  await start();
  await until(() => client.isReady);
  assert.deepEqual(await strict.statuses(["/", "/", "/"]), [200, 200, 429]);
  assert.equal(await lenient.status("/"), 200);
});

test(
  "a frozen Redis costs one wait, is sent no more, and charges for no refused request",
  withRedis,
  async (context) => {
    const { backend, client, freeze, thaw } = await redisOf(context, { timeout: 500 });
    const { status, errors } = limitedApp({ limit: 1000 }, { backend });
    await until(async () => await status("/") === 200);
    await client.configResetStat();
    freeze();
    assert.deepEqual(await tally(times(5, () => status("/"))), { 503: 5 });
    assert.deepEqual(await tally(times(50, () => status("/"))), { 503: 50 });
    assert.deepEqual(errors(), ["Redis did not answer within 500 ms (timeout)"]);

    thaw();
    await until(async () => /cmdstat_eval:calls=10,/.test(await client.info("commandstats")));
    assert.deepEqual(await client.mGet(await client.keys("*")), ["1"]);
    await until(async () => await status("/") === 200);
  },
);

test("a sign-in that ends while Redis is frozen is answered, and counted afterwards", withRedis, async (context) => {
  const { backend, freeze, thaw, client } = await redisOf(context, { timeout: 500 });
  const gate = Promise.withResolvers();
  let started = 0;
  @Base("/")
  class Sessions extends Controller {
    @Post("/:password")
    @RateLimit({ limit: 2, per: HOUR, count: "failures" })
    async create() {
      started++;
      await gate.promise;
      if (!this.request.url.endsWith("/right")) throw new HttpError(401);
    }
  }
  const { status } = withStatuses(appOf([Sessions], { backend }));
  const signIn = (password) => status(`/${password}`, { method: "POST" });
  const pending = [signIn("right"), signIn("wrong")];
  await until(() => started === 2);
  freeze();
  gate.resolve();
  assert.deepEqual(await Promise.all(pending), [204, 401]);
  assert.equal(await signIn("right"), 503);
  thaw();
  await client.ping();
  await until(async () => await signIn("right") === 204);
  assert.deepEqual([await signIn("wrong"), await signIn("right")], [401, 429]);
});

test("a Redis that refuses to write admits nobody", withRedis, async (context) => {
  const { backend, client } = await redisOf(context, { timeout: 60_000 });
  const { status, errors } = limitedApp({ limit: 2 }, { backend });
  await client.configSet("maxmemory", "1");
  assert.equal(await status("/"), 503);
  assert.match(errors()[0], /OOM/);
});

test("a slip with the client or the backend is named", async () => {
  assert.throws(() => redisBackend(Promise.resolve()), /await the client/);
  assert.throws(() => redisBackend("redis://localhost"), /Cannot use this string/);
  assert.throws(() => redisBackend(createClientPool()), /Cannot use a pool/);
  assert.throws(() => redisBackend(createClient(), { timout: 1 }), /"timout" is not an option/);
  assert.throws(() => appOf([], { backend: createClient() }), /give redisBackend\(client\)/);
  const { status, errors } = limitedApp({ limit: 1 }, { backend: redisBackend(createClient()) });
  assert.deepEqual([await status("/"), errors()], [503, ["The Redis client is closed: call its connect()"]]);
});

const linux = process.platform === "linux" ? withRedis : { skip: "Workers need Linux" };

test("workers that have limits and no backend get one warning", linux, async (context) => {
  const { url, after } = await redisOf(context);
  const outputs = await Promise.all([undefined, url].map(async (REDIS_URL) => {
    const server = await startServer(runtime, INSTANCE, { args: ["-w", "2"], env: { REDIS_URL } });
    after(server.stop);
    await server.stop();
    return server.output().match(/Each of the 2 workers counts rate limits by itself/g)?.length;
  }));
  assert.deepEqual(outputs, [1, undefined]);
});
