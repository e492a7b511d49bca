import { test } from "node:test";
import { Controller, Get, param, t } from "@oribi/oribi";
import { apiKey, Authenticate, bearerJwt, httpAuth, sessionAuth } from "@oribi/oribi/auth";
import { assert } from "../assert.ts";
import { appOf, documentsOf, paramsOf } from "../openapi/support.ts";
import { keyScheme, notesBehind } from "./support.ts";

const verify = () => undefined;
const token = bearerJwt({ issuer: "https://login.test/", audience: "notes", description: "From the login page" });

test("each scheme is published under a name of its own", async () => {
  const schemes = [
    token,
    keyScheme(),
    keyScheme(),
    apiKey({ cookie: "sid", name: "browser", verify }),
    httpAuth({ scheme: "Token", verify }),
    sessionAuth({ verify }),
  ];
  const session = { secrets: ["s".repeat(32)], cookieName: "notes" };
  const { v31 } = await documentsOf(appOf([notesBehind(...schemes)], {}, {}, { session }));
  assert.deepEqual(v31.components.securitySchemes, {
    "login.test": { type: "http", scheme: "bearer", bearerFormat: "JWT", description: "From the login page" },
    "X-API-Key": { type: "apiKey", in: "header", name: "X-API-Key" },
    "X-API-Key_2": { type: "apiKey", in: "header", name: "X-API-Key" },
    browser: { type: "apiKey", in: "cookie", name: "sid" },
    Token: { type: "http", scheme: "token" },
    session: { type: "apiKey", in: "cookie", name: "notes" },
  });
});

test("an operation lists its schemes as choices, its scopes and its refusals, and is optional if public", async () => {
  const { v31, v30 } = await documentsOf(appOf([notesBehind(token, keyScheme())]));
  const choices = (scopes) => [{ "login.test": scopes }, { "X-API-Key": scopes }];
  const { get, post, delete: clear } = v31.paths["/notes"];
  assert.deepEqual([get.security, post.security, clear.security], [
    [...choices([]), {}],
    choices([]),
    choices(["admin"]),
  ]);
  assert.deepEqual(v30.paths["/notes"].delete.security, choices([]));
  const refusals = ({ responses }) => Object.keys(responses).filter((status) => /^(40[13]|503)$/.test(status));
  assert.deepEqual([refusals(get), refusals(clear)], [["401", "503"], ["401", "403", "503"]]);
  assert.match(clear.responses[403].description, /admin/);
  assert.ok(clear.responses[401].headers["WWW-Authenticate"]);
});

test("the options can describe a scheme further, and say nothing else about a declared route", async () => {
  class Legacy extends Controller {
    @Get("/")
    show() {}
  }
  const oidc = { type: "openIdConnect", openIdConnectUrl: "https://login.test/.well-known/openid-configuration" };
  const securitySchemes = { "login.test": oidc, basic: { type: "http", scheme: "basic" } };
  const { v30 } = await documentsOf(appOf([notesBehind(token), Legacy]), {
    securitySchemes,
    security: [{ basic: [] }],
  });
  assert.deepEqual(v30.components.securitySchemes, securitySchemes);
  assert.deepEqual(v30.paths["/notes"].delete.security, [{ "login.test": ["admin"] }]);
  assert.deepEqual([v30.security, v30.paths["/legacy"].get.security], [[{ basic: [] }], undefined]);
});

test("a credential's header is no parameter", async () => {
  @Authenticate(keyScheme())
  class Keys extends Controller {
    @Get("/", {
      params: { key: param(t.String(), { header: "x-api-key" }), team: param(t.String(), { header: "Team" }) },
    })
    show() {}
  }
  const { v31 } = await documentsOf(appOf([Keys]));
  assert.deepEqual(Object.keys(paramsOf(v31.paths["/keys"].get)), ["Team"]);
});
