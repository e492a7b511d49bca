import { test } from "node:test";
import { Base, Controller, Post, t } from "@oribi/oribi";
import { mountMcp } from "@oribi/oribi/mcp";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { assert } from "../assert.ts";
import { rawClient } from "../mcp/support.ts";
import { appOf } from "../support/requests.ts";

const MAX = Number.MAX_SAFE_INTEGER;

async function published(spec, method = {}) {
  @Base("/")
  class Probe extends Controller {
    @Post("/", spec)
    run() {}
  }
  const { app } = appOf([Probe], { description: { version: 1, controllers: { probe: { methods: { run: method } } } } });
  mountMcp(app, { toolProxy: false });
  const { paths, components } = await generateOpenApi(app);
  const [{ inputSchema }] = await rawClient(app).tools();
  return { operation: paths["/"].post, components, args: inputSchema.properties };
}

test("bounds are published as keywords where there are any, and in words otherwise", async () => {
  const cases = [
    [t.Integer({ exclusiveMinimum: 0, maximum: 2 ** 60 }), { type: "integer", exclusiveMinimum: 0, maximum: MAX }],
    [t.Date({ minimumTimestamp: 0 }), {
      type: "string",
      format: "date-time",
      description: "Not before 1970-01-01T00:00:00.000Z.",
    }],
    [t.BigInt({ minimum: 1n, multipleOf: 2n }), {
      type: "string",
      pattern: "^-?[0-9]+$",
      description: "At least 1, a multiple of 2.",
    }],
    [t.Uint8Array({ maxByteLength: 4, description: "A key" }), {
      type: "string",
      contentEncoding: "base64",
      maxLength: 8,
      description: "A key\n\nAt most 4 bytes.",
    }],
  ];
  for (const [body, expected] of cases) {
    const { operation, args } = await published({ body });
    assert.deepEqual([operation.requestBody.content["application/json"].schema, args.body], [expected, expected]);
  }
  assert.equal((await published({ params: { file: t.File({ maxBytes: 6 }) } })).args.file.properties.data.maxLength, 8);
});

test("a bound in words follows the param's doc comment", async () => {
  const { operation, args } = await published({ params: { n: t.BigInt({ maximum: 9n }) } }, {
    params: { n: "A count" },
  });
  for (const { description } of [operation.parameters[0], args.n]) assert.equal(description, "A count\n\nAt most 9.");
});

test("a named type with an integer is one component for requests and responses", async () => {
  const Room = t.Object({ seats: t.Integer() }, { $id: "Room" });
  const { schemas } = (await published({ body: Room, response: Room })).components;
  assert.deepEqual(Object.keys(schemas).filter((name) => name.startsWith("Room")), ["Room"]);
  assert.deepEqual(schemas.Room.properties.seats, { type: "integer", minimum: -MAX, maximum: MAX });
});
