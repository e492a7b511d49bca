import { test } from "node:test";
import { type TSchema, Type as t } from "@sinclair/typebox";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import type { JsonSchema } from "../../src/schema/mod.ts";
import { portableSchema } from "../../src/schema/portable.ts";
import { allSchemas } from "../../src/schema/walk.ts";
import { assert } from "../assert.ts";

function toolInput(...schemas: (TSchema | JsonSchema)[]) {
  const $defs: Record<string, JsonSchema> = {};
  const properties = schemas.map((schema, index) => [`p${index}`, portableSchema(schema, $defs)]);
  return { type: "object", properties: Object.fromEntries(properties), $defs };
}

enum Level {
  Low = 1,
  High = 2,
}

const Tree = t.Recursive((Self) => t.Object({ name: t.String(), children: t.Array(Self) }));
const Library = t.Module({
  Shelf: t.Object({ books: t.Array(t.Ref("Book")), colour: t.Optional(t.Ref("Colour")) }),
  Book: t.Object({ title: t.String(), shelf: t.Optional(t.Ref("Shelf")) }) as TSchema,
  Colour: t.Union([t.Literal("red"), t.Literal("blue")]),
});

const kinds: Record<string, [schema: TSchema | JsonSchema, good: unknown[], bad: unknown[]]> = {
  "a date": [t.Date({ minimumTimestamp: 0, default: new Date(0) }), ["2026-01-01T00:00:00Z"], [1, {}]],
  "a big integer": [t.BigInt({ minimum: 1n, default: 5n }), ["9007199254740993"], ["1.5", "x"]],
  "bytes": [t.Uint8Array({ maxByteLength: 8 }), ["AQI="], [[1, 2]]],
  "a regular expression": [t.RegExp(/^a+$/), ["aa"], ["b"]],
  "a regular expression with flags": [t.RegExp(/^a+$/i), ["AA"], [1]],
  "a regular expression that is not Unicode": [t.RegExp(/^a\-b$/), ["a-b"], [1]],
  "a template literal": [t.TemplateLiteral("room-${number}"), ["room-1"], ["room-x"]],
  "a tuple": [t.Tuple([t.String(), t.Integer()]), [["a", 1]], [["a"], ["a", 1, 2], ["a", true]]],
  "a tuple of one type": [t.Tuple([t.Number(), t.Number()]), [[1, 2]], [[1, "a"]]],
  "an empty tuple": [t.Tuple([]), [[]], [[1]]],
  "a record": [t.Record(t.String(), t.Date()), [{ a: "2026-01-01T00:00:00Z" }], [{ a: 1 }]],
  "a record with integer keys": [t.Record(t.Integer(), t.String()), [{ 1: "a" }], [{ a: "a" }, { 1: 1 }]],
  "an intersection": [
    t.Intersect([t.Object({ a: t.String() }), t.Object({ a: t.String({ minLength: 2 }), b: t.Number() })]),
    [{ a: "ab", b: 1 }],
    [{ a: "a", b: 1 }, { a: "ab" }],
  ],
  "a closed intersection": [
    t.Intersect([t.Object({ a: t.String() }), t.Object({ b: t.Number() })], { unevaluatedProperties: false }),
    [{ a: "a", b: 1 }],
    [{ a: "a", b: 1, c: 1 }],
  ],
  "a mixed union": [t.Union([t.Literal("a"), t.Literal(1), t.Null(), t.Undefined()]), ["a", 1, null], ["b", 2]],
  "an enum": [t.Enum(Level), [1, 2], [3, "Low"]],
  "a recursive type": [
    Tree,
    [{ name: "a", children: [{ name: "b", children: [] }] }],
    [{ name: "a", children: [{}] }],
  ],
  "a module's type": [
    Library.Import("Shelf"),
    [{ books: [{ title: "a", shelf: { books: [], colour: "red" } }] }],
    [{ books: [{ title: "a", shelf: { books: [], colour: "green" } }] }],
  ],
  "a transform": [t.Transform(t.String()).Decode(Number).Encode(String), ["1"], [1]],
  "an unsafe type": [t.Unsafe({ type: "array" }), [[1, "a"]], [{}]],
  "properties that may be undefined": [
    t.Object({ a: t.Undefined(), b: t.Union([t.String(), t.Undefined()]) }),
    [{}, { b: "b" }],
    [{ b: 1 }],
  ],
  "a default": [t.Object({ a: t.Integer({ default: 1 }), b: t.String() }), [{ b: "b" }], [{ a: 1 }]],
  "a file": [{ type: "string", format: "binary", maxBytes: 9 }, [{ data: "AQI=", name: "a" }], ["AQI=", {}]],
  "a plain schema that refers to its root": [
    { $schema: "https://json-schema.org/draft/2020-12/schema", type: "array", items: { $ref: "#" } },
    [[[], [[]]]],
    [[[1]]],
  ],
};

for (const [kind, [schema, good, bad]] of Object.entries(kinds)) {
  test(`portableSchema: ${kind} means the same to draft-07 and 2020-12 clients`, () => {
    const input = toolInput(schema);
    assert.deepEqual(JSON.parse(JSON.stringify(input)), input);
    for (const part of allSchemas(input)) {
      if (part.type === "array") assert.ok(part.items && !Array.isArray(part.items));
      for (const keyword of ["$id", "$schema", "const", "patternProperties"]) assert.ok(!(keyword in part), keyword);
    }
    const strict = new Ajv2020({ validateFormats: false, strictTuples: false });
    for (const validate of [strict.compile(input), new Ajv({ strict: false, validateFormats: false }).compile(input)]) {
      for (const p0 of good) assert.ok(validate({ p0 }), JSON.stringify(p0));
      for (const p0 of bad) assert.ok(!validate({ p0 }), JSON.stringify(p0));
    }
  });
}

test("portableSchema: literal unions become an enum, also through a name", () => {
  const Colour = t.Union([t.Literal("red", { description: "Busy" }), t.Literal("green")], { $id: "Colour" });
  const { properties, $defs } = toolInput(t.Union([Colour, t.Null()]), Library.Import("Colour"));
  assert.deepEqual(properties.p0.anyOf, [{ type: "string", enum: ["red", "green"], description: "- `red`: Busy" }, {
    type: "null",
  }]);
  assert.deepEqual(properties.p1, { type: "string", enum: ["red", "blue"] });
  assert.deepEqual($defs, {});
});

test("portableSchema: different recursive types of one name stay apart, and equal ones are shared", () => {
  const List = t.Recursive((Self) => t.Object({ next: t.Optional(Self) }));
  const { properties, $defs } = toolInput(Tree, List, Tree);
  assert.deepEqual(Object.values(properties), ["Node", "Node_2", "Node"].map((name) => ({ $ref: `#/$defs/${name}` })));
  assert.deepEqual($defs.Node_2, { type: "object", properties: { next: { $ref: "#/$defs/Node_2" } } });
});

test("portableSchema: keeps the user's keywords, and moves their $defs to the root", () => {
  const $defs = { address: { $anchor: "address", type: "object" }, unused: { type: "string" } };
  const contact = {
    type: "object",
    properties: { home: { $ref: "#/$defs/address" }, region: { type: "string", "x-mcp-header": "Region" } },
    allOf: [{ anyOf: [{ required: ["home"] }, { required: ["region"] }] }],
    if: { properties: { region: { const: "eu" } } },
    then: { required: ["home"] },
    additionalProperties: false,
    default: { type: "Date", $ref: "data" },
  };
  assert.deepEqual(toolInput(t.Unsafe({ ...contact, $defs })), { type: "object", properties: { p0: contact }, $defs });
});

test("portableSchema: a property named like a keyword or __proto__ is plain data", () => {
  const schema = JSON.parse('{"type":"object","properties":{"__proto__":{"type":"Date"},"$id":{"type":"string"}}}');
  assert.equal(
    JSON.stringify(portableSchema(schema, {}).properties),
    '{"__proto__":{"type":"string","format":"date-time"},"$id":{"type":"string"}}',
  );
});
