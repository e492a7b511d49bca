import { test } from "node:test";
import { bearerJwt } from "@oribi/oribi/auth";
import { exportJWK, exportSPKI, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { assert } from "../assert.ts";
import { freePort, until } from "../support/processes.ts";
import { appOf } from "../support/requests.ts";
import { listen } from "../support/serving.ts";
import { appBehind, bearing } from "./support.ts";

const issuer = "https://login.test";
const audience = "https://notes.test/mcp";
const secret = "s".repeat(32);
const INVALID = 'Bearer error="invalid_token"';
const bytes = (text) => new TextEncoder().encode(text);
const inSeconds = (count) => Math.floor(Date.now() / 1000) + count;

async function newKey(kid, alg = "ES256") {
  const { privateKey, publicKey } = await generateKeyPair(alg, { extractable: true });
  return { alg, kid, privateKey, publicKey, jwk: { ...await exportJWK(publicKey), kid } };
}

function sign(claims = {}, { alg = "HS256", kid, privateKey = bytes(secret) } = {}) {
  return new SignJWT({ iss: issuer, aud: audience, sub: "u1", exp: inSeconds(86_400), ...claims })
    .setProtectedHeader({ alg, kid }).sign(privateKey);
}

function appWith(options) {
  const app = appBehind(bearerJwt({ issuer, audience, ...options }));
  return { ...app, status: async (token) => (await app.send("/notes/me", bearing(await token))).status };
}

/** An issuer on loopback that only publishes keys. */
async function startIssuer(t, { path = "", metadataAt = `${path}/.well-known/openid-configuration` } = {}) {
  const { app } = appOf([]);
  const state = { keys: [await newKey("first")], reads: 0, answer: undefined, metadata: {}, url: "" };
  app.handle(
    "GET",
    metadataAt,
    () => Response.json({ issuer: state.url, jwks_uri: `${origin}/keys`, ...state.metadata }),
  );
  app.handle("GET", "/keys", () => {
    state.reads++;
    return state.answer?.() ?? Response.json({ keys: state.keys.map(({ jwk }) => jwk) });
  });
  const origin = await listen(t, app);
  state.url = origin + path;
  return Object.assign(state, { sign: (key = state.keys[0]) => sign({ iss: state.url }, key) });
}

/** Lets a test move the clock that decides how old keys are. */
function clockOf(t) {
  const { now } = Date;
  let ahead = 0;
  Date.now = () => now() + ahead;
  t.after(() => void (Date.now = now));
  return (milliseconds) => void (ahead += milliseconds);
}

test("a token names its caller, with the scopes of `scope` or `scp`", async () => {
  const { json } = appWith({ secret });
  const callerBy = async (claims) => await json("/notes/me", bearing(await sign(claims)));
  const exp = inSeconds(60);
  assert.deepEqual(await callerBy({ exp, team: "qa" }), {
    id: "u1",
    scopes: [],
    claims: { iss: issuer, aud: audience, sub: "u1", exp, team: "qa" },
  });
  for (const claims of [{ scope: "a  b" }, { scope: ["a", "b"] }, { scp: "a b" }, { scp: ["a", 7, "b"] }]) {
    assert.deepEqual((await callerBy(claims)).scopes, ["a", "b"]);
  }
  assert.equal((await callerBy({ sub: 7, aud: ["other", audience] })).id, "7");
});

test("a token that fails a check is a 401 that says which", async () => {
  const { verdict, logged } = appWith({ secret });
  const notOurs = 'The credential in the header "Authorization: Bearer" is not valid';
  const cases = [
    [sign({ exp: inSeconds(-1) }), "The token has expired"],
    [sign({ exp: undefined }), 'The token lacks the claim "exp"'],
    [sign({ exp: "never" }), `The token's "exp" is not valid`],
    [sign({ nbf: inSeconds(600) }), `The token's "nbf" is not valid`],
    [sign({ aud: "https://other.test/mcp" }), "The token is for another audience"],
    [sign({ aud: undefined }), 'The token lacks the claim "aud"'],
    [sign({ sub: undefined }), 'The token lacks the claim "sub"'],
    [sign({ sub: "" }), `The token's "sub" is not valid`],
    [sign({ cnf: { jkt: "thumbprint" } }), "The token is bound to a key, and is no bearer token"],
    [sign({}, { privateKey: bytes("x".repeat(32)) }), "The token's signature is not valid"],
    [sign({}, await newKey()), "The token's signature is not valid"],
    [
      new UnsecuredJWT({ iss: issuer, aud: audience, sub: "u1", exp: inSeconds(60) }).encode(),
      "The token's signature is not valid",
    ],
    [sign({ iss: `${issuer}/` }), notOurs],
    ["a.b.c", notOurs],
    ["opaque", notOurs],
  ];
  for (const [token, detail] of cases) {
    assert.deepEqual(await verdict("/notes", bearing(await token)), [401, INVALID, detail]);
  }
  assert.deepEqual(logged, []);
});

test("clockTolerance is in milliseconds, and algorithms narrows the choice", async () => {
  const { status } = appWith({ secret, clockTolerance: 60_000, algorithms: ["HS256"] });
  assert.equal(await status(sign({ exp: inSeconds(-10) })), 200);
  assert.equal(await status(sign({ exp: inSeconds(-70) })), 401);
  assert.equal(await status(sign({}, { alg: "HS384" })), 401);
});

test("a public key can be given in each form, and is never taken for a secret or another kind of key", async () => {
  const keys = await Promise.all(["ES256", "RS256", "EdDSA", "ES384"].map((alg) => newKey(undefined, alg)));
  for (const key of keys) {
    const pem = await exportSPKI(key.publicKey);
    for (const given of [{ keys: [key.jwk] }, pem, `\r\n${pem.replaceAll("\n", "\r\n")}\r\n`, key.publicKey]) {
      const { status } = appWith({ keys: given });
      for (const signer of keys) assert.equal(await status(sign({}, signer)), signer === key ? 200 : 401);
      assert.equal(await status(sign({}, { privateKey: bytes(pem) })), 401);
    }
  }
});

test("a token without a key's id is tried with each key that fits", async () => {
  const keys = [await newKey(), await newKey()];
  const { status, verdict } = appWith({ keys: { keys: keys.map(({ jwk }) => jwk) } });
  assert.deepEqual(await Promise.all([...keys, await newKey()].map((key) => status(sign({}, key)))), [200, 200, 401]);
  assert.equal((await verdict("/notes", bearing(await sign({ exp: 1 }, keys[1]))))[2], "The token has expired");
});

test("verify turns a checked token into the app's own caller, or refuses it", async () => {
  const verify = ({ id, claims }, { services }) => services.users[id] && { ...services.users[id], team: claims.team };
  const services = { users: { u1: { id: "user-1" } } };
  const { json, problem } = appBehind(bearerJwt({ issuer, audience, secret, verify }), { services });
  assert.deepEqual(await json("/notes/me", bearing(await sign({ team: "qa" }))), { id: "user-1", team: "qa" });
  await problem(401, "/notes/me", bearing(await sign({ sub: "gone" })));
});

test("the keys come from either kind of metadata or from their URL, and are read once for many requests", async (t) => {
  const places = [{}, { path: "/realms/a" }, { path: "/a", metadataAt: "/.well-known/oauth-authorization-server/a" }];
  for (const place of places) {
    const server = await startIssuer(t, place);
    const { status } = appWith({ issuer: server.url });
    assert.deepEqual(await Promise.all([1, 2, 3].map(() => status(server.sign()))), [200, 200, 200]);
    assert.equal(server.reads, 1);
  }
  const slashed = await startIssuer(t);
  const keys = new URL("/keys", slashed.url);
  assert.equal(await appWith({ issuer: slashed.url += "/" }).status(slashed.sign()), 200);
  assert.equal(await appWith({ keys }).status(sign({}, slashed.keys[0])), 200);
});

test("a new key works at once, made-up ids cost one read, and a withdrawn key stops working", async (t) => {
  const wait = clockOf(t);
  const server = await startIssuer(t);
  const { status } = appWith({ issuer: server.url });
  const [first, second] = [server.keys[0], await newKey("second")];
  assert.equal(await status(server.sign(first)), 200);
  server.keys.push(second);
  assert.equal(await status(server.sign(second)), 200);
  wait(6000);
  const madeUp = await Promise.all(["a", "b", "c"].map((kid) => server.sign({ ...first, kid })));
  for (const token of madeUp) assert.equal(await status(token), 401);
  assert.equal(server.reads, 3);

  server.keys.shift();
  wait(11 * 60_000);
  await until(async () => await status(server.sign(first)) === 401);
  assert.equal(await status(server.sign(second)), 200);
});

test("an issuer that is down, frozen or confused is a 503, until it recovers", async (t) => {
  const wait = clockOf(t);
  const server = await startIssuer(t);
  const thaw = Promise.withResolvers();
  const faults = [
    [{ answer: () => new Response(null, { status: 500 }) }, /keys answered 500/],
    [{ answer: () => Response.redirect(`${server.url}/elsewhere`) }, /keys answered 302/],
    [{ answer: () => new Response("<html>") }, /JSON/],
    [{ answer: () => Response.json({}) }, /malformed/],
    [{ metadata: { issuer: "https://other.test" } }, /names the issuer "https:\/\/other\.test"/],
    [{ metadata: { jwks_uri: undefined } }, /jwks_uri/],
  ];
  for (const [fault, cause] of faults) {
    const { send, status, logged } = appWith({ issuer: server.url });
    Object.assign(server, fault);
    const { status: refused, headers } = await send("/notes", bearing(await server.sign()));
    assert.deepEqual([refused, headers.get("retry-after"), headers.get("www-authenticate")], [503, "1", null]);
    assert.match(logged.join(), cause);
    Object.assign(server, { answer: undefined, metadata: {} });
    wait(1000);
    assert.equal(await status(server.sign()), 200);
  }

  server.answer = () => thaw.promise;
  const frozen = appWith({ issuer: server.url, timeout: 50 });
  assert.equal(await frozen.status(server.sign()), 503);
  assert.match(frozen.logged.join(), /no answer in 50 ms/);
  thaw.resolve(new Response());
});

test("known keys outlast an outage by an hour, and an unknown one is not called wrong meanwhile", async (t) => {
  const wait = clockOf(t);
  const server = await startIssuer(t);
  const { status } = appWith({ issuer: server.url });
  assert.equal(await status(server.sign()), 200);
  server.answer = () => new Response(null, { status: 503 });
  const unknown = await server.sign(await newKey("second"));
  assert.deepEqual([await status(unknown), await status(unknown)], [503, 503]);
  wait(59 * 60_000);
  assert.equal(await status(server.sign()), 200);
  wait(2 * 60_000);
  assert.equal(await status(server.sign()), 503);
});

test("of two issuers, one that is down does not keep out the other's callers", async () => {
  const down = `http://127.0.0.1:${await freePort()}`;
  const { send, logged } = appBehind([bearerJwt({ issuer: down, audience }), bearerJwt({ issuer, audience, secret })]);
  const status = async (token) => (await send("/notes/me", bearing(await token))).status;
  assert.deepEqual([await status(sign()), await status(sign({ exp: 1 })), logged], [200, 401, []]);
  assert.equal(await status(sign({ iss: down }, await newKey())), 503);
});

test("options that would weaken a check are refused, and no message repeats a secret", async () => {
  const { privateKey, jwk } = await newKey();
  const cases = [
    [{ audience: undefined, secret }, /needs "audience"/],
    [{ audience: [], secret }, /as audience/],
    [{ audience: "", secret }, /as audience/],
    [{ issuer: undefined, secret }, /needs "issuer"/],
    [{ issuer: "notes" }, /give "keys" or "secret"/],
    [{ secret: "hunter2" }, /32 bytes or more/],
    [{ secret: `-----BEGIN PUBLIC KEY-----${secret}` }, /give a public key as "keys"/],
    [{ secret, keys: { keys: [jwk] } }, /not both/],
    [{ keys: "hunter2" }, /give public keys/],
    [{ keys: "-----BEGIN PUBLIC KEY-----\\nhunter2\\n-----END PUBLIC KEY-----" }, /give public keys/],
    [{ keys: privateKey }, /give public keys/],
    [{ keys: { keys: [await exportJWK(privateKey)] } }, /give public keys/],
    [{ keys: { keys: [] } }, /give public keys/],
    [{ algorithms: ["HS256"] }, /as algorithms/],
    [{ secret, algorithms: ["none"] }, /as algorithms/],
    [{ secret, audiences: [] }, /"audiences" is not an option/],
  ];
  for (const [options, message] of cases) {
    assert.throws(() => bearerJwt({ issuer, audience, ...options }), (error) => {
      assert.match(error.message, message);
      return !error.message.includes("hunter2");
    });
  }
});
