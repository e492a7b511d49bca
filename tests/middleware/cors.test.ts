import { test } from "node:test";
import { cors, type CorsOptions } from "@oribi/oribi/middleware";
import { testClient } from "@oribi/oribi/testing";
import { assert } from "../assert.ts";
import { appWith } from "./support.ts";

const FRIEND = "https://app.example.com";
const PREFLIGHT = { "access-control-request-method": "PUT", "access-control-request-headers": "x-api-key" };

function from(origin: string, options: CorsOptions) {
  const app = appWith([cors(options)], { "/": () => new Response("", { headers: { vary: "Accept" } }) });
  return testClient(app, { headers: { origin } });
}

test("a listed origin may read responses and errors, however the list spells it", async () => {
  const client = from(FRIEND, {
    origins: ["HTTPS://App.example.com:443/"],
    credentials: true,
    exposeHeaders: ["Link"],
  });
  const { headers } = await client.get("/");
  assert.equal(headers.get("access-control-allow-origin"), FRIEND);
  assert.equal(headers.get("access-control-allow-credentials"), "true");
  assert.equal(headers.get("access-control-expose-headers"), "Link");
  assert.equal(headers.get("vary"), "Accept, Origin");
  assert.equal((await client.get("/none")).headers.get("access-control-allow-origin"), FRIEND);
});

test("any other origin gets no grant, and caches are told", async () => {
  for (const origin of ["https://app.example.com.stranger.example", "http://app.example.com", "null"]) {
    const client = from(origin, { origins: [FRIEND] });
    for (const { headers } of [await client.get("/"), await client.options("/", { headers: PREFLIGHT })]) {
      assert.deepEqual([...headers.keys()].filter((name) => name.startsWith("access-control")), []);
      assert.match(headers.get("vary")!, /Origin/);
    }
  }
});

test("a preflight is answered with what was asked, or with the lists", async () => {
  const open = await from(FRIEND, { origins: "*" }).options("/", { headers: PREFLIGHT });
  assert.equal(open.status, 204);
  assert.equal(open.headers.get("access-control-allow-origin"), "*");
  assert.equal(open.headers.get("access-control-allow-methods"), "PUT");
  assert.equal(open.headers.get("access-control-allow-headers"), "x-api-key");

  const origins = (origin: string) => origin === FRIEND;
  const { headers } = await from(FRIEND, { origins, methods: ["get", "post"], allowHeaders: ["X-A"], maxAge: 5 })
    .options("/", { headers: PREFLIGHT });
  assert.equal(headers.get("access-control-allow-methods"), "GET, POST");
  assert.equal(headers.get("access-control-allow-headers"), "X-A");
  assert.equal(headers.get("access-control-max-age"), "5");
});

test("an OPTIONS request that is no preflight goes to the routes", async () => {
  assert.equal((await from(FRIEND, { origins: "*" }).options("/")).status, 405);
});

test("unsafe and unusable settings are refused", () => {
  assert.throws(() => cors({ origins: "*", credentials: true }), /any origin send credentials/);
  assert.throws(() => cors({ origins: ["example.com"] }), /"example.com"/);
  assert.throws(() => cors({ origins: ["https://*.example.com"] }), /or a function/);
  assert.throws(() => cors(undefined as never), /"origins"/);
  assert.throws(() => cors({ origin: "*" } as never), /"origin" is not an option/);
});

test("maxAge -1 tells browsers to keep no preflight", async () => {
  const request = new Request("http://app.test", {
    method: "OPTIONS",
    headers: { "origin": FRIEND, "access-control-request-method": "PUT" },
  });
  const { headers } = await cors({ origins: "*", maxAge: -1 })(request, () => {}, {});
  assert.equal(headers.get("access-control-max-age"), "-1");
});
