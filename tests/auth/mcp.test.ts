import { test } from "node:test";
import { Base, Controller, Get, HttpError, param, Post, t } from "@oribi/oribi";
import { apiKey, Authenticate, bearerJwt, callerOf, httpAuth, Public, Scopes, sessionAuth } from "@oribi/oribi/auth";
import { Instructions, Mcp, Prompt } from "@oribi/oribi/mcp";
import { SignJWT } from "jose";
import { assert } from "../assert.ts";
import { guarded, resourceMetadata, verdict, WELL_KNOWN } from "../mcp/auth-support.ts";
import { peerOf, serverOf } from "../mcp/memory-transport.ts";
import { mounted, namesOf, rawClient } from "../mcp/support.ts";
import { endlessBody } from "../support/requests.ts";
import { bearing, KEYS, keyScheme, notesBehind, withKey } from "./support.ts";

const issuer = "https://login.test";
const audience = "http://localhost/mcp";
const secret = "s".repeat(32);
const token = bearerJwt({ issuer, audience, secret });
const DOCUMENT = `resource_metadata="http://localhost${WELL_KNOWN}/mcp"`;
const FLAT = { toolProxy: false };

async function signed(claims = {}) {
  const jwt = new SignJWT({ iss: issuer, aud: audience, sub: "u1", ...claims }).setExpirationTime("1h");
  return bearing(await jwt.setProtectedHeader({ alg: "HS256" }).sign(new TextEncoder().encode(secret)));
}

function roomsBehind(...schemes) {
  @Base("/rooms")
  @Authenticate(...schemes)
  class Rooms extends Controller {
    @Post("/")
    @Scopes("write")
    create() {}

    @Get("/audit")
    @Scopes("read", "admin")
    audit() {}

    @Get("/")
    @Scopes("read")
    index() {
      return callerOf(this).id;
    }
  }
  return Rooms;
}

function endpointBehind(scheme, base = "/rooms/:room_id") {
  @Base(base, { name: base.split("/")[1] + "_endpoint" })
  @Mcp({ endpoint: true })
  @Authenticate(scheme)
  class Room extends Controller {
    @Get("/lights")
    lights() {
      return callerOf(this).id;
    }
  }
  return Room;
}

async function documentAt(app, path = "/mcp", origin = "http://localhost") {
  const response = await app.fetch(new Request(origin + WELL_KNOWN + path));
  return response.ok ? await response.json() : response.status;
}

test("where everything needs a caller, a stranger is challenged before the body is read", async () => {
  const { client, mcp } = mounted([roomsBehind(keyScheme(), token)]);
  const key = 'ApiKey header="X-API-Key"';
  assert.equal(mcp.authEnabled, true);
  assert.deepEqual(await verdict(client), [401, `Bearer scope="read", ${DOCUMENT}, ${key}`]);
  const wrong = await client.with(await signed({ aud: "other" })).send("tools/list");
  assert.equal(
    wrong.headers.get("www-authenticate"),
    `Bearer error="invalid_token", scope="read", ${DOCUMENT}, ${key}`,
  );
  assert.equal(wrong.body.detail, "The token is for another audience");
  const { body, state } = endlessBody();
  assert.deepEqual([(await client.post("", {}, { body, duplex: "half" })).status, state.taken], [401, 0]);
  const member = client.with(await signed({ scope: "read" }));
  assert.equal((await member.request("tools/list")).cacheScope, "private");
  assert.deepEqual(await member.data("rooms_index"), { status: 200, body: "u1" });
});

test("where something is public, a stranger lists all, calls that, and signs in for the rest", async () => {
  const { client } = mounted([notesBehind(token)], FLAT);
  assert.deepEqual(namesOf(await client.tools()).sort(), ["notes_clear", "notes_create", "notes_index", "notes_me"]);
  assert.deepEqual((await client.data("notes_index")).body, { id: null });
  assert.deepEqual(await verdict(client, "tools/call", { name: "notes_clear" }), [
    401,
    `Bearer scope="admin", ${DOCUMENT}`,
  ]);
  assert.equal((await verdict(client.with(bearing("expired"))))[0], 401);
});

test("a route that lacks @Authenticate is public too, and a hidden one does not count", async () => {
  const health = (hide) => {
    @Mcp({ hide })
    class Health extends Controller {
      @Get("/")
      show() {}
    }
    return Health;
  };
  assert.equal((await verdict(mounted([roomsBehind(token), health(false)]).client))[0], 200);
  assert.equal((await verdict(mounted([roomsBehind(token), health(true)]).client))[0], 401);
});

test("with keys alone there is no OAuth, and a route's refusal tells the model what is missing", async () => {
  const closed = mounted([roomsBehind(keyScheme())]);
  assert.deepEqual(await verdict(closed.client), [401, 'ApiKey header="X-API-Key"']);
  assert.equal(await documentAt(closed.app), 404);

  const { client } = mounted([notesBehind(keyScheme())]);
  const { status, body } = await client.data("notes_me");
  assert.deepEqual([status, body.detail], [401, 'Credentials are needed: send the header "X-API-Key"']);
  const refused = await client.with(withKey("reader-key")).data("notes_clear");
  assert.deepEqual([refused.status, refused.body.detail], [403, 'The caller lacks the scope "admin"']);
});

test("a missing scope asks for a step up, which for a legacy client repeats the scopes that it has", async () => {
  const { client } = mounted([roomsBehind(token)]);
  const reader = client.with(await signed({ scope: "read unrelated" }));
  const stepUp = (scope) => [403, `Bearer error="insufficient_scope", scope="${scope}", ${DOCUMENT}`];
  for (const params of [{ name: "rooms_create" }, { name: "call_tool", arguments: { name: "rooms_create" } }]) {
    assert.deepEqual(await verdict(reader, "tools/call", params), stepUp("write"));
    assert.deepEqual(await verdict(reader.with({ version: "2025-11-25" }), "tools/call", params), stepUp("write read"));
  }
});

test("prompts, resources and instructions are guarded like tools", async () => {
  @Base("/desk")
  @Mcp({ endpoint: true })
  @Authenticate(token)
  class Desk extends Controller {
    @Get("/hours")
    @Public()
    hours() {}

    @Get("/files")
    @Mcp({ resource: "app://files" })
    files() {
      return callerOf(this).id;
    }

    @Prompt()
    @Scopes("write")
    draft() {
      return "Draft a letter";
    }

    @Instructions()
    greet() {
      return `Serve ${callerOf(this).id}`;
    }
  }
  const stranger = rawClient(mounted([Desk]).app, { path: "/desk/mcp" });
  const member = stranger.with(await signed());
  const asks = [["resources/read", { uri: "app://files" }], ["prompts/get", { name: "draft" }], ["server/discover"]];
  const statuses = (client) => Promise.all(asks.map(async (ask) => (await verdict(client, ...ask))[0]));
  assert.deepEqual([await statuses(stranger), await statuses(member)], [[401, 401, 401], [200, 403, 200]]);
  assert.match((await verdict(stranger, "server/discover"))[1], /resource_metadata=".*\/desk\/mcp"/);
});

test("a scheme's header is forwarded, and is neither an argument nor part of a result", async () => {
  @Authenticate(apiKey({ header: "X-Team-Key", verify: (key) => KEYS.get(key) }))
  class Teams extends Controller {
    @Get("/", { params: { key: param(t.Optional(t.String()), { header: "x-team-key" }) } })
    show({ key }) {
      this.response.headers.set("X-Team-Key", key);
      return callerOf(this).id;
    }
  }
  const client = mounted([Teams], { ...FLAT, forwardHeaders: [] }).client.with({
    headers: { "x-team-key": "reader-key" },
  });
  assert.deepEqual((await client.tools())[0].inputSchema.properties, {});
  const { status, headers, body } = await client.data("teams_show", { "x-team-key": "admin-key", key: "admin-key" });
  assert.deepEqual([status, headers, body], [200, undefined, "reader"]);
});

test("a credential is verified once for a message, and again if middleware changes it", async () => {
  const verified = [];
  const key = keyScheme({ verify: (key) => Promise.resolve(verified.push(key) && KEYS.get(key)) });
  const swap = (request, next, { call }) => {
    if (call?.name === "notes_index") request.headers.set("x-api-key", "admin-key");
    if (call?.name === "notes_create") request.headers.delete("x-api-key");
    return next();
  };
  const client = mounted([notesBehind(key)], { authProbe: "/notes/me" }, { middleware: [swap] }).client
    .with(withKey("reader-key"));
  assert.deepEqual([(await client.data("notes_me")).body.id, verified.splice(0)], ["reader", ["reader-key"]]);
  assert.deepEqual([(await client.data("notes_index")).body.id, verified.splice(0)], ["admin", [
    "reader-key",
    "admin-key",
  ]]);
  assert.equal(
    (await verdict(client, "tools/call", { name: "notes_create", arguments: { body: { text: "" } } }))[0],
    401,
  );
});

test("a key that is withdrawn is refused at the next message", async () => {
  const keys = new Map(KEYS);
  const client = mounted([roomsBehind(keyScheme({ verify: (key) => keys.get(key) }))]).client.with(
    withKey("admin-key"),
  );
  assert.equal((await verdict(client))[0], 200);
  keys.clear();
  assert.equal((await verdict(client))[0], 401);
});

test("a caller whom the server admits is still a stranger to a route with other schemes", async () => {
  const { client } = mounted([notesBehind(token), roomsBehind(keyScheme())]);
  const keyed = client.with(withKey("admin-key"));
  assert.deepEqual((await keyed.data("notes_index")).body, { id: null });
  assert.equal((await verdict(keyed, "tools/call", { name: "notes_clear" }))[0], 401);
});

test("visible gets the caller, over HTTP and over any other transport", async () => {
  const visible = ({ name }, _request, caller) => name === "notes_index" || caller?.scopes?.includes("admin") === true;
  const { client, app } = mounted([notesBehind(keyScheme())], { ...FLAT, visible });
  assert.deepEqual(namesOf(await client.tools()), ["notes_index"]);
  assert.deepEqual(namesOf(await client.with(withKey("reader-key")).tools()), ["notes_index"]);
  assert.equal((await client.with(withKey("admin-key")).tools()).length, 4);

  const list = (key) =>
    serverOf(app).handle({ jsonrpc: "2.0", id: 1, method: "tools/list" }, peerOf(app, withKey(key).headers));
  assert.equal((await list("admin-key")).result.tools.length, 4);
  assert.deepEqual((await list("guess")).error.data, { status: 401 });
});

test("a scheme's outage or limit reaches the client with its Retry-After, and no challenge", async () => {
  for (const status of [503, 429]) {
    const verify = () => Promise.reject(new HttpError(status, undefined, { headers: { "retry-after": "7" } }));
    const answer = await mounted([notesBehind(keyScheme({ verify }))]).client.with(withKey("k")).send("tools/list");
    assert.deepEqual([answer.status, answer.headers.get("retry-after"), answer.headers.has("www-authenticate")], [
      status,
      "7",
      false,
    ]);
  }
});

test("a session reaches tools, from the app's own pages alone", async () => {
  const session = sessionAuth({ verify: (data) => ({ id: data.get("user") }) });
  class Login extends Controller {
    @Get("/")
    async start() {
      (await this.session()).set("user", "u1");
    }
  }
  const { app, client } = mounted([Login, notesBehind(session)], {}, { session: { secrets: [secret] } });
  const cookie = (await app.fetch(new Request("http://localhost/login"))).headers.get("set-cookie").split(";")[0];
  const from = (origin) => client.with({ headers: { cookie, origin } });
  assert.deepEqual((await from("http://localhost").data("notes_create", { body: { text: "" } })).body, { by: "u1" });
  assert.equal((await verdict(from("https://other.test")))[0], 403);
});

test("the protected-resource document comes from the declaration, and the option adds to it", async () => {
  const opaque = httpAuth({ scheme: "Bearer", issuer: "https://second.test", verify: () => undefined });
  const declared = {
    bearer_methods_supported: ["header"],
    authorization_servers: [issuer, "https://second.test"],
    scopes_supported: ["write", "read", "admin"],
    resource: audience,
  };
  const plain = mounted([roomsBehind(token, opaque)]);
  assert.deepEqual([await documentAt(plain.app), plain.logged.warn], [declared, []]);

  const own = { authorization_servers: [issuer], scopes_supported: ["openid"], resource_name: "Rooms" };
  const { app, client } = mounted([notesBehind(token)], { resourceMetadata: () => own });
  assert.deepEqual(await documentAt(app), { ...declared, ...own });
  assert.deepEqual(await verdict(client), [401, `Bearer scope="openid", ${DOCUMENT}`]);
});

test("the document's resource is an audience that is taken, and a URL that fits none is warned of once", async () => {
  const serving = (audience, options) => mounted([notesBehind(bearerJwt({ issuer, audience, secret }))], {}, options);
  const resourceOf = async ({ app }) => (await documentAt(app)).resource;
  assert.equal(await resourceOf(serving(["http://localhost", "http://localhost/mc", audience])), audience);
  assert.equal(await resourceOf(serving("http://localhost")), "http://localhost");
  assert.equal(await resourceOf(serving("notes-api")), audience);
  const proxied = serving("https://notes.test/api/mcp", { publicUrl: "https://notes.test/api" });
  assert.deepEqual([await resourceOf(proxied), proxied.logged.warn], ["https://notes.test/api/mcp", []]);

  const unset = serving("https://notes.test/mcp");
  assert.deepEqual([await resourceOf(unset), await resourceOf(unset)], Array(2).fill("https://notes.test/mcp"));
  assert.equal(unset.logged.warn.length, 1);
  assert.match(unset.logged.warn[0], /at http:\/\/localhost\/mcp, which is not the audience .* set publicUrl/);
});

test("an endpoint takes tokens for its own URL, which open nothing else", async () => {
  const admin = bearerJwt({ issuer, audience: "http://localhost/admin", secret });
  const { app } = mounted([notesBehind(token), endpointBehind(token), endpointBehind(admin, "/vault")]);
  const statusAt = async (url, aud) => {
    const { origin, pathname: path } = new URL(url, "http://localhost");
    const client = rawClient(
      { fetch: (request) => app.fetch(new Request(origin + path, request)) },
      await signed({ aud }),
    );
    return (await client.send("tools/call", { name: path === "/mcp" ? "notes_me" : "lights" })).status;
  };
  const own = "http://localhost/rooms/7/mcp";
  assert.equal((await documentAt(app, "/rooms/7/mcp")).resource, own);
  assert.equal(await statusAt("/rooms/7/mcp", own), 200);
  assert.equal(await statusAt("/rooms/7/mcp", audience), 200);
  assert.equal(await statusAt("/rooms/8/mcp", own), 401);
  assert.equal(await statusAt("/mcp", own), 401);
  assert.equal(
    (await app.fetch(new Request("http://localhost/rooms/7/lights", await signed({ aud: own })))).status,
    401,
  );
  // Neither the request's host nor a scheme for another resource can widen what is taken.
  assert.equal(await statusAt("http://other.test/rooms/7/mcp", "http://other.test/rooms/7/mcp"), 401);
  assert.equal(await statusAt("/vault/mcp", "http://localhost/vault/mcp"), 401);
});

test("each server asks only for what its own routes declare", async () => {
  class Open extends Controller {
    @Get("/")
    show() {}
  }
  const { app, client } = mounted([Open, endpointBehind(token)]);
  assert.deepEqual([await verdict(client.with(bearing("unrelated"))), await documentAt(app)], [[200, null], 404]);
  assert.equal((await verdict(client.with({ path: "/rooms/7/mcp" })))[0], 401);
});

test("a route's DPoP challenge and nonce are kept", async () => {
  const { as } = guarded({ resourceMetadata });
  const answer = (status, challenge) =>
    verdict(as("a"), "tools/call", { name: "account_refuse", arguments: { status, challenge } });
  const dpop = 'DPoP algs="ES256 PS256", error="invalid_dpop_proof"';
  assert.deepEqual(await answer(401, dpop), [401, `${dpop}, scope="read", ${DOCUMENT}`]);
  assert.deepEqual(await answer(401, `${dpop}, Bearer`), [401, `Bearer scope="read", ${DOCUMENT}, ${dpop}`]);
  const scope = 'error="insufficient_scope", scope="write"';
  assert.deepEqual(await answer(403, `DPoP ${scope}`), [403, `DPoP ${scope}, ${DOCUMENT}`]);
  assert.deepEqual(await answer(403, `Basic realm="x", Bearer ${scope}, DPoP algs="ES256"`), [
    403,
    `Bearer ${scope}, ${DOCUMENT}, DPoP algs="ES256"`,
  ]);

  const authenticator = () => {
    throw new HttpError(401, "", {
      headers: { "www-authenticate": 'DPoP error="use_dpop_nonce"', "dpop-nonce": "n1" },
    });
  };
  const page = guarded({ authenticator, allowedOrigins: "*" }).client.with({
    headers: { origin: "https://page.test" },
  });
  const { headers } = await page.send("tools/list");
  assert.deepEqual(["www-authenticate", "dpop-nonce", "access-control-expose-headers"].map((it) => headers.get(it)), [
    'DPoP error="use_dpop_nonce"',
    "n1",
    "WWW-Authenticate, DPoP-Nonce",
  ]);
});
