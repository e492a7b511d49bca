import { test } from "node:test";
import { redirect, reply, t } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { actionOf, answerOf, problemOf } from "../support/requests.ts";

async function summary(action, spec, init) {
  const response = await answerOf(action, spec, init);
  return [response.status, response.headers.get("content-type"), await response.text()];
}

test("a value is JSON, and undefined is 204", async () => {
  for (const value of [{ a: 1 }, [], "text", "", 0, false, null, { constructor: 1 }, new Date(0)]) {
    assert.deepEqual(await summary(() => value), [200, "application/json", JSON.stringify(value)]);
  }
  assert.deepEqual(await summary(() => {}), [204, null, ""]);
});

test("a promise, or anything else that can be awaited, gives its value", async () => {
  assert.equal((await summary(() => Promise.resolve(1)))[2], "1");
  assert.equal((await summary(() => ({ then: (resolve) => resolve([1n]) })))[2], '["1"]');
});

test("reply beats this.response.status, which beats the route's status", async () => {
  const status = async (action) => (await answerOf(action, { status: 201 })).status;
  assert.equal(await status(() => 1), 201);
  assert.equal(await status(() => {}), 201);
  assert.equal(await status(({ response }) => response.status = 203), 203);
  assert.equal(await status(({ response }) => reply(202, response.status = 203)), 202);
  assert.deepEqual(await summary(() => reply(404, { error: "x" })), [404, "application/json", '{"error":"x"}']);
  assert.deepEqual(await summary(() => reply(202)), [202, null, ""]);
  assert.deepEqual(await summary(() => "dropped", { status: 204 }), [204, null, ""]);
});

test("a result that cannot be sent is a logged 500", async () => {
  const cycle = {};
  cycle.self = cycle;
  for (const result of [cycle, reply(99, 1), reply(600)]) {
    const { problem, logged } = actionOf(() => result);
    await problem(500, "/");
    assert.equal(logged.length, 1);
  }
});

test("headers and cookies apply to every kind of result", async () => {
  const shared = new Response(null, { status: 202 });
  const results = [1, undefined, reply(202, 1), new Blob(["a"]), Response.redirect("http://app.test/a"), shared];
  for (const result of results) {
    const { headers } = await answerOf(({ response }) => {
      response.headers.set("link", "</a>");
      response.cookies.set("a", "1");
      return result;
    });
    assert.deepEqual([headers.get("link"), headers.getSetCookie().length], ["</a>", 1]);
  }
  assert.equal(shared.headers.has("link"), false);
});

test("a Response passes through, and its cookies add to the controller's", async () => {
  const response = await answerOf(({ response }) => {
    response.cookies.set("a", "1");
    return new Response("own", { status: 418, headers: { "set-cookie": "b=2" } });
  }, { status: 201 });
  assert.deepEqual([response.status, await response.text(), response.headers.getSetCookie().length], [418, "own", 2]);
});

test("bytes and blobs pass through, whatever Accept says", async () => {
  const bytes = new TextEncoder().encode("abc");
  const init = { headers: { accept: "image/png" } };
  for (const content of [bytes, bytes.buffer, new DataView(bytes.buffer), new Blob([bytes])]) {
    assert.deepEqual(await summary(() => content, {}, init), [200, "application/octet-stream", "abc"]);
  }
  assert.deepEqual(await summary(() => reply(201, new Blob([bytes], { type: "image/png" }))), [
    201,
    "image/png",
    "abc",
  ]);
  assert.equal((await summary(() => bytes, { contentType: "application/pdf" }))[1], "application/pdf");
  assert.equal((await answerOf(() => bytes, {}, { method: "HEAD" })).headers.get("content-length"), "3");
});

test("a file is a download, and its name stays text", async () => {
  const disposition = async (name) => (await answerOf(() => new File(["a"], name))).headers.get("content-disposition");
  assert.equal(
    await disposition("/srv/plan 1.pdf"),
    `attachment; filename="plan 1.pdf"; filename*=UTF-8''plan%201.pdf`,
  );
  assert.equal(
    await disposition("é\"; a='b\r\nX: 1"),
    `attachment; filename="___ a=_bX_ 1"; filename*=UTF-8''%C3%A9%22%3B%20a%3D%27bX%3A%201`,
  );
});

test("a line break cannot start a header", async () => {
  const response = await answerOf(({ response }) => response.headers.set("x-name", "a\r\nSet-Cookie: b=1"));
  await problemOf(response, 500);
  assert.deepEqual(response.headers.getSetCookie(), []);
});

test("redirect sends a status and a location in which any text stays text", async () => {
  const sent = async (...args) => {
    const { status, headers } = await answerOf(() => redirect(...args));
    return [status, headers.get("location")];
  };
  assert.deepEqual(await sent("/rooms?q=a%20b#top"), [302, "/rooms?q=a%20b#top"]);
  assert.deepEqual(await sent(new URL("https://a.test/b"), 303), [303, "https://a.test/b"]);
  assert.deepEqual(await sent("/é 😀\ud800\r\nX: 1"), [302, "/%C3%A9%20%F0%9F%98%80%EF%BF%BD%0D%0AX:%201"]);
  for (const path of ["/\\other.test", "/\t/other.test"]) {
    assert.equal(new URL((await sent(path))[1], "http://app.test").host, "app.test");
  }
});

const User = t.Object({ id: t.Integer({ minimum: 1 }), name: t.String() });
const user = { id: 1, name: "a" };
const stored = { ...user, hash: "secret" };
const stripped = async (response, result) => await (await answerOf(() => result, { response })).json();

test("a response schema strips what it does not declare, at any depth", async () => {
  const Tree = t.Recursive((Self) => t.Object({ id: t.Integer(), below: t.Optional(t.Array(Self)) }));
  const cases = [
    [User, stored, user],
    [User, Object.create({ ...stored, toJSON: () => stored }), user],
    [t.Array(t.Nullable(User)), [stored, null], [user, null]],
    [t.Record(t.String(), User), { "a\nb": stored }, { "a\nb": user }],
    [t.Tuple([t.Integer(), User]), [1, stored], [1, user]],
    [t.Union([t.Object({ error: t.String() }), User]), stored, user],
    [t.Intersect([User, t.Object({ at: t.Date() })]), { ...stored, at: new Date(0) }, {
      ...user,
      at: new Date(0).toJSON(),
    }],
    [Tree, { id: 2, below: [stored] }, { id: 2, below: [{ id: 1 }] }],
  ];
  for (const [schema, result, sent] of cases) assert.deepEqual(await stripped(schema, result), sent);
  assert.equal(stored.hash, "secret");
});

test("a response schema undoes its transforms, and fills no defaults", async () => {
  const Seconds = t.Transform(t.Integer()).Decode((it) => new Date(it * 1000)).Encode((date) => date / 1000);
  const schema = t.Object({ at: Seconds, n: t.Integer({ default: 1 }) });
  assert.deepEqual(await stripped(schema, { at: new Date(5000), hash: "secret" }), { at: 5 });
});

test("a response schema has bytes written in base64, as they are read", async () => {
  const schema = t.Object({ key: t.Union([t.String(), t.Uint8Array()]), salt: t.Uint8Array() });
  const result = { key: Uint8Array.of(1, 2), salt: Buffer.from("a") };
  assert.deepEqual(await stripped(schema, result), { key: "AQI=", salt: "YQ==" });
});

test("a result that breaks its schema still keeps no secrets", async () => {
  assert.deepEqual(await stripped(User, { id: 0, hash: "secret" }), { id: 0 });
  assert.deepEqual(await stripped(User, reply(201, { id: 1, hash: "secret" })), { id: 1 });
  assert.deepEqual(await stripped(User, reply(202, { ...stored, id: 0 })), { id: 0, name: "a" });
  assert.equal((await stripped(t.Union([User, t.Object({ a: t.String() })]), { hash: "secret" })).status, 500);
});

test("a reply of another type is left whole", async () => {
  assert.deepEqual(await stripped(User, reply(202, { id: 1, state: "queued" })), { id: 1, state: "queued" });
  assert.deepEqual(await stripped(User, reply(409, { ...user, error: "taken" })), { ...user, error: "taken" });
});

test("a gap in a list, and null for an optional row, are sent as null", async () => {
  const Named = t.Object({ name: t.String() });
  const response = t.Object({ rows: t.Array(t.Union([Named, t.Undefined()])), owner: t.Optional(Named) });
  const { json } = actionOf(() => ({ rows: [{ name: "a", hash: "x" }, undefined], owner: null }), { response });
  assert.deepEqual(await json("/"), { rows: [{ name: "a" }, null], owner: null });
});
