import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { decodeJwt, UnsecuredJWT } from "jose";
import { assert } from "../assert.ts";
import { keepingProvider } from "../support/oauth-client.ts";
import { until } from "../support/processes.ts";
import { root } from "../support/runtimes.ts";
import { startIssuer } from "./oauth/issuer.ts";
import { startRooms } from "./oauth/rooms.ts";
import { MODERN, rawClient } from "./support.ts";

const info = { name: "test", version: "1.0.0" };
const SDKS = {
  "2.x": {
    newClient: () => new v2.Client(info, { versionNegotiation: { mode: { pin: MODERN } } }),
    Transport: v2.StreamableHTTPClientTransport,
    Unauthorized: v2.UnauthorizedError,
  },
  "1.x": {
    newClient: () => new Client(info),
    Transport: StreamableHTTPClientTransport,
    Unauthorized: UnauthorizedError,
  },
};

/** What a desktop app keeps. Its browser stops at the redirect, whose address nothing needs to serve. */
function newProvider() {
  const provider = keepingProvider();
  const { kept, redirectUrl } = provider;
  return {
    ...provider,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    async redirectToAuthorization(url) {
      const response = await fetch(url, { redirect: "manual" });
      await response.body?.cancel();
      kept.code = new URL(response.headers.get("location")).searchParams.get("code");
    },
  };
}

/** Knows only the MCP URL, and finds out the rest from the challenge. */
async function signIn(t, { newClient, Transport, Unauthorized }, url) {
  const authProvider = newProvider();
  const newTransport = () => new Transport(new URL(url), { authProvider });
  const refused = newTransport();
  await assert.rejects(newClient().connect(refused), Unauthorized);
  await refused.finishAuth(authProvider.kept.code);

  const client = newClient();
  const transport = newTransport();
  await client.connect(transport);
  t.after(() => client.close());
  const call = async (name) => (await client.callTool({ name, arguments: {} })).structuredContent;
  return { call, transport, kept: authProvider.kept };
}

const bearing = (url, token, path = "/mcp") => rawClient(url, { path, headers: { authorization: `Bearer ${token}` } });

test("both official clients sign in, call, and refresh a token that expires", async (t) => {
  const setUps = Object.values(SDKS).flatMap((sdk) => [[sdk, { authProbe: "/me" }], [sdk, {}]]);
  await Promise.all(setUps.map(async ([sdk, options]) => {
    const issuer = await startIssuer(t);
    const { url, logged } = await startRooms(t, issuer.url, options);
    const { call, kept } = await signIn(t, sdk, `${url}/mcp`);
    const me = { status: 200, body: { user: "user-1", scope: "rooms:read" } };
    assert.deepEqual(await call("me_show"), me);
    assert.deepEqual(issuer.steps.splice(0), ["register", "authorize rooms:read", "authorization_code"]);
    const claims = decodeJwt(kept.tokens.access_token);
    assert.equal(claims.aud, `${url}/mcp`);

    // The same grant near its end. It is admitted while good, and so the route is what finds that it has run out.
    const exp = Math.ceil(Date.now() / 1000) + 2;
    const ending = kept.tokens.access_token = await issuer.sign({ ...claims, exp });
    assert.deepEqual(await call("me_show"), me);
    await until(() => Date.now() >= exp * 1000);
    assert.deepEqual(await call("me_show"), me);
    assert.notEqual(kept.tokens.access_token, ending);
    assert.deepEqual([issuer.steps, logged.error], [["refresh_token"], []]);
  }));
});

test("a call that needs another scope sends the user to agree to it, and then works", async (t) => {
  const issuer = await startIssuer(t);
  const { url } = await startRooms(t, issuer.url, { authProbe: "/me" });
  const { call, transport, kept } = await signIn(t, SDKS["2.x"], `${url}/mcp`);
  await assert.rejects(call("me_book"), v2.UnauthorizedError);
  await transport.finishAuth(kept.code);
  assert.deepEqual(await call("me_book"), { status: 201, body: { by: "user-1" } });
  assert.deepEqual(issuer.steps.slice(3), ["authorize rooms:read rooms:write", "authorization_code"]);
});

test("a client signs in to one endpoint, and its token is good for no other URL", async (t) => {
  const issuer = await startIssuer(t);
  const { url } = await startRooms(t, issuer.url);
  for (const sdk of Object.values(SDKS)) {
    const { call, kept } = await signIn(t, sdk, `${url}/rooms/7/mcp`);
    assert.deepEqual((await call("show")).body, { room_id: "7", user: "user-1" });
    const token = kept.tokens.access_token;
    assert.equal(decodeJwt(token).aud, `${url}/rooms/7/mcp`);
    assert.equal((await bearing(url, token, "/rooms/8/mcp").send("tools/call", { name: "show" })).status, 401);
    assert.equal((await bearing(url, token).send("tools/call", { name: "me_show" })).status, 401);
  }
});

test("the filter checks the signature, issuer, audience, expiry and scopes", async (t) => {
  const [issuer, other] = [await startIssuer(t), await startIssuer(t)];
  const { url, logged } = await startRooms(t, issuer.url, { authProbe: "/me" });
  const good = { iss: issuer.url, aud: `${url}/mcp`, scope: "rooms:read" };
  const answerTo = async (token) => {
    const { status, headers } = await bearing(url, await token).send("tools/list");
    return [status, headers.get("www-authenticate")];
  };
  const rest = `scope="rooms:read", resource_metadata="${url}/.well-known/oauth-protected-resource/mcp"`;

  assert.deepEqual(await answerTo(issuer.sign(good)), [200, null]);
  const bad = {
    "another key": other.sign(good),
    "another issuer": issuer.sign({ ...good, iss: other.url }),
    "another audience": issuer.sign({ ...good, aud: other.url }),
    "no audience": issuer.sign({ ...good, aud: undefined }),
    "expired": issuer.sign({ ...good, exp: 1 }),
    "endless": issuer.sign({ ...good, exp: undefined }),
    "unsigned": new UnsecuredJWT({ ...good, sub: "user-1" }).setExpirationTime("1h").encode(),
    "no JWT": "abc",
  };
  for (const [why, token] of Object.entries(bad)) {
    assert.deepEqual(await answerTo(token), [401, `Bearer error="invalid_token", ${rest}`], why);
  }
  const narrow = issuer.sign({ ...good, scope: "rooms:reader" });
  assert.deepEqual(await answerTo(narrow), [403, `Bearer error="insufficient_scope", ${rest}`]);
  assert.deepEqual(logged.error, []);
});

test("while the issuer's keys cannot be read, a client is told to wait and keeps its token", async (t) => {
  const issuer = await startIssuer(t);
  const { url, logged } = await startRooms(t, issuer.url, { authProbe: "/me" });
  const client = bearing(url, await issuer.sign({ aud: `${url}/mcp`, scope: "rooms:read" }));
  issuer.isDown = true;
  const { status, headers } = await client.send("tools/list");
  assert.deepEqual([status, headers.get("www-authenticate"), logged.error.length], [503, null, 1]);
  issuer.isDown = false;
  assert.equal((await client.data("me_show")).body.user, "user-1");
});

test("the manual shows the very filter that is tested here", () => {
  const read = (path) => readFileSync(join(root, path), "utf8").replaceAll("\r\n", "\n");
  assert.ok(read("docs/mcp-authentication.md").includes(read("tests/mcp/oauth/application.ts")));
});
