import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { generateDescription } from "@oribi/oribi/describe";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { assert } from "../assert.ts";
import { described } from "./fixtures/app.ts";

const { app, description, warnings } = await described();
const { controllers, types } = description;
const returns = (controller, method) => controllers[controller].methods[method].returns;
const schemaOf = (method, controller = "values") => returns(controller, method)[0].schema;

const [string, number, boolean] = ["string", "number", "boolean"].map((type) => ({ type }));
const ref = (name) => ({ $ref: `#/types/${name}` });
const list = (items) => ({ type: "array", items });
const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const id = { type: "integer", description: "Never reused.", minimum: 1 };

test("a declared type is named, with its comments and tags but not its notes", () => {
  assert.deepEqual(schemaOf("declared"), list(ref("Room")));
  assert.deepEqual(types.Room, {
    ...object({
      id,
      name: string,
      status: { anyOf: [ref("Status"), { type: "null" }] },
      floor: ref("Floor"),
      code: { type: "string", deprecated: true },
    }, ["id", "name", "status"]),
    description: "A room that can be booked.",
  });
  assert.deepEqual(types.Status, { type: "string", enum: ["free", "taken"] });
  assert.deepEqual(types.Floor, {
    "type": "number",
    "enum": [0, 1],
    "x-enum-varnames": ["Ground", "First"],
    "description": "- `0`: Ground\n- `1`: First",
  });
});

test("inferred and promised types are described, and what may be undefined is optional", () => {
  assert.deepEqual(
    schemaOf("inferred"),
    object({ room: ref("Room"), total: number, tags: list(string), note: string }, ["room", "total", "tags"]),
  );
  assert.deepEqual(schemaOf("promised"), { anyOf: [ref("Room"), { type: "null" }] });
});

test("generics are named after their arguments", () => {
  assert.deepEqual(
    schemaOf("generic"),
    object({ page: ref("Page_Room"), lists: ref("Page_stringList"), outcome: ref("Outcome_Job") }),
  );
  assert.deepEqual(types.Page_Room, object({ items: list(ref("Room")), next: { type: ["string", "null"] } }));
  assert.deepEqual(types.Outcome_Job.anyOf[0], object({ ok: { type: "boolean", const: true }, value: ref("Job") }));
});

test("recursive types refer to themselves, also without a name", () => {
  assert.deepEqual(types.Tree, object({ children: list(ref("Tree")) }));
  assert.deepEqual(types.Json.anyOf.slice(3, 5), [
    list(ref("Json")),
    { type: "object", additionalProperties: ref("Json") },
  ]);
  assert.deepEqual(schemaOf("thread"), ref("Recursive_text_replies"));
  assert.deepEqual(types.Recursive_text_replies, object({ text: string, replies: list(schemaOf("thread")) }));
});

test("computed types are worked out, and keep the name of their alias", () => {
  assert.deepEqual([schemaOf("static"), schemaOf("aliased")], [ref("Guest"), list(ref("Guest"))]);
  assert.deepEqual(types.Guest, {
    ...object({ name: string, age: number, tags: list(string) }, ["name", "tags"]),
    description: "Somebody who visits.",
  });
  assert.deepEqual(schemaOf("omitted"), object({ id, name: string, done: boolean }, ["id", "name"]));
  assert.deepEqual(schemaOf("branded"), string);
});

test("a row's dates and big integers are strings", () => {
  assert.deepEqual(schemaOf("row"), ref("Visit"));
  assert.deepEqual(
    types.Visit,
    object({
      id: { type: "string", pattern: "^-?[0-9]+$" },
      left_at: { anyOf: [{ type: "string", format: "date-time" }, { type: "null" }] },
    }),
  );
});

test("an instance is its public fields, or what its toJSON returns", () => {
  assert.deepEqual(
    schemaOf("instances"),
    object({ account: ref("Account"), money: string, link: { type: "string", format: "uri" } }),
  );
  assert.deepEqual(types.Account, object({ owner: string }));
});

test("tuples and records are written as JSON Schema 2020-12", () => {
  assert.deepEqual(schemaOf("lists").properties, {
    pair: { type: "array", minItems: 1, maxItems: 2, prefixItems: [string, { type: ["number", "null"] }] },
    rest: { type: "array", minItems: 1, prefixItems: [string], items: number },
    holes: list({ type: ["string", "null"] }),
  });
  assert.deepEqual(schemaOf("records").properties, {
    byName: { type: "object", additionalProperties: ref("Job") },
    byStatus: object({ free: number, taken: number }),
    anything: {},
  });
});

test("literals keep their values, and an empty list says nothing of its items", () => {
  assert.deepEqual(schemaOf("literals").properties, {
    none: list({}),
    mixed: { type: ["string", "number", "null"], enum: ["a", 1, null] },
    '"quoted"': { type: "number", const: 1 },
  });
});

test("every body that is really sent fits its schema", async () => {
  const keywords = ["types", "x-enum-varnames"];
  const ajv = addFormats(new Ajv2020({ strictTuples: false, allowUnionTypes: true, keywords }));
  const routes = app.table.routes.filter(({ controller }) => controller.name === "values");
  assert.ok(routes.length > 10);
  for (const { name, path } of routes) {
    const body = await (await app.fetch(new Request(`http://localhost${path}`))).json();
    assert.ok(ajv.validate({ ...schemaOf(name), types }, body), `${name}: ${ajv.errorsText()}`);
  }
});

test("each status of a reply is a result of its own", () => {
  assert.deepEqual(returns("kinds", "accepted"), [
    { kind: "value", schema: ref("Room") },
    { kind: "value", status: 202, schema: ref("Job") },
  ]);
  assert.deepEqual(returns("kinds", "statuses"), [
    { kind: "value", status: 200, schema: ref("Room") },
    { kind: "value", status: 201, schema: ref("Room") },
    { kind: "empty", status: 410 },
  ]);
});

test("results that are not values are told apart", () => {
  const expected = {
    nothing: ["empty"],
    maybe: ["value", "empty"],
    away: ["value", "redirect"],
    events: ["events"],
    raw: ["response"],
    bytes: ["binary"],
    chunks: ["binary"],
    never: [],
  };
  for (const [method, kinds] of Object.entries(expected)) {
    assert.deepEqual(returns("kinds", method).map(({ kind }) => kind), kinds, method);
  }
  assert.deepEqual(schemaOf("maybe", "kinds"), ref("Status"));
  assert.deepEqual(returns("values", "namesake"), [{ kind: "value", schema: ref("Reply") }]);
});

test("the fields that a route's response strips are not published", () => {
  assert.deepEqual(returns("kinds", "stripped"), [{ kind: "value" }, {
    kind: "value",
    status: 202,
    schema: ref("Job"),
  }]);
  assert.doesNotMatch(JSON.stringify(description), /passwordHash/);
});

test("an inherited method takes the type arguments of its heir", () => {
  assert.equal(controllers.jobs.doc, "Work in progress.");
  assert.deepEqual(schemaOf("index", "jobs"), list(ref("Job")));
  assert.deepEqual(schemaOf("index", "default"), list(ref("Room")));
});

test("namesakes in two files become two components, named after their folders", async () => {
  assert.deepEqual([controllers.shop.doc, controllers.stock.doc], ["What is for sale.", "What is in store."]);
  assert.deepEqual(schemaOf("index", "shop"), ref("Page_shop.Item"));
  app.setDescription(description);
  const { schemas } = (await generateOpenApi(app)).components;
  assert.deepEqual(schemas["shop.Item"], object({ price: number }));
  assert.deepEqual(schemas["stock.Item"], object({ count: number }));
});

test("a doc comment is published whole, without its tags", () => {
  const { doc, params } = controllers.notes.methods.index;
  assert.deepEqual(doc.split("\n"), [
    "Finds notes.",
    "",
    "Mentions such as @everyone match too, and so does `@param`. See `Notes` and",
    "[the guide](https://example.com/search).",
    "",
    "- One",
    "  - Two",
    "",
    "```ts",
    '@Get("/")',
    "```",
  ]);
  assert.deepEqual(params, { text: "What to look for,\nin any case", limit: "The most notes" });
});

test("@deprecated carries over from classes and methods", () => {
  assert.deepEqual([controllers.notes.doc, controllers.notes.deprecated], ["Notes on the wall.", "Use boards."]);
  assert.deepEqual(controllers.notes.methods.create, {
    doc: "Adds a note.",
    params: { body: "Its text" },
    deprecated: "",
    returns: [{ kind: "empty" }],
  });
});

test("notes, stray comments and helpers are never published", () => {
  for (const name of ["noted", "plain", "apart"]) {
    assert.deepEqual(controllers.notes.methods[name], { returns: [{ kind: "empty" }] }, name);
  }
  assert.doesNotMatch(JSON.stringify(description), /A note|Not a route|all controllers share/);
});

test("inherited filters, error handlers and overridden actions keep their comments", () => {
  const { authenticate, outOfRange, health, live } = controllers.notes.methods;
  assert.deepEqual(authenticate, { doc: "Checks the key.", params: { key: "The API key" } });
  assert.deepEqual(outOfRange, {
    doc: "The value is out of range.",
    returns: [{ kind: "value", schema: object({ error: string }) }],
  });
  assert.deepEqual(health, { doc: "Says whether it is up.", returns: [{ kind: "value", schema: string }] });
  assert.deepEqual(live, { doc: "Tells of new notes." });
});

test("docs take the place of comments, and must name something", async () => {
  assert.equal(controllers.boards.doc, "Boards in the hall.");
  assert.deepEqual(controllers.boards.methods.health, {
    doc: "Pings a board.",
    deprecated: "Ask the notes.",
    returns: [{ kind: "value", schema: { type: ["string", "number"] } }],
  });
  await assert.rejects(
    generateDescription(app, { docs: { "Notes.index": "" } }),
    /Cannot use the docs for "Notes.index"/,
  );
});

test("a type that cannot be expressed is a warning with its file and line", () => {
  const source = readFileSync(new URL("./fixtures/faults.ts", import.meta.url), "utf8").split("\n");
  const found = warnings.filter((warning) => !warning.includes("The result holds")).map((warning) => {
    const [, line, message] = warning.match(/^tests.describe.fixtures.faults\.ts:(\d+): Cannot ([^:]*)/) ??
      assert.fail(warning);
    return [source[line - 1].trim(), message];
  });
  assert.deepEqual(found, [
    ["set() {", 'describe the type "Set<number>"'],
    ["return { later: Promise.resolve(1) };", 'describe the type "Promise<number>"'],
    ["parsed() {", 'describe a result that is inferred as "any"'],
    ["status() {", "tell the status of a reply"],
    ["index() {", 'describe the type "Row"'],
    ["counts: Map<string, number>;", 'describe the type "Map<string, number>"'],
    ["size: number;", 'use "one" as the "minimum" of a schema'],
    ["one: Nest<Item[]>;", 'describe the type "Nest"'],
    ["other: Nest<[Item, Item]>;", 'describe the type "Nest"'],
  ]);
});

test("what cannot be expressed is left open, and the rest is kept", () => {
  assert.deepEqual(returns("faults", "set"), [{ kind: "value" }]);
  assert.deepEqual(returns("faults", "parsed"), [{ kind: "value" }]);
  assert.deepEqual(returns("faults", "status"), [{ kind: "response" }]);
  assert.deepEqual(types.Tally, object({ name: string, counts: {} }));
  assert.deepEqual(types.Slip, object({ size: number }));
});

test("a missing entry is an error that names it", async () => {
  await assert.rejects(generateDescription(app, { entry: "nowhere.ts" }), /Cannot read the source "nowhere.ts"/);
});
