import { test } from "node:test";
import { Base, Before, Controller, Get, HttpError, redirect, t } from "@oribi/oribi";
import { mountMcp } from "@oribi/oribi/mcp";
import Type from "typebox";
import { z } from "zod";
import { assert } from "../assert.ts";
import { rawClient } from "../mcp/support.ts";
import { formData, problemOf } from "../support/requests.ts";
import { oneRoute } from "./one-route.ts";
import { appOf, documentsOf, JSON_TYPE, jsonSchemaOf, paramsOf } from "./support.ts";

const responseHeaders = {
  "X-Total-Count": t.Integer({ minimum: 0, description: "How many there are" }),
  "Link": z.string().optional(),
  "X-Ids": t.Optional(t.Array(t.Integer())),
};

const setting = (headers: object, result: () => unknown = () => ({})) =>
  oneRoute({ responseHeaders }, (_, { response }) => {
    for (const [name, value] of Object.entries(headers)) response.headers.set(name, value);
    return result();
  });

test("response headers are published for a success, and sent to programs and tools", async () => {
  const route = setting({ "x-total-count": "3", "x-ids": "1, 2" });
  const { responses } = await route.operation();
  assert.deepEqual(responses[200].headers, {
    "X-Total-Count": { description: "How many there are", required: true, schema: { type: "integer", minimum: 0 } },
    "Link": { schema: { type: "string" } },
    "X-Ids": { schema: { type: "array", items: { type: "integer" } } },
  });
  assert.equal(responses.default.headers, undefined);
  assert.equal((await route.post()).headers.get("x-total-count"), "3");
  assert.equal((await route.callTool()).headers["x-total-count"], "3");
  assert.equal((await setting({}, () => new Response("", { headers: { "x-total-count": "0" } })).post()).status, 200);
});

test("a success that lacks or misfits a declared header is a logged 500, and nothing else is held to them", async () => {
  const cases = [
    [{}, /it lacks the header "X-Total-Count"/],
    [{ "x-total-count": "-1" }, /the header "X-Total-Count" is wrong\. Expected an integer/],
    [{ "x-total-count": "1", "x-ids": "1, b" }, /the header "X-Ids" is wrong/],
  ];
  for (const [headers, message] of cases) {
    const route = setting(headers);
    const response = await route.post();
    assert.equal(response.headers.get("x-total-count"), null);
    await problemOf(response, 500);
    assert.match(route.errors()[0], message);
    assert.equal((await route.callTool()).status, 500);
  }
  assert.equal((await setting({}, () => redirect("/")).post()).status, 302);
  assert.equal((await setting({}, () => new HttpError(404)).post()).status, 404);
});

test("a mistake in responseHeaders is a set-up error", () => {
  const cases = [
    [t.Object({ Link: t.String() }), /without t\.Object/],
    [{ "X Total": t.String() }, /not the name of a header/],
    [{ "Content-Type": t.String() }, /"produces" or "contentType"/],
    [{ Link: "string" }, /the response header "Link" is not a schema/],
  ];
  for (const [responseHeaders, message] of cases) assert.throws(() => oneRoute({ responseHeaders }, () => {}), message);
});

test("a strict app does not send a fraction for an integer of its response schema", async () => {
  const giving = (id, strict) =>
    oneRoute({ response: t.Object({ id: t.Integer() }) }, () => ({ id }), { strict }).post();
  const answers = [await giving(1, true), await giving(1.5, true), await giving(1.5, false)];
  assert.deepEqual(answers.map(({ status }) => status), [200, 500, 200]);
});

test("a body's default is published only where it is applied", async () => {
  const fields = { seats: t.Integer({ default: 4 }), note: t.Nullable(t.String({ default: "none" })) };
  const newer = Type.Object({ seats: Type.Integer({ default: 4 }) });
  const cases = [
    [t.Object(fields), { seats: 4, note: "none" }],
    [t.Partial(t.Object(fields, { $id: "Room" })), {}],
    [t.Object({ seats: t.Optional(fields.seats) }), {}],
    [newer, { seats: 4 }],
    [Type.Partial(newer), {}],
    [z.object({ seats: z.int().default(4) }).partial(), { seats: 4 }],
  ];
  for (const [body, filled] of cases) {
    const route = oneRoute({ body }, ({ body }) => body);
    assert.deepEqual(await (await route.post(JSON_TYPE, "{}")).json(), filled);
    const { result } = await rawClient(route.app).send("tools/list");
    const published = [
      jsonSchemaOf((await route.operation()).requestBody),
      result.tools[0].inputSchema.properties.body,
    ];
    for (const { properties } of published) {
      const defaults = Object.entries(properties).filter(([, it]) => JSON.stringify(it).includes('"default"'));
      assert.deepEqual(Object.fromEntries(defaults.map(([name, it]) => [name, it.default])), filled);
    }
  }
});

test("minBytes refuses an empty file, and is published", async () => {
  const route = oneRoute({ params: { photo: t.File({ minBytes: 1 }) } }, () => ({}));
  const sending = (text) => route.post(undefined, formData(["photo", new File([text], "a.png")]));
  assert.equal((await sending("a")).status, 200);
  assert.equal((await problemOf(await sending(""), 400)).issues[0].code, "too_small");
  assert.equal((await route.callTool({ photo: { data: "", name: "a.png" } })).status, 400);
  assert.match(JSON.stringify((await route.operation()).requestBody), /Not empty/);
});

test("what a filter says of a path param describes it, though the action reads it too", async () => {
  @Base("/rooms/:room/:floor")
  class Rooms extends Controller {
    @Before({ params: { code: t.Optional(t.String()), room: t.String(), floor: t.Integer({ description: "From 0" }) } })
    find() {}
    @Get("/", { params: { floor: t.Integer() } })
    show() {}
  }
  const app = appOf([Rooms], { rooms: { methods: { find: { params: { room: "The room's code" } } } } });
  mountMcp(app, { toolProxy: false });
  const { result } = await rawClient(app).send("tools/list");
  const operation = (await documentsOf(app)).v31.paths["/rooms/{room}/{floor}"].get;
  for (const { room, floor } of [paramsOf(operation), result.tools[0].inputSchema.properties]) {
    assert.deepEqual([room.description, floor.description], ["The room's code", "From 0"]);
  }
});

test("a comment's summary is not repeated, and does not stop where a line wraps", async () => {
  const cases = [
    ["Lists rooms.", "Lists rooms.", undefined],
    ["Lists rooms\nAll of them.", "Lists rooms", "All of them."],
    [
      "Lists rooms, e.g. those that\nare free. The rest\nare not.\n\nMore.",
      "Lists rooms, e.g. those that are free.",
      "The rest\nare not.\n\nMore.",
    ],
    ["Lists the rooms that\nare free\n\nmore", "Lists the rooms that are free", "more"],
  ];
  for (const [doc, ...parts] of cases) {
    const { summary, description } = await oneRoute({}, () => {}, { methods: { run: { doc } } }).operation();
    assert.deepEqual([summary, description], parts);
  }
});
