import { test } from "node:test";
import { Base, Controller, Get, Post, t } from "@oribi/oribi";
import { Mcp } from "@oribi/oribi/mcp";
import { sandbox } from "@oribi/oribi/mcp/scripts";
import { Ajv2020 } from "ajv/dist/2020.js";
import { encode } from "gpt-tokenizer";
import { assert } from "../assert.ts";
import { mounted, namesOf } from "./support.ts";

const CARDS = { extensions: { "io.modelcontextprotocol/ui": {} } };
const uiBase = new URL("../../examples/rooms/cards/", import.meta.url);
const NewRoom = t.Object({
  name: t.String(),
  floor: t.Optional(t.Integer()),
  note: t.Optional(t.Nullable(t.String())),
  desks: t.Optional(t.Array(t.Object({ label: t.Optional(t.String()) }))),
});

@Base("/rooms")
@Mcp({ meta: { "example.com/team": "facilities" } })
class Rooms extends Controller {
  @Post("/", { body: NewRoom, response: NewRoom })
  @Mcp({ root: true, meta: { "example.com/cost": 2 } })
  create({ body }) {
    return body;
  }

  @Get("/plan", { response: t.Object({ walls: t.Array(t.Integer()) }) })
  @Mcp({ ui: "booking.html", summary: ({ walls }) => `${walls.length} walls` })
  plan() {
    return { walls: [1, 2, 3] };
  }

  @Post("/pin")
  @Mcp({ visibility: "card" })
  pin() {}

  @Get("/")
  index() {}
}

@Base("/desks/:desk")
@Mcp({ endpoint: true })
class Desks extends Controller {
  @Get("/")
  show() {}
}

function boxNamed(name) {
  @Base(`/${name}`, { name })
  class Box extends Controller {
    @Get("/")
    index() {}
  }
  return Box;
}

function serve(options = {}, controllers = [Rooms, Desks, boxNamed("staff")]) {
  const methods = Object.fromEntries(["index", "pin", "show"].map((name) => [name, { returns: [{ kind: "empty" }] }]));
  const described = {
    methods: { ...methods, create: { returns: [{ kind: "value" }] }, plan: { returns: [{ kind: "value" }] } },
  };
  const entries = { rooms: { ...described, doc: "Meeting rooms. And more." }, desks: described, staff: described };
  const description = { version: 1, controllers: entries, types: {} };
  return mounted(controllers, { uiBase, ...options }, { name: "office", strict: true, description }).client;
}

test("the server's own tools name the app, its purpose and the toolboxes that the caller may see", async () => {
  const visible = ({ toolbox }, request) => toolbox !== "staff" || request.headers.has("x-api-key");
  const client = serve({ description: "Runs the office.", visible });
  const own = (await client.tools()).slice(0, 4);
  assert.ok(own.every(({ description }) => description.includes('"office"')));
  assert.match(own[1].description, /: Runs the office\. .*Toolboxes:\n- rooms: Meeting rooms\.$/);
  assert.match((await client.with({ headers: { "x-api-key": "k" } }).tools())[1].description, /\n- staff$/);
});

test("the tool list stays under 1,000 tokens for any number of toolboxes", async () => {
  const boxes = Array.from({ length: 500 }, (_, at) => boxNamed(`a_rather_long_name_${at}`));
  const options = { search: true, select: true, scripts: sandbox({ writes: true }), description: "Word. ".repeat(200) };
  const tools = await mounted(boxes, options).client.tools();
  assert.match(tools[1].description, /, and \d+ more\.$/);
  assert.ok(encode(JSON.stringify(tools)).length < 1000, String(encode(JSON.stringify(tools)).length));
});

test("a prefix renames the server's own tools, wherever they are named", async () => {
  const client = serve({ toolPrefix: "office" });
  assert.deepEqual(namesOf(await client.tools()).slice(0, 2), ["office_list_toolboxes", "office_open_toolbox"]);
  const { tools } = await client.data("office_open_toolbox", { name: "staff" });
  assert.equal((await client.data(tools[0].proxy, { name: tools[0].name })).status, 204);
  assert.doesNotMatch((await client.request("server/discover")).instructions, /[^_](open_toolbox|call_tool)/);
  assert.match((await client.refusal("tools/call", { name: "call_tool" })).message, /Unknown tool/);
});

test("open_toolbox takes several names, however a model writes them", async () => {
  for (const name of ["rooms, staff", ["rooms", "staff"], '["rooms","staff"]']) {
    assert.deepEqual(namesOf((await serve().data("open_toolbox", { name })).toolboxes), ["rooms", "staff"]);
  }
  assert.match((await serve().call("open_toolbox", { name: "rooms,staf" })).content[0].text, /Unknown toolbox "staf"/);
});

test("wrong arguments get each fault once, and the tool's signature", async () => {
  const { body, signature } = await serve().data("rooms_create", { body: { name: 1 } });
  assert.deepEqual(body, {
    issues: [{ name: "name", in: "body", message: "Expected a string", code: "invalid_type" }],
  });
  assert.match(signature, /^rooms_create\(args: \{ body: \{ name: string, floor\?: number, /);
  assert.match((await serve().call("rooms_create", { name: "Oak" })).content[1].text, /^rooms_create\(args/);
});

test("null for an optional field that cannot be null counts as left out, at any depth", async () => {
  const body = { name: "Oak", floor: null, note: null, desks: [{ label: null }] };
  assert.deepEqual((await serve().data("rooms_create", { body })).body, { name: "Oak", note: null, desks: [{}] });
  assert.equal((await serve().data("rooms_create", { body: { name: null } })).status, 400);
});

test("the global server tells of the endpoints that the caller may see", async () => {
  assert.deepEqual((await serve().data("list_toolboxes")).endpoints, [{
    name: "desks",
    url: "http://localhost/desks/{desk}/mcp",
  }]);
  assert.equal(
    (await serve({ visible: ({ toolbox }) => toolbox !== "desks" }).data("list_toolboxes")).endpoints,
    undefined,
  );
});

test("a client without cards is not shown their tools, and one with cards gives its model a summary", async () => {
  const [plain, host] = [serve(), serve().with({ capabilities: CARDS })];
  assert.deepEqual(namesOf(await plain.tools()).slice(4), ["rooms_create", "rooms_plan"]);
  assert.deepEqual(namesOf(await host.tools()).slice(4), ["rooms_create", "rooms_plan", "rooms_pin"]);
  assert.deepEqual((await plain.data("rooms_plan")).body, { walls: [1, 2, 3] });
  const { content, structuredContent } = await host.call("rooms_plan");
  assert.deepEqual([JSON.parse(content[0].text).summary, structuredContent.body], ["3 walls", { walls: [1, 2, 3] }]);
  assert.doesNotMatch(content[0].text, /"body"/);
});

test("meta adds to a tool's _meta, over its class's", async () => {
  const [create, plan] = (await serve().tools()).slice(4);
  assert.deepEqual(create._meta, { "example.com/team": "facilities", "example.com/cost": 2 });
  assert.deepEqual(Object.keys(plan._meta), ["example.com/team", "ui", "ui/resourceUri"]);
});

test("with outputSchemas, text and shortened results fit their schema and keep their body", async () => {
  @Base("/odd")
  class Odd extends Controller {
    @Get("/csv", { response: t.Array(t.Integer()) })
    csv() {
      return new Response("1,2", { headers: { "content-type": "text/csv" } });
    }

    @Get("/long", { response: t.Array(t.Integer(), { minItems: 1000 }) })
    long() {
      return Array(1000).fill(12345);
    }

    @Get("/list", { response: t.Array(t.Integer()) })
    list() {
      return Array(1000).fill(12345);
    }
  }
  const { client } = mounted([Odd], { outputSchemas: true, toolProxy: false, maxResultBytes: 1000 });
  const bodies = [];
  for (const { name, outputSchema } of await client.tools()) {
    const { structuredContent } = await client.call(name);
    assert.ok(new Ajv2020({ strict: false }).validate(outputSchema, structuredContent), name);
    bodies.push([structuredContent.body?.[0], structuredContent.rawBody?.[0]]);
  }
  assert.deepEqual(bodies, [[undefined, "1"], [undefined, 12345], [12345, undefined]]);
});

test("x-mcp-header holds at any depth of properties, and is refused elsewhere", async () => {
  const serving = (body) => {
    @Base("/jobs")
    class Jobs extends Controller {
      @Post("/", { body })
      create() {}
    }
    return mounted([Jobs], { toolProxy: false }).client;
  };
  const marked = (type, name) => type({ "x-mcp-header": name });
  const client = serving(
    t.Object({ at: t.Object({ zone: marked(t.Integer, "Zone"), fast: marked(t.Boolean, "Fast") }) }),
  );
  const statusWith = async (zone) => {
    const headers = { "mcp-param-zone": zone, "mcp-param-fast": "true" };
    const params = { name: "jobs_create", arguments: { body: { at: { zone: 7, fast: true } } } };
    return (await client.with({ headers }).send("tools/call", params)).status;
  };
  assert.deepEqual([await statusWith("7"), await statusWith("8"), await statusWith(null)], [200, 400, 400]);
  assert.throws(() => serving(t.Object({ rate: marked(t.Number, "Rate") })), /a string, an integer or a boolean/);
  assert.throws(() => serving(t.Array(t.Object({ id: marked(t.String, "Id") }))), /inside "items"/);
  assert.throws(
    () => serving(t.Object({ a: marked(t.String, "Id"), b: marked(t.String, "ID") })),
    /each header name once/,
  );
});
