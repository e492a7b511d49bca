import { test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Base, Controller, Get, HttpError, Post, t } from "@oribi/oribi";
import { content, Icon, Mcp, Prompt } from "@oribi/oribi/mcp";
import { assert } from "../assert.ts";
import { listen } from "../support/serving.ts";
import { type Json, MODERN, mounted, namesOf } from "./support.ts";

const Room = t.Object({ id: t.Integer(), name: t.String() }, { additionalProperties: false });

@Base("/rooms")
@Icon({ src: "icons/room.png", sizes: ["48x48"] })
class Rooms extends Controller {
  @Get("/", { params: { count: t.Integer({ default: 2 }) }, response: t.Array(Room) })
  index({ count }) {
    return Array.from({ length: count }, (_, id) => ({ id, name: "Oak" }));
  }

  @Mcp({ title: "Room", resource: "app://rooms/{id}" })
  @Get("/:id", { params: { id: t.Integer() }, response: Room })
  show({ id }) {
    if (id !== 1) throw new HttpError(404);
    return { id, name: this.request.headers.get("x-api-key") ?? "Oak" };
  }

  @Post("/", { params: { region: t.String({ "x-mcp-header": "Region" }) }, body: t.Omit(Room, ["id"]), status: 201 })
  create({ region, body }) {
    return { region, ...body };
  }

  @Get("/plan", { contentType: "image/png" })
  plan() {
    return Uint8Array.of(137, 80, 0, 255);
  }

  @Get("/gone", { response: Room })
  gone() {
    return new Response("Moved away", { headers: { "content-type": "text/plain" } });
  }

  @Get("/link")
  link() {
    return content({ type: "resource_link", uri: "app://rooms/1", name: "Oak" });
  }

  @Prompt({ params: { tone: t.Union([t.Literal("brief"), t.Literal("warm")]) } })
  invite({ tone }) {
    return `Be ${tone}`;
  }
}

const info = { name: "test", version: "1" };
const requestInit = { headers: { "x-api-key": "Ash" } };

/** Each official client, in each era that it speaks. */
async function clientsOf(context, options): Promise<Json[]> {
  const url = new URL(`${await listen(context, mounted([Rooms], options).app)}/mcp`);
  const clients = [new v2.Client(info, { versionNegotiation: { mode: { pin: MODERN } } }), new v2.Client(info)];
  for (const client of clients) await client.connect(new v2.StreamableHTTPClientTransport(url, { requestInit }));
  assert.deepEqual(clients.map((client) => client.getNegotiatedProtocolVersion()), [MODERN, "2025-11-25"]);
  const older = new Client(info);
  await older.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  context.after(() => Promise.all([...clients, older].map((client) => client.close())));
  return [...clients, older];
}

test("the official clients open a toolbox and call through the proxies", async (context) => {
  for (const client of await clientsOf(context, {})) {
    const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
    assert.deepEqual(client.getServerVersion(), { name: "test", version: "1.2.3" });
    assert.match(client.getInstructions(), /list_toolboxes/);
    assert.equal((await client.listTools()).tools.length, 4);
    assert.deepEqual((await call("list_toolboxes", {})).toolboxes, [{ name: "rooms", tools: 6, prompts: 1 }]);
    assert.ok(namesOf((await call("open_toolbox", { name: "rooms" })).tools).includes("rooms_show"));
    assert.deepEqual((await call("call_read_only", { name: "rooms_show", arguments: { id: 1 } })).body.name, "Ash");

    const args = { region: "eu", body: { name: "Elm" } };
    const created = { status: 201, body: { region: "eu", name: "Elm" } };
    assert.deepEqual(await call("call_tool", { name: "rooms_create", arguments: args }), created);
    assert.deepEqual(await call("rooms_create", args), created);
    await assert.rejects(call("rooms_shwo", {}), /rooms_show/);
  }
});

test("the official clients use a flat list, prompts, completions and resources", async (context) => {
  for (const client of await clientsOf(context, { toolProxy: false })) {
    assert.equal((await client.listTools()).tools.length, 6);
    const created = await client.callTool({ name: "rooms_create", arguments: { region: "é", body: { name: "Elm" } } });
    assert.equal(created.structuredContent.body.region, "é");
    assert.equal((await client.callTool({ name: "rooms_plan" })).content[0].data, "iVAA/w==");
    assert.equal((await client.callTool({ name: "rooms_link" })).content[0].type, "resource_link");

    assert.deepEqual((await client.listPrompts()).prompts[0].arguments, [{ name: "tone", required: true }]);
    const ref = { type: "ref/prompt", name: "rooms_invite" };
    assert.deepEqual((await client.complete({ ref, argument: { name: "tone", value: "w" } })).completion.values, [
      "warm",
    ]);
    const { messages } = await client.getPrompt({ name: "rooms_invite", arguments: { tone: "warm" } });
    assert.equal(messages[0].content.text, "Be warm");

    assert.deepEqual((await client.listResources()).resources, []);
    assert.equal((await client.listResourceTemplates()).resourceTemplates[0].uriTemplate, "app://rooms/{id}");
    assert.equal((await client.readResource({ uri: "app://rooms/1" })).contents[0].text, '{"id":1,"name":"Ash"}');
    await assert.rejects(client.readResource({ uri: "app://rooms/2" }), /Unknown resource/);
  }
});

test("with outputSchemas, the official clients accept arrays, errors, long results and surprises", async (context) => {
  for (const client of await clientsOf(context, { toolProxy: false, outputSchemas: true, maxResultBytes: 1000 })) {
    const { tools } = await client.listTools();
    assert.deepEqual(namesOf(tools.filter((tool) => tool.outputSchema)), ["rooms_index", "rooms_show", "rooms_gone"]);
    assert.equal(tools[1].outputSchema.properties.body.additionalProperties, undefined);
    const call = (name, args = {}) => client.callTool({ name, arguments: args });

    assert.equal((await call("rooms_index")).structuredContent.body.length, 2);
    const missing = await call("rooms_show", { id: 2 });
    assert.deepEqual([missing.isError, missing.structuredContent], [true, undefined]);
    assert.equal(JSON.parse(missing.content[0].text).status, 404);
    assert.equal((await call("rooms_index", { count: 500 })).structuredContent.truncated, true);
    const gone = await call("rooms_gone");
    assert.deepEqual(gone.structuredContent, { status: 200, rawBody: "Moved away" });
    assert.equal(JSON.parse(gone.content[0].text).body, "Moved away");
    assert.equal((await call("rooms_plan")).structuredContent, undefined);
  }
});

test("2025-03-26 gets no output schemas, and a link as text", async () => {
  const client = mounted([Rooms], { toolProxy: false, outputSchemas: true }).client.with({ version: "2025-03-26" });
  assert.ok((await client.tools()).every((tool) => tool.outputSchema === undefined));
  assert.deepEqual((await client.call("rooms_link")).content, [{ type: "text", text: "Oak: app://rooms/1" }]);
});
