import { spawn } from "node:child_process";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { assert } from "../assert.ts";
import { META, MODERN } from "../mcp/support.ts";
import { run, until } from "../support/processes.ts";
import { root, runCommand, runtime } from "../support/runtimes.ts";

const MAIN = "tests/cli/stdio-main.ts";
const ENV = { ...process.env, NO_COLOR: "1", MCP_HEADER_X_API_KEY: " sesame\r", MCP_HEADER_X_TENANT: "acme" };
const INFO = { name: "test", version: "1.0.0" };
const _meta = { [`${META}protocolVersion`]: MODERN, [`${META}clientCapabilities`]: {} };

const request = (id, method, params = {}) => ({ jsonrpc: "2.0", id, method, params });
const call = (id, name, args = {}, more = {}) => request(id, "tools/call", { name, arguments: args, ...more });
const initialize = (protocolVersion) =>
  request(0, "initialize", { protocolVersion, capabilities: {}, clientInfo: INFO });

async function connect(t, client, Transport) {
  const [command, ...args] = runCommand(runtime, MAIN, "--stdio");
  const transport = new Transport({ command, args, env: ENV, cwd: root, stderr: "pipe" });
  const seen = { logs: "", errors: [] };
  transport.stderr.on("data", (text) => seen.logs += text);
  client.onerror = (error) => seen.errors.push(error.message);
  t.after(() => client.close());
  await client.connect(transport);
  return seen;
}

/** Starts the app, and shows the wire. A line of its output that is not JSON throws. */
function start(t, env = {}, ...path) {
  const [command, ...args] = runCommand(runtime, MAIN, "--stdio", ...path);
  const child = spawn(command, args, { cwd: root, env: { ...ENV, ...env } });
  t.after(() => child.kill("SIGKILL"));
  const printed = { stdout: "", stderr: "" };
  for (const name in printed) child[name].setEncoding("utf8").on("data", (text) => printed[name] += text);
  const exited = new Promise((resolve) => child.on("close", resolve));
  const messages = () => printed.stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line));
  return {
    child,
    printed,
    exited,
    messages,
    send: (...all) => child.stdin.write(all.map((message) => `${JSON.stringify(message)}\n`).join("")),
    find: (wanted) => until(() => messages().find(wanted), 60_000),
    answer: (id) => messages().find((message) => message.id === id),
    end: () => (child.stdin.end(), exited),
  };
}

const CLIENTS = {
  "the modern client": () => {
    const options = { versionNegotiation: { mode: { pin: MODERN } }, capabilities: { elicitation: { form: {} } } };
    return [new Client(INFO, options), StdioClientTransport];
  },
  "the old client": () => [new OldClient(INFO), OldTransport],
};

for (const [name, make] of Object.entries(CLIENTS)) {
  test(`${name} calls, cancels and subscribes, and every log goes to standard error`, async (t) => {
    const [client, Transport] = make();
    const isOld = client instanceof OldClient;
    const callTool = (params, options) => client.callTool(params, ...isOld ? [undefined, options] : [options]);
    const seen = await connect(t, client, Transport);
    assert.ok((await client.listTools()).tools.some(({ name }) => name === "open_toolbox"));
    const { structuredContent } = await callTool({ name: "notes_show", arguments: { id: 7 } });
    assert.deepEqual(structuredContent.body, { id: 7, tenant: "acme", text: "é\n\u2028" });

    const abort = new AbortController();
    await assert.rejects(callTool({ name: "notes_wait" }, { signal: abort.signal, onprogress: () => abort.abort() }));
    await until(() => seen.logs.includes("cancelled true"));

    const uri = "app://notes/1";
    const updates = [];
    const updated = isOld ? ResourceUpdatedNotificationSchema : "notifications/resources/updated";
    client.setNotificationHandler(updated, ({ params }) => void updates.push(params.uri));
    assert.equal(client.getServerCapabilities().resources.subscribe, true);
    const subscription =
      await (isOld ? client.subscribeResource({ uri }) : client.listen({ resourceSubscriptions: [uri] }));
    await callTool({ name: "notes_touch", arguments: { id: 1 } });
    await until(() => updates.length);
    await (isOld ? client.unsubscribeResource({ uri }) : subscription.close());
    await until(() => seen.logs.includes("unwatched"));
    assert.deepEqual(updates, [uri]);

    if (!isOld) {
      client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "Ada" } }));
      assert.deepEqual((await callTool({ name: "notes_ask" })).structuredContent.body, { name: "Ada" });
    }
    assert.match(seen.logs, /setting up[^]*logged[^]*tabled[^]*written/);
    assert.deepEqual(seen.errors, []);
  });
}

test("each legacy version holds from its handshake on, and calls that are running at the end of input finish", async (t) => {
  for (const version of ["2025-03-26", "2025-06-18", "2025-11-25"]) {
    const server = start(t);
    server.send(initialize(version), call(1, "notes_touch", { id: 1 }), [request(2, "ping"), request(3, "ping")]);
    assert.equal(await server.end(), 0);
    assert.equal(server.answer(0).result.protocolVersion, version);
    const isOldest = version === "2025-03-26";
    assert.equal("structuredContent" in server.answer(1).result, !isOldest);
    if (isOldest) assert.deepEqual(server.messages().find(Array.isArray).map(({ id }) => id), [2, 3]);
    else assert.match(server.answer(undefined).error.message, /has batches/);
    assert.match(server.printed.stderr, /closed\n$/);
  }
});

test("a bad line gets an error, with its id if it has one, and the next line is read", async (t) => {
  const server = start(t);
  const long = { name: "notes_touch", arguments: { text: "x".repeat(300_000), id: 99 } };
  server.child.stdin.write(`\uFEFF${JSON.stringify(request(1, "ping"))}\r\n\r\n \n{oops\n`);
  server.send(request(2, "tools/call", long), { method: "tools/call", params: long, jsonrpc: "2.0", id: "last" });
  server.child.stdin.write(new Uint8Array([...new TextEncoder().encode('{"id":3,"method":"'), 0xff, 0x22, 0x7d, 10]));
  server.send(7, request(4, "ping", { _meta: { ..._meta, [`${META}protocolVersion`]: "1999-01-01" } }));
  server.child.stdin.write(JSON.stringify(request(5, "ping")));
  assert.equal(await server.end(), 0);
  const outcomes = server.messages().map(({ id, error }) => `${id} ${error?.code ?? "ok"}`);
  const expected = ["1 ok", "2 -32600", "3 -32700", "4 -32022", "5 ok", "last -32600", "undefined -32600"];
  assert.deepEqual(outcomes.sort(), [...expected, "undefined -32700"]);
  assert.match(server.answer(2).error.message, /limit of 200000 bytes \(bodyBytes\)/);
});

test("a cancelled request gets nothing more, a long answer stays one line, and the log level is kept", async (t) => {
  const server = start(t);
  const wait = call(1, "notes_wait", {}, { _meta: { progressToken: "p" } });
  server.send(initialize("2025-11-25"), wait);
  await server.find(({ params }) => params?.progress === 1);
  server.send(wait);
  assert.match((await server.find(({ id }) => id === 1)).error.message, /still running/);
  server.send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } });
  server.send(call(2, "notes_long"), call(3, "notes_show", { id: 1 }));
  await server.find(({ id }) => id === 3);
  server.send(request(4, "logging/setLevel", { level: "debug" }), call(5, "notes_show", { id: 1 }));
  assert.equal(await server.end(), 0);
  const notes = server.messages().filter(({ method }) => method).map(({ params }) => params.progress ?? params.data);
  assert.deepEqual(notes, [1, "quiet"]);
  assert.equal(server.messages().filter(({ id }) => id === 1).length, 1);
  assert.ok(JSON.stringify(server.answer(2).result).length > 3_000_000);
});

test("the end of input ends a subscription, and cancels a call that outlasts shutdownTimeout", async (t) => {
  const server = start(t, { DEADLINE: "300" });
  const notifications = { resourceSubscriptions: ["app://notes/1"] };
  server.send(request(1, "subscriptions/listen", { notifications, _meta }), call(2, "notes_wait", {}, { _meta }));
  await server.find(({ method }) => method === "notifications/subscriptions/acknowledged");
  assert.equal(await server.end(), 0);
  const [result, cancelled] = server.messages().slice(1);
  assert.deepEqual([result.id, result.result.resultType, cancelled.params], [1, "complete", { requestId: 1 }]);
  assert.match(server.printed.stderr, /unwatched[^]*closed/);
  assert.equal(server.answer(2), undefined);
});

test("a legacy subscription outlasts listenTimeout, and one that could never fire is refused", async (t) => {
  const server = start(t, { LISTEN: "50" });
  const subscribe = (id, uri) => request(id, "resources/subscribe", { uri });
  server.send(initialize("2025-06-18"), subscribe(1, "app://notes/1"), subscribe(2, "app://none"), subscribe(3, 5));
  await until(() => /unwatched[^]*watching/.test(server.printed.stderr), 60_000);
  process.kill(server.child.pid, "SIGTERM");
  assert.equal(await server.exited, 0);
  assert.deepEqual([1, 2, 3].map((id) => server.answer(id).error?.code), [undefined, -32602, -32602]);
});

test("a client that stops reading ends the server", async (t) => {
  const server = start(t);
  server.send(request(1, "ping"));
  await server.find(({ id }) => id === 1);
  server.child.stdout.destroy();
  server.child.stdin.on("error", () => {});
  await until(() => (server.send(request(2, "ping")), server.child.exitCode !== null), 60_000);
  assert.equal(await server.exited, 0);
  assert.doesNotMatch(server.printed.stderr, /error/i);
});

test("a refusal names the variable to check, and a variable that no route gets is reported", async (t) => {
  const server = start(t, { MCP_HEADER_X_API_KEY: "wrong", MCP_HEADER_X_OTHER: "1" });
  server.send(call(1, "notes_show", { id: 1 }));
  await server.end();
  assert.match(JSON.stringify(server.answer(1)), /check MCP_HEADER_X_API_KEY in the server's environment/);
  assert.match(server.printed.stderr, /will not get MCP_HEADER_X_OTHER: add "x-other" to forwardHeaders/);
});

test("a path picks a controller's endpoint", async (t) => {
  const server = start(t, {}, "/shelves/4/mcp");
  server.send(call(1, "index", {}, { _meta }));
  await server.end();
  assert.deepEqual(server.answer(1).result.structuredContent.body, { shelf: 4 });
});

test("a mistake in starting it is named, and prints nothing on standard output", async () => {
  const mistakes = [
    [["/shelves/:shelf/mcp"], /give one of \/mcp, \/shelves\/:shelf\/mcp, with params filled in\n$/],
    [[], /Cannot use MCP_HEADER_COOKIE as a header: give one line, in Latin-1\n$/, { MCP_HEADER_COOKIE: "a\nb" }],
    [["--dev"], /"--dev" with --stdio/],
  ];
  for (const [args, cause, env] of mistakes) {
    const { code, stdout, stderr } = await run(runCommand(runtime, MAIN, "--stdio", ...args), { env });
    assert.deepEqual([code > 0, stdout], [true, ""]);
    assert.match(stderr, cause);
  }
});
