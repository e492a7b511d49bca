import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { assert } from "../assert.ts";
import { run, startCommand, startServer, tempDir } from "../support/processes.ts";
import { root, runCommand, runtime } from "../support/runtimes.ts";

const API_KEY = "key-for-tests";
const info = { name: "test", version: "1.0.0" };

const CLIENTS = {
  async "2.x"(url, headers) {
    const client = new v2.Client(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
    await client.connect(new v2.StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
    assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
    return client;
  },
  async "1.x"(url, headers) {
    const client = new Client(info);
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
    return client;
  },
};

async function start(t, env = {}, script = "examples/rooms/main.ts") {
  const server = await startServer(runtime, script, { env: { API_KEY, NODE_ENV: undefined, ...env } });
  t.after(server.stop);
  return server;
}

async function connect(t, version, url, headers = {}) {
  const client = await CLIENTS[version](`${url}/mcp`, headers);
  t.after(() => client.close());
  return async (name, args = {}) => await client.callTool({ name, arguments: args });
}

const body = {
  room_id: 2,
  title: "Review",
  organiser: "Design team",
  starts_at: "2040-01-02T09:00:00.000Z",
  ends_at: "2040-01-02T10:00:00.000Z",
};

for (const version of Object.keys(CLIENTS)) {
  test(`the official ${version} client books a room, which HTTP then finds`, async (t) => {
    const { url } = await start(t);
    const stranger = await connect(t, version, url);
    const agent = await connect(t, version, url, { "X-API-Key": API_KEY });

    const { toolboxes } = (await agent("list_toolboxes")).structuredContent;
    assert.deepEqual(toolboxes.map(({ name }) => name), ["rooms", "bookings", "reports"]);
    const { tools } = (await agent("open_toolbox", { name: "bookings", schemas: true })).structuredContent;
    const { name, proxy } = tools.find(({ name }) => name === "bookings_create");

    const refused = await stranger(proxy, { name, arguments: { body } });
    assert.deepEqual([refused.isError, refused.structuredContent.status], [true, 401]);

    const booked = (await agent(proxy, { name, arguments: { body } })).structuredContent;
    const booking = { id: 2, ...body, room_name: "Baobab", checked_in_at: null };
    assert.deepEqual([booked.status, booked.body], [201, booking]);

    const listed = await stranger("call_read_only", { name: "bookings_index", arguments: { room_id: 2 } });
    assert.deepEqual(listed.structuredContent.body, [booking]);
    assert.deepEqual((await stranger("bookings_show", { id: 2 })).structuredContent.body, booking);
    assert.deepEqual(await (await fetch(`${url}/bookings/2`)).json(), booking);
  });
}

test("the example keeps bookings in DATABASE, and mounts the previewer outside production", async (t) => {
  const DATABASE = join(tempDir(t), "rooms.db");
  const statusOf = async (url) => (await fetch(url, { method: "HEAD" })).status;

  const first = await start(t, { DATABASE });
  const headers = { "content-type": "application/json", "x-api-key": API_KEY };
  const booking = await (await fetch(`${first.url}/bookings`, { method: "POST", headers, body: JSON.stringify(body) }))
    .json();
  assert.equal(await statusOf(`${first.url}/mcp/card/preview`), 200);
  assert.match(first.output(), /claude mcp add .*\/mcp/);
  assert.ok(!first.output().includes(API_KEY));
  assert.equal(await first.stop(), 0);

  const second = await start(t, { DATABASE, NODE_ENV: "production" });
  assert.deepEqual(await (await fetch(`${second.url}/bookings/2`)).json(), booking);
  assert.equal((await (await fetch(`${second.url}/rooms`)).json()).length, 3);
  assert.equal(await statusOf(`${second.url}/mcp/card/preview`), 404);
});

test("the example serves its comments without loading the compiler", async (t) => {
  const folder = tempDir(t);
  const spy = join(folder, "spy.ts");
  const isLoaded =
    `Object.keys(createRequire(import.meta.url).cache).some((file) => file.endsWith("/lib/typescript.js"))`;
  writeFileSync(
    spy,
    `import { createRequire } from "node:module";
    process.on("exit", () => console.log(${isLoaded} ? "compiler loaded" : "no compiler"));`,
  );
  const command = runCommand(runtime, `--preload=${spy}`, "examples/rooms/main.ts");
  assert.match((await run([...command, "--mcp", join(folder, "mcp.yml")])).stdout, /compiler loaded/);

  const server = await startCommand(command);
  t.after(server.stop);
  const document = await (await fetch(`${server.url}/openapi.json`)).json();
  assert.equal(document.paths["/bookings"].post.summary, "Books a room.");
  const call = await connect(t, "2.x", server.url);
  assert.equal((await call("open_toolbox", { name: "bookings" })).isError, undefined);
  await server.stop();
  assert.match(server.output(), /no compiler/);
});

test("an edited doc comment changes the OpenAPI summary and the tool's description", async (t) => {
  // Inside the checkout, where the package's name resolves.
  mkdirSync(join(root, ".tmp"), { recursive: true });
  const copy = mkdtempSync(join(root, ".tmp/rooms-"));
  t.after(() => rmSync(copy, { recursive: true }));
  cpSync(join(root, "examples/rooms"), copy, { recursive: true });
  const controller = join(copy, "controllers/bookings.ts");
  writeFileSync(controller, readFileSync(controller, "utf8").replace("* Books a room.", "* Reserves a space."));

  const main = join(copy, "main.ts");
  const generated = await run(runCommand(runtime, main, "--mcp", join(copy, "mcp.yml"), "--check"));
  assert.equal(generated.code, 0, generated.stdout + generated.stderr);

  const { url } = await start(t, {}, main);
  const document = await (await fetch(`${url}/openapi.json`)).json();
  assert.equal(document.paths["/bookings"].post.summary, "Reserves a space.");
  const call = await connect(t, "2.x", url);
  const { tools } = (await call("open_toolbox", { name: "bookings", schemas: true })).structuredContent;
  assert.match(tools.find(({ name }) => name === "bookings_create").description, /^Reserves a space\.\s+A booking may/);
});
