import { test } from "node:test";
import { t } from "@oribi/oribi";
import { FormatRegistry, TypeRegistry } from "@sinclair/typebox";
import { assert } from "../assert.ts";
import { actionOf, formData, routeWith } from "../support/requests.ts";

/** Tests that a body takes each `good` value unchanged, and refuses each `bad` one. */
function checks(what, body, good, bad, message = undefined) {
  test(`a body is checked for ${what}`, async () => {
    const { args, refusal } = routeWith({ body });
    for (const json of good) assert.deepEqual((await args("/", { json })).body, json);
    for (const json of bad) {
      const { issues } = await refusal(400, "/", { json });
      if (message) assert.deepEqual(issues.map((issue) => issue.message), [message]);
    }
  });
}

const text = t.Optional(t.String());
const DESCRIPTION = { version: 1, controllers: { probe: { methods: { run: { returns: [{ kind: "empty" }] } } } } };

checks("a decimal multipleOf", t.Number({ multipleOf: 0.01 }), [19.99, 0.07, 3], [19.999]);
checks("a Unicode pattern", t.String({ pattern: "^\\p{L}+$" }), ["Zoë"], ["Zo3", "p{L}"]);
checks("a pattern that is not valid as Unicode", t.String({ pattern: "^a\\-\\_$" }), ["a-_"], ["a"]);
checks("a RegExp, with its flags", t.RegExp(/^a.b$/is), ["A\nb"], ["ab"], "Expected a string (matching ^a.b$)");
checks("a global RegExp, each time afresh", t.Array(t.RegExp(/a/g)), [["a", "a", "ba"]], [["b"]]);
checks("a sticky RegExp, from the start", t.Array(t.RegExp(/a/y)), [["a", "ab"]], [["ba"]]);
checks("an enum option", t.String({ enum: ["a", "b"] }), ["a"], ["c"], 'Expected "a" or "b"');
checks("an enum option on an integer", t.Integer({ enum: [1, 2] }), [2], [3], "Expected 1 or 2");
checks(
  "a oneOf option",
  t.Object({ a: text, b: text }, { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
  [{ a: "1" }, { b: "1" }],
  [{}, { a: "1", b: "1" }],
  'Expected an object (fitting its "oneOf")',
);
checks(
  "a oneOf option whose members declare properties",
  t.Object({}, { oneOf: [t.Object({ a: t.String() }), t.Object({ b: t.String() })] }),
  [{ a: "1" }, { b: "1" }],
  [{}, { a: 1 }],
);
checks(
  "a dependentRequired option",
  t.Object({ a: text, b: text }, { dependentRequired: { a: ["b"] } }),
  [{}, { a: "1", b: "1" }],
  [{ a: "1" }],
);
checks(
  "a propertyNames option",
  t.Record(t.String(), t.Integer(), { propertyNames: { maxLength: 2 } }),
  [{ ab: 1 }],
  [{ abc: 1 }],
);
checks(
  "keys by a pattern that is not valid as Unicode",
  t.Record(t.String({ pattern: "^a\\-" }), t.Integer(), { additionalProperties: t.Boolean() }),
  [{ "a-b": 1, b: true }],
  [{ "a-b": true }, { b: 1 }],
);
checks(
  "a bad field that has a default, in a union",
  t.Union([t.Object({ a: t.Integer() }), t.Object({ a: t.String(), b: t.Integer({ default: 1 }) })]),
  [{ a: "x", b: 2 }],
  [{ a: "x", b: "y" }],
);
checks("no format but the five and the app's own", t.String({ format: "ipv4" }), ["none"], [1]);
checks("the options of t.Any", t.Any({ type: "string" }), ["a"], [1, { a: 1 }], "Expected a string");
checks("repeats", t.Array(t.Object({ a: t.Integer() }), { uniqueItems: true }), [[{ a: 1 }, { a: 2 }]], [[
  { a: 1 },
  { a: 1 },
]]);

test("dates, big integers and bytes keep their bounds and their uniqueness", async () => {
  const cases = [
    [t.Date({ exclusiveMaximumTimestamp: Date.parse("2027-01-31") }), "2027-01-30", "2027-01-31"],
    [t.BigInt({ maximum: 2n ** 60n, multipleOf: 2n }), String(2n ** 60n), String(2n ** 60n + 2n), "3"],
    [t.Uint8Array({ minByteLength: 2 }), "AQI=", "AQ=="],
    [t.Array(t.Date(), { uniqueItems: true }), ["2027-01-30", "2027-01-31"], ["2027-01-31", "2027-01-31T00:00:00Z"]],
  ];
  for (const [body, good, ...bad] of cases) {
    const { args, refusal } = routeWith({ body });
    await args("/", { json: good });
    for (const json of bad) await refusal(400, "/", { json });
  }
});

test("a format from TypeBox's registry is checked, and nothing is added to its registries", async () => {
  const { args, refusal } = routeWith({ body: t.String({ format: "even" }) });
  FormatRegistry.Set("even", (text) => text.length % 2 === 0);
  try {
    await args("/", { json: "ab" });
    await refusal(400, "/", { json: "a" });
  } finally {
    FormatRegistry.Delete("even");
  }
  assert.deepEqual([...TypeRegistry.Entries().keys()].filter((kind) => /oribi/i.test(kind)), []);
});

test("schemas that publish alike keep their own transforms", async () => {
  const Name = t.String({ $id: "Name" });
  const marked = (mark) => t.Transform(Name).Decode((text) => mark + text).Encode(String);
  const { args } = routeWith({ body: t.Object({ a: marked("a"), b: marked("b"), c: Name }) });
  assert.deepEqual((await args("/", { json: { a: "1", b: "2", c: "3" } })).body, { a: "a1", b: "b2", c: "3" });
});

test("a result that breaks a bound is sent from a union that has a transform", async () => {
  const at = t.Transform(t.Integer()).Decode((it) => new Date(it)).Encode(Number);
  const response = t.Nullable(t.Object({ at, n: t.Integer({ minimum: 1 }) }));
  const sent = await actionOf(() => ({ at: new Date(5), n: 0, hash: "secret" }), { response }).json("/");
  assert.deepEqual(sent, { at: 5, n: 0 });
});

test("a list of files that must not repeat is refused, and does not fail, when an item is not a file", async () => {
  const { refusal } = routeWith({ params: { files: t.Array(t.File(), { uniqueItems: true }) } });
  const body = formData(["files", new File(["a"], "a.txt")], ["files", "text"]);
  assert.deepEqual((await refusal(400, "/", { body })).issues.map(({ name }) => name), ["files[1]"]);
});

const closed = { additionalProperties: false };
const unknown = 'Unknown field: expected one of "a"';

checks("additionalProperties: false", t.Array(t.Object({ a: text }, closed)), [[{ a: "1" }]], [[{ b: 1 }]], unknown);
checks(
  "unevaluatedProperties: false",
  t.Intersect([t.Object({ a: text }), t.Object({})], { unevaluatedProperties: false }),
  [{ a: "1" }],
  [{ a: "1", b: 1 }],
  unknown,
);
checks(
  "a record's keys",
  t.Record(t.String({ pattern: "^a" }), t.Integer()),
  [{ ab: 1 }],
  [{ b: 1 }],
  "Unknown field: expected its name to be a string (matching ^a)",
);
checks("maxProperties, undeclared ones included", t.Object({ a: text }, { maxProperties: 1 }), [], [{ a: "1", b: 1 }]);
checks("the options of t.Unknown, and is not stripped", t.Unknown({ type: "object" }), [{ a: { b: 1 } }], [[], 1]);

test("a strict app checks every standard format, in params and bodies", async () => {
  const samples = {
    "date": ["2027-01-31", "2027-02-30"],
    "date-time": ["2027-01-31T09:30:00Z", "2027-01-31T09:30Z"],
    "duration": ["P1DT2H", "1 day"],
    "email": ["a@example.com", "a"],
    "hostname": ["example.com", "-a.com"],
    "idn-email": ["zoë@example.com", "zoë"],
    "idn-hostname": ["bücher.example", "a..b"],
    "ipv4": ["192.0.2.1", "192.0.2.256"],
    "ipv6": ["2001:db8::1", "1::2::3"],
    "iri": ["https://example.com/ü", "/ü"],
    "iri-reference": ["/ü", "\\\\a\\ü"],
    "json-pointer": ["/a/0", "a"],
    "regex": ["^a+$", "(a"],
    "relative-json-pointer": ["1/a", "/a"],
    "time": ["09:30:00Z", "25:00:00Z"],
    "uri": ["https://example.com/a", "/a"],
    "uri-reference": ["/a", "a b"],
    "uri-template": ["/a/{id}", "/a/{id"],
    "uuid": ["123e4567-e89b-12d3-a456-426614174000", "123"],
  };
  for (const [format, [good, bad]] of Object.entries(samples)) {
    const schema = t.String({ format });
    const { args, refusal } = routeWith({ params: { q: schema }, body: schema }, {
      strict: true,
      description: DESCRIPTION,
    });
    assert.deepEqual(await args(`/?q=${encodeURIComponent(good)}`, { json: good }), { q: good, body: good });
    const { issues } = await refusal(400, `/?q=${encodeURIComponent(bad)}`, { json: bad });
    assert.deepEqual(issues.map(({ name }) => name), ["q", "body"], format);
  }
});
