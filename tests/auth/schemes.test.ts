import { test } from "node:test";
import { Base, Before, Controller, Get, HttpError, Post, Rescue } from "@oribi/oribi";
import { apiKey, Authenticate, callerOf, httpAuth, Public, requireCaller, sessionAuth } from "@oribi/oribi/auth";
import { assert } from "../assert.ts";
import { appOf, endlessBody } from "../support/requests.ts";
import { appBehind, bearing, KEYS, keyScheme, notesBehind, withKey } from "./support.ts";

const KEY_CHALLENGE = 'ApiKey header="X-API-Key"';
const bearer = (verify = (token) => KEYS.get(token)) => httpAuth({ scheme: "Bearer", verify });
const status = async (response) => (await response).status;

test("a key admits its owner, and a missing key is told from a wrong one", async () => {
  const { json, verdict } = appBehind(keyScheme());
  assert.deepEqual(await json("/notes/me", withKey("admin-key")), { id: "admin", scopes: ["admin"] });
  assert.deepEqual(await verdict("/notes/me"), [
    401,
    KEY_CHALLENGE,
    'Credentials are needed: send the header "X-API-Key"',
  ]);
  assert.deepEqual(await verdict("/notes/me", withKey("guess")), [
    401,
    KEY_CHALLENGE,
    'The credential in the header "X-API-Key" is not valid',
  ]);
});

test("a public route takes no credential or a good one, and refuses a bad one", async () => {
  const { json, problem } = appBehind([bearer(), keyScheme()]);
  assert.deepEqual(await json("/notes"), { id: null });
  assert.deepEqual(await json("/notes", withKey("reader-key")), { id: "reader" });
  assert.deepEqual(await json("/notes", { headers: { authorization: "Basic c3RhZ2luZzp4" } }), { id: null });
  for (const init of [withKey("guess"), withKey(""), bearing("guess"), bearing("")]) await problem(401, "/notes", init);
});

test("a missing scope is a 403, with a challenge only for a bearer token", async () => {
  const { json, verdict } = appBehind([keyScheme(), bearer()]);
  const clear = (init) => ({ method: "DELETE", ...init });
  const detail = 'The caller lacks the scope "admin"';
  assert.deepEqual(await json("/notes", clear(withKey("admin-key"))), { by: "admin" });
  assert.deepEqual(await verdict("/notes", clear(withKey("reader-key"))), [403, null, detail]);
  assert.deepEqual(await verdict("/notes", clear(bearing("reader-key"))), [
    403,
    'Bearer error="insufficient_scope", scope="admin"',
    detail,
  ]);
  assert.equal((await verdict("/notes", clear()))[1], `Bearer scope="admin", ${KEY_CHALLENGE}`);
  assert.equal(
    (await verdict("/notes", clear(bearing("guess"))))[1],
    `Bearer error="invalid_token", scope="admin", ${KEY_CHALLENGE}`,
  );
});

test("of several credentials, the first that suffices names the caller, and scopes never add up", async () => {
  const { json, problem } = appBehind([bearer(), keyScheme()]);
  const both = (token, key, method = "GET") => ({ method, ...bearing(token, { "x-api-key": key }) });
  assert.deepEqual(await json("/notes", both("reader-key", "admin-key")), { id: "reader" });
  assert.deepEqual(await json("/notes", both("guess", "admin-key")), { id: "admin" });
  assert.deepEqual(await json("/notes", both("reader-key", "admin-key", "DELETE")), { by: "admin" });
  await problem(403, "/notes", both("guess", "reader-key", "DELETE"));
  await problem(401, "/notes", both("guess", "guess"));
});

test("only an object with an id is a caller", async () => {
  for (const result of [undefined, null, false]) {
    for (const verify of [() => result, () => Promise.resolve(result)]) {
      await appBehind(keyScheme({ verify })).problem(401, "/notes/me", withKey("k"));
    }
  }
  const unfit = [true, "admin", 0, "", {}, { id: 7 }, { id: "" }, [], Object, { id: "a", scopes: "admin all" }];
  for (const result of [...unfit, Object.assign(new Error("No such key"), { id: "a" })]) {
    for (const verify of [() => result, () => Promise.resolve(result)]) {
      const { problem, errors } = appBehind(keyScheme({ verify }));
      await problem(500, "/notes", withKey("k"));
      assert.match(errors()[0], /^Cannot use what verify of the scheme "X-API-Key" returned as a caller/);
    }
  }
});

test("an empty key never reaches verify", async () => {
  await appBehind(keyScheme({ verify: () => ({ id: "anyone" }) })).problem(401, "/notes/me", withKey(""));
});

test("verify can reach the services, the host and the address, and may be any thenable", async () => {
  const verify = (key, { services, host, clientIp, signal }) => ({
    then: (resolve) => resolve({ id: services.owners[key], host, clientIp, left: signal.aborted }),
  });
  const { json } = appBehind(keyScheme({ verify }), { services: { owners: { k: "owner" } } });
  assert.deepEqual(await json("/notes/me", { ...withKey("k"), peer: "192.0.2.1" }), {
    id: "owner",
    host: "app.test",
    clientIp: "192.0.2.1",
    left: false,
  });
});

test("what verify throws is answered, and an outage is never a 401", async () => {
  const throwing = (error) => appBehind([bearer(() => Promise.reject(error)), keyScheme()]);
  assert.deepEqual(await throwing(new HttpError(401, "Revoked")).verdict("/notes", bearing("t")), [
    401,
    `Bearer error="invalid_token", ${KEY_CHALLENGE}`,
    "Revoked",
  ]);
  await throwing(new HttpError(403, "Suspended")).problem(403, "/notes", bearing("t", { "x-api-key": "admin-key" }));
  await throwing(new Error("A bug")).problem(500, "/notes", bearing("t"));
  const down = throwing(new HttpError(503));
  await down.problem(503, "/notes", bearing("t", { "x-api-key": "guess" }));
  assert.deepEqual(await down.json("/notes", bearing("t", { "x-api-key": "admin-key" })), { id: "admin" });
});

test("the check comes before any filter and before the body is read, and @Rescue can answer it", async () => {
  const seen = [];
  class Guarded extends notesBehind(keyScheme()) {
    @Before()
    note() {
      seen.push(callerOf(this).id);
    }

    @Rescue(HttpError, { status: 401 })
    refuse(error) {
      return { errors: [error.status, callerOf(this) ?? null] };
    }
  }
  const { send, json } = appOf([Guarded]);
  const { body, state } = endlessBody();
  const refused = await send("/guarded", { body, duplex: "half", headers: { "content-type": "application/json" } });
  assert.deepEqual([await refused.json(), seen, state.taken], [{ errors: [401, null] }, [], 0]);
  assert.equal(refused.headers.get("www-authenticate"), KEY_CHALLENGE);
  await json("/guarded", { json: { text: "Hello" }, ...withKey("reader-key") });
  assert.deepEqual(seen, ["reader"]);
});

test("httpAuth reads its own word in any case, and no longer one", async () => {
  const { json, verdict } = appBehind(httpAuth({ scheme: "Token", verify: (id) => ({ id }) }));
  const as = (authorization) => ({ headers: { authorization } });
  for (const text of ["Token abc", "token abc", "TOKEN   abc"]) {
    assert.deepEqual(await json("/notes/me", as(text)), { id: "abc" });
  }
  for (const text of ["Tokens abc", "Bearer abc", "abc", "Token"]) {
    assert.deepEqual((await verdict("/notes/me", as(text))).slice(0, 2), [401, "Token"]);
  }
  const basic = appBehind(httpAuth({ scheme: "Basic", verify: () => undefined }), { name: 'The "Ω" app' });
  assert.equal((await basic.verdict("/notes/me"))[1], 'Basic realm="The \\"?\\" app"');
});

test("a session signs in and out, and one that is stale can still reach a public route", async () => {
  const session = sessionAuth({ verify: (data) => data.has("user") && { id: data.get("user") } });

  @Base("/session")
  @Authenticate(session)
  class Sessions extends Controller {
    @Post("/")
    @Public()
    async create() {
      (await this.session()).set("user", "u1");
    }

    @Post("/end")
    async end() {
      (await this.session()).clear();
    }
  }
  const { send, json, problem } = appOf([Sessions, notesBehind(session)], { session: { secrets: ["s".repeat(32)] } });
  const stale = { headers: { cookie: "session=v1.forged" } };
  const refused = await send("/notes/me", stale);
  assert.deepEqual([refused.status, refused.headers.get("www-authenticate")], [401, 'Cookie name="session"']);
  const cookie = (await send("/session", { method: "POST", ...stale })).headers.get("set-cookie").split(";")[0];
  assert.deepEqual(await json("/notes/me", { headers: { cookie } }), { id: "u1" });
  await problem(403, "/session/end", { method: "POST", headers: { cookie, origin: "https://other.test" } });
  const ended = await send("/session/end", { method: "POST", headers: { cookie } });
  assert.match(ended.headers.get("set-cookie"), /^session=; Max-Age=0/);
});

test("another site's page cannot write with a cookie, but can with a header", async () => {
  const cookie = apiKey({ cookie: "sid", verify: (key) => KEYS.get(key) });
  const { send } = appBehind([keyScheme(), cookie], { allowedOrigins: ["https://friend.test"] });
  const write = (origin, more) =>
    status(send("/notes", { json: { text: "" }, headers: { cookie: "a=1; sid=reader-key", origin, ...more } }));
  assert.equal(await write("https://other.test"), 403);
  assert.equal(await write("null"), 403);
  assert.equal(await write("http://app.test"), 200);
  assert.equal(await write("https://friend.test"), 200);
  assert.equal(await write("https://other.test", { "x-api-key": "admin-key" }), 200);
  const read = { headers: { cookie: "sid=reader-key", origin: "https://other.test" } };
  assert.equal(await status(send("/notes/me", read)), 200);
});

test("naming schemes gives only the callers that they admitted, though another has the same id", async () => {
  const [key, token] = [keyScheme(), bearer()];

  @Base("/")
  @Authenticate(key, token)
  class Who extends Controller {
    @Get("/")
    show() {
      return [callerOf(this, key), callerOf(this, token), callerOf(this, key, token)].map((it) => it?.id ?? null);
    }

    @Get("/required")
    @Public()
    required() {
      return requireCaller(this, key);
    }
  }
  const { json, problem, send } = appOf([Who]);
  assert.deepEqual(await json("/", withKey("reader-key")), ["reader", null, "reader"]);
  assert.deepEqual(await json("/", bearing("reader-key")), [null, "reader", "reader"]);
  assert.deepEqual(await json("/required", withKey("reader-key")), { id: "reader" });
  await problem(403, "/required", bearing("reader-key"));
  assert.equal((await send("/required")).headers.get("www-authenticate"), `Bearer, ${KEY_CHALLENGE}`);
});

test("a scheme's options are checked", () => {
  const verify = () => undefined;
  assert.throws(() => apiKey({ verify }), /give "header" or "cookie"/);
  assert.throws(() => apiKey({ header: "a", cookie: "b", verify }), /give "header" or "cookie"/);
  assert.throws(() => apiKey({ header: "X API", verify }), /Cannot use X API as header/);
  assert.throws(() => apiKey({ header: "Cookie", verify }), /name one in "cookie"/);
  assert.throws(() => apiKey({ header: "a" }), /needs "verify"/);
  assert.throws(() => apiKey({ query: "key", verify }), /"query" is not an option of apiKey/);
  assert.throws(() => httpAuth({ scheme: "Token", issuer: "https://a.test", verify }), /with the scheme "Bearer"/);
  assert.throws(() => appBehind(sessionAuth({ verify })), /Notes\.index: sessionAuth needs the session/);
  assert.throws(() => appBehind([keyScheme({ name: "k" }), keyScheme({ name: "k" })]), /two schemes have the name "k"/);
});
