import { test } from "node:test";
import { t } from "@oribi/oribi";
import { z } from "zod";
import { assert } from "../assert.ts";
import { actionOf, routeWith } from "../support/requests.ts";

const text = { type: "string" };

test("a plain JSON Schema converts text, fills defaults and strips", async () => {
  const params = { n: { type: ["integer", "null"], minimum: 1 }, sort: { enum: ["up", "down"], default: "up" } };
  const body = { type: "object", properties: { name: text, meta: { type: "object" } }, required: ["name"] };
  const { args, refusal } = routeWith({ params, body });
  const json = { name: "a", meta: { any: 1 }, other: 1 };
  assert.deepEqual(await args("/?n=2", { json }), { n: 2, sort: "up", body: { name: "a", meta: { any: 1 } } });
  assert.equal((await args("/", { json })).n, null);
  assert.equal((await refusal(400, "/?n=0", { json })).issues[0].code, "too_small");
});

test("keywords hold for the value as it was sent", async () => {
  const tree = { $id: "https://app.test/tree", type: "array", items: { $ref: "tree" } };
  for (
    const [body, good, bad] of [
      [{ type: "object", properties: { a: text }, maxProperties: 1 }, { a: "x" }, { a: "x", b: 1 }],
      [{ type: "object", properties: { a: text }, required: ["b"] }, { b: 1 }, { a: "x" }],
      [{ properties: { a: false, b: true } }, { b: 1 }, { a: 1 }],
      [{ type: "array", prefixItems: [text], items: false }, ["a"], ["a", "b"]],
      [{ type: "object", properties: { a: text, b: { $ref: "#/properties/a" } } }, { b: "x" }, { b: 1 }],
      [{ $ref: "#short", maxLength: 5, $defs: { a: { $anchor: "short", maxLength: 1 } } }, "a", "abc"],
      [{ $ref: "#/$defs/a", minLength: 1, $defs: { a: { type: "string", minLength: 3 } } }, "abc", "a"],
      [{ minimum: 1, anyOf: [{ minimum: 5 }] }, 5, 3],
      [tree, [[], [[]]], [[1]]],
    ]
  ) {
    const { args, send } = routeWith({ body });
    assert.deepEqual(await args("/", { json: good }), { body: good });
    assert.ok([400, 422].includes((await send("/", { json: bad })).status), JSON.stringify(bad));
  }
});

test("a response is stripped, however its object is written", async () => {
  const properties = { id: text };
  for (
    const response of [
      { properties },
      { type: ["object", "null"], properties },
      { $ref: "#/$defs/a", required: ["id"], $defs: { a: { type: "object", properties } } },
      { type: "object", allOf: [{ properties }] },
      { type: "object", oneOf: [{ properties }] },
    ]
  ) assert.deepEqual(await actionOf(() => ({ id: "a", hash: "x" }), { response }).json("/"), { id: "a" });
});

test("an object that only looks like a JSON Schema is a set-up error", () => {
  for (const body of [{}, { name: text }, { type: t.String() }, { type: text }, { items: t.Array(t.String()) }]) {
    assert.throws(() => routeWith({ body }), /"body" is not a schema/);
  }
});

test("what cannot be enforced is a set-up error", () => {
  for (
    const [body, message] of [
      [{ $ref: "https://app.test/room.json" }, /the \$ref "https:\/\/app.test\/room.json" is not in the schema/],
      [{ type: "array", items: { $ref: "#/$defs/gone" } }, /is not in the schema/],
      [{ $ref: "#" }, /leads back to itself/],
      [{ type: "array", items: { $dynamicRef: "#item" } }, /"\$dynamicRef" cannot be enforced/],
      [{ $schema: "https://app.test/dialect" }, /dialect .* cannot be enforced/],
      [{ type: "text" }, /its "type" is not valid/],
      [{ type: "string", minLength: "1" }, /its "minLength" is not valid/],
      [{ type: "object", properties: { a: { type: "string", required: true } } }, /its "required" is not valid/],
      [{ type: "string", pattern: "(" }, /regular expression/],
      [{ type: "array", items: z.string().min(1) }, /another library/],
      [{ type: "integer", default: "x" }, /default of "body" does not fit/],
    ]
  ) assert.throws(() => routeWith({ body }), message);
});
