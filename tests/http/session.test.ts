import { test } from "node:test";
import { HttpError } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { until } from "../support/processes.ts";
import { actionOf, problemOf } from "../support/requests.ts";
import version1 from "../released/c72196b/session.json" with { type: "json" };

const [OLD, NEW] = ["o".repeat(32), "n".repeat(32)];

function appThat(change, session = {}, options = {}) {
  const action = async (controller) => {
    change(await controller.session(), controller);
    return Object.fromEntries(await controller.session());
  };
  return actionOf(action, {}, { session: { secrets: [OLD], ...session }, ...options });
}

const signIn = (session) => session.set("user", "é").set("id", 1.5).set("admin", false);
const SIGNED_IN = { user: "é", id: 1.5, admin: false };
const setCookie = async (app, url = "/", init = {}) => (await app.send(url, init)).headers.getSetCookie()[0];
const cookieOf = async (app, init) => (await setCookie(app, "/", init)).split(";")[0];
const opened = (cookie, session) => appThat(() => {}, session).json("/", { headers: { cookie } });

test("a session comes back with its types, and cannot be read by the client", async () => {
  const cookie = await cookieOf(appThat(signIn));
  assert.deepEqual(await opened(`other=1; ${cookie}`), SIGNED_IN);
  for (const part of cookie.split(".")) assert.doesNotMatch(Buffer.from(part, "base64url").toString(), /admin/);
});

test("a cookie of version 1, which every release must go on reading, opens", async () => {
  assert.deepEqual(await opened(version1.cookie, { secrets: [NEW, version1.secret] }), version1.session);
});

test("the cookie is HttpOnly and SameSite=Lax, and Secure on HTTPS", async () => {
  assert.match(
    await setCookie(appThat(signIn)),
    /^session=v1\.[\w.-]+; Max-Age=2592000; Path=\/; HttpOnly; SameSite=Lax$/,
  );
  assert.match(
    await setCookie(
      appThat(signIn, { cookieName: "id", maxAge: 60, path: "/a", domain: "app.test" }),
      "https://app.test",
    ),
    /^id=[\w.-]+; Max-Age=60; Domain=app.test; Path=\/a; HttpOnly; Secure; SameSite=Lax$/,
  );
});

test("the cookie is written only when the session changes, and removed when that is empty", async () => {
  const init = { headers: { cookie: await cookieOf(appThat(signIn)) } };
  assert.equal(await setCookie(appThat(() => {})), undefined);
  assert.equal(await setCookie(appThat(signIn), "/", init), undefined);
  assert.deepEqual(await opened(await cookieOf(appThat((it) => it.delete("user")), init)), { id: 1.5, admin: false });
  assert.match(await setCookie(appThat((session) => session.clear()), "/", init), /^session=; Max-Age=0; Path=\//);
});

test("a change is saved with an error too", async () => {
  const refusing = appThat((session) => {
    session.set("failures", 1);
    throw new HttpError(401);
  });
  assert.deepEqual(await opened(await cookieOf(refusing)), { failures: 1 });
});

test("secrets rotate: all of them open, and the first seals", async () => {
  const old = await cookieOf(appThat(signIn));
  assert.deepEqual(await opened(old, { secrets: [NEW, OLD] }), SIGNED_IN);
  assert.deepEqual(await opened(old, { secrets: [NEW] }), {});
  const renewed = await cookieOf(appThat((it) => it.set("id", 2), { secrets: [NEW, OLD] }), {
    headers: { cookie: old },
  });
  assert.deepEqual(await opened(renewed, { secrets: [NEW] }), { ...SIGNED_IN, id: 2 });
});

test("a forged or cut cookie reads as empty", async () => {
  const cookie = await cookieOf(appThat(signIn));
  const { json, logged } = appThat(() => {});
  const unsigned = `${btoa('{"alg":"none"}')}.${btoa('{"data":[["admin",true]]}')}.`;
  const bad = ["session=%", `session=v1.${unsigned}`, cookie.replace("v1.", "v2."), cookie.replace("v1.", "")];
  // The last character of a part has spare bits, so changing it need not change the bytes.
  for (const { index } of cookie.matchAll(/[\w-](?=[\w-])/g)) {
    bad.push(
      cookie.slice(0, index),
      cookie.slice(0, index) + (cookie[index] === "A" ? "B" : "A") + cookie.slice(index + 1),
    );
  }
  for (const cookie of bad) assert.deepEqual(await json("/", { headers: { cookie } }), {}, cookie);
  assert.deepEqual(logged, []);
});

test("a cookie expires on the server, even if the client keeps it", async () => {
  const cookie = await cookieOf(appThat(signIn, { maxAge: 1 }));
  await until(async () => (await opened(cookie)).user === undefined);
});

test("a session over 4,096 bytes, or with a value that it cannot keep, is an error", async () => {
  assert.ok(await setCookie(appThat((session) => session.set("a", "x".repeat(2800)))));
  for (
    const [value, message] of [["x".repeat(3100), /the limit is 4096/], [{}, /Cannot save "a"/], [NaN, /"a"/], [
      1n,
      /"a"/,
    ]]
  ) {
    const { send, errors } = appThat((session, { response }) => {
      response.headers.set("x-kept", "yes");
      session.set("a", value);
    });
    const response = await send("/");
    await problemOf(response, 500);
    assert.deepEqual([response.headers.getSetCookie(), response.headers.get("x-kept")], [[], "yes"]);
    assert.match(errors()[0], message);
  }
});

test("a session without secrets names the setting", async () => {
  const { problem, errors } = actionOf((controller) => controller.session());
  await problem(500, "/");
  assert.deepEqual(errors(), ["Cannot open the session: pass session.secrets to createApp"]);
});

async function statusFrom(origin, { method = "POST", cookie = "session=x", headers, ...options } = {}) {
  const init = { method, headers: { cookie, ...origin && { origin }, ...headers } };
  return (await appThat(() => {}, {}, options).send("/", init)).status;
}

test("a write with the session cookie is refused from a foreign origin", async () => {
  for (
    const origin of [
      "http://other.test",
      "null",
      "http://app.test:81",
      "http://a.app.test",
      "http://app.test.other.test",
    ]
  ) {
    assert.equal(await statusFrom(origin), 403, origin);
  }
  assert.equal(await statusFrom("http://other.test", { headers: { "x-forwarded-host": "other.test" } }), 403);
});

test("reads, writes without the cookie, and the app's own pages pass the origin check", async () => {
  assert.equal(await statusFrom("http://other.test", { method: "GET" }), 200);
  assert.equal(await statusFrom("http://other.test", { cookie: "theme=dark" }), 200);
  for (const origin of [undefined, "http://app.test", "https://app.test"]) assert.equal(await statusFrom(origin), 200);
  assert.equal(await statusFrom("https://example.com", { publicUrl: "https://example.com/api" }), 200);
});

test("allowedOrigins admits others", async () => {
  const allowedOrigins = ["HTTPS://Other.test:443/"];
  assert.equal(await statusFrom("https://other.test", { allowedOrigins }), 200);
  assert.equal(await statusFrom("http://other.test", { allowedOrigins }), 403);
  assert.equal(await statusFrom("http://other.test", { allowedOrigins: "*" }), 200);
});
