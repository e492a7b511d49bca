import { test } from "node:test";
import { Base, Controller, Get, httpOnly, param, Post, t } from "@oribi/oribi";
import { Prompt } from "@oribi/oribi/mcp";
import { compression, cors, requestId, staticFiles } from "@oribi/oribi/middleware";
import * as fc from "fast-check";
import { assert } from "../assert.ts";
import { mounted } from "./support.ts";

/** One route, and what an HTTP request and a tool call each make of it: the status, and the action's arguments. */
function bothWays(spec, path = "/", appOptions = {}) {
  const received = [];

  @Base("/things")
  class Things extends Controller {
    @Post(path, spec)
    run(args) {
      received.push(args);
    }
  }

  const { app, client } = mounted([Things], {}, appOptions);
  const outcome = (status) => ({ status, args: received.pop() });
  return {
    async http(target, init = {}) {
      const response = await app.fetch(new Request(`http://localhost${target}`, { method: "POST", ...init }));
      return outcome(response.status);
    },
    tool: async (args) => outcome((await client.data("things_run", args)).status),
  };
}

const word = fc.stringMatching(/^[a-zA-Z0-9][a-zA-Z0-9 ,&=%+/?#é-]{0,7}[a-zA-Z0-9]$/);
const day = fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true }).map((date) => date.toJSON());
// Values of no schema's liking, and text that only some can read.
const stray = fc.constantFrom("maybe", "1.5", "7", "TRUE", "red", "1,2", "2027-02-30");

/** Each kind of schema, with values that mostly fit it. */
const SCALARS = [
  [(options) => t.String({ ...options, maxLength: 6 }), word],
  [(options) => t.Integer({ ...options, minimum: -50 }), fc.integer({ min: -60, max: 60 })],
  [(options) => t.Number({ ...options, maximum: 5 }), fc.integer({ min: -60, max: 60 }).map((it) => it / 8)],
  [t.Boolean, fc.boolean()],
  [t.Date, day],
  [t.BigInt, fc.bigInt({ min: -(2n ** 70n), max: 2n ** 70n }).map(String)],
  [(options) => t.Union([t.Literal("red"), t.Literal("blue")], options), fc.constantFrom("red", "blue", "green")],
];

const field = fc.record({
  scalar: fc.constantFrom(...SCALARS),
  isList: fc.boolean(),
  wrap: fc.constantFrom((schema) => schema, t.Optional, t.Nullable),
  place: fc.constantFrom("path", "query", "header", "body"),
}).chain(({ scalar: [build, fitting], isList, wrap, place }) => {
  // A header has no way to escape a comma inside an item.
  const item = isList && place === "header" ? fitting.filter((it) => !/[, ]/.test(it)) : fitting;
  const value = fc.oneof(
    { weight: 12, arbitrary: isList ? fc.array(item, { minLength: 1, maxLength: 3 }) : item },
    { weight: 1, arbitrary: stray },
    { weight: place === "path" ? 0 : 2, arbitrary: fc.constant(undefined) },
  );
  return value.map((value) => ({ schema: wrap(isList ? t.Array(build()) : build()), place, value, isList }));
});

test("an HTTP request and a tool call give the action the same arguments, and give the same status", async () => {
  const statuses = new Set();
  const copying = (request, next) => next(new Request(request));
  const route = fc.array(field, { minLength: 1, maxLength: 4 }).map((fields) =>
    fields.map((it, at) => ({ ...it, name: `f${at}` }))
  );
  const property = fc.asyncProperty(route, fc.constantFrom([], [copying]), async (fields, middleware) => {
    const at = (...places) => fields.filter(({ place }) => places.includes(place));
    const sent = (...places) => at(...places).filter(({ value }) => value !== undefined);
    const objectOf = (list, pick) => Object.fromEntries(list.map((it) => [it.name, pick(it)]));
    // Text for a list is written as it is, with its commas between the items.
    const encoded = ({ value, isList }) =>
      (isList && typeof value === "string" ? value.split(",") : [value].flat()).map(encodeURIComponent).join(",");

    const hasBody = at("body").length > 0;
    const params = objectOf(
      at("path", "query", "header"),
      ({ schema, place, name }) => place === "header" ? param(schema, { header: name }) : schema,
    );
    const spec = { params, ...hasBody && { body: t.Object(objectOf(at("body"), ({ schema }) => schema)) } };
    const { http, tool } = bothWays(spec, `/${at("path").map(({ name }) => `:${name}`).join("/")}`, { middleware });

    const body = hasBody ? objectOf(sent("body"), ({ value }) => value) : undefined;
    const query = sent("query").map((it) => `${it.name}=${encoded(it)}`).join("&");
    const overHttp = await http(`/things/${sent("path").map(encoded).join("/")}?${query}`, {
      headers: { "content-type": "application/json", ...objectOf(sent("header"), ({ value }) => String(value)) },
      body: JSON.stringify(body),
    });
    const args = objectOf(sent("path", "query", "header"), ({ value }) => value);
    assert.deepEqual(await tool({ ...args, body }), overHttp);
    statuses.add(overHttp.status);
  });
  await fc.assert(property, { seed: 11, numRuns: 250 });
  assert.deepEqual([...statuses].sort(), [204, 400, 422]);
});

test("a list may be text with commas for both", async () => {
  const { http, tool } = bothWays({ params: { ids: t.Array(t.Integer()) } });
  const read = { status: 204, args: { ids: [1, 2] } };
  assert.deepEqual([await http("/things?ids=1,2"), await tool({ ids: "1,2" })], [read, read]);
});

test("a field that middleware adds in brackets or as a bare flag counts for both", async () => {
  const adding = (request, next) =>
    next(new Request(`${request.url}${request.url.includes("?") ? "&" : "?"}filter[tenant]=7&ids[]=3&dry`, request));
  const filter = t.Object({ name: t.Optional(t.String()), tenant: t.Integer() });
  const params = { filter, ids: t.Array(t.Integer()), dry: t.Boolean({ default: false }) };
  const { http, tool } = bothWays({ params }, "/", { middleware: [adding] });
  const read = { status: 204, args: { filter: { name: "a", tenant: 7 }, ids: [1, 3], dry: true } };
  assert.deepEqual(await http("/things?filter[name]=a&ids[]=1"), read);
  assert.deepEqual(await tool({ filter: { name: "a", tenant: 1 }, ids: [1] }), read);
  // Of a repeated flag, the first counts.
  const first = { status: 204, args: { filter: { tenant: 7 }, ids: [3], dry: false } };
  assert.deepEqual([await http("/things?dry=false"), await tool({ dry: false })], [first, first]);
});

test("a file counts toward the limit on the body for both", async () => {
  const limited = [[{ maxBodyBytes: 1000 }, {}], [{}, { limits: { multipartBytes: 1000 } }]];
  for (const [spec, appOptions] of limited) {
    const { http, tool } = bothWays({ ...spec, params: { files: t.Array(t.File()) } }, "/", appOptions);
    for (const [sizes, status] of [[[100], 204], [[5000], 413], [[600, 600], 413]]) {
      const body = new FormData();
      for (const size of sizes) body.append("files", new File([new Uint8Array(size)], "a"));
      const files = sizes.map((size) => ({ data: new Uint8Array(size).toBase64() }));
      assert.deepEqual([(await http("/things", { body })).status, (await tool({ files })).status], [status, status]);
    }
  }
});

test("a param may be nested equally deeply for both", async () => {
  const { http, tool } = bothWays({ params: { filter: t.Record(t.String(), t.Any()) } }, "/", {
    limits: { jsonDepth: 3 },
  });
  for (const [filter, status] of [[{ a: [[1]] }, 204], [{ a: [[[1]]] }, 400]]) {
    const target = `/things?filter=${encodeURIComponent(JSON.stringify(filter))}`;
    assert.deepEqual([(await http(target)).status, (await tool({ filter })).status], [status, status]);
  }
});

function rewriting(from, to) {
  @Base("/tenants/:tenant")
  class Rooms extends Controller {
    @Get("/rooms/:id", { params: { id: t.Integer() } })
    show(args) {
      return args;
    }

    @Get("/rooms/own")
    own() {
      return assert.fail("Another route ran");
    }

    @Prompt()
    greet({ tenant }) {
      return `Hello, ${tenant}`;
    }
  }
  const seen = [];
  const rewrite = async (request, next, context) => {
    const response = await next(new Request(request.url.replace(from, to), request));
    if (context.call) seen.push(context.params);
    return response;
  };
  return { ...mounted([Rooms], {}, { middleware: [rewrite] }), seen };
}

test("a call follows middleware that confines its path to a tenant", async () => {
  const { app, client, seen } = rewriting(/tenants\/\w+/, "tenants/own%20firm");
  const body = await (await app.fetch(new Request("http://localhost/tenants/other/rooms/7"))).json();
  assert.deepEqual(body, { tenant: "own firm", id: 7 });
  assert.deepEqual(await client.data("rooms_show", { tenant: "other", id: 7 }), { status: 200, body });
  assert.deepEqual(seen, [{ tenant: "own firm", id: "7" }]);
  const { messages } = await client.request("prompts/get", { name: "rooms_greet", arguments: { tenant: "other" } });
  assert.equal(messages[0].content.text, "Hello, own firm");
});

test("a call fails if middleware sends it to another route", async () => {
  for (const to of ["/rooms/own", "/nowhere"]) {
    const { client } = rewriting("/rooms/7", to);
    const { status, body } = await client.data("rooms_show", { tenant: "a", id: 7 });
    assert.deepEqual([status, body.detail], [
      403,
      "Cannot run rooms_show: middleware sent the request to another route",
    ]);
  }
});

test("a call builds a Request only for middleware that looks at it", async () => {
  const own = httpOnly((_request, next) => next());
  const standingAside = [requestId(), cors({ origins: "*" }), compression(), staticFiles("."), own];
  const requestsWith = async (middleware) => {
    const { tool } = bothWays({ body: t.Object({}) }, "/", { middleware });
    const { Request: Original } = globalThis;
    const built = [];
    globalThis.Request = new Proxy(Original, { construct: (_, args) => (built.push(args[0]), new Original(...args)) });
    try {
      assert.equal((await tool({ body: {} })).status, 204);
    } finally {
      globalThis.Request = Original;
    }
    return built;
  };
  assert.deepEqual(await requestsWith(standingAside), ["http://localhost/mcp"]);
  assert.deepEqual(await requestsWith([...standingAside, (_request, next) => next()]), [
    "http://localhost/mcp",
    "http://localhost/things",
  ]);
});

test("httpOnly middleware wraps the MCP request and not the call, also from inside other middleware", async () => {
  for (const nest of [(it) => it, (it) => (...args) => it(...args)]) {
    const seen = [];
    const noting = httpOnly((request, next) => (seen.push(request.url), next()));
    await bothWays({}, "/", { middleware: [nest(noting)] }).tool({});
    assert.deepEqual(seen, ["http://localhost/mcp"]);
  }
});
