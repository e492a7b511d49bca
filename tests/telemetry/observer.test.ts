import { AsyncLocalStorage } from "node:async_hooks";
import { test } from "node:test";
import { HttpError } from "@oribi/oribi";
import { openTelemetry } from "@oribi/oribi/telemetry";
import { assert } from "../assert.ts";
import { peerOf, serverOf } from "../mcp/memory-transport.ts";
import { rawClient } from "../mcp/support.ts";
import { until } from "../support/processes.ts";
import { listen } from "../support/serving.ts";
import { Clash, observed, partOf, postOf } from "./support.ts";

function watched(options?: object) {
  const [started, ended, errors] = [[], [], []];
  const observer = {
    start: (call) => started.push({ ...call }),
    error: (call, error) => errors.push([call.operation, error.message]),
    end: (call) => ended.push(call),
  };
  return { started, ended, errors, ...observed([observer], options) };
}

const fits = (actual, wanted) => assert.deepEqual(partOf(actual, wanted), wanted);

test("a request has its name as it starts, and its result as it ends", async () => {
  const { send, started, ended } = watched();
  const before = Date.now();
  await send("/rooms/7?view=full");
  const named = { kind: "http", method: "GET", target: "/rooms/7", route: "/rooms/:id", operation: "GET /rooms/:id" };
  fits(started[0], { ...named, outcome: undefined, clientIp: "192.0.2.7" });
  fits(ended[0], { ...named, outcome: "ok", status: 200, error: undefined, clientLeft: false });
  assert.equal(ended[0].action.name, "show");
  assert.ok(ended[0].startTime >= before && ended[0].duration > 0);
  assert.deepEqual([started.length, ended.length], [1, 1]);
});

test("every thrown error is on the ended call, and only an unhandled one reaches the error hook", async () => {
  const { send, ended, errors } = watched();
  for (const id of [404, 409, 500]) await send(`/rooms/${id}`);
  assert.deepEqual(ended.map(({ outcome, status, error }) => [outcome, status, error.constructor]), [
    ["refused", 404, HttpError],
    ["refused", 409, Clash],
    ["failed", 500, RangeError],
  ]);
  assert.deepEqual(errors, [["GET /rooms/:id", "postgres://app:hunter2@db"]]);
});

test("a route that answers at once still does", () => {
  const { app } = watched();
  assert.ok(app.fetch(new Request("http://app.test/rooms/7")) instanceof Response);
});

test("a request is named after the route that middleware sent it to, and is one call if it is retried", async () => {
  const retry = async (request, next) => {
    await next(new Request("http://app.test/rooms/500"));
    return await next(new Request(request.url.replace("/old", "/rooms")));
  };
  const { send, started, ended } = watched({ middleware: [retry] });
  await send("/old/7");
  assert.equal(started[0].operation, undefined);
  assert.equal(ended.length, 1);
  fits(ended[0], { target: "/old/7", operation: "GET /rooms/:id", outcome: "ok", error: undefined });
});

test("a made-up method or path gives no operation of its own", async () => {
  const { send, ended } = watched();
  await send("/nowhere");
  await send("/mcp", { method: "BREW" });
  assert.deepEqual(ended.map(({ operation }) => operation), [undefined, "* /mcp"]);
});

test("a call that is serialised whole shows no credential", async () => {
  const { send, ended } = watched();
  await send("/nowhere?key=hunter2", { headers: { authorization: "Bearer hunter2" } });
  assert.ok(!JSON.stringify(ended[0]).includes("hunter2"));
  assert.equal(ended[0].request.headers.get("authorization"), "Bearer hunter2");
});

test("a tool call is one call inside its request, with its route's status and error", async () => {
  const { client, started, ended, errors } = watched();
  await client.call("call_read_only", { name: "rooms_show", arguments: '{"id":500}' });
  assert.deepEqual(started.map(({ operation }) => operation), ["POST /mcp", "rooms_show"]);
  const [tool, request] = ended;
  fits(tool, { kind: "tool", method: "tools/call", outcome: "failed", status: 500, parent: request });
  fits(tool.message, { id: "1", version: "2026-07-28", proxy: "call_read_only", isError: true });
  fits(request, { outcome: "ok", messages: 1, error: undefined });
  assert.deepEqual(errors, [["rooms_show", tool.error.message]]);
});

test("a fault in the MCP server's own step belongs to its message, on any transport", async () => {
  const { app, ended, errors } = watched();
  const params = { name: "rooms_plan", arguments: { topic: "nothing" } };
  await serverOf(app).handle({ jsonrpc: "2.0", id: 1, method: "prompts/get", params }, peerOf(app));
  assert.equal(ended.length, 1);
  fits(ended[0], { kind: "prompt", outcome: "failed", status: 500, parent: undefined });
  assert.deepEqual(errors.map(([operation]) => operation), ["rooms_plan"]);
});

test("a probe is a call of its own", async () => {
  const { client, ended } = watched({ mcp: { authProbe: "/rooms/1" } });
  await client.call("rooms_remove", { id: 1 });
  assert.deepEqual(ended.map(({ kind, operation }) => `${kind} ${operation}`), [
    "probe GET /rooms/:id",
    "tool rooms_remove",
    "http POST /mcp",
  ]);
});

test("around gives the action, its stream and the end hook an async context, the first observer outermost", async () => {
  const storage = new AsyncLocalStorage();
  const seen = [];
  const inAction = () => seen.push(storage.getStore());
  const layer = (name) => ({ around: (_, run) => storage.run(`${storage.getStore() ?? ""}${name}`, run) });
  const { send, openGate } = observed([layer("a"), layer("b"), { end: inAction }], { inAction });
  openGate();
  await send("/rooms", postOf({}));
  await (await send("/rooms/export")).text();
  assert.deepEqual(seen, ["ab", "ab", "ab", "ab"]);
});

const fail = () => {
  throw new Error("Broken");
};
const reject = () => Promise.reject(new Error("Broken"));
const BROKEN = {
  ...Object.fromEntries(["start", "around", "arguments", "error", "end"].flatMap((hook) => [
    [`throws in ${hook}`, { [hook]: fail }],
    [`rejects in ${hook}`, { [hook]: reject }],
  ])),
  "throws after run": { around: (_, run) => [run(), fail()] },
  "runs twice": { around: (_, run) => [run(), run(), fail()] },
  "never runs": { around: () => {} },
  "runs late": { around: (_, run) => Promise.resolve().then(run) },
};

for (const [fault, broken] of Object.entries(BROKEN)) {
  test(`an observer that ${fault} is logged, and each call still runs once`, async () => {
    const ended = [];
    const { send, client, runs, logged } = observed([broken, { end: (call) => ended.push(call.status) }]);
    assert.equal((await send("/rooms", postOf({}))).status, 201);
    assert.equal((await send("/rooms/500")).status, 500);
    assert.equal((await client.data("rooms_remove", { id: 1 })).status, 204);
    assert.deepEqual(runs, ["create", "show", "remove"]);
    assert.deepEqual(ended, [201, 500, 204, 200]);
    assert.ok(logged.error.some((line) => line.startsWith("The observer at index 0 failed")));
  });
}

test("a request is answered when both an observer and the logger fail, and waits for no observer", async () => {
  const logger = { info: fail, warn: fail, error: fail };
  const { send } = observed([{ start: fail, end: reject }, { start: () => new Promise(() => {}) }], { logger });
  assert.equal((await send("/rooms/7")).status, 200);
});

test("what is no observer is refused at set-up", () => {
  assert.throws(() => observed([openTelemetry]), /index 0: call it, as in openTelemetry\(\)/);
  for (const wrong of [undefined, null, {}, { onEnd() {} }, { end: true }]) {
    assert.throws(() => observed([wrong]), /index 0: give an object with any of the functions start, /);
  }
});

test("a stream's call ends with its last chunk", async (t) => {
  const { app, ended, openGate } = watched();
  const response = await fetch(`${await listen(t, app)}/rooms/export`);
  assert.equal(ended.length, 0);
  openGate();
  assert.equal(await response.text(), "first\nlast\n");
  fits(ended[0], { outcome: "ok", status: 200, clientLeft: false });
});

test("a stream that breaks off has failed, over HTTP and as a tool", async () => {
  const { send, client, ended, errors, openGate } = watched();
  openGate();
  await assert.rejects((await send("/rooms/export?fails=true")).text());
  await client.call("rooms_export", { fails: true });
  fits(ended[0], { outcome: "failed", status: 200, clientLeft: false });
  fits(ended[1], { outcome: "failed", status: 500, clientLeft: false });
  assert.deepEqual([ended[0].error.message, ended[1].error.message], ["The disk is gone", "The disk is gone"]);
  assert.deepEqual(errors.map(([operation]) => operation), ["GET /rooms/export", "rooms_export"]);
});

test("a HEAD of a stream ends at once, and a body of known size keeps its length", async (t) => {
  const { app, ended } = watched();
  const url = await listen(t, app);
  await fetch(`${url}/rooms/export`, { method: "HEAD" });
  fits(ended[0], { operation: "HEAD /rooms/export", outcome: "ok" });
  const response = await fetch(`${url}/rooms/7`, { headers: { "accept-encoding": "identity" } });
  assert.equal(response.headers.get("content-length"), String((await response.text()).length));
});

test("an event stream's call ends when its client leaves", async (t) => {
  const { app, ended, openGate } = watched();
  const leave = new AbortController();
  const response = await fetch(`${await listen(t, app)}/rooms/events`, leave);
  await response.body.getReader().read();
  assert.equal(ended.length, 0);
  leave.abort();
  await until(() => ended.length);
  openGate();
  fits(ended[0], { outcome: "ok", status: 200, clientLeft: true });
});

for (const kind of ["http", "tool"]) {
  test(`a ${kind} call that stops because its client left is cancelled, and no error`, async (t) => {
    const { app, ended, errors, waiting } = watched();
    const url = await listen(t, app);
    const leave = new AbortController();
    const { signal } = leave;
    const sent = kind === "http"
      ? fetch(`${url}/rooms/wait`, { signal })
      : rawClient(url).open("tools/call", { name: "rooms_wait" }, { signal });
    await waiting;
    leave.abort();
    await assert.rejects(sent);
    await until(() => ended.length);
    fits(ended[0], { kind, outcome: "cancelled", status: 499, clientLeft: true });
    assert.deepEqual(errors, []);
  });
}

test("a WebSocket's call is its upgrade, and its later errors reach the error hook", async (t) => {
  const { app, ended, errors } = watched();
  const socket = new WebSocket(`${(await listen(t, app)).replace("http", "ws")}/rooms/chat`);
  await new Promise((resolve) => socket.onopen = resolve);
  fits(ended[0], { operation: "GET /rooms/chat", outcome: "ok", status: 101, clientIp: "127.0.0.1" });
  socket.send("Hello");
  await until(() => errors.length);
  socket.close();
  assert.deepEqual(errors, [["GET /rooms/chat", "Cannot chat"]]);
  assert.equal(ended.length, 1);
});
