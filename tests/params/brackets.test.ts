import { test } from "node:test";
import { param, t } from "@oribi/oribi";
import * as fc from "fast-check";
import { assert } from "../assert.ts";
import { formData, routeWith } from "../support/requests.ts";

const Guest = t.Object({ name: t.String(), age: t.Optional(t.Integer()) });
const fields = {
  ids: t.Optional(t.Array(t.Integer())),
  tags: t.Optional(t.Array(t.String())),
  guests: t.Optional(t.Array(Guest)),
  point: t.Optional(t.Tuple([t.Number(), t.Boolean()])),
  filter: t.Optional(t.Partial(t.Object({
    name: t.String(),
    seats: t.Union([t.Integer(), t.Object({ gt: t.Integer() })]),
    floor: t.Integer(),
    open: t.Boolean(),
    ids: t.Array(t.Integer()),
  }))),
  counts: t.Optional(t.Record(t.String(), t.Integer())),
  extra: t.Optional(t.Record(t.String(), t.Any())),
};
const asForm = (body) => ({ body, headers: { "content-type": "application/x-www-form-urlencoded" } });

/** What the same fields give in a query, and in both kinds of form for params and for a body. */
async function everywhere(text, schemas = fields) {
  const [params, whole] = [routeWith({ params: schemas }), routeWith({ body: t.Object(schemas) })];
  const read = await params.args(`/?${text}`);
  for (const init of [asForm(text), { body: formData(...new URLSearchParams(text)) }]) {
    assert.deepEqual(await params.args("/", init), read, text);
    assert.deepEqual((await whole.args("/", init)).body, read, text);
  }
  return read;
}

test("brackets spell out lists and objects, in queries and forms alike", async () => {
  const cases = {
    "ids[]=1&ids%5B%5D=2": { ids: [1, 2] },
    "ids[10]=3&ids[2]=2&ids[0]=1": { ids: [1, 2, 3] },
    "ids[999999999999999]=1": { ids: [1] },
    "ids=1&ids[]=2": { ids: [1, 2] },
    "ids[]=": { ids: [] },
    "tags[]=&tags[]=a": { tags: ["", "a"] },
    "tags[]=a,b&tags[]=c": { tags: ["a,b", "c"] },
    "point[0]=1.5&point[1]=on": { point: [1.5, true] },
    "guests[0][name]=Ann&guests[1][name]=7&guests[1][age]=7": { guests: [{ name: "Ann" }, { name: "7", age: 7 }] },
    'guests[]={"name":"Ann"}': { guests: [{ name: "Ann" }] },
    "filter[name]=4&filter[seats]=4&filter[other]=1": { filter: { name: "4", seats: 4 } },
    "filter[seats][gt]=4&filter[ids][]=1": { filter: { seats: { gt: 4 }, ids: [1] } },
    "filter[open]=0&filter[open]=1&filter[floor]=": { filter: { open: true } },
    "filter[floor]=": {},
    'filter={"name":"a","floor":1}&filter[floor]=2': { filter: { name: "a", floor: 2 } },
    "counts[0]=1&counts[a b]=2": { counts: { 0: 1, "a b": 2 } },
    "extra[a][b]=1&extra[c][]=2": { extra: { a: { b: "1" }, c: ["2"] } },
  };
  for (const [text, value] of Object.entries(cases)) assert.deepEqual(await everywhere(text), value, text);
});

test("a value written in brackets reads back as it was", async () => {
  const word = fc.stringMatching(/^[a-z ,&=%+é[\]]{1,6}$/);
  const listOf = (item) => fc.array(item, { minLength: 1, maxLength: 12 });
  const value = fc.record({
    tags: listOf(word),
    guests: listOf(fc.record({ name: word, age: fc.integer() }, { requiredKeys: ["name"] })),
  });
  const written = (value, name) =>
    typeof value === "object"
      ? Object.entries(value).flatMap(([key, inner]) => written(inner, name ? `${name}[${key}]` : key))
      : [[name, value]];
  const property = fc.asyncProperty(value, async (sent) => {
    const read = await everywhere(`${new URLSearchParams(written(sent).reverse())}`);
    assert.deepEqual(read, JSON.parse(JSON.stringify(sent)));
  });
  await fc.assert(property, { seed: 3, numRuns: 25 });
});

test("brackets that do not fit are refused by name", async () => {
  const { refusal } = routeWith({ params: fields });
  const cases = {
    "ids[]=x": "ids[0]",
    "ids[a]=1": "ids",
    "ids[0][a]=1": "ids[0]",
    "filter[]=1": "filter",
    "filter[floor][gt]=1": "filter.floor",
    "filter=oak&filter[floor]=1": "filter",
    "guests[][name]=Ann": "guests[][name]",
    "guests[0].name=Ann": "guests[0].name",
    "filter[name=a": "filter[name",
  };
  for (const [text, name] of Object.entries(cases)) {
    assert.deepEqual((await refusal(400, `/?${text}`)).issues.map((issue) => issue.name), [name], text);
  }
});

test("a blank item is refused with or without brackets, unless it may be null", async () => {
  for (const item of [t.Integer(), t.Integer({ default: 2 })]) {
    const { refusal } = routeWith({ params: { ids: t.Array(item) } });
    for (const text of ["ids=1&ids=&ids=3", "ids[]=1&ids[]=&ids[]=3", "ids[0]=1&ids[1]=&ids[2]=3"]) {
      assert.deepEqual((await refusal(400, `/?${text}`)).issues.map((issue) => issue.name), ["ids[1]"], text);
    }
  }
  const ids = t.Array(t.Nullable(t.Integer()));
  assert.deepEqual(await everywhere("ids[]=1&ids[]=&ids[]=3", { ids }), { ids: [1, null, 3] });
});

test("an undeclared list in brackets is kept whole or refused", async () => {
  const sent = asForm("tags[]=a&tags[]=b");
  const open = [t.Object({}, { additionalProperties: true }), t.Record(t.String(), t.Unknown()), t.Any()];
  for (const body of open) assert.deepEqual((await routeWith({ body }).args("/", sent)).body, { "tags[]": ["a", "b"] });
  await routeWith({ body: t.Record(t.String(), t.String()) }).refusal(400, "/", sent);
});

test("an object that allows no other properties refuses them, but not the route's params", async () => {
  const closed = (properties) => t.Object(properties, { additionalProperties: false });
  const { args, refusal } = routeWith({
    params: { token: t.String() },
    body: closed({ a: closed({ b: t.Integer() }) }),
  });
  assert.deepEqual(await args("/", asForm("token=t&a[b]=1")), { token: "t", body: { a: { b: 1 } } });
  for (const other of ["a[c]=1", "c=1"]) await refusal(400, "/", asForm(`token=t&a[b]=1&${other}`));
});

test("a nullable property in brackets is null only if it was sent blank", async () => {
  const host = t.Object({ city: t.String(), floor: t.Nullable(t.Integer()) });
  const { args, refusal } = routeWith({ body: t.Partial(t.Object({ host })) });
  assert.deepEqual(await args("/", asForm("host[city]=a&host[floor]=")), {
    body: { host: { city: "a", floor: null } },
  });
  await refusal(422, "/", asForm("host[city]=a"));
});

test("an object that keeps other properties reads its own from brackets", async () => {
  const schema = t.Object({ ids: t.Array(t.Integer()) }, { additionalProperties: true });
  assert.deepEqual((await routeWith({ body: schema }).args("/", asForm("ids[]=1&a[b]=2"))).body, {
    ids: [1],
    "a[b]": "2",
  });
});

test("a name that is declared with brackets is a field of its own", async () => {
  const schemas = {
    page: t.Optional(t.Object({ number: t.Integer() })),
    "page[size]": t.Optional(t.Integer()),
    "filter[ids]": t.Optional(t.Array(t.Integer())),
    "tags[]": t.Optional(t.Array(t.String())),
  };
  assert.deepEqual(await everywhere("page[size]=5&tags[]=a", schemas), { "page[size]": 5, "tags[]": ["a"] });
  assert.deepEqual(await everywhere("page[size]=5&page[number]=2&filter[ids][]=1", schemas), {
    page: { number: 2 },
    "page[size]": 5,
    "filter[ids]": [1],
  });
});

test("brackets stay in a name whose value is text, and are not read for convert", async () => {
  const { body } = await routeWith({ body: t.Record(t.String(), t.String()) }).args("/", asForm("a[b]=1"));
  assert.deepEqual(body, { "a[b]": "1" });
  const size = param(t.Optional(t.Array(t.Integer())), { convert: (text) => text.split("x").map(Number) });
  assert.deepEqual(await routeWith({ params: { size, q: t.Optional(t.String()) } }).args("/?size[]=1&q[a]=1"), {});
});

test("the path comes before the query's brackets, and those before the form", async () => {
  const { args } = routeWith({ params: { ids: t.Array(t.Integer()) } }, { path: "/?:ids" });
  assert.deepEqual(await args("/1?ids[]=2"), { ids: [1] });
  assert.deepEqual(await args("/?ids[]=2", asForm("ids=3")), { ids: [2] });
  assert.deepEqual(await args("/?ids=2", asForm("ids[]=3")), { ids: [2] });
});

test("files may be in brackets", async () => {
  const file = new File(["a"], "a.txt");
  const schema = t.Object({ docs: t.Array(t.File()), guest: t.Object({ photo: t.File() }) });
  const sent = formData(["docs[]", file], ["docs[]", file], ["guest[photo]", file]);
  const { body } = await routeWith({ body: schema }).args("/", { body: sent });
  assert.deepEqual([body.docs.length, body.guest.photo.name], [2, "a.txt"]);
  assert.equal((await routeWith({ params: { docs: t.Array(t.File()) } }).args("/", { body: sent })).docs.length, 2);
});

test("__proto__ and constructor in brackets are plain data", async () => {
  const { extra } = await everywhere("extra={}&extra[__proto__][a]=1&extra[constructor][prototype][a]=1");
  assert.equal(JSON.stringify(extra), '{"__proto__":{"a":"1"},"constructor":{"prototype":{"a":"1"}}}');
  assert.deepEqual([extra.a, {}.a], [undefined, undefined]);
});

test("many deep names are refused at a limit", async () => {
  const names = (count) => Array.from({ length: count }, (_, at) => `extra[k${at}]${"[a]".repeat(100)}=1`).join("&");
  const { args, refusal } = routeWith({ params: fields });
  assert.equal(Object.keys((await args(`/?${names(10)}`)).extra).length, 10);
  assert.match((await refusal(400, `/?${names(1000)}`)).detail, /limit of 10000 lists and objects/);
});

test("brackets keep to the limits on depth, fields and items", async () => {
  const limits = { jsonDepth: 3, fields: 4 };
  const [params, whole] = [
    routeWith({ params: fields }, { limits }),
    routeWith({ body: t.Object(fields) }, { limits }),
  ];
  await params.args("/?extra[a][b][c]=1");
  assert.match((await params.refusal(400, "/?extra[a][b][c][d]=1")).detail, /jsonDepth/);
  await whole.args("/", asForm("extra[a][b]=1"));
  assert.match((await whole.refusal(400, "/", asForm("extra[a][b][c]=1"))).detail, /jsonDepth/);
  assert.match((await params.refusal(400, `/?${"ids[]=1&".repeat(5)}`)).detail, /limit of 4 \(fields\)/);
  const many = Array(60_000).fill(1).join();
  assert.match((await whole.refusal(400, "/", asForm(`ids=${many}&filter[ids]=${many}`))).detail, /100000 items/);
});
