import { test } from "node:test";
import {
  Base,
  Controller,
  ForceTls,
  Get,
  HttpError,
  InvalidParamError,
  Parser,
  Post,
  Rescue,
  Responder,
  t,
  yamlParser,
  yamlResponder,
} from "@oribi/oribi";
import { Ajv2020 } from "ajv/dist/2020.js";
import { assert } from "../assert.ts";
import { appOf, documentsOf, JSON_TYPE, jsonSchemaOf, ref } from "./support.ts";

const [FORM, MULTIPART, PROBLEM] = [
  "application/x-www-form-urlencoded",
  "multipart/form-data",
  "application/problem+json",
];
const text = { type: "string" };
const binary = { type: "string", format: "binary" };

test("bodies and results list every media type that can carry them", async () => {
  @Base("/notes")
  @Responder("application/yaml", yamlResponder, { default: true })
  @Parser("application/yaml", yamlParser)
  @Parser("image/png", (bytes) => bytes, { binary: true })
  class Notes extends Controller {
    @Post("/object", { body: t.Object({ title: t.String() }), response: t.String() })
    object() {
      return "";
    }
    @Post("/text", { body: t.Optional(t.String()), contentType: "text/csv; charset=utf-8" })
    text() {}
    @Post("/bytes", { body: t.Uint8Array() })
    bytes() {}
  }
  const { paths } = (await documentsOf(appOf([Notes]))).v31;
  const [object, plain, bytes] = ["object", "text", "bytes"].map((name) => paths[`/notes/${name}`].post);
  const own = ["application/yaml", "image/png"];
  assert.deepEqual(Object.keys(object.requestBody.content), [JSON_TYPE, FORM, MULTIPART, ...own]);
  assert.deepEqual(Object.keys(object.responses[200].content), ["application/yaml", JSON_TYPE, "text/plain"]);
  assert.deepEqual(Object.keys(plain.requestBody.content), [JSON_TYPE, "text/plain", ...own]);
  assert.deepEqual(Object.keys(plain.responses[200].content), ["text/csv"]);
  assert.deepEqual([object.requestBody.required, plain.requestBody.required], [true, false]);
  assert.deepEqual(bytes.requestBody.content["image/png"].schema, binary);
  assert.equal(jsonSchemaOf(bytes.requestBody).contentEncoding, "base64");
});

test("uploads are multipart, whether the files are params or part of the body", async () => {
  const photo = t.File({ mediaTypes: ["image/png", "image/jpeg"] });
  @Base("/photos")
  class Photos extends Controller {
    @Post("/params", { params: { photo, extras: t.Optional(t.Array(t.File())) } })
    params() {}
    @Post("/both", { params: { photo }, body: t.Object({ title: t.String() }, { $id: "Caption" }) })
    both() {}
    @Post("/body", { body: t.Object({ photo, title: t.String() }) })
    body() {}
  }
  const { paths } = (await documentsOf(appOf([Photos]))).v31;
  const [params, both, body] = ["params", "both", "body"].map((it) => paths[`/photos/${it}`].post.requestBody.content);
  const file = { ...binary, description: "Media types: `image/png`, `image/jpeg`." };
  const encoding = { photo: { contentType: "image/png, image/jpeg" } };
  const properties = { photo: file, extras: { type: "array", items: binary } };
  assert.deepEqual(params, { [MULTIPART]: { schema: { type: "object", properties, required: ["photo"] }, encoding } });
  assert.deepEqual(Object.keys(both), [MULTIPART]);
  assert.deepEqual(both[MULTIPART].schema.properties, { title: text, photo: file });
  assert.deepEqual(Object.keys(body), [MULTIPART, JSON_TYPE]);
  assert.deepEqual([body[MULTIPART].schema.properties.photo, body[MULTIPART].encoding], [file, encoding]);
  assert.deepEqual(body[JSON_TYPE].schema.properties.photo.required, ["data", "type"]);
});

test("each kind of result has its status and content", async () => {
  @Base("/jobs")
  @ForceTls({ only: ["away"] })
  class Jobs extends Controller {
    @Post("/run", { status: 201 })
    run() {}
    @Get("/file", { contentType: "application/pdf" })
    file() {}
    @Get("/events")
    events() {}
    @Get("/away")
    away() {}
    @Get("/raw")
    raw() {}
    @Get("/maybe")
    maybe() {}
  }
  const returning = (...returns: object[]) => ({ returns });
  const methods = {
    run: returning(
      { kind: "value", schema: text },
      { kind: "value", status: 202, schema: { type: "number" } },
      { kind: "value", status: 202, schema: text },
      { kind: "empty", status: 409 },
      { kind: "response" },
    ),
    file: returning({ kind: "binary" }),
    events: returning({ kind: "events" }),
    away: returning({ kind: "redirect" }),
    raw: returning({ kind: "response" }),
    maybe: returning({ kind: "value", schema: text }, { kind: "empty" }),
  };
  const { paths } = (await documentsOf(appOf([Jobs], { jobs: { methods } }))).v31;
  const run = paths["/jobs/run"].post.responses;
  assert.deepEqual(Object.keys(run), ["201", "202", "409", "default"]);
  assert.deepEqual([jsonSchemaOf(run[201]), jsonSchemaOf(run[202])], [text, { anyOf: [{ type: "number" }, text] }]);
  assert.deepEqual(run[409], { description: "Conflict" });
  const responses = (name: string) => paths[`/jobs/${name}`].get.responses;
  assert.deepEqual(responses("file")[200].content, { "application/pdf": { schema: binary } });
  assert.deepEqual(Object.keys(responses("events")[200].content), ["text/event-stream"]);
  assert.deepEqual(Object.keys(responses("away")), ["308", "3XX", "default"]);
  assert.deepEqual(Object.keys(responses("away")["3XX"].headers), ["Location"]);
  assert.deepEqual(Object.keys(responses("raw")[200].content), ["*/*"]);
  assert.deepEqual(Object.keys(responses("maybe")), ["200", "204", "default"]);
});

test("a response schema stands for every result that it strips", async () => {
  const User = t.Object({ name: t.String() }, { $id: "User" });
  @Base("/users")
  class Users extends Controller {
    @Post("/", { response: User })
    create() {
      return { name: "" };
    }
  }
  const row = { type: "object", properties: { name: text, hash: text }, required: ["name", "hash"] };
  const job = { type: "object", properties: { job: text }, required: ["job"] };
  const returns = [[undefined, row], [201, row], [202, job]].map(([status, schema]) => (
    { kind: "value", status, schema }
  ));
  const { v31 } = await documentsOf(appOf([Users], { users: { methods: { create: { returns } } } }));
  const { responses } = v31.paths["/users"].post;
  assert.deepEqual([200, 201, 202].map((it) => jsonSchemaOf(responses[it])), [ref("User"), ref("User"), job]);
});

test("the built-in errors that the app sends are those that the document lists", async () => {
  @Base("/rooms")
  class Rooms extends Controller {
    @Post("/", { body: t.Object({ seats: t.Integer() }), maxBodyBytes: 50 })
    create() {}
    @Get("/:id", { params: { id: t.Integer() } })
    show() {}
  }
  const app = appOf([Rooms]);
  const { paths, components } = (await documentsOf(app)).v31;
  const { responses } = paths["/rooms"].post;
  assert.deepEqual(Object.keys(responses), ["200", "400", "413", "415", "422", "default"]);
  assert.deepEqual(Object.keys(paths["/rooms/{id}"].get.responses), ["200", "400", "default"]);

  const fits = new Ajv2020().compile(components.schemas.ProblemDetails);
  const cases = [[400, '{"seats":"x"}'], [422, "{}"], [413, " ".repeat(99)], [415, "<a/>", "text/xml"]] as const;
  for (const [status, body, type = JSON_TYPE] of cases) {
    const init = { method: "POST", body, headers: { "content-type": type } };
    const response = await app.fetch(new Request("http://localhost/rooms", init));
    assert.equal(response.status, status);
    assert.deepEqual(responses[status].content, {
      [response.headers.get("content-type")!]: { schema: ref("ProblemDetails") },
    });
    assert.ok(fits(await response.json()));
  }
});

test("an error handler adds its status, and takes the place of the built-in errors that it covers", async () => {
  class Gone extends Error {}
  @Base("/some")
  class Some extends Controller {
    @Get("/", { params: { n: t.Integer() } })
    index() {}
    @Rescue(Gone, { status: 410 })
    gone() {}
    @Rescue(InvalidParamError, { status: 418 })
    invalid() {}
  }
  @Base("/all")
  class All extends Controller {
    @Get("/", { params: { n: t.Integer() } })
    index() {}
    @Rescue(HttpError, { status: 400 })
    refused() {}
  }
  const gone = { doc: "It was removed.", returns: [{ kind: "value", schema: text }] };
  const { paths } = (await documentsOf(appOf([Some, All], { some: { methods: { gone } } }))).v31;
  const [some, all] = [paths["/some"].get.responses, paths["/all"].get.responses];
  assert.deepEqual(Object.keys(some), ["200", "410", "418", "422", "default"]);
  assert.deepEqual([some[410].description, jsonSchemaOf(some[410])], ["It was removed.", text]);
  assert.deepEqual(Object.keys(all), ["200", "400", "default"]);
  assert.deepEqual([PROBLEM in all[400].content, PROBLEM in all.default.content], [false, true]);
});
