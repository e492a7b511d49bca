import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Base, Controller, Get, HttpError, Post, Rescue, t } from "@oribi/oribi";
import { apiKey, Authenticate, httpAuth, Public, Scopes, sessionAuth } from "@oribi/oribi/auth";
import { limitGuesses, RateLimit } from "@oribi/oribi/rate-limit";
import { assert } from "../assert.ts";
import { mounted } from "../mcp/support.ts";
import { until } from "../support/processes.ts";
import { appOf } from "../support/requests.ts";
import { forBothForms, HOUR, tally, times, withStatuses } from "./support.ts";

const both = forBothForms();
const member = httpAuth({ scheme: "Token", verify: (id) => ({ id }) });

/** Checks a secret as a database would, after a while. `gate` can hold it up. */
function checker() {
  const state = { checked: 0, gate: undefined };
  const check = async (secret) => {
    state.checked++;
    await (state.gate ?? sleep(1));
    if (secret === "down") throw new HttpError(503);
    return secret === "right";
  };
  return { state, check };
}

function signInApp(options, limit = {}, { spec, redirects } = {}) {
  const { state, check } = checker();
  class WrongPassword extends HttpError {}
  @Base("/")
  @Authenticate(member)
  class Sessions extends Controller {
    @Post("/", { body: t.Object({ password: t.String() }), ...spec })
    @Public()
    @RateLimit({ limit: 3, per: HOUR, count: "failures", ...limit })
    async create({ body }) {
      if (!await check(body.password)) throw new (redirects ? WrongPassword : HttpError)(401);
    }
    @Rescue(WrongPassword, { status: 401 })
    backToTheForm() {
      return Response.redirect("http://app.test/form", 303);
    }
  }
  const client = withStatuses(appOf([Sessions], options));
  const signIn = (password, init) => client.status("/", { json: { password }, ...init });
  return {
    ...client,
    state,
    signIn,
    inTurn: (...all) => client.statuses(all.map((password) => ({ json: { password } }))),
  };
}

both("only failed sign-ins count, and after them even the right password is refused", async (options) => {
  const { inTurn, signIn, state, problem } = signInApp(options);
  assert.deepEqual(await inTurn("a", "right", "right", 1, "down", "b", "right"), [401, 204, 204, 400, 503, 401, 204]);
  assert.deepEqual(await inTurn("c", "d", "right"), [401, 429, 429]);
  assert.equal(state.checked, 7);
  const { detail } = await problem(429, "/", { json: { password: "right" } });
  assert.match(detail, /^The limit is 3 failed attempts per hour\. Try again in 3\d{3} seconds\.$/);
  assert.equal(await signIn("right", { peer: "192.0.2.1" }), 204);
});

both("guesses that are sent together get no more tries, with a credential of one's own too", async (options) => {
  const { signIn, state } = signInApp(options);
  const guesses = times(40, (at) => signIn(`guess ${at}`, { headers: { authorization: `Token ${at}` } }));
  assert.deepEqual([await tally(guesses), state.checked], [{ 401: 3, 429: 37 }, 3]);
});

both("sign-ins that succeed are not refused for coming together", async (options) => {
  const { signIn } = signInApp(options);
  assert.equal(await signIn("wrong"), 401);
  assert.deepEqual(await tally(times(20, () => signIn("right"))), { 204: 20 });
});

both("a 401 that is answered as a redirect counts", async (options) => {
  const { inTurn } = signInApp(options, { limit: 1 }, { redirects: true });
  assert.deepEqual(await inTurn("a", "b"), [303, 429]);
});

both("an attempt that outlasts its window gives the next no extra try, and counts there", async (options) => {
  for (const [password, status, tries] of [["right", 204, 2], ["wrong", 401, 1]]) {
    const { signIn, state } = signInApp({ ...options, name: password }, { limit: 2, per: 1000 });
    const gate = Promise.withResolvers();
    state.gate = gate.promise;
    const slow = signIn(password);
    await until(() => state.checked);
    await sleep(1050);
    gate.resolve();
    assert.equal(await slow, status);
    assert.deepEqual(await tally(times(4, () => signIn("guess"))), { 401: tries, 429: 4 - tries });
  }
});

test("attempts whose time runs out, running or waiting, give their places back", async () => {
  const { signIn, state } = signInApp({}, { limit: 1 }, { spec: { timeout: 200 } });
  state.gate = new Promise(() => {});
  assert.deepEqual(await tally(times(3, () => signIn("right"))), { 503: 3 });
  state.gate = undefined;
  await until(async () => await signIn("right") === 204);
});

function keyedApp(options) {
  const { state, check } = checker();
  const key = limitGuesses(
    apiKey({ header: "X-Key", verify: async (key) => await check(key) && { id: "ann", scopes: ["admin"] } }),
    { limit: 3, per: HOUR },
  );
  @Base("/rooms")
  @Authenticate(key)
  class Rooms extends Controller {
    @Get("/")
    index() {}
    @Get("/slow")
    slow() {
      state.running = (state.running ?? 0) + 1;
      return until(() => state.running === 10);
    }
  }
  @Base("/admin")
  @Authenticate(member, key)
  @Scopes("admin")
  class Admin extends Controller {
    @Get("/")
    index() {}
  }
  const { app, client } = mounted([Rooms, Admin], {}, options);
  const get = async (path, headers) => (await app.fetch(new Request(`http://localhost${path}`, { headers }))).status;
  return { app, client, state, get };
}

both("wrong credentials count wherever the scheme is asked, and absent ones do not", async (options) => {
  const { client, state, get } = keyedApp(options);
  const atMcp = (key) => client.with({ headers: { "x-key": key } }).open("tools/call", { name: "rooms_index" });
  assert.deepEqual(await tally(times(5, () => get("/rooms"))), { 401: 5 });
  assert.equal(await get("/rooms", { "x-key": "down" }), 503);

  assert.equal(await get("/rooms", { "x-key": "a" }), 401);
  assert.equal(await get("/admin", { "x-key": "b", authorization: "Token bob" }), 403);
  assert.equal(await get("/rooms", { "x-key": "right" }), 204);
  assert.equal((await atMcp("c")).status, 401);

  const { checked } = state;
  assert.equal(await get("/rooms", { "x-key": "right" }), 429);
  const refused = await atMcp("right");
  assert.deepEqual([refused.status, Number(refused.headers.get("retry-after")) > 3000], [429, true]);
  assert.equal(state.checked, checked);
});

both("credentials that are guessed together get no more tries, and good ones run side by side", async (options) => {
  const { state, get } = keyedApp(options);
  assert.deepEqual(await tally(times(10, () => get("/rooms/slow", { "x-key": "right" }))), { 200: 10 });
  assert.deepEqual(await tally(times(40, (at) => get("/rooms", { "x-key": `${at}` }))), { 401: 3, 429: 37 });
  assert.equal(state.checked, 13);
});

test("limitGuesses refuses what it cannot limit", () => {
  const options = { limit: 3, per: HOUR };
  assert.throws(() => limitGuesses(options, options), /needs a scheme/);
  assert.throws(() => limitGuesses(sessionAuth({ verify: () => {} }), options), /keeps sending one that has expired/);
  assert.throws(() => limitGuesses(member, { limit: 3 }), /limitGuesses needs "per"/);
  assert.throws(() => limitGuesses(member, { ...options, by: "caller" }), /one who fails is not known/);
});
