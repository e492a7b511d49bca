import { test } from "node:test";
import { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { After, Base, Before, Controller, createApp, ForceTls, Get, HttpError, Rescue, Socket } from "@oribi/oribi";
import { testClient } from "@oribi/oribi/testing";
import { pino } from "pino";
import { assert } from "../assert.ts";
import { actionOf, appOf } from "../support/requests.ts";
import { listen } from "../support/serving.ts";

const guard = () => new Response(null, { status: 401 });

test("false in the middleware is left out, and the rest run", async () => {
  const { send } = actionOf(() => "secret", {}, { middleware: [false, guard] });
  assert.equal((await send("/")).status, 401);
});

test("any other gap in the middleware stops the app from starting", () => {
  for (const gap of [undefined, null, 0, "", true, {}, [guard]]) {
    assert.throws(() => appOf([], { middleware: [gap, guard] }), /middleware at index 0: give a function, or false/);
  }
  assert.throws(() => appOf([], { middleware: new Array(1).concat(guard) }), /middleware at index 0/);
  assert.throws(() => appOf([], { middleware: guard }), /as middleware of createApp: give a list/);
});

const CACHING = {
  "etag": '"1"',
  "last-modified": new Date(0).toUTCString(),
  "cache-control": "public, max-age=3600",
  "cdn-cache-control": "max-age=3600",
  "expires": new Date(2e12).toUTCString(),
  "content-range": "bytes 0-1/2",
  "content-location": "/rooms/1",
};

function cachingThen(finish, caching = CACHING) {
  @Base("/")
  class Rooms extends Controller {
    @Get("/")
    index() {
      for (const [name, value] of Object.entries(caching)) this.response.headers.set(name, value);
      this.response.headers.set("x-kept", "yes");
      this.response.headers.set("content-security-policy", "default-src 'none'");
      return finish();
    }

    @After()
    refuse() {
      return new Response(null, { status: 403 });
    }

    @Rescue(RangeError, { status: 409 })
    conflict() {
      return "Taken";
    }
  }
  return appOf([Rooms]).send("/");
}

test("an error goes without the headers that would have a cache keep it", async () => {
  const throwing = (error) => () => Promise.reject(error);
  const endings = [[500, throwing(new Error())], [404, throwing(new HttpError(404))], [
    409,
    throwing(new RangeError()),
  ]];
  for (const [status, finish] of [...endings, [403, () => "fine"]]) {
    const response = await cachingThen(finish);
    assert.equal(response.status, status);
    assert.deepEqual(Object.keys(CACHING).filter((name) => response.headers.has(name)), [], `${status}`);
    assert.ok(response.headers.has("x-kept") && response.headers.has("content-security-policy"));
  }
  const { headers } = await cachingThen(throwing(new Error()), { "cache-control": "no-store" });
  assert.equal(headers.get("cache-control"), "no-store");
});

const withTimeout = (request, next) => next(new Request(request, { signal: AbortSignal.timeout(5) }));
const reasonOf = ({ signal }) => sleep(10_000, "not fired", { signal }).catch(() => signal.reason.name);

test("the signal of a request that middleware passes on fires this.signal", async (context) => {
  const copying = (request, next) => next(new Request(request.url));
  for (const middleware of [[withTimeout], [withTimeout, copying], [copying, withTimeout]]) {
    const { json, app } = actionOf(reasonOf, {}, { middleware });
    assert.equal(await json("/"), "TimeoutError");
    assert.equal(await (await fetch(await listen(context, app))).json(), "TimeoutError");
  }
});

test("a second attempt does not inherit the first one's timeout", async () => {
  const retrying = async (request, next) => {
    await next(new Request(request, { signal: AbortSignal.abort() }));
    return await next(request);
  };
  const seen = [];
  await actionOf(({ signal }) => seen.push(signal.aborted), {}, { middleware: [retrying] }).json("/");
  assert.deepEqual(seen, [true, false]);
});

test("this.signal still fires when the client leaves, and not after a success", async (context) => {
  const signals = [];
  const middleware = [(request, next) => next(new Request(request, { headers: {} }))];
  const { app } = actionOf(({ signal }) => signals.push(signal), {}, { middleware });
  await (await fetch(await listen(context, app))).json();
  await sleep(20);
  assert.equal(signals[0].aborted, false);

  const leaving = new AbortController();
  const detached = [(request, next) => next(new Request(request.url))];
  const answer = actionOf(reasonOf, {}, { middleware: detached }).json("/", { signal: leaving.signal });
  leaving.abort();
  assert.equal(await answer, "AbortError");
});

test("a retry around a timeout starts with a signal that has not fired", async () => {
  const retry = async (_request, next) => (await next(), next());
  const signals = [AbortSignal.abort(), new AbortController().signal];
  const timeout = (request, next) => next(new Request(request, { signal: signals.shift() }));
  const seen = [];
  await actionOf(({ signal }) => seen.push(signal.aborted), {}, { middleware: [retry, timeout] }).json("/");
  assert.deepEqual(seen, [true, false]);
});

test("an error keeps only a whole ban on caching, and the range that a 416 needs", async () => {
  const kept = async (name, value, status = 500) => {
    const response = await cachingThen(() => Promise.reject(new HttpError(status)), { [name]: value });
    return response.headers.get(name);
  };
  assert.equal(await kept("cache-control", 'public, max-age=3600, no-cache="Set-Cookie"'), null);
  assert.equal(await kept("cache-control", "private, max-age=3600"), "private");
  assert.equal(await kept("cache-control", "No-Store, max-age=0"), "No-Store, max-age=0");
  assert.equal(await kept("content-range", "bytes */100", 416), "bytes */100");
});

test("a before filter's refusal goes without the caching headers of an earlier filter", async () => {
  for (const settle of [(response) => response, (response) => Promise.resolve(response)]) {
    @Base("/")
    class Rooms extends Controller {
      @Before()
      cache() {
        for (const [name, value] of Object.entries(CACHING)) this.response.headers.set(name, value);
      }

      @Before()
      refuse() {
        return settle(new Response(null, { status: 503 }));
      }

      @Get("/")
      index() {}
    }
    const { status, headers } = await appOf([Rooms]).send("/");
    assert.deepEqual([status, [...headers]], [503, []]);
  }
});

test("pino gets an unhandled error with its stack", async () => {
  const lines = [];
  const write = (chunk, _encoding, done) => done(void lines.push(JSON.parse(chunk)));
  const thrown = [new Error("Broken", { cause: new Error("Disk full") }), "just text"];
  const middleware = [(_request, next, context) => (context.requestId = "100%s", next())];
  const logger = pino(new Writable({ write })).child({ app: "rooms" });
  const { problem } = actionOf(() => Promise.reject(thrown.shift()), {}, { logger, middleware });
  await problem(500, "/");
  await problem(500, "/");
  assert.deepEqual([lines[0].level, lines[0].msg], [50, 'Unhandled error in Probe.run ("100%s")']);
  assert.match(lines[0].err.stack, /^Error: Broken\n\s+at .*fail-closed\.test\.ts[^]*Disk full/);
  assert.equal(lines[1].err, "just text");
});

test("any other logger is called as the console is, with the error last", async () => {
  const error = new Error("Broken");
  const { problem, logged } = actionOf(() => Promise.reject(error));
  await problem(500, "/");
  assert.deepEqual(logged, [["%s", "Unhandled error in Probe.run:", error]]);
});

test("a proxy may report a WebSocket's scheme as the protocol", async () => {
  @Base("/live")
  @ForceTls()
  class Live extends Controller {
    @Socket("/")
    join(_args, socket) {
      socket.send("welcome");
    }
  }
  const app = createApp({ name: "live", version: "1", controllers: [Live], trustProxy: 1 });
  for (const headers of [{ "x-forwarded-proto": "wss" }, { "x-forwarded-proto": "WSS" }, { forwarded: "proto=wss" }]) {
    const socket = await testClient(app, { headers }).socket("/live");
    assert.equal(await socket.receive(), "welcome");
    await socket.close();
  }
  const plain = testClient(app, { baseUrl: "https://localhost", headers: { "x-forwarded-proto": "ws" } });
  await assert.rejects(plain.socket("/live"), { status: 308 });
});
