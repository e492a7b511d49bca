import { test } from "node:test";
import { Base, Before, Controller, Post, t } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { appOf, formData, routeWith } from "../support/requests.ts";

const URL_ENCODED = { "content-type": "application/x-www-form-urlencoded" };
const MULTIPART = { "content-type": 'multipart/form-data; boundary="cut"' };
const bothKinds = (...entries) => [new URLSearchParams(entries), formData(...entries)];
const part = (disposition, content) => `--cut\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n${content}\r\n`;

const fields = {
  title: t.String(),
  seats: t.Integer({ default: 2 }),
  open: t.Optional(t.Boolean()),
  until: t.Nullable(t.Date()),
  tags: t.Optional(t.Array(t.String())),
};

test("both kinds of form fill params, or a body, with the same conversions", async () => {
  const entries = [["title", "é & ü\r\n"], ["seats", ""], ["open", "on"], ["tags", "a,b"], ["tags", "c"], ["x", "1"]];
  const read = { title: "é & ü\r\n", seats: 2, open: true, until: null, tags: ["a,b", "c"] };
  for (const body of bothKinds(...entries)) {
    assert.deepEqual(await routeWith({ params: fields }).args("/", { body }), read);
    assert.deepEqual(await routeWith({ body: t.Object(fields) }).args("/", { body }), { body: read });
  }
});

test("a list that starts with an empty item keeps the rest", async () => {
  const { args } = routeWith({ body: t.Object(fields) });
  assert.deepEqual((await args("/", { body: "title=&tags=&tags=a", headers: URL_ENCODED })).body.tags, ["", "a"]);
  assert.equal((await args("/", { body: "title=&tags=", headers: URL_ENCODED })).body.tags, undefined);
});

test("a bad form field is named", async () => {
  for (const body of bothKinds(["seats", "1.5"])) {
    const { issues } = await routeWith({ body: t.Object(fields) }).refusal(400, "/", { body });
    assert.deepEqual(issues.map(({ name }) => name), ["title", "seats"]);
  }
});

test("a form is read as the member of a union that it is meant as", async () => {
  const { args } = routeWith({
    body: t.Union([
      t.Object({ kind: t.Literal("count"), value: t.Integer() }),
      t.Object({ kind: t.Literal("label"), value: t.String() }),
    ]),
  });
  const read = async (kind) => (await args("/", { body: new URLSearchParams({ kind, value: "1" }) })).body.value;
  assert.deepEqual([await read("count"), await read("label")], [1, "1"]);
});

test("__proto__ and constructor in a form are plain data", async () => {
  const { args } = routeWith({ body: t.Record(t.String(), t.Integer()) });
  for (const body of bothKinds(["__proto__", "1"], ["constructor", "2"])) {
    assert.deepEqual(Object.entries((await args("/", { body })).body), [["__proto__", 1], ["constructor", 2]]);
  }
});

test("JSON that is sent as a form, as curl does, is told so", async () => {
  const { detail } = await routeWith({ body: t.Object(fields) })
    .refusal(400, "/", { body: '{"title":"a"}', headers: URL_ENCODED });
  assert.match(detail, /looks like JSON .* set Content-Type to application\/json/);
});

const png = new File([Uint8Array.of(137, 80, 13, 10, 45, 45, 0, 255)], "plän 1.png", { type: "image/png" });

test("an upload arrives as a file with its name, type and bytes", async () => {
  const schemas = { photo: t.File(), more: t.Array(t.File()), floor: t.Integer() };
  const body = formData(["photo", png], ["more", png], ["more", png], ["floor", "3"]);
  const asParams = await routeWith({ params: schemas }).args("/", { body });
  const asBody = (await routeWith({ body: t.Object(schemas) }).args("/", { body })).body;
  for (const { photo, more, floor } of [asParams, asBody]) {
    assert.deepEqual([photo.name, photo.type, more.length, floor], ["plän 1.png", "image/png", 2, 3]);
    assert.deepEqual(await photo.bytes(), await png.bytes());
  }
});

test("a file is checked against its size and media types", async () => {
  const upload = (options) => routeWith({ params: { photo: t.File(options) } });
  const body = formData(["photo", png]);
  await upload({ maxBytes: 8, mediaTypes: ["image/*"] }).args("/", { body });
  assert.deepEqual((await upload({ maxBytes: 7 }).refusal(400, "/", { body })).issues, [
    { name: "photo", in: "form", message: "Expected a file (at most 7 bytes)" },
  ]);
  await upload({ mediaTypes: ["image/jpeg"] }).refusal(400, "/", { body });
  await upload().refusal(400, "/", { body: formData(["photo", "text"]) });
  await upload().refusal(422, "/", { body: formData(["other", png]) });
  await routeWith({ params: { photo: t.String() } }).refusal(400, "/", { body });
});

test("a file input that was left empty is absent, and an empty file is a file", async () => {
  const { args } = routeWith({ params: { photo: t.Optional(t.File()) } });
  const send = (name) =>
    args("/", { body: `${part(`name="photo"; filename="${name}"`, "")}--cut--`, headers: MULTIPART });
  assert.deepEqual(await send(""), {});
  assert.equal((await send("empty.txt")).photo.size, 0);
});

test("an upload's name cannot lead out of a folder", async () => {
  const { args } = routeWith({ params: { photo: t.File() } });
  for (const [sent, name] of [["../../a.png", "a.png"], ["C:\\\\Users\\\\a.png", "a.png"], ["..", "file"]]) {
    const body = `${part(`name="photo"; filename="${sent}"`, "x")}--cut--\r\n`;
    assert.equal((await args("/", { body, headers: MULTIPART })).photo.name, name);
  }
});

test("malformed multipart is a 400", async () => {
  const { refusal } = routeWith({ params: { title: t.String() } });
  for (const body of ["", "text", part('name="title"', "cut short"), `--cut\r\n${"x".repeat(20_000)}`]) {
    assert.match((await refusal(400, "/", { body, headers: MULTIPART })).detail, /cannot read it as multipart/);
  }
  const { detail } = await refusal(400, "/", { body: "x", headers: { "content-type": "multipart/form-data" } });
  assert.match(detail, /names no boundary/);
});

test("a before filter never reads form data, and leaves it to an action that reads the request itself", async () => {
  @Base("/")
  class Hooks extends Controller {
    @Before({ params: { token: t.Optional(t.String()) } })
    authenticate({ token }) {
      this.token = token ?? null;
    }

    @Post("/")
    async create() {
      return [this.token, await this.request.text()];
    }
  }
  assert.deepEqual(await appOf([Hooks]).json("/", { body: "token=a", headers: URL_ENCODED }), [null, "token=a"]);
});

test("a misspelt limit of a file is refused, and other keywords are kept", () => {
  for (const options of [{ maxbytes: 5 }, { maxSize: 5 }, { mimeTypes: [] }, { maxBytes: "5 MB" }]) {
    assert.throws(() => t.File(options), /of t\.File/);
  }
  assert.equal(t.File({ description: "A photo", maxBytes: 5 }).description, "A photo");
});
