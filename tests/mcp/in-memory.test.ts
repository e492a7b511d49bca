import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { Base, Controller, Get, t } from "@oribi/oribi";
import { Mcp, mcpCall, memoryChanges } from "@oribi/oribi/mcp";
import { assert } from "../assert.ts";
import { until } from "../support/processes.ts";
import { MemoryTransport, peerOf, serverOf } from "./memory-transport.ts";
import { MODERN, mounted } from "./support.ts";

const NOTE = "app://notes/{id}";

function setUp(options = {}) {
  const events = [];
  @Base("/notes")
  class Notes extends Controller {
    @Get("/:id", { params: { id: t.Integer() } })
    @Mcp({ resource: NOTE, subscribe: true })
    show({ id }) {
      events.push(`show ${id}`);
      mcpCall(this).progress(1, 2);
      return { id, key: this.request.headers.get("x-api-key") };
    }

    @Get("/wait")
    async wait() {
      events.push("waiting");
      await new Promise((resolve) => this.signal.addEventListener("abort", resolve));
      events.push(`cancelled ${mcpCall(this).cancelled}`);
    }
  }
  return { ...mounted([Notes], options), events };
}

async function connect(context, app, version, headers = {}) {
  const options = version === MODERN ? { versionNegotiation: { mode: { pin: MODERN } } } : {};
  const client = new Client({ name: "test", version: "1.0.0" }, options);
  await client.connect(new MemoryTransport(app, headers));
  context.after(() => client.close());
  assert.equal(client.getNegotiatedProtocolVersion(), version);
  return client;
}

const show = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "notes_show", arguments: { id: 7 } } };

for (const version of [MODERN, "2025-11-25"]) {
  test(`without HTTP, a client of ${version} calls a tool with its credentials and hears its progress`, async (context) => {
    const client = await connect(context, setUp().app, version, { "x-api-key": "mine" });
    const progress = [];
    const result = await client.callTool(show.params, { onprogress: (report) => progress.push(report) });
    assert.deepEqual(result.structuredContent, { status: 200, body: { id: 7, key: "mine" } });
    assert.deepEqual(progress, [{ progress: 1, total: 2 }]);
  });

  test(`without HTTP, a client of ${version} cancels a call`, async (context) => {
    const { app, events } = setUp();
    const client = await connect(context, app, version);
    const abort = new AbortController();
    const call = client.callTool({ name: "notes_wait" }, { signal: abort.signal });
    await until(() => events.length);
    abort.abort();
    await assert.rejects(call);
    await until(() => events.length > 1);
    assert.deepEqual(events, ["waiting", "cancelled true"]);
  });
}

test("without HTTP, a client listens to a resource, and its watcher stops when the client does", async (context) => {
  const { app, mcp, events } = setUp();
  const changes = memoryChanges();
  mcp.watch(NOTE, async (...args) => {
    const stop = await changes(...args);
    return () => (events.push("stopped"), stop());
  });
  const client = await connect(context, app, MODERN);
  client.setNotificationHandler("notifications/resources/updated", ({ params }) => events.push(params.uri));
  const subscription = await client.listen({ resourceSubscriptions: ["app://notes/1"] });
  await changes.publish("app://notes/1");
  await until(() => events.length > 1);
  await subscription.close();
  await until(() => events.length > 2);
  assert.deepEqual(events, ["show 1", "app://notes/1", "stopped"]);
});

test("the response is an object, which comes at once if the route is synchronous", () => {
  const { app } = setUp();
  const text = '{"status":200,"body":{"id":7,"key":null}}';
  const { id, result } = serverOf(app).handle(show, peerOf(app));
  assert.deepEqual([id, result.content, result.isError], [1, [{ type: "text", text }], false]);
});

test("the server authenticates a peer whose transport does not", async () => {
  const { app, events, logged } = setUp({ authenticator: ({ headers }) => headers.get("x-api-key") === "mine" });
  const { error } = await serverOf(app).handle(show, peerOf(app, { "x-api-key": "wrong" }));
  assert.deepEqual(error, { code: -32600, message: "This server needs valid credentials", data: { status: 401 } });
  assert.deepEqual([events, logged.error], [[], []]);
  assert.equal((await serverOf(app).handle(show, peerOf(app, { "x-api-key": "mine" }))).result.isError, false);
});
