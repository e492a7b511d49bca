import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import { sandbox } from "@oribi/oribi/mcp/scripts";
import { serve } from "@oribi/oribi/serve";
import { assert } from "../assert.ts";
import { forBothForms } from "../rate-limit/support.ts";
import { freePort, startServer, tempDir, until } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { listen } from "../support/serving.ts";
import { notesApp } from "./sessions-app.ts";
import { officialClient, startDaemon, startRedis } from "./stream-support.ts";
import { rawClient } from "./support.ts";

const PATIENCE = 60_000;
const inBoth = forBothForms();
const version = "2025-11-25";
const hello = { protocolVersion: version, capabilities: {}, clientInfo: { name: "test", version: "1" } };

/** The official client of 2025, which answers every kind of question and keeps all that it hears. */
async function legacyClient(t, url, elicit = ({ message }) => ({ action: "accept", content: { word: message } })) {
  const client = new Client(hello.clientInfo, { capabilities: { elicitation: {}, sampling: {}, roots: {} } });
  const heard = [];
  client.setRequestHandler(types.ElicitRequestSchema, ({ params }, extra) => elicit(params, extra));
  const sampled = { role: "assistant", model: "test", content: { type: "text", text: "An idea" } };
  client.setRequestHandler(types.CreateMessageRequestSchema, () => sampled);
  client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///notes" }] }));
  client.fallbackNotificationHandler = ({ params }) => Promise.resolve(void heard.push(params.uri ?? params.data));
  const transport = new StreamableHTTPClientTransport(new URL(`${url}/mcp`));
  await client.connect(transport);
  t.after(() => client.close());
  const call = async (name, args, options) =>
    (await client.callTool({ name, arguments: args }, undefined, options)).structuredContent;
  return { client, transport, heard, call };
}

async function useEverything(t, url, logged) {
  const { client, transport, heard, call } = await legacyClient(t, url);
  assert.deepEqual((await call("notes_quiz")).body, ["First?", "An idea", "file:///notes"]);

  await call("notes_show", { id: "a" });
  await client.setLoggingLevel("debug");
  await assert.rejects(client.subscribeResource({ uri: "app://notes/locked" }), /Cannot subscribe/);
  await client.setLoggingLevel("info");
  for (const id of ["a", "b"]) await client.subscribeResource({ uri: `app://notes/${id}` });
  await client.unsubscribeResource({ uri: "app://notes/a" });
  for (const id of ["a", "a", "b"]) await call("notes_touch", { id });
  await until(() => heard.length > 0, PATIENCE);
  await client.setLoggingLevel("debug");
  await call("notes_show", { id: "a" });
  assert.deepEqual(heard, ["app://notes/b", "quiet"]);

  const leaving = new AbortController();
  await assert.rejects(call("notes_wait", {}, { signal: leaving.signal, onprogress: () => leaving.abort() }));
  await until(() => logged().includes("cancelled"), PATIENCE);

  const headers = { "mcp-session-id": transport.sessionId };
  await transport.terminateSession();
  assert.equal((await rawClient(url, { version, headers }).send("ping")).status, 404);
}

inBoth("a client of 2025 gets questions, subscriptions, log levels and cancellation", async (options, t) => {
  const lines = [];
  await useEverything(t, await listen(t, notesApp((line) => lines.push(line), {}, options)), () => lines);
});

test(
  "and the same from two processes behind round-robin nginx",
  { ...needs("nginx"), ...needs("redis-server") },
  async (t) => {
    const env = { REDIS_URL: (await startRedis(t)).url };
    const servers = await Promise.all(
      ["deno", "bun"].map((which) => startServer(which, "tests/mcp/sessions-app.ts", { env })),
    );
    for (const { stop } of servers) t.after(stop);
    const [folder, port] = [tempDir(t), await freePort()];
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
    writeFileSync(
      join(folder, "nginx.conf"),
      `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${temporary.join(" ")}
      upstream app { ${servers.map(({ url }) => `server ${new URL(url).host};`).join(" ")} }
      server { listen 127.0.0.1:${port}; location / { proxy_pass http://app; proxy_set_header Host $http_host; } } }`,
    );
    await startDaemon(t, port, "nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"]);
    const url = `http://127.0.0.1:${port}`;
    const pid = async () => (await rawClient(url).data("notes_show", { id: "a" })).body;
    assert.notEqual(await pid(), await pid());
    await useEverything(t, url, () => servers.map(({ output }) => output()).join());
  },
);

async function begin(app, key) {
  const response = await rawClient(app, { version, headers: { "x-api-key": key } }).open("initialize", hello);
  await response.text();
  const id = response.headers.get("mcp-session-id");
  const statusAs = async (key) =>
    (await rawClient(app, { version, headers: { "x-api-key": key, "mcp-session-id": id } }).send("ping")).status;
  return { status: response.status, id, statusAs };
}

inBoth("a session is its caller's, and an anonymous one is that of the first to sign in", async (options) => {
  const app = notesApp(() => {}, {}, options);
  const { statusAs } = await begin(app, "ada-old");
  assert.deepEqual([await statusAs("ada-new"), await statusAs("bob"), await statusAs(null)], [200, 404, 404]);
  const open = await begin(app, null);
  assert.deepEqual([await open.statusAs(null), await open.statusAs("bob"), await open.statusAs("ada")], [
    200,
    200,
    404,
  ]);
});

inBoth("sessions are bounded in number, and expire", async (options) => {
  const app = notesApp(() => {}, { maxSessions: 1, sessionTimeout: 1500 }, options);
  const first = await begin(app, "ada");
  assert.equal((await begin(app, "bob")).status, 503);
  await until(async () => (await begin(app, "bob")).status === 200, PATIENCE);
  assert.equal(await first.statusAs("ada"), 404);
});

test("without the option, or without its id, a client has no session", async () => {
  const plain = notesApp(() => {}, { sessions: false });
  assert.equal((await begin(plain, null)).id, null);
  const headers = { "mcp-session-id": crypto.randomUUID() };
  assert.equal((await plain.fetch(new Request("http://localhost/mcp", { headers }))).status, 405);
  const app = notesApp(() => {});
  assert.match((await rawClient(app, { version }).data("notes_quiz")).body.detail, /Cannot ask for input/);
  assert.equal((await rawClient(app, { headers }).data("notes_show", { id: "a" })).status, 200);
  await assert.rejects(serve(app, { port: 0, workers: 2 }), /MCP sessions with several workers/);
});

test("a question that nobody answers times out, and the client is told to drop it", async (t) => {
  let isDropped = false;
  const ignore = (_params, { signal }) => new Promise(() => signal.addEventListener("abort", () => isDropped = true));
  const { call } = await legacyClient(t, await listen(t, notesApp(() => {}, { questionTimeout: 300 })), ignore);
  assert.equal((await call("notes_quiz")).status, 408);
  await until(() => isDropped);
});

test("a confirmed tool runs only once the user has seen its arguments and accepted", async (t) => {
  const [lines, asked, scripts] = [[], [], sandbox({ writes: true, timeout: PATIENCE })];
  t.after(scripts.close);
  const url = await listen(t, notesApp((line) => lines.push(line), { scripts }));
  const decide = (
    { message },
  ) => (asked.push(message), { action: message.includes("yes") ? "accept" : "decline", content: {} });
  const legacy = (await legacyClient(t, url, decide)).client;
  const modern = await officialClient(t, url, { elicitation: {} });
  modern.setRequestHandler("elicitation/create", ({ params }) => decide(params));
  for (const client of [legacy, modern]) {
    assert.equal(
      (await client.callTool({ name: "notes_destroy", arguments: { id: "no" } })).structuredContent.status,
      403,
    );
    await client.callTool({ name: "call_tool", arguments: { name: "notes_destroy", arguments: { id: "yes" } } });
  }
  assert.equal(asked[0], 'Run notes_destroy with these arguments?\n\n{\n  "id": "no"\n}');

  for (const options of [{}, { version }]) {
    assert.match((await rawClient(url, options).data("notes_destroy", { id: "x" })).body.detail, /cannot be asked/);
  }
  const able = rawClient(url, { capabilities: { elicitation: {} } });
  assert.match(
    (await able.data("run_script", { code: 'await tools.notes_destroy({ id: "x" })' })).error,
    /call it directly/,
  );
  const [key] = Object.keys((await able.call("notes_destroy", { id: "x" })).inputRequests);
  const swapped = { name: "notes_destroy", arguments: { id: "y" }, inputResponses: { [key]: { action: "accept" } } };
  assert.equal((await able.request("tools/call", swapped)).resultType, "input_required");
  assert.deepEqual(lines, ["deleted yes", "deleted yes"]);
});
