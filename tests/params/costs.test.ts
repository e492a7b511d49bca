import { test } from "node:test";
import { param, t } from "@oribi/oribi";
import { FormatRegistry } from "@sinclair/typebox";
import { assert } from "../assert.ts";
import { routeWith } from "../support/requests.ts";

const LONG = "k".repeat(1_000_000);
const FORM = { "content-type": "application/x-www-form-urlencoded" };
const sizeOf = (problem) => JSON.stringify(problem).length;

test("a long key is cut short in the issues that name it", async () => {
  const route = routeWith({ body: t.Record(t.String(), t.Array(t.Integer())) });
  const problem = await route.refusal(400, "/", { json: { [LONG]: Array(100).fill("x") } });
  assert.equal(problem.issues.length, 100);
  assert.equal(problem.issues[7].name, `${"k".repeat(200)}…[7]`);
  assert.ok(sizeOf(problem) < 50_000);
});

test("a long path of keys is cut short", async () => {
  const route = routeWith({ body: t.Recursive((Self) => t.Record(t.String(), Self)) });
  let json = Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`bad${at}`, 1]));
  for (let level = 0; level < 100; level++) json = { ["k".repeat(150)]: json };
  assert.ok(sizeOf(await route.refusal(400, "/", { json })) < 250_000);
});

test("an error that quotes the client's text is cut short", async () => {
  const refuse = (text) => {
    throw new Error(`Cannot use ${text}`);
  };
  const transformed = routeWith({ body: t.Record(t.String(), t.Transform(t.String()).Decode(refuse).Encode(String)) });
  const converted = routeWith({ params: { a: param(t.String(), { convert: refuse }) } });
  for (
    const problem of [
      await transformed.refusal(400, "/", { json: { [LONG]: LONG } }),
      await transformed.refusal(400, "/", { body: LONG, headers: { "content-type": "application/json" } }),
      await transformed.refusal(415, "/", { body: "a", headers: { "content-type": `a/${LONG}` } }),
      await converted.refusal(400, `/?a=${LONG}`),
    ]
  ) assert.ok(sizeOf(problem) < 5000);
});

for (const options of [{}, { maxItems: 10 }]) {
  test(`a list of millions of commas is refused at a limit, given ${JSON.stringify(options)}`, async () => {
    const ids = t.Array(t.String(), options);
    const commas = ",".repeat(5_000_000);
    const form = { body: `ids=${commas}`, headers: FORM };
    for (
      const problem of [
        await routeWith({ params: { ids } }).refusal(400, `/?ids=${commas}`),
        await routeWith({ params: { ids } }).refusal(400, "/", form),
        await routeWith({ body: t.Object({ ids }) }).refusal(400, "/", form),
        await routeWith({ params: { ids } }, { path: "/:ids" }).refusal(400, `/${commas}`),
        await routeWith({ params: { ids: param(ids, { header: "ids" }) } })
          .refusal(400, "/", { headers: { ids: commas } }),
      ]
    ) assert.equal(problem.detail, 'The list "ids" goes past the limit of 100000 items in text');
  });
}

test("the limit on items counts all the lists of a form, each once", async () => {
  const items = (count) => Array(count).fill("1").join(",");
  const lists = routeWith({ body: t.Record(t.String(), t.Array(t.Integer())) });
  const problem = await lists.refusal(400, "/", { body: `a=${items(60_000)}&b=${items(60_000)}`, headers: FORM });
  assert.match(problem.detail, /limit of 100000 items/);

  const twice = routeWith({ params: { a: t.Array(t.Integer()), b: param(t.Array(t.String()), { name: "a" }) } });
  const { a, b } = await twice.args("/", { body: `a=${items(100_000)}`, headers: FORM });
  assert.deepEqual([a.length, b.length], [100_000, 100_000]);
});

const RECURSIVE_UNIONS = {
  "a nullable link": (Self, words) => t.Nullable(t.Object({ words, next: Self })),
  "tagged members": (Self, words) =>
    t.Union([t.Null(), ...["a", "b"].map((kind) => t.Object({ kind: t.Literal(kind), words, next: Self }))]),
  "members that look alike": (Self, words) =>
    t.Union([t.Null(), ...["x", "y"].map((key) => t.Object({ words, next: Self, [key]: t.Optional(t.String()) }))]),
};

for (const [name, union] of Object.entries(RECURSIVE_UNIONS)) {
  test(`a bad leaf far down a recursive union of ${name} is not checked again at each level`, async () => {
    let checks = 0;
    FormatRegistry.Set("counted", (text) => ++checks > 0 && text === "good");
    try {
      const route = routeWith({ body: t.Recursive((Self) => union(Self, t.Array(t.String({ format: "counted" })))) });
      let json = { kind: "b", words: [...Array(1000).fill("good"), "bad"], next: null };
      for (let level = 0; level < 120; level++) json = { kind: "b", words: [], next: json };
      const { issues } = await route.refusal(400, "/", { json });
      assert.equal(issues[0].name, name === "members that look alike" ? "body" : `${"next.".repeat(120)}words[1000]`);
      assert.ok(checks < 10_000, `1,001 words took ${checks} checks`);
    } finally {
      FormatRegistry.Delete("counted");
    }
  });
}
