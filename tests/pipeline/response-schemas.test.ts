import { test } from "node:test";
import { reply, t } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { actionOf } from "../support/requests.ts";

const User = t.Object({ id: t.Integer(), name: t.String() });
const Team = t.Object({ title: t.String(), lead: User });
const user = { id: 1, name: "Ada" };
const row = { ...user, hash: "secret" };
const Site = t.Transform(t.String()).Decode((text) => new URL(text)).Encode((url) => url.href);
const Tree = t.Recursive((Self) => t.Object({ name: t.String(), next: t.Nullable(Self) }));

const sent = (response, result) => actionOf(() => result, { response }).json("/");

const MISFITS = {
  "a list for an object": [User, [row]],
  "a list for a nested object": [Team, { title: "a", lead: [row] }],
  "an object for a list": [t.Array(User), row],
  "an object for a list of strings": [t.Array(t.String()), row],
  "a list of lists for a list": [t.Array(User), [[row]]],
  "JSON text for an object": [User, JSON.stringify(row)],
  "an object for a string": [t.String(), row],
  "an object for a string property": [User, { id: 1, name: row }],
  "objects for strings in a list": [t.Array(t.String()), [row]],
  "an object for a date": [t.Object({ at: t.Date() }), { at: row }],
  "an object for bytes": [t.Object({ data: t.Uint8Array() }), { data: row }],
  "an object for a literal": [t.Object({ kind: t.Literal("a") }), { kind: row }],
  "a tuple with an extra item": [t.Tuple([User]), [row, row]],
  "an object for a tuple": [t.Tuple([User]), row],
  "a Map for a record": [t.Record(t.String(), User), new Map([["a", row]])],
  "a promise for an object": [t.Object({ lead: t.Partial(User) }), { lead: Promise.resolve(row) }],
  "a list for a record": [t.Record(t.String(), User), [row]],
  "a list for a record's value": [t.Record(t.String(), User), { a: [row] }],
  "an object for a record's string": [t.Record(t.String(), t.String()), { a: row }],
  "a toJSON that gives an object for a string": [User, { id: 1, name: { toJSON: () => row } }],
  "a list for an intersection": [t.Intersect([User, t.Object({})]), [row]],
  "an object for an intersection's other properties": [
    t.Intersect([User, t.Object({})], { unevaluatedProperties: t.Integer() }),
    { ...user, boss: row },
  ],
  "an object for a union of single values": [t.Union([t.String(), t.Null()]), row],
  "a list for a nullable object": [t.Nullable(User), [row]],
  "a list inside a union's member": [t.Nullable(Team), { title: "a", lead: [row] }],
  "a list deep in a recursive type": [Tree, { name: "a", next: { name: "b", next: [row] } }],
  "a transform that gives an object for a string": [t.Transform(t.String()).Decode(String).Encode((it) => it), row],
  "a 202 with a list for an object": [User, reply(202, [row])],
  "a 202 with an object for a list": [t.Array(User), reply(202, row)],
  "a 202 with a list for a nested object": [Team, reply(202, { title: "a", lead: [row] })],
  "a 202 whose transform throws": [t.Object({ site: Site }), reply(202, { site: null, hash: "secret" })],
};

for (const [name, [response, result]] of Object.entries(MISFITS)) {
  test(`a response schema answers ${name} with a logged 500`, async () => {
    const client = actionOf(() => result, { response });
    assert.doesNotMatch(JSON.stringify(await client.problem(500, "/")), /secret/);
    assert.equal(client.errors().length, 1);
    assert.doesNotMatch(client.errors()[0], /secret/);
  });
}

test("a toJSON cannot bring back what a response schema strips", async () => {
  const toJSON = () => row;
  class Names extends Array {
    toJSON = toJSON;
  }
  assert.deepEqual(await sent(User, { ...row, toJSON }), user);
  assert.deepEqual(await sent(t.Array(t.String()), Names.of("Ada")), ["Ada"]);
  assert.deepEqual(await sent(t.Tuple([t.String()]), Names.of("Ada")), ["Ada"]);
  assert.deepEqual(await sent(t.Record(t.String(), t.Unknown()), { ...user, toJSON }), user);
});

test("a member of an intersection that declares no properties keeps none", async () => {
  assert.deepEqual(await sent(t.Intersect([User, t.Not(t.Null())]), row), user);
});

test("a result that only breaks a bound, a format or the type of a single value is sent", async () => {
  const response = t.Object({
    id: t.Integer({ minimum: 5 }),
    email: t.Nullable(t.String({ format: "email" })),
    tags: t.Array(t.String(), { maxItems: 1 }),
    active: t.Boolean(),
    note: t.Optional(t.String()),
  });
  const result = { id: 1, email: "none", tags: ["a", "b"], active: 1, note: null };
  assert.deepEqual(await sent(response, { ...result, hash: "secret" }), result);
  assert.deepEqual(await sent(response, reply(202, { ...result, hash: "secret" })), result);
});

test("an object whose JSON is a single value is sent for a string", async () => {
  const response = t.Object({ at: t.String(), site: t.Nullable(t.String()) });
  assert.deepEqual(await sent(response, { at: new Date(0), site: new URL("https://a.test/") }), {
    at: "1970-01-01T00:00:00.000Z",
    site: "https://a.test/",
  });
});

test("a 202 of another type is sent as it is", async () => {
  assert.deepEqual(await sent(User, reply(202, { job: "a" })), { job: "a" });
  assert.deepEqual(await sent(User, reply(202, [{ job: "a" }])), [{ job: "a" }]);
  assert.deepEqual(await sent(t.Array(User), reply(202, { job: "a" })), { job: "a" });
  assert.deepEqual(await sent(t.String(), reply(202, { job: "a" })), { job: "a" });
});

test("a 202 is stripped though an object inside it lacks a property", async () => {
  assert.deepEqual(await sent(Team, reply(202, { title: "a", lead: { hash: "secret" } })), { title: "a", lead: {} });
});

test("a getter is sent beside a field with a transform", async () => {
  class Account {
    site = new URL("https://a.test/");
    hash = "secret";
    #name = "Ada";
    get name() {
      return this.#name;
    }
  }
  const Shown = t.Object({ site: Site, name: t.String() });
  const shown = { site: "https://a.test/", name: "Ada" };
  assert.deepEqual(await sent(Shown, new Account()), shown);
  assert.deepEqual(await sent(t.Array(t.Nullable(Shown)), [new Account(), null]), [shown, null]);
  const both = t.Intersect([t.Object({ site: Site }), t.Object({ name: t.String() })]);
  assert.deepEqual(await sent(both, new Account()), shown);
});
