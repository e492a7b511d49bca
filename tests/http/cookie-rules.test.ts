import { test } from "node:test";
import { assert } from "../assert.ts";
import { actionOf } from "../support/requests.ts";

const session = { secrets: ["s".repeat(32)] };

// The app sees plain HTTP, as it does behind a proxy that ends TLS.
async function written(use) {
  const { send, errors } = actionOf(({ response }) => use(response.cookies));
  return (await send("/")).headers.get("set-cookie") ?? errors()[0];
}

test("a cookie that browsers take only if it is secure is set and deleted so", async () => {
  const kinds = [["__Host-a"], ["__Secure-a"], ["__host-a"], ["a", { sameSite: "none" }], ["a", { partitioned: true }]];
  for (const [name, options] of kinds) {
    assert.match(await written((cookies) => cookies.set(name, "1", options)), /; Secure/);
    assert.match(await written((cookies) => cookies.delete(name, options)), /Max-Age=0.*; Secure/);
  }
  assert.match(await written((cookies) => cookies.delete("a", { partitioned: true })), /Partitioned; SameSite=None/);
  assert.doesNotMatch(await written((cookies) => cookies.set("a", "1")), /Secure/);
});

test("a cookie that browsers would drop is refused with the cause", async () => {
  for (
    const [name, options, cause] of [
      ["__Host-a", { domain: "app.test" }, /prefix "__Host-", .* no domain/],
      ["__Host-a", { path: "/rooms" }, /the path "\/"/],
      ["__Secure-a", { secure: false }, /prefix "__Secure-", .* if it is secure/],
      ["__Http-a", { httpOnly: false }, /if it is httpOnly/],
      ["a", { sameSite: "none", secure: false }, /sameSite "none"/],
      ["a", { partitioned: true, secure: false }, /partitioned/],
    ]
  ) assert.match(await written((cookies) => cookies.set(name, "1", options)), cause);
});

const signIn = async (controller) => void (await controller.session()).set("user", "kit");
const whoAmI = async (controller) => (await controller.session()).get("user") ?? "nobody";

test("the session's cookie follows the rules of its prefix", async () => {
  const named = { ...session, cookieName: "__Host-session" };
  const { headers } = await actionOf(signIn, {}, { session: named }).send("/");
  assert.match(headers.get("set-cookie"), /^__Host-session=v1\..*; Secure/);
  assert.throws(() => actionOf(signIn, {}, { session: { ...named, domain: "app.test" } }), /no domain/);
});

test("a dead session cookie does not hide the live one", async () => {
  const cookieFrom = async (session) =>
    (await actionOf(signIn, {}, { session }).send("/")).headers.get("set-cookie").split(";")[0];
  const [live, foreign] = [await cookieFrom(session), await cookieFrom({ secrets: ["x".repeat(32)] })];
  const { json } = actionOf(whoAmI, {}, { session });
  for (const dead of ["session=", "session=old", foreign, live.slice(0, -3)]) {
    for (const cookie of [`${dead}; ${live}`, `${live}; ${dead}`]) {
      assert.equal(await json("/", { headers: { cookie } }), "kit");
    }
    assert.equal(await json("/", { headers: { cookie: dead } }), "nobody");
  }
});

test("a response made from the session or the cookies is kept from shared caches", async () => {
  const cachingOf = async (action) => {
    const { headers } = await actionOf(action, {}, { session }).send("/");
    return [headers.get("vary"), headers.get("cache-control")];
  };
  const own = { headers: { "cache-control": "max-age=5", vary: "Accept-Language" } };
  assert.deepEqual(await cachingOf(whoAmI), ["Cookie, Accept", "private"]);
  assert.deepEqual(await cachingOf(({ cookies }) => cookies.get("theme") ?? "light"), ["Cookie, Accept", "private"]);
  assert.deepEqual(await cachingOf((it) => whoAmI(it).then((name) => new Response(name, own))), [
    "Accept-Language, Cookie",
    "max-age=5",
  ]);
  assert.deepEqual(await cachingOf(() => "public"), ["Accept", null]);
});
