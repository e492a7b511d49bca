import { test } from "node:test";
import { assert } from "../assert.ts";
import { createLimiter } from "../../src/rate-limit/mod.ts";
import { HOUR, tally, times } from "./support.ts";

const BOUND = 100_000;

/** The limiter itself, since this many requests through an app would take many seconds. */
function limiterOf(context, options) {
  // Each counter has a timer, so these count them. With the clock in hand, none needs to fire.
  const state = { counters: 0, now: Date.now() };
  const { setTimeout } = globalThis;
  const { now } = Date;
  globalThis.setTimeout = (run, delay, ...rest) =>
    delay === HOUR ? ++state.counters && {} : setTimeout(run, delay, ...rest);
  const { clearTimeout } = globalThis;
  globalThis.clearTimeout = (timer) => timer?.constructor === Object || clearTimeout(timer);
  Date.now = () => state.now;
  context.after(() => {
    Object.assign(globalThis, { setTimeout, clearTimeout });
    Date.now = now;
  });
  const settings = { name: "test", trustsProxy: () => true };
  const limiter = createLimiter({ per: HOUR, ...options }, settings, { name: "test", owner: "test", things: "calls" });
  const status = (who) => limiter({ settings, ...who }).then(() => 200, (error) => error.status);
  return { state, status };
}

const caller = (id) => ({ caller: { id } });

test("a flood of addresses neither clears an abuser's count nor shuts out other networks", async (context) => {
  const { state, status } = limiterOf(context, { limit: 2 });
  const [abuser, regular] = [{ clientIp: "192.0.2.1" }, { clientIp: "10.0.0.1" }];
  assert.deepEqual(await tally(times(3, () => status(abuser))), { 200: 2, 429: 1 });
  assert.equal(await status(regular), 200);

  for (let at = 2; at < BOUND + 2000; at++) await status({ clientIp: `10.${at >> 16}.${at >> 8 & 255}.${at & 255}` });
  assert.equal(state.counters, BOUND + 1);
  assert.deepEqual([await status(abuser), await status(regular)], [429, 200]);
  assert.equal(await status({ clientIp: "10.1.255.255" }), 429);
  // One of them may chance to share with the flood's network, or with another.
  const newcomers = await tally(times(100, (at) => status({ clientIp: `2001:${at + 1}::1` })));
  assert.ok(newcomers[200] >= 97, JSON.stringify(newcomers));
});

test("past the bound a newcomer is still limited, also when there is room again", async (context) => {
  const { state, status } = limiterOf(context, { limit: 20 });
  for (let at = 0; at < BOUND; at++) await status(caller(`early ${at}`));
  state.now += HOUR / 2;
  assert.deepEqual(await tally(times(25, () => status(caller("late")))), { 200: 20, 429: 5 });
  for (let at = 0; at < BOUND; at++) await status(caller(`flood ${at}`));
  assert.ok(state.counters > BOUND + 40_000 && state.counters <= BOUND + 65_536, String(state.counters));

  state.now += HOUR / 2 + 1;
  assert.equal(await status(caller("late")), 429);
  state.now += HOUR / 2;
  assert.equal(await status(caller("late")), 200);
});
