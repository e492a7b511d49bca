import { test } from "node:test";
import { t } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { routeWith } from "../support/requests.ts";

const Guest = t.Object({ email: t.String({ format: "email" }) });
const Booking = t.Object({ title: t.String(), seats: t.Integer({ default: 2 }), guests: t.Optional(t.Array(Guest)) });

/** What an action with this schema receives for a value, and the issues that a value raises. */
function bodyOf(body) {
  const { args, refusal } = routeWith({ body });
  return {
    read: async (json) => (await args("/", { json })).body,
    readText: async (body) => (await args("/", { body, headers: { "content-type": "application/json" } })).body,
    issues: async (status, json) =>
      Object.fromEntries((await refusal(status, "/", { json })).issues.map(({ name, message }) => [name, message])),
  };
}

test("a body loses undeclared properties at any depth, and gets its defaults", async () => {
  const sent = { title: "Plan", admin: true, guests: [{ email: "a@b.de", role: "owner" }] };
  assert.deepEqual(await bodyOf(Booking).read(sent), { title: "Plan", seats: 2, guests: [{ email: "a@b.de" }] });
  const closed = t.Object({ a: t.Integer() }, { additionalProperties: false });
  assert.deepEqual(await bodyOf(closed).issues(400, { a: 1, b: 2 }), { b: 'Unknown field: expected one of "a"' });
});

test("a body keeps the other properties that its schema allows", async () => {
  assert.deepEqual(await bodyOf(t.Object({}, { additionalProperties: true })).read({ a: [1] }), { a: [1] });
  const dated = bodyOf(t.Object({ id: t.Integer() }, { additionalProperties: t.Date() }));
  assert.deepEqual(await dated.read({ id: 1, at: "2027-01-31" }), { id: 1, at: new Date("2027-01-31") });
  assert.deepEqual(Object.keys(await dated.issues(400, { id: 1, at: 5 })), ["at"]);
});

test("a partial body gets no defaults for what it left out", async () => {
  assert.deepEqual(await bodyOf(t.Partial(Booking)).read({ title: "New" }), { title: "New" });
});

test("JSON values are not converted", async () => {
  assert.deepEqual(await bodyOf(Booking).issues(400, { title: 5, seats: "2", guests: null }), {
    title: "Expected a string",
    seats: "Expected an integer",
    guests: "Expected a list",
  });
});

test("issues name every bad field by its path", async () => {
  assert.deepEqual(await bodyOf(Booking).issues(400, { guests: [{ email: "a@b.de" }, { email: "x" }, {}] }), {
    title: "Missing: expected a string",
    "guests[1].email": "Expected an email address",
    "guests[2].email": "Missing: expected an email address",
  });
  assert.deepEqual(await bodyOf(Booking).issues(422, {}), { title: "Missing: expected a string" });
  assert.deepEqual(await bodyOf(Booking).issues(400, []), { body: "Expected an object (with title, seats)" });
  assert.deepEqual(await bodyOf(t.Array(t.Integer())).issues(400, [1, "x"]), { "body[1]": "Expected an integer" });
});

test("params and the body are reported together", async () => {
  const { refusal } = routeWith({ params: { n: t.Integer() }, body: Booking });
  const { issues } = await refusal(400, "/?n=x", { json: {} });
  assert.deepEqual(issues.map((issue) => [issue.in, issue.name]), [["query", "n"], ["body", "title"]]);
});

test("a long list of bad items gets a short answer", async () => {
  const { issues, detail } = await routeWith({ body: t.Array(Guest) }).refusal(422, "/", {
    json: Array(5000).fill({}),
  });
  assert.equal(issues.length, 100);
  assert.match(detail, /And 95 more$/);
});

test("an absent body is a 422, unless it is optional, nullable or has a default", async () => {
  const post = { method: "POST" };
  const { detail } = await routeWith({ body: Guest }).refusal(422, "/", post);
  assert.equal(detail, "Missing body: expected an object (with email)");
  assert.deepEqual(await routeWith({ body: t.Optional(Guest) }).args("/", post), {});
  assert.deepEqual(await routeWith({ body: t.Nullable(Guest) }).args("/", post), { body: null });
  assert.deepEqual(await routeWith({ body: t.Array(Guest, { default: [] }) }).args("/", post), { body: [] });
});

test("dates, bytes, files and transforms work in a body", async () => {
  const Upper = t.Transform(t.String()).Decode((text) => text.toUpperCase()).Encode(String);
  const { read, issues } = bodyOf(t.Object({
    at: t.Nullable(t.Date()),
    bytes: t.Optional(t.Uint8Array()),
    codes: t.Optional(t.Array(Upper)),
    file: t.Optional(t.File()),
  }));
  assert.deepEqual(
    await read({ at: "2027-01-31T09:30:00Z", bytes: "AQI=", codes: ["a"] }),
    { at: new Date("2027-01-31T09:30:00Z"), bytes: Uint8Array.of(1, 2), codes: ["A"] },
  );
  const { file } = await read({ at: null, file: { data: btoa("hi"), name: "../a.png", type: "image/png" } });
  assert.deepEqual([file.name, file.type, await file.text()], ["a.png", "image/png", "hi"]);
  assert.deepEqual(Object.keys(await issues(400, { at: 5, bytes: "!", file: { data: 1 } })), ["at", "bytes", "file"]);
});

test("a big integer is exact as a string or as a JSON number, and an integer is never rounded", async () => {
  const { readText, issues } = bodyOf(t.Object({ id: t.BigInt(), n: t.Optional(t.Number()) }));
  assert.deepEqual(await readText('{"id":"9007199254740993"}'), { id: 9007199254740993n });
  assert.deepEqual(await readText('{"id":9007199254740993,"n":1e20}'), { id: 9007199254740993n, n: 1e20 });
  assert.deepEqual(await readText('{"id":5,"n":10000000000000000}'), { id: 5n, n: 1e16 });
  assert.deepEqual(Object.keys(await issues(400, { id: 1.5 })), ["id"]);
  assert.match((await bodyOf(t.Integer()).issues(400, 2 ** 53)).body, /at most 9007199254740991/);
});

const Shape = t.Union([
  t.Object({ kind: t.Literal("circle"), radius: t.Number() }),
  t.Object({ kind: t.Literal("square"), side: t.Number({ default: 1 }) }),
]);

test("a union is read, and refused, as the member that it is meant as", async () => {
  const { read, issues } = bodyOf(Shape);
  assert.deepEqual(await read({ kind: "square", radius: 2 }), { kind: "square", side: 1 });
  assert.deepEqual(await issues(400, { kind: "circle", radius: "2" }), { radius: "Expected a number" });
  assert.deepEqual(await issues(400, { kind: "star" }), {
    body: 'Expected an object (with kind "circle", radius) or an object (with kind "square", side)',
  });
});

test("among members of a union that fit, the one that loses least wins", async () => {
  const { read } = bodyOf(t.Union([t.Object({ a: t.Integer() }), t.Object({ a: t.Integer(), b: t.Integer() })]));
  assert.deepEqual(await read({ a: 1, b: 2, c: 3 }), { a: 1, b: 2 });
});

test("a union without a tag is told apart by its required properties", async () => {
  const { issues } = bodyOf(t.Union([t.Object({ id: t.Integer() }), Guest]));
  assert.deepEqual(await issues(400, { email: "x" }), { email: "Expected an email address" });
});

test("an intersection keeps what any member declares", async () => {
  const { read, issues } = bodyOf(t.Intersect([t.Object({ at: t.Date() }), Shape]));
  assert.deepEqual(
    await read({ at: "2027-01-31", kind: "circle", radius: 1, other: 1 }),
    { at: new Date("2027-01-31"), kind: "circle", radius: 1 },
  );
  assert.deepEqual(Object.keys(await issues(422, { kind: "circle" })), ["at", "radius"]);
});

test("recursive and referenced schemas are stripped and checked all the way down", async () => {
  const Recursive = t.Recursive((Self) => t.Object({ at: t.Date(), next: t.Nullable(Self) }));
  const Imported = t.Module({ Link: t.Object({ at: t.Date(), next: t.Nullable(t.Ref("Link")) }) }).Import("Link");
  const at = new Date("2027-01-31");
  for (const schema of [Recursive, Imported]) {
    const { read, issues } = bodyOf(schema);
    assert.deepEqual(await read({ at, next: { at, next: null, x: 1 } }), { at, next: { at, next: null } });
    assert.deepEqual(await issues(400, { at, next: { at, next: 1 } }), {
      "next.next": "Expected an object (with at, next) or null",
    });
  }
});

test("a union with several recursive members is read at any depth that the limit allows", async () => {
  const Upper = t.Transform(t.String()).Decode((text) => text.toUpperCase()).Encode(String);
  const nested = (depth, leaf) => depth === 0 ? leaf : { of: [nested(depth - 1, leaf)], op: "or" };
  for (const [Leaf, leaf] of [[t.String(), "a"], [Upper, "A"]]) {
    const { read, issues } = bodyOf(
      t.Recursive((Self) =>
        t.Union([Leaf, ...["and", "or"].map((op) => t.Object({ of: t.Array(Self), op: t.Literal(op) }))])
      ),
    );
    assert.deepEqual(await read(nested(60, "a")), nested(60, leaf));
    assert.deepEqual(Object.keys(await issues(400, nested(60, 1))), [Array(60).fill("of[0]").join(".")]);
  }
  const Vague = t.Recursive((Self) =>
    t.Union([t.Object({ of: t.Array(Self) }), t.Object({ of: t.Array(Self), n: t.Integer() })])
  );
  await bodyOf(Vague).issues(400, nested(60, 1));
});

test("every value of a record is checked, whatever its key holds", async () => {
  const { read, issues } = bodyOf(t.Record(t.String(), t.Integer()));
  assert.deepEqual(await read({ "a\nb": 1, "": 2 }), { "a\nb": 1, "": 2 });
  for (const key of ["a", "a\nb", "a\u2028", "a/b~", "__proto__"]) {
    assert.deepEqual(Object.keys(await issues(400, { [key]: "text" })), [key]);
  }
  assert.deepEqual(Object.keys(await bodyOf(t.Record(t.Integer(), t.Boolean())).issues(400, { 1: true, a: 5 })), ["a"]);
});

test("__proto__ and constructor in JSON are plain data, or unknown", async () => {
  const text = '{"title":"a","__proto__":{"admin":true},"constructor":{"prototype":{"admin":true}}}';
  assert.deepEqual(await bodyOf(Booking).readText(text), { title: "a", seats: 2 });
  for (
    const schema of [t.Record(t.String(), t.Unknown()), t.Intersect([t.Object({}), t.Record(t.String(), t.Any())])]
  ) {
    const body = await bodyOf(schema).readText(text);
    assert.deepEqual(Object.keys(body), ["title", "__proto__", "constructor"]);
    assert.equal(body.admin, undefined);
  }
  assert.equal((await bodyOf(t.Object({ constructor: t.Optional(t.String()) })).read({})).constructor, undefined);
});
