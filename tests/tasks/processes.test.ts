import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Base, Before, Controller, Post } from "@oribi/oribi";
import { redisBackend } from "@oribi/oribi/redis";
import { Background, mountTasks } from "@oribi/oribi/tasks";
import { assert } from "../assert.ts";
import { startRedis } from "../mcp/stream-support.ts";
import { connect } from "../rate-limit/support.ts";
import { startServer, tempDir, until } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { appOf } from "../support/requests.ts";
import { runtime } from "../support/runtimes.ts";

const PATIENCE = 150_000;
const withRedis = needs("redis-server");
const headers = { "x-api-key": "the-token", "x-tenant": "secret-tenant", prefer: "respond-async" };

async function deployment(t) {
  const redis = await startRedis(t, "--appendonly", "yes");
  const RUNS = join(tempDir(t), "runs");
  writeFileSync(RUNS, "");
  const launch = async (which, options = {}, env = {}) => {
    const started = await startServer(which, "tests/tasks/instance.ts", {
      ...options,
      env: { RUNS, REDIS_URL: redis.url, ...env },
    });
    t.after(started.stop);
    return started;
  };
  const ready = (output) => output.includes("is running jobs") && "jobs:";
  return {
    redis,
    server: (which = runtime) => launch(which),
    jobs: (which = runtime, env = {}) => launch(which, { args: ["--jobs"], ready }, env),
    runs: () => readFileSync(RUNS, "utf8").split("\n").filter(Boolean).map((line) => line.split(" ")),
  };
}

async function send({ url }, method, path) {
  const response = await fetch(url + path, { method, headers });
  return { status: response.status, body: await response.json().catch(() => ({})) };
}

const endOf = (server, id) =>
  until(async () => [(await send(server, "GET", `/tasks/${id}`)).body].find((it) => it.result), PATIENCE);

test(
  "1,000 tasks outlast a killed job process and a restart of Redis, and none runs twice that must not",
  withRedis,
  async (t) => {
    const { redis, server, jobs, runs } = await deployment(t);
    const [one, other, doomed] = await Promise.all([
      server("deno"),
      server("bun"),
      jobs(),
      jobs(runtime === "bun" ? "deno" : "bun"),
    ]);
    const accepted = new Map();
    let next = 0;
    const submitting = Promise.all(Array.from({ length: 8 }, async (_, client) => {
      for (let at; (at = next++) < 1000;) {
        const method = at % 2 ? "POST" : "PUT";
        const { body } = await until(async () => {
          const answer = await send(client % 2 ? one : other, method, "/work?wait=60");
          assert.ok([202, 503].includes(answer.status), JSON.stringify(answer));
          return answer.status === 202 && answer;
        }, PATIENCE);
        accepted.set(body.id, method);
      }
    }));

    // It dies just after it has begun a job that must run once.
    const isFresh = ([id, pid]) => pid === String(doomed.child.pid) && accepted.get(id) === "POST";
    await until(() => runs().length > 150 && runs().slice(-2).some(isFresh), PATIENCE);
    process.kill(doomed.child.pid, "SIGKILL");
    await until(() => runs().length > 400, PATIENCE);
    await redis.stop();
    await redis.start();
    await submitting;

    const counts = { completed: 0, failed: 0 };
    for (const [id, method] of accepted) {
      const { state, error } = await endOf(one, id);
      counts[state]++;
      if (state === "failed") assert.match(`${method} ${error}`, /^POST .*may have run/);
    }
    const timesRun = Map.groupBy(runs(), ([id]) => id);
    assert.deepEqual([...accepted].filter(([id, method]) => method === "POST" && timesRun.get(id)?.length > 1), []);
    assert.equal(counts.completed + counts.failed, 1000);
    assert.ok(counts.failed <= 20, `${counts.failed} failed`);
  },
);

for (const signal of ["SIGKILL", "SIGTERM"]) {
  test(
    `after ${signal} an idempotent job runs elsewhere, and any other says that it may have run`,
    withRedis,
    async (t) => {
      const { server, jobs, runs } = await deployment(t);
      const [api, first] = await Promise.all([server(), jobs()]);
      const [once, again] = await Promise.all(
        ["POST", "PUT"].map(async (method) => (await send(api, method, "/work?wait=600000")).body.id),
      );
      await until(() => runs().length === 2, PATIENCE);
      process.kill(first.child.pid, signal);
      assert.equal(await first.exited, signal === "SIGTERM" ? 0 : null);
      await jobs(runtime, { HURRY: "1" });

      assert.match((await endOf(api, once)).error, /It may have run/);
      const { body } = await send(api, "GET", (await endOf(api, again)).result);
      assert.deepEqual([body, runs().length], [{
        id: again,
        attempt: signal === "SIGTERM" ? 1 : 2,
        tenant: "secret-tenant",
      }, 3]);
    },
  );
}

test(
  "Redis holds no token and no header, a cancellation reaches the job's process, and an outage is a 503",
  withRedis,
  async (t) => {
    const { redis, server, jobs, runs } = await deployment(t);
    const [api, worker] = await Promise.all([server(), jobs()]);
    const { id } = (await send(api, "POST", "/work?wait=600000")).body;
    await until(() => runs().length === 1, PATIENCE);
    const client = await connect(t, redis.url);
    const record = await client.hGetAll(`oribi:v1:work:tasks:${id}`);
    assert.equal(JSON.parse(record.state).version, 1);
    assert.equal(JSON.parse(record.input).caller.id, "ada");
    assert.doesNotMatch(JSON.stringify(record), /the-token|secret-tenant/);

    await send(api, "DELETE", `/tasks/${id}`);
    await until(() => worker.output().includes(`aborted ${id}`), PATIENCE);
    await redis.stop();
    assert.deepEqual([
      (await send(api, "POST", "/work?wait=0")).status,
      (await send(api, "GET", `/tasks/${id}`)).status,
    ], [503, 503]);
    assert.deepEqual([await api.stop(), await worker.stop()], [0, 0]);
  },
);

test("with a backend, a route whose filter may need headers needs secrets", withRedis, async (t) => {
  @Base("/own")
  class Own extends Controller {
    @Before()
    authenticate() {}

    @Post("/")
    @Background()
    run() {}
  }
  const { app } = appOf([Own], { backend: redisBackend(await connect(t, (await startRedis(t)).url)) });
  assert.throws(() => mountTasks(app), /Own\.run in the background: .* the option secrets/);
});
