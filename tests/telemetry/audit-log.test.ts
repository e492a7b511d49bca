import { test } from "node:test";
import { Base, Before, Controller, Get, param, redirect, t } from "@oribi/oribi";
import { apiKey, Authenticate, Scopes } from "@oribi/oribi/auth";
import { requestId } from "@oribi/oribi/middleware";
import { auditLog } from "@oribi/oribi/telemetry";
import { assert } from "../assert.ts";
import { observed, partOf, postOf } from "./support.ts";

const key = apiKey({
  header: "X-API-Key",
  verify: (key) => key === "hunter2" ? { id: "ada", scopes: [], key } : undefined,
});

@Base("/notes")
@Authenticate(key)
class Notes extends Controller {
  @Get("/")
  index() {
    return [];
  }

  @Get("/all")
  @Scopes("admin")
  all() {
    return [];
  }
}

@Base("/legacy")
class Legacy extends Controller {
  @Before({ only: ["page"] })
  signIn() {
    return redirect("/sign-in");
  }

  @Get("/page")
  page() {}

  @Get("/find", { params: { badge: param(t.String(), { header: "X-Badge" }), q: t.String() } })
  find() {}
}

function audited(options?: object, appOptions?: object) {
  const records = [];
  const app = observed([auditLog((record) => records.push(record), options)], appOptions);
  /** Checks that exactly these records have come since the last check. */
  const expect = (...wanted) => {
    const found = records.splice(0);
    assert.deepEqual(found.map((record, at) => partOf(record, wanted[at] ?? record)), wanted);
    assert.ok(!JSON.stringify(found).includes("hunter2"), JSON.stringify(found));
    return found[0];
  };
  return { ...app, records, expect };
}

test("the records of a request and of a tool call, in full", async () => {
  const middleware = [requestId({ generate: () => "r1" })];
  const { send, client, records } = audited({}, { controllers: [Notes], middleware });
  const headers = { "x-api-key": "hunter2" };
  await send("/notes?page=2", { headers });
  await client.with({ headers }).call("call_read_only", { name: "notes_index" });
  const common = { version: 1, action: "notes.index", caller: "ada", outcome: "ok", status: 200, requestId: "r1" };
  assert.deepEqual(records.map(({ time: _, duration: __, scheme: ___, ...rest }) => rest), [
    { ...common, kind: "http", method: "GET", target: "/notes", operation: "GET /notes", clientIp: "192.0.2.7" },
    {
      ...common,
      kind: "tool",
      method: "tools/call",
      target: "notes_index",
      operation: "notes_index",
      server: "/mcp",
      proxy: "call_read_only",
    },
  ]);
  for (const { time, duration, scheme } of records) {
    assert.equal(new Date(time).toISOString(), time);
    assert.ok(duration >= 0 && typeof scheme === "string" && scheme === records[0].scheme);
  }
});

test("each refused request has a record", async () => {
  const block = (request, next) => request.headers.has("x-block") ? new Response(null, { status: 451 }) : next();
  const { send, expect } = audited({}, { controllers: [Notes], middleware: [block] });
  await send("/nowhere?token=hunter2");
  await send("/rooms/7", { method: "PUT" });
  await send("/rooms/seven");
  await send("/rooms/7", { headers: { "x-block": "1" } });
  await send("/notes", { headers: { cookie: "id=hunter2", authorization: "Bearer hunter2" } });
  await send("/notes/all", { headers: { "x-api-key": "hunter2" } });
  const outcome = "refused";
  expect(
    { outcome, status: 404, target: "/nowhere", operation: undefined },
    { outcome, status: 405, method: "PUT" },
    { outcome, status: 400, error: "InvalidParamError" },
    { outcome, status: 451, action: "rooms.show" },
    { outcome, status: 401, action: "notes.index", caller: undefined },
    { outcome, status: 403, action: "notes.all", caller: "ada" },
  );
});

test("each refused tool call has one record, under the name that was asked for", async () => {
  const visible = ({ name }) => name !== "rooms_create";
  const { client, expect, runs } = audited({}, { controllers: [Legacy], mcp: { visible } });
  const refused = { kind: "tool", outcome: "refused" };
  const unknown = { ...refused, status: 404, reason: "unknown_name" };
  const cases = [
    ["rooms_burn", {}, { ...unknown, target: "rooms_burn", operation: undefined }],
    ["call_tool", { name: "rooms_burn" }, { ...unknown, target: "rooms_burn", proxy: "call_tool" }],
    ["rooms_create", {}, { ...unknown, action: "rooms.create" }],
    ["call_read_only", { name: "rooms_remove" }, { ...refused, operation: "rooms_remove", reason: "wrong_proxy" }],
    ["call_tool", { name: "call_tool" }, { ...refused, status: 403, reason: "wrong_proxy" }],
    ["call_tool", {}, { ...refused, status: 400, operation: "call_tool" }],
    ["rooms_remove", 7, { ...refused, status: 400, operation: "rooms_remove" }],
    ["rooms_remove", { id: "seven" }, { ...refused, status: 400, error: "InvalidParamError" }],
    ["legacy_page", {}, { ...refused, status: 302, reason: "skipped" }],
  ];
  for (const [name, args, wanted] of cases) {
    await client.send("tools/call", { name, arguments: args });
    expect(wanted);
  }
  await client.with({ headers: { "mcp-name": "other" } }).open("tools/call", { name: "rooms_remove" });
  expect({ ...refused, status: 400, operation: "rooms_remove" });
  assert.deepEqual(runs, []);
});

test("a tool call without a credential or a scope has one record", async () => {
  const { client, expect } = audited({}, { controllers: [Notes] });
  await client.send("tools/call", { name: "notes_index" });
  expect({ outcome: "refused", status: 401, caller: undefined });
  await client.with({ headers: { "x-api-key": "hunter2" } }).send("tools/call", { name: "notes_all" });
  expect({ kind: "tool", outcome: "refused", status: 403, caller: "ada" });
});

test("what the MCP server refuses before it has a message is recorded as its request, and a probe is not", async () => {
  const authenticator = (request) => request.headers.has("authorization");
  const { client, expect } = audited({}, { mcp: { authenticator, authProbe: "/rooms/1" } });
  const known = client.with({ headers: { authorization: "Bearer hunter2" } });
  await client.open("tools/call", { name: "rooms_show" });
  await known.with({ headers: { origin: "https://other.test" } }).open("tools/list");
  await known.post('{"password":hunter2');
  await known.call("rooms_show", { id: 1 });
  const door = { kind: "http", operation: "POST /mcp", outcome: "refused" };
  expect({ ...door, status: 401 }, { ...door, status: 403 }, { ...door, status: 400 }, { kind: "tool", status: 200 });
});

test("prompts, resources, the server's own tools and other messages have records", async () => {
  const { client, expect } = audited();
  await client.request("prompts/get", { name: "rooms_plan", arguments: { topic: "lunch" } });
  await client.refusal("prompts/get", { name: "rooms_nap" });
  await client.request("resources/read", { uri: "app://rooms/7?token=hunter2" });
  await client.refusal("resources/read", { uri: "app://ada:hunter2@halls/7" });
  await client.call("list_toolboxes");
  await client.tools();
  await client.refusal("rooms/burn");
  await client.post({ jsonrpc: "2.0", method: "tools/call", params: { name: "rooms_remove" } });
  expect(
    { kind: "prompt", operation: "rooms_plan", action: "rooms.plan", outcome: "ok" },
    { kind: "prompt", target: "rooms_nap", status: 404, reason: "unknown_name" },
    { kind: "resource", target: "app://rooms/7", operation: "app://rooms/{id}{?token}", outcome: "ok" },
    { kind: "resource", target: "app://halls/7", status: 404, reason: "unknown_name" },
    { kind: "tool", operation: "list_toolboxes", outcome: "ok", status: 200 },
    { kind: "mcp", operation: "tools/list", outcome: "ok" },
    { kind: "mcp", target: "rooms/burn", operation: undefined, status: 404 },
    { kind: "mcp", operation: undefined, status: 202 },
  );
});

test("a call that ends with a question is neither a success nor a refusal", async () => {
  const { client, expect } = audited({}, { mcp: { secrets: ["a secret of at least thirty-two characters"] } });
  await client.with({ capabilities: { elicitation: { form: {} } } }).call("rooms_ask");
  expect({ operation: "rooms_ask", outcome: "asked", status: 200, error: undefined });
});

test("each message of a batch has a record, those past its limit too", async () => {
  const { client, expect } = audited({}, { limits: { batchBytes: 300 } });
  const batch = [1, 500, 3].map((id) => ({
    jsonrpc: "2.0",
    id,
    method: "tools/call",
    params: { name: "rooms_show", arguments: { id } },
  }));
  await client.with({ version: "2025-03-26" }).post(batch);
  expect(
    { operation: "rooms_show", outcome: "ok" },
    { operation: "rooms_show", outcome: "failed", error: "RangeError" },
    { operation: "rooms_show", outcome: "refused", status: 400 },
  );
});

test("a path or a URI with a secret param is recorded as its template", async () => {
  const { send, client, expect } = audited({ arguments: true });
  await send("/rooms/invitations/hunter2");
  await client.request("resources/read", { uri: "app://invitations/hunter2" });
  const args = { token: "[REDACTED]" };
  expect({ target: "/rooms/invitations/:token", arguments: args }, {
    target: "app://invitations/{token}",
    arguments: args,
  });
});

test("arguments are recorded only when asked, as they came, and alike for a request and a tool", async () => {
  const body = {
    author: "Ada",
    Password: "hunter2",
    guests: [{ api_key: "hunter2", date_of_birth: "hunter2", shipping: 1 }],
    extra: '{"accessToken":"hunter2"}',
  };
  const hidden = "[REDACTED]";
  const shown = {
    author: "Ada",
    Password: hidden,
    guests: [{ api_key: hidden, date_of_birth: hidden, shipping: 1 }],
    extra: { accessToken: hidden },
  };
  const choices = [[undefined], [true, { body: shown }], [() => false], [(call) => !!call.action, { body: shown }]];
  for (const [asked, wanted] of choices) {
    const { send, client, expect } = audited({ arguments: asked, redact: ["dateOfBirth"] });
    await send("/rooms", postOf(body));
    await client.call("rooms_create", { body });
    await client.call("call_tool", { name: "rooms_create", arguments: JSON.stringify({ body }) });
    expect(...Array(3).fill({ status: 201, arguments: wanted }));
  }
});

test("a param from a header is never among the arguments", async () => {
  const { send, client, expect } = audited({ arguments: true }, { controllers: [Legacy] });
  await send("/legacy/find?q=tea", { headers: { "x-badge": "hunter2" } });
  await client.call("legacy_find", { q: "tea", "X-Badge": "hunter2" });
  await client.call("legacy_find", { q: "tea", badge: "hunter2" });
  expect(...Array(3).fill({ arguments: { q: "tea" } }));
});

test("a record stays small, and plain JSON, whatever the client sends", async () => {
  const { send, client, records } = audited({ arguments: true });
  const long = "x".repeat(50_000);
  const wide = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`field${at}`, long.slice(0, 100)]));
  const deep = JSON.parse("[".repeat(100) + "]".repeat(100));
  const legacy = client.with({ version: "2025-11-25" });
  await send(`/${long}`);
  await legacy.send(long);
  await legacy.send("tools/call", { name: long, arguments: { [long]: long, long, deep, list: Array(50_000).fill(0) } });
  await send("/rooms", postOf(wide));
  await send("/rooms", { ...postOf({}), body: '{"big":123456789012345678901234567890}' });
  assert.equal(records.length, 5);
  for (const record of records) {
    assert.ok(JSON.stringify(record).length < 10_000);
    assert.deepEqual(JSON.parse(JSON.stringify(record)), record);
  }
});

test("skip leaves calls out, and costs no record when it throws", async () => {
  const { send, expect, logged } = audited({ skip: (call) => call.action.name === "show" });
  await send("/rooms/7");
  await send("/nowhere");
  expect({ status: 404 });
  await new Promise((resolve) => setTimeout(resolve));
  assert.match(logged.error[0], /The observer at index 0 failed/);
});

test("a response does not wait for its write, flush does, and a write that fails is logged", async () => {
  const write = Promise.withResolvers();
  const audit = auditLog(() => write.promise);
  const { send, logged } = observed([audit]);
  assert.equal((await send("/rooms/7")).status, 200);
  const flushed = audit.flush().then(() => "flushed");
  assert.equal(await Promise.race([flushed, new Promise((resolve) => setTimeout(resolve, 0, "waiting"))]), "waiting");
  write.reject(new Error("The disk is full"));
  await flushed;
  assert.match(logged.error.join(), /The disk is full/);
});

test("wrong options are refused", () => {
  assert.throws(() => auditLog(), /needs a function/);
  assert.throws(() => auditLog(() => {}, { args: true }), /"args" is not an option of auditLog/);
  assert.throws(() => auditLog(() => {}, { redact: [""] }), /give a list of names/);
});
