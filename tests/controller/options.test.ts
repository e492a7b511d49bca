import { test } from "node:test";
import { Base, Controller, createApp, Get, param, Parser, Rescue, Responder, Skip, t } from "@oribi/oribi";
import { Icon, Mcp, mountMcp, Prompt } from "@oribi/oribi/mcp";
import { mountCardPreviewer } from "@oribi/oribi/mcp/preview";
import { compression, cors, requestId, requestLog, staticFiles } from "@oribi/oribi/middleware";
import { mountOpenApi } from "@oribi/oribi/openapi";
import { serve } from "@oribi/oribi/serve";
import { mcpClient, testClient } from "@oribi/oribi/testing";
import { assert } from "../assert.ts";
import { actionOf, appOf, routeWith } from "../support/requests.ts";

const fresh = () => appOf([]).app;
const withMcp = (spec) => {
  class Rooms extends Controller {
    @Get("/")
    @Mcp(spec)
    index() {}
  }
  return mountMcp(appOf([Rooms]).app);
};

/** Each function that takes options, with an option of its own and a value of the wrong kind for that. */
const TAKERS = {
  createApp: [(options) => appOf([], options), { development: "false" }],
  session: [(options) => appOf([], { session: { secrets: ["s".repeat(32)], ...options } }), { path: 1 }],
  route: [(options) => routeWith(options), { meta: "admin" }],
  param: [(options) => routeWith({ params: { n: param(t.String(), options) } }), { convert: "Number" }],
  Base: [(options) => Base("/", options), { name: 1 }],
  Rescue: [(options) => Rescue(Error, { status: 400, ...options }), { params: [] }],
  Responder: [(options) => Responder("text/csv", String, options), { default: "no" }],
  Parser: [(options) => Parser("text/csv", String, options), { binary: "no" }],
  Mcp: [withMcp, { hide: "false" }],
  Icon: [(options) => Icon({ src: "a.png", ...options }), { theme: "blue" }],
  Prompt: [(options) => Prompt(options), { params: "topic" }],
  cors: [(options) => cors({ origins: ["https://a.example"], ...options }), { credentials: "false" }],
  compression: [compression, { minBytes: "1kb" }],
  requestId: [requestId, { keep: "false" }],
  requestLog: [requestLog, { filter: "ssn" }],
  staticFiles: [(options) => staticFiles(".", options), { index: true }],
  mountMcp: [(options) => mountMcp(fresh(), options), { excludedResponseHeaders: "X-Internal" }],
  mountOpenApi: [(options) => mountOpenApi(fresh(), options), { docsPath: null }],
  mountCardPreviewer: [(options) => mountCardPreviewer(fresh(), options), { mcp: true }],
  serve: [(options) => serve(fresh(), { port: -1, ...options }), { hostname: 0 }],
  testClient: [(options) => testClient(fresh(), options), { clientIp: 1 }],
  mcpClient: [(options) => mcpClient(fresh(), options), { onInput: {} }],
};

for (const [name, [take, wrong]] of Object.entries(TAKERS)) {
  test(`${name} refuses an unknown option and a value of the wrong kind`, async () => {
    await assert.rejects(Promise.try(take, { mispelt: true }), /"mispelt" is not .*option.*: use \w+/);
    await assert.rejects(Promise.try(take, wrong), new RegExp(`Cannot use .+ as ${Object.keys(wrong)} of .+: give `));
  });
}

test("an app needs its name and version, and a logger that can log", () => {
  assert.throws(() => createApp({ version: "1", controllers: [] }), /createApp needs "name": give a string/);
  assert.throws(() => createApp({ name: "a", controllers: [] }), /createApp needs "version"/);
  assert.throws(() => createApp(), /as the options of createApp: give an object/);
  assert.throws(() => appOf([], { logger: console.log }), /as logger of createApp/);
});

test("what a circular import leaves undefined is refused", () => {
  assert.throws(() => Rescue(undefined, { status: 404 }), /Cannot rescue undefined: .* circular import/);
  assert.throws(() => Rescue(() => Error, { status: 404 }), /Cannot rescue/);
  assert.throws(() => Responder("text/csv", undefined), /@Responder needs "write"/);
  assert.throws(() => Parser("text/csv", undefined), /@Parser needs "parse"/);
  assert.throws(() => Mcp(undefined), /the options of @Mcp/);
  assert.throws(() => Icon(undefined), /the options of @Icon/);
  assert.throws(() => Skip("authenticate", null), /the options of @Skip/);
});

const SETTINGS = {
  async cors(listed, origin) {
    const { send } = actionOf(() => 1, {}, { middleware: [cors({ origins: [listed] })] });
    return (await send("/", { headers: { origin } })).headers.has("access-control-allow-origin");
  },
  async createApp(listed, origin) {
    const { send } = actionOf(() => 1, {}, { allowedOrigins: [listed], session: { secrets: ["s".repeat(32)] } });
    return (await send("/", { method: "POST", headers: { origin, cookie: "session=a" } })).ok;
  },
  async mountMcp(listed, origin) {
    const { app, send } = appOf([]);
    mountMcp(app, { allowedOrigins: [listed] });
    return (await send("/mcp", { json: { jsonrpc: "2.0", id: 1, method: "ping" }, headers: { origin } })).ok;
  },
};

for (const [name, admits] of Object.entries(SETTINGS)) {
  test(`${name} reads an origin as the others do`, async () => {
    const spellings = {
      "https://a.example": ["https://a.example/", "HTTPS://A.Example", "https://a.example:443", " https://a.example "],
      "capacitor://localhost": ["capacitor://localhost/", "Capacitor://LocalHost"],
    };
    for (const [origin, written] of Object.entries(spellings)) {
      for (const listed of written) {
        assert.deepEqual([await admits(listed, origin), await admits(listed, "https://b.example")], [true, false]);
      }
    }
    for (const listed of ["a.example", "a.example:443", "https://*.example", "null"]) {
      await assert.rejects(admits(listed, "https://a.example"), /give a URL such as "https:\/\/example.com"/);
    }
  });
}

test("an async function for the origins of cors admits nobody", async () => {
  const middleware = [cors({ origins: () => Promise.resolve(false) })];
  const { send, errors } = actionOf(() => 1, {}, { middleware });
  const { status, headers } = await send("/", { headers: { origin: "https://a.example" } });
  assert.deepEqual([status, headers.get("access-control-allow-origin")], [500, null]);
  assert.match(errors()[0], /returned a promise/);
});
