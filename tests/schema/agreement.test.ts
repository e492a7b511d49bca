import { test } from "node:test";
import { Base, Controller, Post, t } from "@oribi/oribi";
import { mountMcp } from "@oribi/oribi/mcp";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import * as fc from "fast-check";
import { assert } from "../assert.ts";
import { rawClient } from "../mcp/support.ts";
import { appOf } from "../support/requests.ts";

// A case is a schema, with values that are near enough to it to fall on both sides.
const stray = fc.constantFrom(null, true, 1, 1.5, "a", [], [1], {}, { z: 1 });
const caseOf = (schema, near) => ({
  schema,
  values: fc.oneof({ arbitrary: near, weight: 9 }, { arbitrary: stray, weight: 1 }),
});
const some = (options) => fc.record(options, { requiredKeys: [], noNullPrototype: true });
const small = fc.nat(3);

const numbers = fc.constantFrom(-1, 0, 0.5, 1, 2, 3, 4, 2 ** 53 - 1, 2 ** 53, -(2 ** 53), 1e20);
const texts = fc.constantFrom("", "a", "ab", "Zoë", "😀😀", "a1", "abcd");
const bounds = some({ minimum: small, exclusiveMaximum: fc.constantFrom(2, 4, 2 ** 60), enum: fc.constant([1, 2, 3]) });
const FORMATTED = {
  ipv4: ["192.0.2.1", "192.0.2"],
  date: ["2028-02-29", "2027-02-29"],
  "date-time": ["2027-01-31T09:30:00Z", "2027-01-31T09:30:00"],
  uuid: ["123e4567-e89b-12d3-a456-426614174000", "123"],
};

const scalar = fc.oneof(
  bounds.map((options) => caseOf(t.Integer(options), numbers)),
  bounds.map((options) => caseOf(t.Number(options), numbers)),
  bounds.map((options) => caseOf(t.Any({ title: "any", type: "integer", ...options }), numbers)),
  fc.constant(caseOf(t.Number({ multipleOf: 2 }), small)),
  some({ minLength: small, maxLength: small, pattern: fc.constantFrom("^\\p{L}+$", "b") })
    .map((options) => caseOf(t.String(options), texts)),
  fc.constantFrom(...Object.entries(FORMATTED)).map(([format, values]) =>
    caseOf(t.String({ format }), fc.constantFrom(...values))
  ),
  fc.constant(caseOf(t.Union([t.Literal("a"), t.Literal("ab"), t.Literal(1)]), texts)),
  fc.constant(caseOf(t.Boolean({ default: true }), fc.boolean())),
  fc.constant(caseOf(t.Date(), fc.constantFrom(...FORMATTED["date-time"]))),
  fc.constant(
    caseOf(t.Uint8Array({ minByteLength: 1, maxByteLength: 3 }), fc.constantFrom("", "AQ==", "AQID", "AQIDBA==")),
  ),
);

const objectRules = fc.oneof(
  fc.constant({}),
  fc.constantFrom(
    { additionalProperties: false },
    { additionalProperties: t.Integer() },
    { unevaluatedProperties: false },
    { maxProperties: 2 },
    { propertyNames: { enum: ["a", "b"] } },
    { dependentRequired: { z: ["b"] } },
    { not: { required: ["z"] } },
  ),
);
const fields = (values) => fc.oneof(fc.record(values), fc.record(values), some({ ...values, z: small }));

const { any } = fc.letrec((tie) => {
  const two = fc.tuple(tie("any"), tie("any"));
  return {
    any: fc.oneof({ maxDepth: 3 }, scalar, tie("object"), tie("other")),
    object: fc.tuple(two, objectRules).map(([[a, b], rules]) =>
      caseOf(t.Object({ a: a.schema, b: t.Optional(b.schema) }, rules), fields({ a: a.values, b: b.values }))
    ),
    other: fc.tuple(two, fc.nat(6)).map(([[a, b], which]) => {
      const [A, B] = [t.Object({ a: a.schema }), t.Object({ b: b.schema })];
      const both = { a: a.values, b: b.values };
      const tagged = (kind, { schema }) => t.Object({ kind: t.Literal(kind), a: schema });
      return [
        () => caseOf(t.Array(a.schema, { minItems: 1, maxItems: 2 }), fc.array(a.values, { maxLength: 3 })),
        () => caseOf(t.Tuple([a.schema, b.schema]), fc.tuple(a.values, b.values)),
        () => caseOf(t.Nullable(a.schema), fc.option(a.values)),
        () => caseOf(t.Record(t.Integer(), a.schema), some({ 1: a.values, z: a.values })),
        () => caseOf(t.Intersect([A, B]), fields(both)),
        () => caseOf(t.Intersect([A, B], { unevaluatedProperties: false }), fields(both)),
        () =>
          caseOf(
            t.Union([tagged("a", a), tagged("b", b)]),
            fields({ kind: fc.constantFrom("a", "b"), a: fc.oneof(a.values, b.values) }),
          ),
      ][which]();
    }),
  };
});

/** Ajv's checks of what an app publishes for this body, and the app's own answers. */
async function judgesOf(body, strict) {
  @Base("/")
  class Probe extends Controller {
    @Post("/", { body })
    run() {}
  }
  const description = { version: 1, controllers: { probe: { methods: { run: { returns: [{ kind: "empty" }] } } } } };
  const { app, send } = appOf([Probe], { strict, description });
  mountMcp(app, { toolProxy: false });
  const client = rawClient(app);
  const ajv = new Ajv2020({ strict: false, meta: false, validateSchema: false });
  addFormats(ajv, strict ? undefined : ["date", "date-time", "uuid"]);
  if (!strict) ajv.addFormat("ipv4", true);
  const { paths } = await generateOpenApi(app);
  const [{ inputSchema }] = await client.tools();
  return {
    openApi: ajv.compile(paths["/"].post.requestBody.content["application/json"].schema),
    tool: ajv.compile(inputSchema),
    route: async (json) => (await send("/", { json })).status,
    call: async (args) => !(await client.call("probe_run", args)).isError,
  };
}

for (const strict of [false, true]) {
  test(`Ajv, given the published schemas, agrees with ${strict ? "a strict" : "an"} app`, async () => {
    const seen = { true: 0, false: 0 };
    const withValues = any.chain(({ schema, values }) =>
      fc.tuple(fc.constant(schema), fc.array(values, { minLength: 60, maxLength: 60 }))
    );
    await fc.assert(
      fc.asyncProperty(withValues, async ([schema, values]) => {
        const { openApi, tool, route, call } = await judgesOf(t.Object({ value: schema }), strict);
        // A strict tool refuses unknown fields in a union, in an intersection or beside `t.Any` too, where its schema cannot say so.
        const saysAll = !strict || !/any|allOf|unevaluated/.test(JSON.stringify(schema));
        const bodies = [...new Set(values.map((value) => JSON.stringify({ value })))].map((text) => JSON.parse(text));
        // Most values do not fit, so as many are taken from each side.
        for (
          const body of [...Map.groupBy(bodies, (body) => openApi(body)).values()].flatMap((side) => side.slice(0, 6))
        ) {
          const [fits, status, ran] = [openApi(body), await route(body), await call({ body })];
          const about = `${JSON.stringify(body.value)} for ${JSON.stringify(schema)}`;
          assert.ok((fits ? [204] : [400, 422]).includes(status), `HTTP gave ${status} to ${about}`);
          // A tool takes `null` for a field that may be left out, as models send it.
          const withoutNulls = JSON.parse(JSON.stringify(body), (_, value) => value ?? undefined);
          const isExcused = ran && !tool({ body }) && tool({ body: withoutNulls });
          if ((saysAll || ran) && !isExcused) {
            assert.equal(ran, tool({ body }), `The tool's call ${ran ? "took" : "refused"} ${about}`);
          }
          seen[fits]++;
        }
      }),
      { seed: 2027, numRuns: 100, endOnFailure: true },
    );
    assert.ok(seen.true > 100 && seen.false > 100, JSON.stringify(seen));
  });
}
