import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { redisChanges } from "@oribi/oribi/mcp/redis";
import { createClient, createClientPool, createCluster, createSentinel } from "redis";
import { assert } from "../assert.ts";
import { freePort, tempDir, until } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { startDaemon, startRedis } from "./stream-support.ts";

const withRedis = needs("redis-server");
const [ONE, TWO] = ["app://notes/1", "app://notes/2"];

/** A feed on a connection of its own. `watch` gives the list of the URIs that it hears of. */
async function instance(context, { url }, clientOptions = {}) {
  const redis = await createClient({ url, ...clientOptions }).on("error", () => {}).connect();
  const errors = [];
  const changes = redisChanges(redis, { timeout: 500, onError: (error) => errors.push(error.message) });
  context.after(() => (changes.close(), redis.isOpen && redis.destroy()));
  async function watch(...uris) {
    const heard = [];
    for (const uri of uris) await changes({}, new Request("http://localhost"), () => heard.push(uri), uri);
    return heard;
  }
  return { redis, changes, errors, watch };
}

/** Stops the server's process while `work` runs. Its connections stay open, and the system accepts new ones. */
async function whileFrozen(redis, work) {
  const pid = Number(/process_id:(\d+)/.exec(await redis.info("server"))[1]);
  process.kill(pid, "SIGSTOP");
  try {
    let isDone = false;
    const working = work().finally(() => isDone = true);
    await Promise.all([working, until(() => isDone)]);
  } finally {
    process.kill(pid, "SIGCONT");
  }
}

test("with Redis frozen, publish ends, tells its own subscribers and queues nothing", withRedis, async (context) => {
  const server = await startRedis(context);
  const [near, far] = [await instance(context, server), await instance(context, server)];
  const [here, there] = [await near.watch(ONE, TWO), await far.watch(ONE, TWO)];
  await whileFrozen(near.redis, async () => {
    await Promise.all([near.changes.publish(ONE), near.changes.publish(ONE)]);
    assert.deepEqual(here, [ONE, ONE]);
    for (let count = 0; count < 1000; count++) await near.changes.publish(TWO);
    assert.deepEqual([here.length, there], [1002, []]);
  });

  await until(() => there.includes(TWO));
  // The two that were sent, and one for all the rest.
  assert.match(await far.redis.info("commandstats"), /cmdstat_publish:calls=3,/);
  there.length = 0;
  await near.changes.publish(TWO);
  await until(() => there.length);
  assert.deepEqual([there, near.errors], [[TWO], ["Redis did not answer a publication within 500 ms (timeout)"]]);
});

test("a first subscriber does not wait for a frozen Redis, and is caught up after it", withRedis, async (context) => {
  const server = await startRedis(context);
  const [reader, writer] = [await instance(context, server), await instance(context, server)];
  let heard;
  await whileFrozen(writer.redis, async () => void (heard = await reader.watch(ONE, TWO)));
  await until(() => heard.length === 2);
  await writer.changes.publish(TWO);
  await until(() => heard.length === 3);
  assert.deepEqual(heard, [ONE, TWO, TWO]);
  assert.deepEqual(reader.errors, ["Redis did not confirm the subscription within 500 ms (timeout)"]);
});

test("a publication that timed out is made up for when its connection is replaced", withRedis, async (context) => {
  const server = await startRedis(context);
  const [reader, writer] = [await instance(context, server), await instance(context, server)];
  const heard = await reader.watch(ONE);
  const id = String(await writer.redis.clientId());
  await reader.redis.sendCommand(["CLIENT", "PAUSE", "3000", "WRITE"]);
  await writer.changes.publish(ONE);
  assert.deepEqual([heard, writer.errors.length], [[], 1]);
  await reader.redis.sendCommand(["CLIENT", "KILL", "ID", id]);
  await reader.redis.sendCommand(["CLIENT", "UNPAUSE"]);
  await until(() => heard.length);
});

test("a client with socketTimeout keeps its subscriber through a quiet time", withRedis, async (context) => {
  const server = await startRedis(context);
  const writer = await instance(context, server);
  const reader = await instance(context, server, { socket: { socketTimeout: 300 } });
  const heard = await reader.watch(ONE);
  await sleep(600);
  assert.deepEqual(reader.errors, []);
  await writer.changes.publish(ONE);
  await until(() => heard.length);
});

test("a cluster or pool client is refused at set-up, as is an option that cannot be used", () => {
  const clients = {
    cluster: createCluster({ rootNodes: [] }),
    pool: createClientPool(),
  };
  for (const [kind, client] of Object.entries(clients)) {
    assert.throws(() => redisChanges(client), new RegExp(`Cannot use a ${kind} client .* from createClient`));
  }
  for (const timeout of [0, 1.5, Infinity, "1000"]) {
    assert.throws(() => redisChanges(createClient(), { timeout }), /timeout/);
  }
  assert.throws(() => redisChanges(createClient(), { chanel: "a" }), /"chanel" is not an option/);
});

test("a sentinel's client carries changes", withRedis, async (context) => {
  const [{ url }, port] = [await startRedis(context), await freePort()];
  const config = join(tempDir(context), "sentinel.conf");
  writeFileSync(config, `bind 127.0.0.1\nport ${port}\nsentinel monitor main 127.0.0.1 ${new URL(url).port} 1\n`);
  await startDaemon(context, port, "redis-server", [config, "--sentinel"]);
  const sentinel = createSentinel({ name: "main", sentinelRootNodes: [{ host: "127.0.0.1", port }] });
  const changes = redisChanges(await sentinel.on("error", () => {}).connect(), { timeout: 10_000, onError() {} });
  try {
    let isHeard = false;
    await changes({}, new Request("http://localhost"), () => isHeard = true, ONE);
    await (await instance(context, { url })).changes.publish(ONE);
    await until(() => isHeard);
  } finally {
    changes.close();
    await sentinel.destroy();
  }
});
