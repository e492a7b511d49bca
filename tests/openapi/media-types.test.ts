import { test } from "node:test";
import { Parser, Responder, t, yamlParser, yamlResponder } from "@oribi/oribi";
import { z } from "zod";
import { assert } from "../assert.ts";
import { formData, problemOf } from "../support/requests.ts";
import { OBJECT, oneRoute } from "./one-route.ts";
import { JSON_TYPE } from "./support.ts";

const [FORM, MULTIPART, PROBLEM] = [
  "application/x-www-form-urlencoded",
  "multipart/form-data",
  "application/problem+json",
];
const YAML = "application/yaml";
const body = t.Object({ seats: t.Integer() });
const echo = ({ body }) => body;
const typesIn = (holder) => Object.keys(holder.content ?? {});
const png = () => new Blob(["png"], { type: "image/png" });
const FILE = { returns: [{ kind: "binary" }], verb: "get" } as const;

test("a body of a type that accepts lacks is a 415, and a tool call works all the same", async () => {
  for (const strict of [true, false]) {
    const route = oneRoute({ body, accepts: [FORM] }, echo, { strict });
    assert.deepEqual(typesIn((await route.operation()).requestBody), [FORM]);
    assert.deepEqual(await (await route.post(`${FORM.toUpperCase()}; charset=utf-8`, "seats=2")).json(), { seats: 2 });
    for (const type of [JSON_TYPE, undefined]) {
      const refused = await route.post(type, new TextEncoder().encode('{"seats":2}'));
      assert.equal(refused.headers.get("accept"), FORM);
      assert.match((await problemOf(refused, 415)).detail, /send application\/x-www-form-urlencoded$/);
    }
    await problemOf(await route.post(JSON_TYPE), 422);
    assert.deepEqual(await route.callTool({ body: { seats: 2 } }), { status: 200, body: { seats: 2 } });
    assert.equal((await route.callTool({ body: { seats: "many" } })).status, 400);
  }
});

test("a strict app reads JSON alone, or multipart for a file, and what the controller has a parser for", async () => {
  const file = t.File({ mediaTypes: ["image/png"] });
  const cases = [
    [{ body }, [JSON_TYPE]],
    [{ body: t.String() }, [JSON_TYPE]],
    [{ params: { file } }, [MULTIPART]],
    [{ body: t.Object({ file }) }, [MULTIPART]],
    [{ body: z.object({ file: z.file() }) }, [MULTIPART]],
    [{ body: t.Object({ file: t.Optional(file) }) }, [MULTIPART, JSON_TYPE]],
    [{ body, params: { file: t.Optional(file) } }, [MULTIPART, JSON_TYPE]],
    [{ body: file }, ["image/png", JSON_TYPE]],
    [{ body }, [JSON_TYPE, YAML], [Parser(YAML, yamlParser)]],
  ];
  for (const [spec, listed, decorators] of cases) {
    const route = oneRoute(spec, () => ({}), { decorators });
    assert.deepEqual(typesIn((await route.operation()).requestBody), listed);
    for (const type of [JSON_TYPE, FORM, MULTIPART, YAML, "text/plain", "image/png"]) {
      const response = await (type === MULTIPART ? route.post(undefined, formData(["a", "b"])) : route.post(type, "1"));
      assert.equal(response.status === 415, !listed.includes(type), `${type} for ${listed}`);
    }
  }
  const upload = oneRoute({ body: t.Object({ file }) }, ({ body }) => ({ size: body.file.size }));
  assert.deepEqual((await upload.callTool({ body: { file: { data: "cG5n", type: "image/png" } } })).body, { size: 3 });
});

test("a strict route without a body takes its params from a form only if it accepts one", async () => {
  const params = { seats: t.Optional(t.Integer()) };
  const refusal = await problemOf(await oneRoute({ params }, (args) => args).post(FORM, "seats=2"), 415);
  assert.match(refusal.detail, /send the params in the query/);

  const route = oneRoute({ params, accepts: [FORM] }, (args) => args);
  assert.deepEqual(await (await route.post(FORM, "seats=2")).json(), { seats: 2 });
  assert.deepEqual(await (await route.post()).json(), {});
  await problemOf(await route.post(JSON_TYPE, "{}"), 415);
  const { requestBody, responses } = await route.operation();
  assert.deepEqual([Object.keys(requestBody.content[FORM].schema.properties), 415 in responses], [["seats"], true]);

  const reader = oneRoute({}, async (_, { request }) => ({ text: await request.text() }));
  assert.deepEqual(await (await reader.post("text/xml", "<a/>")).json(), { text: "<a/>" });
});

test("media types that a route could not keep are set-up errors", () => {
  const cases = [
    [{ body, accepts: [YAML] }, /cannot accept "application\/yaml": nothing reads it, so add a @Parser/],
    [{ body, accepts: ["text/plain"] }, /cannot carry a body of this schema/],
    [{ body: t.String(), accepts: [FORM] }, /cannot carry a body of this schema/],
    [{ params: { photo: t.File() }, accepts: [JSON_TYPE] }, /the file "photo" can come only in "multipart\/form-data"/],
    [{ body: t.Object({ photo: t.File() }), accepts: [FORM] }, /cannot carry the route's file/],
    [{ body, accepts: [] }, /a list of media types/],
    [{ body, accepts: ["json"] }, /a list of media types/],
    [{ produces: "image/png" }, /a list of media types/],
    [{ produces: ["text/csv"], contentType: "text/csv" }, /but not both/],
  ];
  for (const [spec, message] of cases) assert.throws(() => oneRoute(spec, echo), message);
  assert.throws(() => oneRoute({ accepts: [JSON_TYPE] }, echo, { verb: "get" }), /a GET request has no body/);
});

test("a strict app writes JSON alone unless the controller or the route adds more, and then says Vary", async () => {
  const cases = [
    [{}, {}, [JSON_TYPE]],
    [{}, { strict: false }, [JSON_TYPE, "text/plain"]],
    [{}, { decorators: [Responder(YAML, yamlResponder)] }, [JSON_TYPE, YAML]],
    [{ produces: ["text/plain", JSON_TYPE] }, {}, ["text/plain", JSON_TYPE]],
    [{ produces: ["application/geo+json"] }, { strict: false }, ["application/geo+json"]],
  ];
  for (const [spec, setup, listed] of cases) {
    const route = oneRoute(spec, () => ({ a: 1 }), { ...setup, verb: "get" });
    assert.deepEqual(typesIn((await route.operation()).responses[200]), listed);
    for (const type of ["*/*", PROBLEM, ...listed]) {
      const { status, headers } = await route.accepting(type);
      assert.deepEqual(
        [status, headers.get("content-type").split(";")[0], headers.get("vary")],
        [200, listed.includes(type) ? type : listed[0], listed.length > 1 ? "Accept" : null],
      );
    }
    for (const type of [JSON_TYPE, "text/plain", YAML].filter((type) => !listed.includes(type))) {
      await problemOf(await route.accepting(type), 406);
    }
    assert.deepEqual((await route.callTool()).body, listed[0] === "text/plain" && !listed[1] ? '{"a":1}' : { a: 1 });
  }
});

test("an action with no result answers 204 to the type of its errors, and in a strict app to any", async () => {
  const returns = [{ kind: "empty" }];
  assert.equal((await oneRoute({}, () => {}, { strict: false }).accepting(PROBLEM)).status, 204);
  assert.equal((await oneRoute({ status: 204 }, () => {}, { strict: false }).accepting("text/html")).status, 204);
  assert.equal((await oneRoute({}, () => {}, { returns }).accepting("text/html")).status, 204);
});

test("a write that gives a file takes the types that are listed for it, and one that gives a value does not", async () => {
  for (const strict of [true, false]) {
    const route = oneRoute({}, png, { returns: [{ kind: "binary" }], strict });
    for (const type of typesIn((await route.operation()).responses[200])) {
      assert.equal((await route.accepting(type)).status, 200);
    }
  }
  await problemOf(await oneRoute({}, () => assert.fail("It ran")).accepting("application/octet-stream"), 406);
});

test("produces publishes a file's media types, and a file of another type is not sent", async () => {
  const produces = ["image/png", "video/*"];
  const route = oneRoute({ produces }, png, FILE);
  assert.deepEqual(typesIn((await route.operation()).responses[200]), produces);
  assert.equal((await route.accepting("image/png")).headers.get("content-type"), "image/png");
  const clip = oneRoute({ produces }, () => new Blob(["mp4"], { type: "video/mp4" }), { ...FILE, verb: "post" });
  assert.equal((await clip.accepting("video/mp4")).status, 200);

  const html = { headers: { "content-type": "text/html" } };
  for (const result of [new Blob(["<p>"], { type: "text/html" }), new Response("<p>", html), new Uint8Array(1)]) {
    const wrong = oneRoute({ produces }, () => result, FILE);
    await problemOf(await wrong.accepting("*/*"), 500);
    assert.match(wrong.errors()[0], /Things\.run: its type is ".*", and "produces" lists image\/png, video\/\*/);
    assert.equal((await wrong.callTool()).status, 500);
  }

  const bytes = oneRoute({ produces: ["application/pdf"] }, () => new Uint8Array(1), FILE);
  assert.equal((await bytes.accepting("*/*")).headers.get("content-type"), "application/pdf");
  const either = oneRoute({ produces: ["image/png", JSON_TYPE] }, png, { returns: [OBJECT, { kind: "binary" }] });
  const { content } = (await either.operation()).responses[200];
  assert.deepEqual([content["image/png"].schema.format, content[JSON_TYPE].schema.type], ["binary", "object"]);
});
