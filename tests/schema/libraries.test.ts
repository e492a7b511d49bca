import { test } from "node:test";
import { After, Base, Before, Controller, Get, HttpError, param, Post, Rescue, t } from "@oribi/oribi";
import { mcpCall, mountMcp, Prompt } from "@oribi/oribi/mcp";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { mcpClient, testClient } from "@oribi/oribi/testing";
import { Validator } from "@seriousme/openapi-schema-validator";
import { toStandardJsonSchema as standard } from "@valibot/to-json-schema";
import { type } from "arktype";
import Type from "typebox";
import * as v from "valibot";
import { z } from "zod";
import * as mini from "zod/mini";
import { assert } from "../assert.ts";
import { actionOf, appOf, formData, routeWith } from "../support/requests.ts";

/** The same schemas in each library. */
const LIBRARIES = {
  t: {
    id: t.Integer({ minimum: 1 }),
    dryRun: t.Boolean({ default: false }),
    tags: t.Optional(t.Array(t.Number())),
    room: t.Object({
      name: t.String({ minLength: 2, maxLength: 5 }),
      seats: t.Integer({ default: 2 }),
      kind: t.Optional(t.Union([t.Literal("desk"), t.Literal("hall")])),
      code: t.Optional(t.String({ pattern: "^[A-Z]+$" })),
      owner: t.Optional(t.Nullable(t.Object({ id: t.Number() }))),
    }),
    natives: t.Object({ at: t.Date(), big: t.BigInt() }),
  },
  zod: {
    id: z.int().min(1),
    dryRun: z.boolean().default(false),
    tags: z.array(z.number()).optional(),
    room: z.object({
      name: z.string().min(2).max(5),
      seats: z.int().default(2),
      kind: z.enum(["desk", "hall"]).optional(),
      code: z.string().regex(/^[A-Z]+$/).optional(),
      owner: z.object({ id: z.number() }).nullish(),
    }),
    natives: z.object({ at: z.date(), big: z.bigint() }),
  },
  valibot: {
    id: standard(v.pipe(v.number(), v.integer(), v.minValue(1))),
    dryRun: standard(v.optional(v.boolean(), false)),
    tags: standard(v.optional(v.array(v.number()))),
    room: standard(v.object({
      name: v.pipe(v.string(), v.minLength(2), v.maxLength(5)),
      seats: v.optional(v.pipe(v.number(), v.integer()), 2),
      kind: v.optional(v.picklist(["desk", "hall"])),
      code: v.optional(v.pipe(v.string(), v.regex(/^[A-Z]+$/))),
      owner: v.nullish(v.object({ id: v.number() })),
    })),
    natives: standard(v.object({ at: v.date(), big: v.bigint() })),
  },
  arktype: {
    id: type("number.integer >= 1"),
    dryRun: type("boolean").default(false),
    tags: type("number[]").optional(),
    room: type({
      name: "2 <= string <= 5",
      seats: "number.integer = 2",
      "kind?": "'desk' | 'hall'",
      "code?": /^[A-Z]+$/,
      "owner?": type({ id: "number" }).or("null"),
    }),
    natives: type({ at: "Date", big: "bigint" }),
  },
  "TypeBox 1.x": {
    id: Type.Integer({ minimum: 1 }),
    dryRun: Type.Boolean({ default: false }),
    tags: Type.Optional(Type.Array(Type.Number())),
    room: Type.Object({
      name: Type.String({ minLength: 2, maxLength: 5 }),
      seats: Type.Integer({ default: 2 }),
      kind: Type.Optional(Type.Enum(["desk", "hall"])),
      code: Type.Optional(Type.String({ pattern: "^[A-Z]+$" })),
      owner: Type.Optional(Type.Union([Type.Object({ id: Type.Number() }), Type.Null()])),
    }),
  },
};

const STRICT = {
  strict: true,
  description: {
    version: 1,
    controllers: { probe: { methods: { run: { returns: [{ kind: "empty" }] } } } },
    types: {},
  },
};

const codesOf = ({ issues }) => Object.fromEntries(issues.map(({ name, code }) => [name, code]));
const bodySchema = (document) => document.paths["/"].post.requestBody.content["application/json"].schema;

for (const [library, { id, dryRun, tags, room, natives }] of Object.entries(LIBRARIES)) {
  const spec = { params: { id, dryRun, tags }, body: room };

  test(`${library}: text is converted, defaults are filled, and undeclared fields are dropped`, async () => {
    const { args } = routeWith(spec, { path: "/:id" });
    assert.deepEqual(await args("/7", { json: { name: "Loft", admin: true, owner: { id: 1, admin: true } } }), {
      id: 7,
      dryRun: false,
      body: { name: "Loft", seats: 2, owner: { id: 1 } },
    });
    const entries = [["name", "123"], ["seats", "4"], ["kind", ""]];
    for (const body of [new URLSearchParams(entries), formData(...entries)]) {
      const expected = { id: 7, dryRun: true, tags: [1, 2.5], body: { name: "123", seats: 4 } };
      assert.deepEqual(await args("/7?dryRun=on&tags=1,2.5", { body }), expected);
    }
  });

  test(`${library}: each kind of fault has its code`, async () => {
    const { refusal } = routeWith(spec, library === "t" ? STRICT : {});
    const json = { name: "Too long", seats: 1.5, kind: "cave", code: "a", owner: { id: "1" } };
    assert.deepEqual(codesOf(await refusal(400, "/?id=0&dryRun=maybe&tags=1,x", { json })), {
      "id": "too_small",
      "dryRun": "invalid_type",
      "tags[1]": "invalid_type",
      "name": "too_large",
      "seats": "invalid_type",
      "kind": "invalid_choice",
      "code": "invalid_format",
      "owner.id": "invalid_type",
    });
    assert.deepEqual(codesOf(await refusal(422, "/", { json: {} })), { id: "missing", name: "missing" });
    assert.deepEqual(codesOf(await refusal(400, "/?id=1", { json: [] })).body, "invalid_type");
  });

  test(`${library}: a tool and the OpenAPI document publish the schemas, and a call is checked by them`, async () => {
    @Base("/")
    class Rooms extends Controller {
      @Post("/", spec)
      create(args) {
        return args;
      }
    }
    const { app } = appOf([Rooms], { description: { version: 1, controllers: {}, types: {} } });
    mountMcp(app, { toolProxy: false });
    const agent = mcpClient(app);
    const { inputSchema } = (await agent.listTools()).find(({ name }) => name === "rooms_create");
    assert.deepEqual(inputSchema.required, ["id", "body"]);
    assert.deepEqual(inputSchema.properties.dryRun, { type: "boolean", default: false });
    assert.deepEqual(inputSchema.properties.body.required, ["name"]);
    assert.doesNotMatch(JSON.stringify(inputSchema), /"~|\$schema/);
    const { structuredContent } = await agent.callTool("rooms_create", { id: "7", body: { name: "Loft" } });
    assert.deepEqual(structuredContent.body, { id: 7, dryRun: false, body: { name: "Loft", seats: 2 } });
    assert.equal((await agent.callTool("rooms_create", { id: 0, body: { name: "Loft" } })).isError, true);

    const document = await generateOpenApi(app);
    assert.deepEqual(await new Validator().validate(document), { valid: true });
    assert.deepEqual(bodySchema(document).properties.name, { type: "string", minLength: 2, maxLength: 5 });
    const parameters = document.paths["/"].post.parameters.map(({ name, required }) => [name, required]);
    assert.deepEqual(parameters, [["id", true], ["dryRun", undefined], ["tags", undefined]]);
    const issue = document.components.schemas.ProblemDetails.properties.issues.items;
    assert.equal("code" in issue.properties, library !== "t");
  });

  test(`${library}: a response is stripped at any depth`, async () => {
    const result = { name: "Loft", seats: 2, hash: "x", owner: { id: 1, hash: "x" } };
    const { json } = actionOf(() => result, { response: room });
    assert.deepEqual(await json("/"), { name: "Loft", seats: 2, owner: { id: 1 } });
    await actionOf(() => ({ name: { hash: "x" } }), { response: room }).problem(500, "/");
  });

  test(`${library}: param says where a value comes from, and leaves the schema as it was`, async () => {
    const params = { id, key: param(id, { header: "X-Key", radix: 16 }), dry: param(dryRun, { name: "dry-run" }) };
    const { args } = routeWith({ params });
    assert.deepEqual(await args("/?id=10&dry-run=1", { headers: { "x-key": "10" } }), { id: 10, key: 16, dry: true });
  });

  if (!natives) continue;
  test(`${library}: dates and big integers are read, written and published as those of t are`, async () => {
    const json = { at: "2027-01-31T09:30:00.000Z", big: "9007199254740993" };
    const value = { at: new Date(json.at), big: 9007199254740993n };
    const { app, args, refusal } = routeWith({ body: natives });
    assert.deepEqual(await args("/", { json }), { body: value });
    assert.deepEqual(await args("/", { body: new URLSearchParams(json) }), { body: value });
    assert.match((await refusal(400, "/", { json: { ...json, at: "soon" } })).issues[0].message, /2027-01-31/);
    assert.deepEqual(await actionOf(() => value, { response: natives }).json("/"), json);
    const own = routeWith({ body: LIBRARIES.t.natives }).app;
    assert.deepEqual(bodySchema(await generateOpenApi(app)), bodySchema(await generateOpenApi(own)));
  });
}

test("issues of t have a code only in a strict app, where every issue has one", async () => {
  const spec = { params: { a: t.Integer(), b: z.int() }, body: t.Object({}) };
  assert.deepEqual(codesOf(await routeWith(spec).refusal(422, "/", { json: {} })), { a: undefined, b: "missing" });
  const { app, refusal } = routeWith({ body: t.Object({}) }, STRICT);
  const headers = { "content-type": "application/json" };
  assert.deepEqual(codesOf(await refusal(400, "/", { body: "{", headers })), { body: "invalid" });
  const issue = (await generateOpenApi(app)).components.schemas.ProblemDetails.properties.issues.items;
  assert.ok(issue.required.includes("code") && issue.properties.code.enum.includes("invalid"));
});

test("the bounds of dates and big integers are published as those of t are", async () => {
  const [from, most] = [new Date("2027-01-31"), 9007199254740993n];
  const published = async (body) => bodySchema(await generateOpenApi(routeWith({ body }).app));
  const [date, big] = [
    await published(t.Date({ minimumTimestamp: +from })),
    await published(t.BigInt({ maximum: most })),
  ];
  for (const body of [z.date().min(from), standard(v.pipe(v.date(), v.minValue(from))), type("Date").atOrAfter(from)]) {
    assert.deepEqual(await published(body), date);
    assert.deepEqual(codesOf(await routeWith({ body }).refusal(400, "/", { json: "2020-01-01" })), {
      body: "too_small",
    });
  }
  for (const body of [z.bigint().max(most), standard(v.pipe(v.bigint(), v.maxValue(most)))]) {
    assert.deepEqual(await published(body), big);
    assert.deepEqual(await routeWith({ body }).args("/", { json: String(most) }), { body: most });
  }
});

test("a bad field of one member of a union is named, and not dropped to fit another", async () => {
  const { refusal } = routeWith({ body: type({ a: "string" }).or({ b: "string", c: "number" }) });
  assert.deepEqual(codesOf(await refusal(400, "/", { json: { a: "a", b: "b", c: "c" } })), { c: "invalid_type" });
});

test("a closed object refuses an unknown field by name", async () => {
  const closed = [z.strictObject({}), standard(v.strictObject({})), type({ "+": "reject" })];
  for (const body of [...closed, { type: "object", additionalProperties: false }]) {
    assert.deepEqual(codesOf(await routeWith({ body }).refusal(400, "/", { json: { x: 1 } })), { x: "unknown_field" });
  }
});

test("refinements, transforms and messages apply, to a plain string too", async () => {
  const isEven = (text) => text.length % 2 === 0;
  for (
    const word of [
      z.string().refine(isEven, "Odd").transform((text) => text.length),
      standard(v.pipe(v.string(), v.check(isEven, "Odd"), v.transform((text) => text.length))),
      type("string").narrow((text, context) => isEven(text) || context.reject({ message: "Odd" })).pipe((it) =>
        it.length
      ),
      Type.Decode(Type.Refine(Type.String(), isEven, () => "Odd"), (text) => text.length),
    ]
  ) {
    const { args, refusal } = routeWith({ params: { word } });
    assert.deepEqual(await args("/?word=ab"), { word: 2 });
    const { issues } = await refusal(400, "/?word=abc");
    assert.deepEqual(issues, [{ name: "word", in: "query", message: "Odd", code: "invalid" }]);
  }
});

test("a value is checked after the library has rewritten it", async () => {
  const length = (text) => text.length;
  for (
    const name of [
      z.string().trim().min(1).max(3).transform(length),
      z.preprocess((text) => text.trim(), z.string().min(1).max(3)).transform(length),
      standard(v.pipe(v.string(), v.trim(), v.minLength(1), v.maxLength(3), v.transform(length))),
      type("string.trim").to("1 <= string <= 3").pipe(length),
    ]
  ) {
    const { args, refusal } = routeWith({ params: { name } });
    assert.deepEqual(await args("/?name=+abc+"), { name: 3 });
    assert.deepEqual(codesOf(await refusal(400, "/?name=++")), { name: "too_small" });
  }
  const body = z.object({
    count: z.coerce.number(),
    page: z.int().catch(1),
    code: z.string().regex(/^[a-z]+$/i),
    point: z.preprocess(({ lon }) => ({ x: lon }), z.object({ x: z.number() })),
  });
  const json = { count: "5", page: "x", code: "AB", point: { lon: 1 } };
  const read = { count: 5, page: 1, code: "AB", point: { x: 1 } };
  assert.deepEqual(await routeWith({ body }).args("/", { json }), { body: read });
});

test("what the published schema forbids is refused, even if the library would take it", async () => {
  const body = z.object({ a: z.string().meta({ maxLength: 1 }), b: z.string().trim().meta({ maxLength: 1 }) });
  const { args, refusal } = routeWith({ body });
  assert.deepEqual(codesOf(await refusal(400, "/", { json: { a: "xx", b: "xx" } })), {
    a: "too_large",
    b: "too_large",
  });
  assert.deepEqual(await args("/", { json: { a: "x", b: " x " } }), { body: { a: "x", b: "x" } });
  await routeWith({ body: standard(v.object({})) }).refusal(400, "/", { json: [] });
});

test("async refinements are awaited in params, bodies, filters and error handlers", async () => {
  const isFree = async (name) => await name !== "taken";
  for (
    const name of [z.string().refine(isFree, "Taken"), standard(v.pipeAsync(v.string(), v.checkAsync(isFree, "Taken")))]
  ) {
    const seen = [];
    @Base("/")
    class Names extends Controller {
      @Before({ params: { before: name } })
      first(args) {
        seen.push(args);
      }

      @After({ params: { after: name } })
      last(args) {
        seen.push(args);
      }

      @Rescue(RangeError, { status: 409, params: { why: name } })
      conflict(_error, args) {
        return args;
      }

      @Post("/", { params: { own: name, n: t.Integer() }, body: name })
      create(args) {
        if (args.n === 0) throw new RangeError();
        return args;
      }
    }
    const { app, json, problem, send } = appOf([Names]);
    assert.deepEqual(await json("/?before=a&after=b&own=c&n=1", { json: "d" }), { own: "c", n: 1, body: "d" });
    assert.deepEqual(seen, [{ before: "a" }, { after: "b" }]);
    assert.deepEqual(codesOf(await problem(400, "/?before=taken", { json: "d" })), { before: "invalid" });
    const { issues } = await problem(400, "/?before=a&after=taken&own=taken&n=x", { json: "taken" });
    assert.deepEqual(issues.map(({ name }) => name).sort(), ["after", "body", "n", "own"]);
    const rescued = await send("/?before=a&after=b&own=c&n=0&why=e", { json: "d" });
    assert.deepEqual([rescued.status, await rescued.json()], [409, { why: "e" }]);

    mountMcp(app, { toolProxy: false });
    const call = (own) => mcpClient(app).callTool("names_create", { before: "a", after: "b", own, n: 1, body: "d" });
    assert.equal((await call(1042)).structuredContent.body.own, "1042");
    assert.match(JSON.stringify(await call("taken")), /Taken/);
  }
});

test("an async refinement runs once for a good value, and what it throws is answered", async () => {
  let runs = 0;
  const name = z.string().refine(async (text) => {
    runs++;
    if (await text === "gone") throw new HttpError(410);
    return true;
  });
  const { args, refusal } = routeWith({ params: { name } });
  await args("/?name=a");
  assert.equal(runs, 1);
  await refusal(410, "/?name=gone");
});

test("a request stays synchronous while no refinement returns a promise", () => {
  let ran = false;
  const { app } = actionOf(() => ran = true, { params: { n: z.int().refine((n) => n > 0) } });
  app.fetch(new Request("http://app.test/?n=1"));
  assert.equal(ran, true);
});

test("an absent value gets a fresh default, null if it may be null, and is otherwise missing", async () => {
  let count = 0;
  const params = { n: z.int().default(() => ++count), at: z.date().nullable(), big: z.bigint().default(5n) };
  const { args } = routeWith({ params });
  const [first, second] = [await args("/"), await args("/")];
  assert.deepEqual(second, { n: first.n + 1, at: null, big: 5n });
  for (const text of [z.coerce.string(), z.unknown(), type("unknown"), z.string().optional().nonoptional()]) {
    await routeWith({ params: { text } }).refusal(422, "/");
  }
  assert.deepEqual(await routeWith({ params: { n: type("number | undefined") } }).args("/"), {});
  assert.deepEqual(await routeWith({ body: z.object({}).optional() }).args("/", { method: "POST" }), {});
});

test("param's result still works as its library's schema, and keeps its options when it is wrapped", async () => {
  const options = { header: "X-Key" };
  assert.equal(param(z.string().trim(), options).parse(" a "), "a");
  assert.equal(param(type("string.trim"), options)(" a "), "a");
  for (const key of [param(z.string(), options).optional(), z.optional(param(z.string(), options))]) {
    assert.deepEqual(await routeWith({ params: { key } }).args("/?key=a", { headers: { "x-key": "b" } }), { key: "b" });
  }
});

test("a file is read and published as t.File is", async () => {
  const own = routeWith({ params: { photo: t.File({ maxBytes: 3, mediaTypes: ["image/png", "image/gif"] }) } });
  const requestBody = async (app) => (await generateOpenApi(app)).paths["/"].post.requestBody;
  for (
    const photo of [
      z.file().max(3).mime(["image/png", "image/gif"]),
      standard(v.pipe(v.file(), v.maxSize(3), v.mimeType(["image/png", "image/gif"]))),
    ]
  ) {
    const { app, args, refusal } = routeWith({ params: { photo } });
    const upload = (text) => ({ body: formData(["photo", new File([text], "a.png", { type: "image/png" })]) });
    assert.equal(await (await args("/", upload("abc"))).photo.text(), "abc");
    assert.deepEqual(codesOf(await refusal(400, "/", upload("abcd"))), { photo: "too_large" });
    assert.deepEqual(await requestBody(app), await requestBody(own.app));
  }
  const { args } = routeWith({ body: z.object({ photo: z.file() }) });
  assert.equal(await (await args("/", { json: { photo: { data: btoa("abc") } } })).body.photo.text(), "abc");
});

test("named and recursive schemas become components, and are stripped", async () => {
  const Owner = z.object({ name: z.string() }).meta({ id: "Owner" });
  const Tree = z.object({
    owner: Owner,
    at: z.date().optional(),
    get children() {
      return z.array(Tree);
    },
  });
  const leaf = { owner: { name: "a" }, children: [] };
  const { app, args } = routeWith({ body: Tree });
  const { body } = await args("/", { json: { ...leaf, children: [{ ...leaf, at: "2027-01-31" }] } });
  assert.deepEqual(body.children[0].at, new Date("2027-01-31"));
  assert.deepEqual((await generateOpenApi(app)).components.schemas.Owner.required, ["name"]);
  const result = { ...leaf, children: [{ owner: { name: "a", hash: "x" }, children: [], hash: "x" }] };
  assert.deepEqual(await actionOf(() => result, { response: Tree }).json("/"), { ...leaf, children: [leaf] });
});

test("an object of any properties keeps them", async () => {
  for (const body of [z.looseObject({}), standard(v.looseObject({})), type("object")]) {
    assert.deepEqual(await routeWith({ body }).args("/", { json: { a: 1 } }), { body: { a: 1 } });
    assert.deepEqual(await actionOf(() => ({ a: 1 }), { response: body }).json("/"), { a: 1 });
  }
});

test("a response keeps what a loose object or a record declares, and strips each member of a union", async () => {
  const response = z.object({
    loose: z.looseObject({}),
    byName: z.record(z.string(), z.object({ id: z.int() })),
    pair: z.tuple([z.object({ id: z.int() }), z.string().nullable()]),
    shape: z.discriminatedUnion("kind", [z.object({ kind: z.literal("a") }), z.object({ kind: z.literal("b") })]),
  });
  const of = (extra) => ({
    loose: { any: 1 },
    byName: { a: { id: 1, ...extra } },
    pair: [{ id: 1, ...extra }, null],
    shape: { kind: "b", ...extra },
  });
  assert.deepEqual(await actionOf(() => of({ hash: "x" }), { response }).json("/"), of({}));
});

test("prompts, questions and typed calls take any library", async () => {
  const Answer = z.object({
    name: z.string().trim().refine(async (name) => await name !== "root", "Reserved"),
    seats: z.int().default(2),
    size: z.enum(["s", "l"]).optional(),
  });
  const seconds = z.codec(z.int(), z.date(), { decode: (n) => new Date(n * 1000), encode: (at) => +at / 1000 });
  @Base("/")
  class Rooms extends Controller {
    @Post("/")
    async book() {
      return await mcpCall(this).ask("who", "Who?", Answer);
    }

    @Get("/:at", { params: { at: seconds } })
    show({ at }) {
      return at.toJSON();
    }

    @Prompt({ params: { count: type("number.integer"), tone: z.string().toUpperCase().default("dry") } })
    describe({ count, tone }) {
      return `${count + 1} ${tone}`;
    }
  }
  const { app } = appOf([Rooms]);
  mountMcp(app);
  let form;
  const answering = (content) =>
    mcpClient(app, { onInput: ({ params }) => (form = params.requestedSchema, { action: "accept", content }) });
  const { structuredContent } = await answering({ name: " Ada ", size: "" }).callTool("rooms_book");
  assert.deepEqual(structuredContent.body, { name: "Ada", seats: 2 });
  assert.deepEqual([form.required, form.properties.size], [["name"], { type: "string", enum: ["s", "l"] }]);
  await assert.rejects(answering({ name: "root" }).callTool("rooms_book"), /Reserved/);
  const { messages } = await mcpClient(app).getPrompt("rooms_describe", { count: "2", tone: "warm" });
  assert.equal(messages[0].content.text, "3 WARM");
  assert.equal(await testClient(app).of(Rooms).show({ at: new Date(5000) }), "1970-01-01T00:00:05.000Z");
});

test("a schema that cannot be published or enforced is a set-up error that says what to do", () => {
  const opaque = /"response".*pipe that into a schema/;
  for (
    const [spec, message] of [
      [{ body: v.object({}) }, /"body".*wrap it in toStandardJsonSchema, from "@valibot\/to-json-schema"/],
      [{ params: { n: mini.number() } }, /the param "n".*from "zod".*not from "zod\/mini"/],
      [{ params: z.object({}) }, /plain object of schemas/],
      [{ body: { name: z.string() } }, /"body" is not a schema/],
      [{ body: z.set(z.string()) }, /cannot carry a z.set/],
      [{ body: t.Object({ name: z.string() }) }, /not a valid schema/],
      [{ params: { n: t.Optional(z.string().min(3)) } }, /another library/],
      [{ response: z.object({}).transform((it) => it) }, opaque],
      [{ response: standard(v.pipe(v.object({}), v.transform((it) => it))) }, opaque],
      [{ response: z.object({}).transform((it) => it).readonly() }, opaque],
      [{ response: type({ room: type({ a: "string" }).pipe((it) => it) }) }, opaque],
    ]
  ) assert.throws(() => routeWith(spec), message);
});
