import { test } from "node:test";
import { Base, Controller, Get, Post, t } from "@oribi/oribi";
import type { TSchema } from "@sinclair/typebox";
import { Ajv2020 } from "ajv/dist/2020.js";
import { assert } from "../assert.ts";
import { appOf, documentsOf, jsonSchemaOf, ref } from "./support.ts";

const object = (properties: object) => ({ type: "object", properties, required: Object.keys(properties) });

/** The documents of an app with one route for each body, and one that returns `result`. */
async function documentsFor(bodies: TSchema[], result: object = {}, types: object = {}) {
  const controllers = bodies.map((body, index) => {
    @Base(`/${index}`, { name: `body${index}` })
    class Takes extends Controller {
      @Post("/", { body })
      create() {}
    }
    return Takes;
  });
  @Base("/result")
  class Gives extends Controller {
    @Get("/")
    show() {}
  }
  const described = { gives: { methods: { show: { returns: [{ kind: "value", schema: result }] } } } };
  const { v31, v30 } = await documentsOf(appOf([...controllers, Gives], described, types));
  const parts = ({ paths, components: { schemas: { ProblemDetails: _, ...schemas } } }: typeof v31) => ({
    bodies: bodies.map((_, index) => jsonSchemaOf(paths[`/${index}`].post.requestBody)),
    result: jsonSchemaOf(paths["/result"].get.responses[200]),
    schemas,
  });
  return { v31: parts(v31), v30: parts(v30) };
}

test("a named type is one component, at whatever depth it is used", async () => {
  const Colour = t.Union([t.Literal("red"), t.Literal("blue")], { $id: "Colour" });
  const Lamp = t.Object({ colours: t.Array(Colour), spare: t.Optional(Colour) }, { $id: "Lamp" });
  const { v31 } = await documentsFor([Lamp, t.Record(t.String(), t.Array(Lamp))]);
  assert.deepEqual(v31.bodies, [
    ref("Lamp"),
    { type: "object", additionalProperties: { type: "array", items: ref("Lamp") } },
  ]);
  assert.deepEqual(Object.keys(v31.schemas), ["Colour", "Lamp"]);
  assert.deepEqual(v31.schemas.Colour, { type: "string", enum: ["red", "blue"] });
  assert.deepEqual(v31.schemas.Lamp.properties.spare, ref("Colour"));
});

test("namesakes get a component each, and equal ones share one", async () => {
  const item = (field: string) => t.Object({ [field]: t.String() }, { $id: "Item" });
  const types = { Item: object({ sku: { type: "string" } }), Unused: {} };
  const { v31 } = await documentsFor([item("a"), item("b"), item("a")], { $ref: "#/types/Item" }, types);
  assert.deepEqual(v31.result, ref("Item"));
  assert.deepEqual(v31.bodies, [ref("ItemInput"), ref("ItemInput_2"), ref("ItemInput")]);
  assert.deepEqual(Object.keys(v31.schemas), ["Item", "ItemInput", "ItemInput_2"]);
});

test("a schema and the static type of the same name are one component", async () => {
  const Room = t.Object({ seats: t.Integer({ minimum: 1 }) }, { $id: "Room" });
  const { v31 } = await documentsFor([Room], { $ref: "#/types/Room" }, { Room: object({ seats: { type: "number" } }) });
  assert.deepEqual([v31.bodies[0], v31.result], [ref("Room"), ref("Room")]);
  assert.deepEqual(v31.schemas, { Room: object({ seats: { type: "integer", minimum: 1, maximum: 2 ** 53 - 1 } }) });
});

test("generic and recursive types have readable names", async () => {
  const Tree = t.Recursive((Self) => t.Object({ children: t.Array(Self) }));
  const types = {
    "Page<Room>": object({ items: { type: "array", items: { $ref: "#/types/Room" } } }),
    Room: object({ next: { $ref: "#/types/Room" } }),
  };
  const { v31 } = await documentsFor([Tree], { $ref: "#/types/Page%3CRoom%3E" }, types);
  assert.deepEqual(Object.keys(v31.schemas), ["Body0Node", "Page_Room", "Room"]);
  assert.deepEqual(v31.schemas.Body0Node.properties.children.items, ref("Body0Node"));
  assert.deepEqual(v31.schemas.Room.properties.next, ref("Room"));
});

test("null follows each version's own rule", async () => {
  const Room = t.Object({}, { $id: "Room" });
  const body = t.Object({
    room: t.Nullable(Room),
    name: t.Nullable(t.String()),
    size: t.Nullable(t.Union([t.Literal("s"), t.Literal("m")])),
    either: t.Union([t.String(), t.Number(), t.Null()]),
  });
  const { v31, v30 } = await documentsFor([body], { type: ["string", "null"] });
  assert.deepEqual(v31.bodies[0].properties.room, { anyOf: [ref("Room"), { type: "null" }] });
  assert.deepEqual(v30.bodies[0].properties, {
    room: { type: "object", nullable: true, allOf: [ref("Room")] },
    name: { type: "string", nullable: true },
    size: { type: "string", nullable: true, enum: ["s", "m", null] },
    either: { anyOf: [{ type: "string", nullable: true }, { type: "number" }] },
  });
  assert.deepEqual(v30.result, { type: "string", nullable: true });
});

test("TypeBox's own types are written as they travel, in both versions", async () => {
  const body = t.Object({
    big: t.BigInt({ default: 1n }),
    when: t.Date(),
    bytes: t.Uint8Array(),
    pair: t.Tuple([t.String(), t.Number()]),
    one: t.Literal(1),
    above: t.Number({ exclusiveMinimum: 0, examples: [2] }),
    both: t.Intersect([t.Object({ a: t.String() }), t.Object({ b: t.String() })]),
    keyed: t.Record(t.Integer(), t.Boolean()),
    any: t.Unknown(),
    nothing: t.Null(),
  });
  const { v31, v30 } = await documentsFor([body]);
  const fits = new Ajv2020({ validateFormats: false }).compile(v31.bodies[0]);
  const value = {
    ...{ big: "9007199254740993", when: "2026-01-01T00:00:00Z", bytes: "AA==", pair: ["a", 1], one: 1, above: 1 },
    ...{ both: { a: "", b: "" }, keyed: { 1: true }, any: [], nothing: null },
  };
  assert.ok(fits(value), JSON.stringify(fits.errors));
  for (const wrong of [{ big: 1 }, { pair: [1, "a"] }, { keyed: { a: true } }]) {
    assert.ok(!fits({ ...value, ...wrong }));
  }
  const { big, bytes, one, above } = v30.bodies[0].properties;
  assert.deepEqual(big, { type: "string", pattern: "^-?[0-9]+$", default: "1" });
  assert.deepEqual(bytes, { type: "string", format: "byte" });
  assert.deepEqual(one, { type: "number", enum: [1] });
  assert.deepEqual(above, { type: "number", minimum: 0, exclusiveMinimum: true, example: 2 });
});
