import { test } from "node:test";
import { mountHealth } from "@oribi/oribi/middleware";
import { serve } from "@oribi/oribi/serve";
import { assert } from "../assert.ts";
import { countTimers } from "../mcp/stream-support.ts";
import { until } from "../support/processes.ts";
import { actionOf } from "../support/requests.ts";

function healthy(options, appOptions) {
  const client = actionOf(() => "served", {}, appOptions);
  mountHealth(client.app, options);
  const ask = async (path = "/health/ready") => {
    const response = await client.send(path);
    assert.equal(response.headers.get("cache-control"), "no-store");
    return [response.status, await response.json()];
  };
  return { ...client, ask };
}

test("readiness follows the checks, liveness does not, and the cause goes to the log once an outage", async () => {
  const services = { isUp: true };
  const database = ({ services }) => services.isUp || Promise.reject(new Error("postgres://app:secret@db"));
  const { ask, errors } = healthy({ checks: { database, cache: () => {} } }, { services, development: true });
  const ready = [200, { status: "ready", checks: { database: "ok", cache: "ok" } }];
  const failing = [503, { status: "unavailable", checks: { database: "failed", cache: "ok" } }];
  for (const [isUp, expected] of [[true, ready], [false, failing], [false, failing], [true, ready], [false, failing]]) {
    services.isUp = isUp;
    assert.deepEqual(await ask(), expected);
    assert.deepEqual(await ask("/health/live"), [200, { status: "live" }]);
  }
  assert.deepEqual(errors(), ["postgres://app:secret@db", "postgres://app:secret@db"]);
});

test("a check fails by throwing, or by giving false or a response that is not ok", async () => {
  const checks = {
    throws: () => JSON.parse("{"),
    no: () => Promise.resolve(false),
    down: () => new Response("Down", { status: 502 }),
    up: () => new Response("Up"),
    zero: () => 0,
  };
  const [, body] = await healthy({ checks, path: "/internal/" }).ask("/internal/ready");
  assert.deepEqual(body.checks, { throws: "failed", no: "failed", down: "failed", up: "ok", zero: "ok" });
});

test("a check that hangs is given up, and requests that overlap share one run", async () => {
  const signals = [];
  const check = ({ signal }) => signals.push(signal) > 1 || new Promise(() => {});
  const { ask, errors } = healthy({ checks: { check }, timeout: 50 });
  const answers = await Promise.all([ask(), ask(), ask()]);
  assert.deepEqual(answers.map(([status]) => status), [503, 503, 503]);
  assert.deepEqual([signals.map(({ aborted }) => aborted), errors()], [[true], ["It took longer than 50 ms"]]);
  assert.equal((await ask())[0], 200);
});

test("a mistake in the options throws", () => {
  assert.throws(() => healthy({ checks: { database: Promise.resolve() } }), /check "database".*give a function/);
  assert.throws(() => healthy({ checks: [() => {}] }), /give an object/);
  assert.throws(() => healthy({ delay: 1 }), /"delay" is not an option/);
});

/** Holds back the timers of one delay, until the returned function is called. */
function holdTimers(context, delay) {
  const { setTimeout } = globalThis;
  const held = [];
  const release = () => {
    globalThis.setTimeout = setTimeout;
    return held.splice(0).map((run) => run()).length;
  };
  globalThis.setTimeout = (run, ms, ...rest) => ms === delay ? held.push(run) : setTimeout(run, ms, ...rest);
  context.after(release);
  return release;
}

for (const [shutdownDelay, delay] of [[undefined, 5000], [4321, 4321]]) {
  test(`a closing server is not ready, and serves for ${delay} ms more`, async (context) => {
    const server = await serve(healthy({ shutdownDelay }).app, { port: 0 });
    const ask = async (path, init) => {
      const response = await fetch(server.url + path, init);
      return [response.status, await response.json(), response.headers.get("connection") === "close"];
    };
    if (!shutdownDelay) assert.deepEqual(await ask("/health/ready"), [200, { status: "ready", checks: {} }, false]);
    const release = holdTimers(context, delay);
    const closed = server.close();
    assert.deepEqual(await ask("/health/ready"), [503, { status: "closing" }, true]);
    assert.deepEqual(await ask("/health/live"), [200, { status: "live" }, true]);
    assert.deepEqual(await ask("/", { method: "POST", body: "x" }), [200, "served", true]);
    assert.equal(release(), 1);
    await closed;
    await until(() => fetch(server.url).then(() => false, () => true));
  });
}

test("a server that nobody has asked whether it is ready closes at once", async (context) => {
  const waiting = countTimers(context, 5000);
  const server = await serve(healthy().app, { port: 0 });
  await (await fetch(`${server.url}/health/live`)).text();
  const closed = server.close();
  assert.equal(waiting(), 0);
  await closed;
});
