import { test } from "node:test";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { generateDescription } from "@oribi/oribi/describe";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { assert } from "../assert.ts";
import { appOf } from "../support/requests.ts";
import { Caught, Misfits, Wire } from "./fixtures/wire.ts";

async function described(strict) {
  const client = appOf([Wire, Misfits, Caught], { strict });
  const description = await generateDescription(client.app, { entry: new URL("./fixtures/wire.ts", import.meta.url) });
  client.app.setDescription(description);
  return { ...client, ...description, warnings: client.logged.flat() };
}

const [loose, strict] = [await described(false), await described(true)];
const schemaOf = (method, { controllers } = loose) => controllers.wire.methods[method].returns[0].schema;
const [string, number, integer, boolean] = ["string", "number", "integer", "boolean"].map((type) => ({ type }));
const ref = (name) => ({ $ref: `#/types/${name}` });

test("every body that is sent fits its schema, and is the same from a strict app", async () => {
  const keywords = ["types", "x-enum-varnames"];
  const ajv = addFormats(new Ajv2020({ strictTuples: false, allowUnionTypes: true, keywords }));
  for (const name of Object.keys(loose.controllers.wire.methods)) {
    const body = await loose.json(`/wire/${name}`);
    assert.deepEqual(await strict.json(`/wire/${name}`), body);
    for (const app of [loose, strict]) {
      assert.ok(ajv.validate({ ...schemaOf(name, app), types: app.types }, body), `${name}: ${ajv.errorsText()}`);
    }
  }
});

test("boxed types are the values that JSON writes", () => {
  assert.deepEqual(schemaOf("boxed").properties, {
    name: string,
    count: number,
    sold: boolean,
    big: { type: "string", pattern: "^-?[0-9]+$" },
    names: { type: "array", items: string },
  });
});

test("an enum keeps the names and comments of its members, where they say more than the values", () => {
  assert.deepEqual(loose.types.Stage, {
    "type": "number",
    "enum": [0, 1, 2],
    "x-enum-varnames": ["Draft", "Listed", "Sold"],
    "description": "- `0`: Draft. Not yet shown.\n- `1`: Listed\n- `2`: Sold",
  });
  assert.deepEqual(loose.types.Colour, { type: "string", enum: ["red", "dark-blue"] });
  const { maybe, some } = schemaOf("enums").properties;
  assert.deepEqual(maybe, { anyOf: [ref("Stage"), { type: "null" }] });
  assert.deepEqual(some, { type: "number", enum: [0, 1] });
});

test("flags, and an enum with a computed member, allow values that are not listed", () => {
  const flags = (list) => ({ type: "integer", description: `Any of these flags, joined by bitwise or:\n\n${list}` });
  assert.deepEqual(loose.types.Access, flags("- `1`: Read\n- `2`: Write"));
  assert.deepEqual(loose.types.Days, flags("- `1`: Monday\n- `2`: Tuesday"));
  assert.deepEqual(loose.types.Size, { type: "number", description: "Among its values:\n\n- `1`: Small" });
});

test("a brand is left out, and the tags of its alias are kept", () => {
  const { id, price, checked, point } = schemaOf("brands").properties;
  assert.deepEqual([id, price, checked], [{ type: "string", format: "uuid" }, number, ref("Checked")]);
  assert.deepEqual(loose.types.Checked, { type: "object", properties: { name: string }, required: ["name"] });
  assert.deepEqual(point.prefixItems ?? [point.items, point.items], [number, number]);
});

test("Integer is published as an integer, and a strict app sends no fraction for one", async () => {
  const { count, next, all } = schemaOf("integers").properties;
  assert.deepEqual([count, all.items], [integer, integer]);
  assert.deepEqual(next, { anyOf: [integer, { type: "null" }] });
  await strict.problem(500, "/misfits/fraction");
  assert.match(strict.errors().at(-1), /a number that is not whole/);
});

test("a strict app names the members of a tagged union, so that it has a discriminator", async () => {
  const { schemas } = (await generateOpenApi(strict.app)).components;
  assert.deepEqual(schemas.Item.discriminator, {
    propertyName: "kind",
    mapping: { book: "#/components/schemas/Book", film: "#/components/schemas/Item_film" },
  });
  assert.ok(!("Item_film" in loose.types));
});

test("a subclass of a built-in class is what its own toJSON returns", () => {
  const { properties, required } = schemaOf("written");
  const tags = { type: "array", items: string };
  assert.deepEqual(properties, { day: string, tags, words: string, digest: string, unset: string, square: string });
  assert.ok(!required.includes("unset"));
});

test("a class whose subclass writes something else is the only warning, and is left open", async () => {
  for (const { warnings } of [loose, strict]) {
    assert.equal(warnings.length, 1, warnings.join("\n"));
    assert.match(warnings[0], /wire\.ts:\d+: Cannot describe the type "Shape": its subclass "Square" has a toJSON/);
  }
  assert.deepEqual(loose.controllers.misfits.methods.shape.returns[0].schema.properties, { shape: {} });
  await strict.problem(500, "/misfits/shape");
});

test("an error handler may reply with any status, and is held to its type", async () => {
  const schema = { type: "object", properties: { error: string }, required: ["error"] };
  assert.deepEqual(strict.controllers.caught.methods.anyError.returns.at(-1), {
    kind: "value",
    anyStatus: true,
    schema,
  });
  for (const status of [409, 500]) {
    const response = await strict.send(`/caught/${status}`);
    assert.deepEqual([response.status, await response.json()], [status, { error: "It failed" }]);
  }
});
