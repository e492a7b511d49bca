import { test } from "node:test";
import { Base, Controller, Delete, Get, HttpError, Post, t } from "@oribi/oribi";
import { Mcp, Prompt } from "@oribi/oribi/mcp";
import { assert } from "../assert.ts";
import { mounted, namesOf } from "./support.ts";

const BOOKING = { id: 1, title: "Standup", room: { id: 2, name: "Oak" }, guests: [{ name: "Al", email: "a@b.c" }] };

@Base("/bookings")
class Bookings extends Controller<{ ran: string[] }> {
  @Get("/")
  index() {
    return [BOOKING, { ...BOOKING, id: 2n ** 60n }];
  }

  @Mcp({ root: true, resource: "app://bookings/{id}" })
  @Get("/:id", { params: { id: t.Integer() } })
  show({ id }) {
    if (id !== 1) throw new HttpError(404);
    return BOOKING;
  }

  @Delete("/:id", { meta: { admin: true } })
  cancel() {
    this.services.ran.push("cancel");
  }

  @Mcp({ visibility: "card" })
  @Post("/:id/check-in")
  checkIn() {
    this.services.ran.push("checkIn");
  }

  @Mcp({ hide: true })
  @Post("/purge")
  purge() {
    this.services.ran.push("purge");
  }

  @Prompt()
  plan() {
    return "Plan the week";
  }
}

@Base("/health")
@Mcp({ root: true })
class Health extends Controller {
  @Get("/")
  check() {}
}

@Base("/audits")
@Mcp({ title: "Audit trail" })
class Audits extends Controller {
  @Get("/", { meta: { admin: true } })
  index() {}
}

const methods = {
  index: { doc: "Lists the meetings of a day." },
  show: { doc: "Shows one meeting.", params: { id: "Its number" } },
  cancel: { doc: "Cancels a meeting and frees its room.", deprecated: "Decline instead" },
  checkIn: { doc: "Marks a meeting as begun." },
  purge: { doc: "Removes every meeting." },
};
const description = { version: 1, controllers: { bookings: { doc: "Who has a room when.", methods } }, types: {} };

function setUp(options = {}) {
  const services = { ran: [] };
  return { ran: services.ran, ...mounted([Bookings, Health, Audits], options, { services, description }) };
}

const META_TOOLS = ["list_toolboxes", "open_toolbox", "call_read_only", "call_tool"];
const textOf = (result) => (assert.equal(result.isError, true), result.content[0].text);

test("the list holds four tools and the root items, and only call_tool may write", async () => {
  const tools = await setUp().client.tools();
  assert.deepEqual(namesOf(tools), [...META_TOOLS, "bookings_show", "bookings_check_in", "health_check"]);
  assert.deepEqual(tools.slice(0, 4).map((tool) => tool.annotations.readOnlyHint), [true, true, true, false]);
  assert.deepEqual(Object.keys(tools[3].inputSchema.properties), ["name", "arguments"]);
});

test("toolProxy: false lists every tool and drops the four", async () => {
  const { client } = setUp({ toolProxy: false });
  const names = ["index", "show", "cancel", "check_in"].map((name) => `bookings_${name}`);
  assert.deepEqual(namesOf(await client.tools()), [...names, "health_check", "audits_index"]);
  assert.equal((await client.refusal("tools/call", { name: "call_tool" })).code, -32602);
});

test("list_toolboxes counts what a model can use, and leaves out toolboxes of root items", async () => {
  assert.deepEqual((await setUp().client.data("list_toolboxes")).toolboxes, [
    { name: "bookings", description: "Who has a room when.", tools: 3, prompts: 1 },
    { name: "audits", title: "Audit trail", tools: 1, prompts: 0 },
  ]);
});

test("open_toolbox describes each tool and changes nothing", async () => {
  const { client } = setUp();
  const before = await client.tools();
  const { tools, prompts } = await client.data("open_toolbox", { name: "bookings" });
  assert.deepEqual([namesOf(tools), prompts], [["bookings_index", "bookings_show", "bookings_cancel"], [
    "bookings_plan",
  ]]);
  assert.deepEqual(tools[1], {
    name: "bookings_show",
    description: "Shows one meeting.",
    inputSchema: {
      type: "object",
      properties: { id: { type: "integer", description: "Its number", minimum: 1 - 2 ** 53, maximum: 2 ** 53 - 1 } },
      required: ["id"],
    },
    annotations: { readOnlyHint: true },
    proxy: "call_read_only",
  });
  assert.equal(tools[2].proxy, "call_tool");
  assert.equal(tools[2].description, "Cancels a meeting and frees its room.\n\nDeprecated: Decline instead");
  assert.deepEqual(await client.tools(), before);
});

test("a new description shows at once, in lists and in search", async () => {
  const { app, client } = setUp({ search: true });
  const shown = async () => (await client.tools()).find(({ name }) => name === "bookings_show").description;
  const found = async () => namesOf((await client.data("search_tools", { query: "zebra" })).tools);
  assert.deepEqual([await shown(), await found()], ["Shows one meeting.", []]);
  app.setDescription({ ...description, controllers: { bookings: { methods: { show: { doc: "A zebra." } } } } });
  assert.deepEqual([await shown(), await found()], ["A zebra.", ["bookings_show"]]);
});

test("a proxied call gives the very result of a direct one", async () => {
  const { client } = setUp();
  for (const args of [{ id: 1 }, { id: 2 }, { id: "x" }, undefined]) {
    const direct = await client.call("bookings_show", args);
    for (const proxy of ["call_read_only", "call_tool"]) {
      assert.deepEqual(await client.call(proxy, { name: "bookings_show", arguments: args }), direct);
    }
  }
});

test("no proxy reaches a write as a read, a card's tool or a hidden one", async () => {
  const { client, ran } = setUp();
  const through = async (proxy, name) => textOf(await client.call(proxy, { name, arguments: { id: "1" } }));
  assert.match(await through("call_read_only", "bookings_cancel"), /use call_tool/);
  assert.match(await through("call_read_only", "call_tool"), /directly/);
  for (const proxy of ["call_read_only", "call_tool"]) {
    assert.match(await through(proxy, "bookings_check_in"), /for cards alone/);
    assert.match(await through(proxy, "bookings_purge"), /^Unknown tool/);
  }
  assert.equal((await client.refusal("tools/call", { name: "bookings_purge" })).code, -32602);
  assert.deepEqual(ran, []);
  await client.call("bookings_check_in", { id: "1" });
  assert.deepEqual(ran, ["checkIn"]);
});

test("an unknown name gets the nearest, among those that a model may know", async () => {
  const { client } = setUp();
  assert.equal((await client.refusal("tools/call", { name: "booking_cancle" })).data.nearest[0], "bookings_cancel");
  assert.match(textOf(await client.call("call_tool", { name: "cancel" })), /nearest are "bookings_cancel"/);
  assert.match(textOf(await client.call("open_toolbox", { name: "Booking" })), /nearest are "bookings"/);
  for (const name of ["bookings_purg", "bookings_checkin", "__proto__", "constructor", "x".repeat(50_000)]) {
    const text = textOf(await client.call("call_tool", { name }));
    assert.doesNotMatch(text, /bookings_purge|bookings_check_in/);
    assert.ok(text.startsWith("Unknown tool") && text.length < 400);
    assert.match(textOf(await client.call("open_toolbox", { name })), /^Unknown toolbox/);
  }
});

test("wrong arguments to the server's own tools are errors that a model can read", async () => {
  const { client } = setUp({ search: true, select: true });
  for (
    const [tool, args, field] of [
      ["open_toolbox", {}, "name"],
      ["open_toolbox", { name: "bookings", cursor: "x" }, "cursor"],
      ["call_tool", { name: 1 }, "name"],
      ["call_tool", { name: "bookings_show", arguments: [1] }, "arguments"],
      ["call_tool", { name: "bookings_show", arguments: "{id: 1" }, "arguments"],
      ["call_tool", { name: "bookings_show", select: [1] }, "select"],
      ["search_tools", { query: " " }, "query"],
    ]
  ) {
    assert.match(textOf(await client.call(tool, args)), new RegExp(`"${field}"`));
  }
  assert.match((await client.refusal("tools/call", {})).message, /"name"/);
  assert.match((await client.refusal("tools/call", { name: "call_tool", arguments: 1 })).message, /"arguments"/);
});

test("a toolbox of 150 tools comes in bounded pages that say how to go on", async () => {
  const names = Array.from({ length: 150 }, (_, index) => `read${index}`);
  function withRoutes(target, context) {
    for (const name of names) {
      target.prototype[name] = () => name;
      Get(`/${name}`)(target.prototype[name], { kind: "method", name, metadata: context.metadata });
    }
  }
  @Base("/many")
  @withRoutes
  class Many extends Controller {}

  for (const maxResultBytes of [100_000, 2000]) {
    const { client } = mounted([Many], { maxResultBytes });
    const seen = [];
    let cursor;
    do {
      const page = await client.data("open_toolbox", { name: "many", cursor });
      assert.ok(page.tools.length <= 50 && JSON.stringify(page).length <= maxResultBytes);
      seen.push(...namesOf(page.tools));
      cursor = page.nextCursor;
      if (cursor) assert.match(page.note, new RegExp(`^${150 - seen.length} more tools.*"cursor"`));
    } while (cursor);
    assert.deepEqual(seen, names.map((name) => `many_${name}`));
  }
});

test("search_tools ranks by name and comment, forgives slips, and finds nothing that is kept from models", async () => {
  const { client } = setUp({ search: true });
  assert.deepEqual(namesOf(await client.tools()).slice(0, 5), META_TOOLS.toSpliced(2, 0, "search_tools"));
  const search = async (query) => (await client.data("search_tools", { query })).tools;
  for (const query of ["cancel a meeting", "free up the room", "cancell"]) {
    assert.equal((await search(query))[0].name, "bookings_cancel", query);
  }
  const { tools } = await client.data("open_toolbox", { name: "bookings" });
  assert.deepEqual((await search("cancel"))[0], tools[2]);
  assert.deepEqual(await search("purge begun"), []);
  assert.equal((await setUp().client.refusal("tools/call", { name: "search_tools" })).code, -32602);
});

test("select returns the named fields, of a list's items too", async () => {
  const { client } = setUp({ select: true });
  const show = (select, id = 1) => client.data("call_read_only", { name: "bookings_show", arguments: { id }, select });
  assert.deepEqual(await show(["id", "room.name", "guests.email"]), {
    status: 200,
    body: { id: 1, room: { name: "Oak" }, guests: [{ email: "a@b.c" }] },
  });
  assert.deepEqual((await show(["room.id", "room"])).body, { room: BOOKING.room });
  for (const none of [[], "[]", "", null]) assert.deepEqual((await show(none)).body, BOOKING);
  assert.deepEqual((await show('["id"]')).body, { id: 1 });
  assert.equal((await show(["id"], 2)).body.title, "Not Found");
  assert.equal((await show(["id", "room.nmae"])).note, 'There is no field "room.nmae". Beside it are: id, name.');
  assert.deepEqual((await show(["__proto__", "constructor"])).body, {});

  const ids = { name: "bookings_index", select: ["id"] };
  assert.deepEqual((await client.data("call_tool", ids)).body, [{ id: 1 }, { id: "1152921504606846976" }]);
  assert.deepEqual((await setUp().client.data("call_tool", ids)).body[0], BOOKING);
});

test("what visible rejects is neither listed nor reachable for that caller", async () => {
  const isAllowed = ({ kind, name, action }, request) =>
    request.headers.has("x-admin") || !(action.meta.admin || kind !== "tool" || name === "health_check");
  for (const visible of [isAllowed, (item, request) => Promise.resolve(isAllowed(item, request))]) {
    const { client, ran } = setUp({ visible, search: true });
    const list = await client.request("tools/list");
    assert.deepEqual([list.cacheScope, namesOf(list.tools).includes("health_check")], ["private", false]);
    assert.deepEqual((await client.data("list_toolboxes")).toolboxes.map(({ tools, prompts }) => [tools, prompts]), [[
      2,
      0,
    ]]);
    assert.equal((await client.data("open_toolbox", { name: "bookings" })).tools.length, 2);
    assert.doesNotMatch(textOf(await client.call("open_toolbox", { name: "audits" })), /: .*audits/);
    assert.deepEqual((await client.data("search_tools", { query: "cancel" })).tools, []);
    assert.doesNotMatch(textOf(await client.call("call_tool", { name: "bookings_cancel" })), /: .*cancel/);
    assert.deepEqual((await client.request("prompts/list")).prompts, []);
    assert.deepEqual((await client.request("resources/templates/list")).resourceTemplates, []);

    const admin = client.with({ headers: { "x-admin": "1" } });
    const argument = { name: "id", value: "" };
    for (
      const [method, params] of [
        ["tools/call", { name: "bookings_cancel", arguments: { id: "1" } }],
        ["prompts/get", { name: "bookings_plan" }],
        ["resources/read", { uri: "app://bookings/1" }],
        ["completion/complete", { ref: { type: "ref/resource", uri: "app://bookings/{id}" }, argument }],
      ]
    ) {
      assert.match((await client.refusal(method, params)).message, /^Unknown/);
      await admin.request(method, params);
    }
    assert.deepEqual(ran, ["cancel"]);
  }
});

test("a visible that throws lets nothing through, and shows no stack", async () => {
  const { client, ran, logged } = setUp({ visible: () => assert.fail("No directory") });
  const error = await client.refusal("tools/call", { name: "bookings_cancel", arguments: { id: "1" } });
  assert.deepEqual([error, ran], [{ code: -32603, message: "Internal error" }, []]);
  assert.match(logged.error[0], /No directory/);
});
