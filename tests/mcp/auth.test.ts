import { test } from "node:test";
import { HttpError } from "@oribi/oribi";
import { LEGACY_VERSIONS, memoryChanges } from "@oribi/oribi/mcp";
import { assert } from "../assert.ts";
import { guarded, resourceMetadata, verdict, WELL_KNOWN } from "./auth-support.ts";

const authProbe = "/account/probe";
const ADMITTED = [200, null];
const INVALID = [401, 'Bearer error="invalid_token"'];
const SCOPE = 'Bearer error="insufficient_scope", scope="read write"';
const METADATA = `resource_metadata="http://localhost${WELL_KNOWN}/mcp"`;

const refusing = (status, challenge) => ({ name: "account_refuse", arguments: { status, challenge } });

test("authentication is on when any of its three options is set", () => {
  const all = [{}, { authCacheTtl: 1 }, { authProbe }, { authenticator: () => true }, { resourceMetadata }];
  assert.deepEqual(all.map((options) => guarded(options).mcp.authEnabled), [false, false, true, true, true]);
  assert.throws(() => guarded({ authProbe: "me" }), /Cannot use "me" as authProbe: give the path/);
  assert.throws(() => guarded({ authenticater: () => true }), /"authenticater"/);
});

test("with authentication off, a route's 401 and its scope challenge are tool errors", async () => {
  const { client, as } = guarded();
  assert.deepEqual(await verdict(client), ADMITTED);
  const result = await client.call("account_whoami");
  assert.deepEqual([result.isError, result.structuredContent.status], [true, 401]);
  assert.deepEqual(await verdict(as("a"), "tools/call", refusing(403, SCOPE)), ADMITTED);
});

test("a probe admits a token, a cookie or a key that the routes take", async () => {
  const { client, as } = guarded({ authProbe });
  for (const headers of [{ authorization: "Bearer a" }, { cookie: "id=a" }, { "x-api-key": "a" }]) {
    assert.equal((await client.with({ headers }).data("account_whoami")).body, "first");
  }
  assert.deepEqual(await verdict(client), [401, "Bearer"]);
  assert.deepEqual(await verdict(as("wrong")), INVALID);
  assert.deepEqual(await verdict(client.with({ headers: { "x-api-key": "wrong" } })), [401, "Bearer"]);
  assert.deepEqual(await verdict(client.with({ path: "/mcp?access_token=a" })), [401, "Bearer"]);
});

test("a refused caller learns nothing, whatever it sends and in any version", async () => {
  const { client } = guarded({ authProbe });
  for (const method of ["server/discover", "prompts/list", "resources/list", "no/such"]) {
    assert.equal((await client.send(method)).status, 401);
  }
  for (const version of LEGACY_VERSIONS) {
    assert.equal((await client.with({ version }).send("initialize", { protocolVersion: version })).status, 401);
  }
  assert.equal((await client.with({ path: "/rooms/1/mcp" }).send("tools/list")).status, 401);
  assert.equal((await client.post({ jsonrpc: "2.0", method: "notifications/initialized" })).status, 401);
  assert.equal((await client.post("{")).status, 401);
});

test("a probe's other refusals are challenges, and its failures are not", async () => {
  const ask = (query) => guarded({ authProbe: `/account/refuse?${new URLSearchParams(query)}` }).as("a");
  for (const status of [302, 400, 403]) assert.deepEqual(await verdict(ask({ status })), INVALID);
  assert.deepEqual(await verdict(ask({ status: 403, challenge: SCOPE })), [403, SCOPE]);
  for (const failure of [429, 500]) {
    const { status, headers } = await ask({ status: failure }).send("tools/list");
    assert.deepEqual([status, headers.get("www-authenticate"), headers.get("retry-after")], [503, null, "7"]);
  }
});

test("a probe that finds no GET route admits nobody, and says so once", async () => {
  for (const [path, status] of [["/acount", 404], ["/account/notes", 405]]) {
    const { as, logged } = guarded({ authProbe: path });
    assert.deepEqual([await verdict(as("a")), await verdict(as("b"))], [INVALID, INVALID]);
    assert.deepEqual(logged.warn, [
      `The authProbe "${path}" answered ${status}: check that it is the path of a GET route`,
    ]);
  }
});

test("an authenticator admits by returning true, and by nothing else", async () => {
  const answering = (authenticator) => verdict(guarded({ authenticator }).as("a"));
  assert.deepEqual(await answering((request) => request.headers.get("authorization") === "Bearer a"), ADMITTED);
  assert.deepEqual(await answering(() => Promise.resolve(true)), ADMITTED);
  for (const value of [false, undefined, "false", new Response(null, { status: 401 }), Promise.resolve(false)]) {
    assert.deepEqual(await answering(() => value), INVALID);
  }
});

test("an authenticator may throw its own refusal, and any other error is a logged 500", async () => {
  const throwing = (error) => guarded({ authenticator: () => Promise.reject(error) });
  const scope = new HttpError(403, undefined, { headers: { "www-authenticate": SCOPE } });
  assert.deepEqual(await verdict(throwing(new HttpError(401)).as("a")), INVALID);
  assert.deepEqual(await verdict(throwing(scope).as("a")), [403, SCOPE]);
  assert.deepEqual(await verdict(throwing(new HttpError(403, "Suspended")).as("a")), [403, null]);

  const { as, logged } = throwing(new Error("The directory is down"));
  const { status, body } = await as("a").send("tools/list");
  assert.equal(status, 500);
  assert.doesNotMatch(JSON.stringify(body), /directory/);
  assert.match(logged.error.join(), /The directory is down/);
});

test("with an authenticator and a probe, both must admit", async () => {
  const authenticator = (request) => request.headers.get("authorization") !== "Bearer b";
  const { as, state } = guarded({ authProbe, authenticator });
  assert.deepEqual([await verdict(as("b")), state.probes], [INVALID, 0]);
  assert.deepEqual([await verdict(as("wrong")), await verdict(as("a"))], [INVALID, ADMITTED]);
});

test("with only resourceMetadata, a request needs some credential and the routes judge it", async () => {
  const { client, as } = guarded({ resourceMetadata });
  const missing = [401, `Bearer scope="read", ${METADATA}`];
  assert.deepEqual(await verdict(client), missing);
  assert.deepEqual(await verdict(client.with({ headers: { authorization: "" } })), missing);
  assert.deepEqual(await verdict(as("wrong")), ADMITTED);
  assert.deepEqual(
    await verdict(as("wrong"), "tools/call", { name: "account_whoami" }),
    [401, `Bearer error="invalid_token", scope="read", ${METADATA}`],
  );
});

test("a route's 401 is a challenge, by whichever way the route was reached", async () => {
  const { as, mcp } = guarded({ authenticator: () => true });
  mcp.watch("app://me", memoryChanges());
  const requests = [
    ["tools/call", { name: "account_whoami" }],
    ["tools/call", { name: "call_read_only", arguments: { name: "account_whoami" } }],
    ["tools/call", { name: "call_tool", arguments: { name: "account_note" } }],
    ["prompts/get", { name: "account_greeting" }],
    ["resources/read", { uri: "app://me" }],
  ];
  for (const client of [as("wrong"), ...LEGACY_VERSIONS.map((version) => as("wrong").with({ version }))]) {
    for (const request of requests) assert.deepEqual(await verdict(client, ...request), INVALID);
  }
  const notifications = { resourceSubscriptions: ["app://me"] };
  assert.deepEqual(await verdict(as("wrong"), "subscriptions/listen", { notifications }), INVALID);
});

test("a route's 403 is a tool error, unless it asks for a scope", async () => {
  const client = guarded({ authProbe, resourceMetadata }).as("a");
  for (const challenge of [undefined, 'Bearer error="invalid_request"', 'Basic realm="insufficient_scope"']) {
    const result = await client.request("tools/call", refusing(403, challenge));
    assert.deepEqual([result.isError, result.structuredContent.status], [true, 403]);
  }
  const proxied = { name: "call_read_only", arguments: refusing(403, SCOPE) };
  for (const params of [refusing(403, SCOPE), proxied]) {
    assert.deepEqual(await verdict(client, "tools/call", params), [403, `${SCOPE}, ${METADATA}`]);
  }
});

test("a challenge keeps what the route's own says, however that is written", async () => {
  const client = guarded({ authProbe, resourceMetadata }).as("a");
  const described = String.raw`error="invalid_token", error_description="Not \"a\", or b"`;
  const cases = [
    [403, "bearer Error=insufficient_scope,scope = write", 'error="insufficient_scope", scope="write"'],
    [403, `Basic realm="x", ${SCOPE}`, 'error="insufficient_scope", scope="read write"'],
    [401, `Bearer ${described}`, `${described}, scope="read"`],
    [401, 'Basic realm="x"', 'error="invalid_token", scope="read"'],
  ];
  for (const [status, own, kept] of cases) {
    assert.deepEqual(await verdict(client, "tools/call", refusing(status, own)), [
      status,
      `Bearer ${kept}, ${METADATA}`,
    ]);
  }
});

test("a 401 after the stream has begun is a tool error, and the caller is examined again", async () => {
  const { as, state } = guarded({ authProbe });
  const params = { name: "account_late", _meta: { progressToken: 1 } };
  const { result, notifications } = await as("a").send("tools/call", params);
  assert.deepEqual([notifications.length, result.isError, result.structuredContent.status], [1, true, 401]);
  await as("a").tools();
  assert.equal(state.probes, 2);
});

test("a batch is challenged only while none of it has run, so that a retry repeats nothing", async () => {
  const { as, state } = guarded({ authProbe });
  const post = (...calls) =>
    as("a").with({ version: "2025-03-26" })
      .post(calls.map((params, id) => ({ jsonrpc: "2.0", id, method: "tools/call", params })));
  const note = { name: "account_note" };
  assert.deepEqual([(await post(refusing(403, SCOPE), note)).status, state.notes], [403, 0]);

  const response = await post(note, refusing(403, SCOPE), refusing(401));
  const statuses = (await response.json()).map(({ result }) => JSON.parse(result.content[0].text).status);
  assert.deepEqual([response.status, statuses, state.notes], [200, [200, 403, 401], 1]);
});

test("a page of an allowed origin needs no token for its preflight, and can read the challenge", async () => {
  const origin = "https://agent.example.com";
  const { app, client } = guarded({ authProbe, allowedOrigins: [origin] });
  const preflight = await app.fetch(new Request("http://localhost/mcp", { method: "OPTIONS", headers: { origin } }));
  assert.equal(preflight.status, 204);
  const { status, headers } = await client.with({ headers: { origin } }).send("tools/list");
  const names = ["www-authenticate", "access-control-allow-origin", "access-control-expose-headers"];
  assert.deepEqual([status, ...names.map((name) => headers.get(name))], [401, "Bearer", origin, "WWW-Authenticate"]);
});

test("a challenge survives onError", async () => {
  const onError = ({ status }) => Response.json({ failed: true }, { status });
  const { status, headers, body } = await guarded({ authProbe }, { onError }).client.send("tools/list");
  assert.deepEqual([status, headers.get("www-authenticate"), body], [401, "Bearer", { failed: true }]);
});
