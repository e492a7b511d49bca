import { test } from "node:test";
import { Base, Before, Controller, Get, group, Post, t } from "@oribi/oribi";
import { apiKey, Authenticate, Public } from "@oribi/oribi/auth";
import { Mcp } from "@oribi/oribi/mcp";
import { RateLimit } from "@oribi/oribi/rate-limit";
import { assert } from "../assert.ts";
import { mounted } from "../mcp/support.ts";
import { until } from "../support/processes.ts";
import { appOf, endlessBody, problemOf } from "../support/requests.ts";
import { forBothForms, HOUR, limitedApp, tally, times, withStatuses } from "./support.ts";

const both = forBothForms();
const from = (...peers) => peers.map((peer) => ({ peer }));
const keyIn = (header) => apiKey({ header, verify: (key) => key !== "wrong" && { id: key.split("/")[0] } });

both("a request over the limit gets 429, and is told when to try again", async (options) => {
  const { send, statuses } = limitedApp({ limit: 2 }, options);
  assert.deepEqual(await statuses(["/", "/1"]), [200, 200]);
  const response = await send("/");
  const wait = Number(response.headers.get("retry-after"));
  assert.ok(wait > 3000 && wait <= 3600, String(wait));
  const { detail } = await problemOf(response, 429);
  assert.equal(detail, `The limit is 2 requests per hour. Try again in ${wait} seconds.`);
});

both("of requests that come together, exactly the limit get through", async (options) => {
  const { status } = limitedApp({ limit: 7 }, options);
  assert.deepEqual(await tally(times(50, () => status("/"))), { 200: 7, 429: 43 });
});

both("a window lasts its milliseconds, however often a client tries meanwhile", async (options) => {
  const { status } = limitedApp({ limit: 1, per: 1400 }, options);
  const start = Date.now();
  assert.equal(await status("/"), 200);
  await until(async () => await status("/") === 200);
  assert.ok(Date.now() - start >= 1390);
});

both("an IPv4 client counts by its address, and an IPv6 client by its /56", async (options) => {
  const { statuses } = limitedApp({ limit: 1 }, options);
  assert.deepEqual(await statuses(from("192.0.2.1", "192.0.2.2", "::ffff:192.0.2.1")), [200, 200, 429]);
  assert.deepEqual(
    await statuses(from("2001:db8:0:100::1", "2001:DB8:0:1ff:abcd::2", "2001:db8:0:200::1")),
    [200, 429, 200],
  );
  assert.deepEqual(await statuses(from("64:ff9b::192.0.2.3", "64:ff9b::192.0.2.4", "192.0.2.3")), [200, 200, 429]);
});

test("a forwarded address counts only from a trusted proxy, and its absence is pointed out once", async () => {
  const requests = times(3, (at) => ({ peer: "10.0.0.1", headers: { "x-forwarded-for": `192.0.2.${at}` } }));
  assert.deepEqual(await limitedApp({ limit: 1 }, { trustProxy: 1 }).statuses(requests), [200, 200, 200]);
  const { statuses, logged } = limitedApp({ limit: 1 });
  assert.deepEqual(await statuses(requests), [200, 429, 429]);
  assert.equal(logged.length, 1);
  assert.match(logged[0][0], /set trustProxy/);
});

both("a caller has one budget, whatever the key and the address, and shares it with nobody", async (options) => {
  @Base("/")
  @Authenticate(keyIn("X-Key"), keyIn("X-Other"))
  @RateLimit({ limit: 1, per: HOUR })
  class Notes extends Controller {
    @Get("/")
    @Public()
    index() {}
  }
  const { statuses } = withStatuses(appOf([Notes], options));
  const as = (key, peer = "192.0.2.1", header = "x-key") => ({ peer, headers: { [header]: key } });
  assert.deepEqual(await statuses([as("ann/1"), as("ann/2", "192.0.2.2"), as("bob")]), [204, 429, 204]);
  assert.deepEqual(await statuses([as("ann", "192.0.2.1", "x-other"), as("192.0.2.1")]), [204, 204]);
  assert.deepEqual(await statuses(from("192.0.2.1", "192.0.2.1")), [204, 429]);
});

both("a limit by address comes before authentication", async (options) => {
  @Base("/")
  @Authenticate(keyIn("X-Key"))
  @RateLimit({ limit: 2, per: HOUR, by: "address" })
  class Notes extends Controller {
    @Get("/")
    index() {}
  }
  const requests = ["wrong", "ann", "bob"].map((key) => ({ headers: { "x-key": key } }));
  assert.deepEqual(await withStatuses(appOf([Notes], options)).statuses(requests), [401, 204, 429]);
});

both("a function chooses the budget, and without an answer the address does", async (options) => {
  const byHeader = limitedApp({ limit: 1, by: ({ headers }) => headers.get("X-Tenant") }, options);
  const long = "x".repeat(5000);
  const tenants = ["a", "a", "b", `${long}1`, `${long}2`, `${long}1`, "address:unknown", ""];
  assert.deepEqual(
    await byHeader.statuses([...tenants.map((tenant) => ({ headers: { "x-tenant": tenant } })), {}]),
    [200, 429, 200, 200, 200, 429, 200, 200, 429],
  );
  const byParam = limitedApp({ limit: 1, by: ({ params }) => Promise.resolve(Number(params.id)) }, options);
  assert.deepEqual(await byParam.statuses(["/0", "/1", "/0"]), [200, 200, 429]);
});

test("a function that fails, or gives no key, admits nobody", async () => {
  for (const by of [() => ({ id: 1 }), () => true, () => Promise.reject(new Error("Down"))]) {
    const { status, errors } = limitedApp({ limit: 1, by });
    assert.equal(await status("/"), 500);
    assert.match(errors()[0], /return a string or a number from "by"|Down/);
  }
});

both("each declaration is one budget, for all that inherit it and in every group", async (options) => {
  const one = RateLimit({ limit: 1, per: HOUR });
  @RateLimit({ limit: 6, per: HOUR })
  class Application extends Controller {}
  @Base("/rooms")
  class Rooms extends Application {
    @Get("/a")
    @one
    a() {}
    @Get("/b")
    @RateLimit({ limit: 2, per: HOUR })
    @one
    b() {}
  }
  @Base("/desks")
  class Desks extends Application {
    @Get("/")
    index() {}
  }
  const controllers = [group("/v1", [Rooms], { name: "v1" }), group("/v2", [Rooms], { name: "v2" }), Desks];
  const { statuses } = withStatuses(appOf(controllers, options));
  assert.deepEqual(await statuses(["/v1/rooms/a", "/v2/rooms/a", "/v2/rooms/b", "/v1/rooms/b"]), [204, 429, 204, 429]);
  assert.deepEqual(await statuses(["/desks", "/desks", "/desks"]), [204, 204, 429]);
  const other = withStatuses(appOf(controllers, { ...options, name: "other" }));
  assert.equal(await other.status("/v1/rooms/a"), 204);
});

test("a refused request runs no filter, and its body is not read", async () => {
  let filtered = 0;
  @Base("/")
  class Notes extends Controller {
    @Before()
    note() {
      filtered++;
    }
    @Post("/", { body: t.Object({}) })
    @RateLimit({ limit: 1, per: HOUR })
    create() {}
  }
  const { status } = withStatuses(appOf([Notes]));
  assert.equal(await status("/", { json: {} }), 204);
  const { body, state } = endlessBody();
  assert.equal(await status("/", { body, duplex: "half", headers: { "content-type": "application/json" } }), 429);
  assert.deepEqual([filtered, state.taken], [1, 0]);
});

both("HTTP requests and tool calls spend one budget, and a model is told when to try again", async (options) => {
  @Base("/rooms")
  @Authenticate(keyIn("X-Key"))
  class Rooms extends Controller {
    @Get("/")
    @Mcp({ root: true })
    @RateLimit({ limit: 3, per: HOUR })
    index() {
      return [];
    }
  }
  const { app, client } = mounted([Rooms], {}, options);
  const headers = { "x-key": "ann" };
  const ann = client.with({ headers });
  const get = async () => (await app.fetch(new Request("http://localhost/rooms", { headers }))).status;
  assert.equal(await get(), 200);
  assert.equal((await ann.data("rooms_index")).status, 200);
  assert.equal((await ann.data("rooms_index")).status, 200);
  assert.equal(await get(), 429);

  const { isError, content } = await ann.call("rooms_index");
  const envelope = JSON.parse(content[0].text);
  assert.deepEqual([isError, envelope.status], [true, 429]);
  assert.ok(envelope.body.detail.endsWith(`Try again in ${envelope.headers["retry-after"]} seconds.`));
  assert.equal((await client.with({ headers: { "x-key": "bob" } }).data("rooms_index")).status, 200);
});

test("a mistake in the options throws where it is written", () => {
  const mistakes = [
    [{ limit: 5 }, /@RateLimit needs "per"/],
    [{ limit: 0, per: 1000 }, /Cannot use 0 as limit/],
    [{ limit: "5", per: 1000 }, /Cannot use 5 as limit/],
    [{ limit: 5, per: "1m" }, /give whole milliseconds/],
    [{ limit: 5, per: 30 * 24 * HOUR }, /up to 24 days/],
    [{ limit: 5, per: 1000, by: "ip" }, /"caller" or "address", or a function/],
    [{ limit: 5, window: 1000 }, /"window" is not an option/],
    [{ limit: 5, per: 1000, count: "failures", by: "caller" }, /one who fails is not known/],
  ];
  for (const [options, message] of mistakes) assert.throws(() => RateLimit(options), message);
  assert.throws(() => {
    @RateLimit
    class Bare extends Controller {}
    return Bare;
  }, /with parentheses/);
  class Stray extends Controller {
    @RateLimit({ limit: 5, per: 1000 })
    helper() {}
  }
  assert.throws(() => appOf([Stray]), /helper/);
});
