import { createHmac } from "node:crypto";
import { test } from "node:test";
import { Base, Before, Controller, HttpError, param, Post, Put, rawBody, t } from "@oribi/oribi";
import { testClient } from "@oribi/oribi/testing";
import { assert } from "../assert.ts";
import { mounted } from "../mcp/support.ts";
import { appOf as describedApp, documentsOf } from "../openapi/support.ts";
import { actionOf, appOf, endlessBody, formData, routeWith } from "../support/requests.ts";
import { listen } from "../support/serving.ts";

const PNG = Uint8Array.of(137, 80, 0, 255);
const typed = (type, body = PNG, headers = {}) => ({ body, headers: { "content-type": type, ...headers } });
const text = (bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);

test("a file may be the whole body, with its type and name", async () => {
  const { args } = routeWith({ body: t.File() });
  const { body } = await args(
    "/",
    typed("image/png", PNG, { "content-disposition": 'attachment; filename="../a.png"' }),
  );
  assert.deepEqual([body.name, body.type, await body.bytes()], ["a.png", "image/png", PNG]);
  assert.equal(await (await args("/", typed("text/plain", "abcd"))).body.text(), "abcd");
  assert.equal((await args("/", typed("image/png", ""))).body.size, 0);
  assert.deepEqual(await (await args("/", { json: { data: PNG.toBase64() } })).body.bytes(), PNG);
  const map = routeWith({ body: t.File({ mediaTypes: ["application/geo+json"] }) });
  assert.equal(await (await map.args("/", typed("application/geo+json", "{ }"))).body.text(), "{ }");
});

test("bytes may be the whole body, or be absent", async () => {
  const { args, refusal } = routeWith({ body: t.Uint8Array() });
  assert.deepEqual(await args("/", typed("application/octet-stream")), { body: PNG });
  assert.deepEqual(await args("/", { json: PNG.toBase64() }), { body: PNG });
  await refusal(422, "/", { method: "POST" });
  assert.deepEqual(await routeWith({ body: t.Nullable(t.Uint8Array()) }).args("/", typed("a/b", "")), { body: null });
});

test("a body with no type is JSON, for a file and for bytes too", async () => {
  const untyped = (json) => ({ body: new TextEncoder().encode(json) });
  const [file, bytes] = [routeWith({ body: t.File() }), routeWith({ body: t.Uint8Array() })];
  assert.equal(await (await file.args("/", untyped('{"data":"aGk="}'))).body.text(), "hi");
  assert.equal(text((await bytes.args("/", untyped('"aGk="'))).body), "hi");
  await file.refusal(400, "/", { body: PNG });
});

test("a whole file keeps to its media types, its size and the limit on the body", async () => {
  const upload = (options, spec) => routeWith({ body: t.File(options), ...spec }, { limits: { bodyBytes: 2000 } });
  const { detail } = await upload({ mediaTypes: ["image/*"] }).refusal(415, "/", typed("audio/wav"));
  assert.equal(detail, 'Cannot read a body of type "audio/wav": send image/*, application/json');
  await upload({ maxBytes: 3 }).refusal(400, "/", typed("image/png"));
  await upload({}).refusal(413, "/", typed("image/png", endlessBody().body));
  await upload({}, { maxBodyBytes: 3000 }).args("/", typed("image/png", new Uint8Array(3000)));
});

@Base("/files")
class Files extends Controller {
  @Put("/photo", { body: t.File({ mediaTypes: ["image/png"] }), maxBodyBytes: 4 })
  async photo({ body }) {
    return [body.name, body.type, ...await body.bytes()];
  }

  @Put("/bytes", { body: t.Nullable(t.Uint8Array()), maxBodyBytes: 4 })
  bytes({ body }) {
    return [...body];
  }
}

test("OpenAPI lists the media types of a whole file or bytes", async () => {
  const { paths } = (await documentsOf(describedApp([Files]))).v31;
  const [photo, bytes] = ["photo", "bytes"].map((name) => paths[`/files/${name}`].put.requestBody.content);
  assert.deepEqual(Object.keys(photo), ["image/png", "application/json"]);
  assert.deepEqual(Object.keys(bytes), ["application/octet-stream", "application/json"]);
  for (const content of [photo, bytes]) assert.equal(Object.values(content)[0].schema.format, "binary");
});

test("the typed client sends a file or bytes as the whole body", async () => {
  const files = testClient(appOf([Files]).app).of(Files);
  const name = 'é "1".png';
  assert.deepEqual(await files.photo({ body: new File([PNG], name, { type: "image/png" }) }), [
    name,
    "image/png",
    ...PNG,
  ]);
  assert.deepEqual(await files.bytes({ body: PNG }), [...PNG]);
});

const sign = (content) => createHmac("sha256", "secret").update(content).digest("hex");

@Base("/hooks")
class Hooks extends Controller {
  @Before({ params: { signature: param(t.String(), { header: "X-Signature" }) } })
  async verify({ signature }) {
    if (signature !== sign(await rawBody(this))) throw new HttpError(401);
  }

  @Post("/", { body: t.Object({ id: t.Integer() }), maxBodyBytes: 1000 })
  async receive({ body }) {
    return { body, signature: sign(await rawBody(this)) };
  }
}

test("a filter checks a signature of the exact bytes, and the action still gets its body", async (context) => {
  const url = new URL("/hooks", await listen(context, appOf([Hooks]).app));
  const multipart = new Response(formData(["id", "1"]));
  const bodies = [
    ["application/json", '\ufeff{ "id": 1.0,\r\n"other": "é" }'],
    ["application/x-www-form-urlencoded", "id=%31"],
    [multipart.headers.get("content-type"), await multipart.text()],
  ];
  for (const [type, content] of bodies) {
    const send = (signature) => fetch(url, { method: "POST", ...typed(type, content, { "x-signature": signature }) });
    assert.deepEqual(await (await send(sign(content))).json(), { body: { id: 1 }, signature: sign(content) });
    assert.equal((await (await send(sign("other"))).json()).status, 401);
  }
  await appOf([Hooks]).problem(413, "/hooks", typed("application/json", endlessBody().body, { "x-signature": "a" }));
});

test("an action gets the exact bytes without a filter, except those of multipart data", async () => {
  const echo = async (controller) => [text(await rawBody(controller))];
  const { json, problem, errors } = actionOf(echo, { params: { id: t.Optional(t.Integer()) } });
  assert.deepEqual(await json("/", { body: new URLSearchParams("id=1") }), ["id=1"]);
  assert.deepEqual(await json("/", typed("a/b", "unparsed")), ["unparsed"]);
  assert.deepEqual(await json("/"), [""]);
  await problem(500, "/", { body: formData(["id", "1"]) });
  assert.match(errors()[0], /call rawBody in a before filter/);
});

test("rawBody gives a tool call's body as JSON", async () => {
  @Base("/notes")
  class Notes extends Controller {
    @Post("/", { body: t.Object({ id: t.Integer() }) })
    async create() {
      return [text(await rawBody(this))];
    }
  }
  const { client } = mounted([Notes, Hooks]);
  assert.deepEqual((await client.data("notes_create", { body: { id: 1 } })).body, ['{"id":1}']);
  assert.deepEqual(await appOf([Notes]).json("/notes", typed("application/json", '{ "id": 1 }')), ['{ "id": 1 }']);
  const call = async (signature) =>
    (await client.data("hooks_receive", { body: { id: 1 }, "X-Signature": signature })).status;
  assert.deepEqual([await call(sign('{"id":1}')), await call("guess")], [200, 401]);
});
