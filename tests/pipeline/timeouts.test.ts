import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Around, Base, Before, Controller, Get, HttpError, Post, Rescue, t } from "@oribi/oribi";
import { mountMcp } from "@oribi/oribi/mcp";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { mcpClient } from "@oribi/oribi/testing";
import { assert } from "../assert.ts";
import { actionOf, appOf, routeWith } from "../support/requests.ts";
import { listen } from "../support/serving.ts";

const never = () => new Promise(() => {});
const NO_COMMENTS = { version: 1, controllers: {}, types: {} };

test("a route that is too slow is a 503 for both callers, and its signal fires", async () => {
  const reasons = [];
  const { app, problem, logged } = actionOf(
    async ({ signal }) => {
      await once(signal, "abort");
      reasons.push(signal.reason.name);
      signal.throwIfAborted();
    },
    { timeout: 5 },
    { description: { version: 1, controllers: { probe: { methods: { run: {} } } } } },
  );
  mountMcp(app);
  assert.match((await problem(503, "/")).detail, /limit of 5 ms/);
  const { isError, structuredContent } = await mcpClient(app).callTool("probe_run");
  assert.deepEqual([isError, structuredContent.status], [true, 503]);
  await sleep(0);
  assert.deepEqual(reasons, ["TimeoutError", "TimeoutError"]);
  assert.deepEqual(logged, []);
});

test("the app's timeout is the default, for plain routes too, and a route's replaces it", async () => {
  const slow = () => sleep(40, "done");
  await actionOf(never, {}, { timeout: 5 }).problem(503, "/");
  for (const timeout of [60_000, Infinity]) {
    const { app, json } = actionOf(slow, { timeout }, { timeout: 20 });
    mountMcp(app);
    assert.equal(await json("/"), "done");
    assert.equal((await mcpClient(app).callTool("probe_run")).structuredContent.body, "done");
  }
  const { app, problem } = appOf([], { timeout: 5 });
  let signal;
  app.handle("GET", "/plain", (_request, context) => (signal = context.signal, never()));
  await problem(503, "/plain");
  assert.ok(signal.aborted);
});

test("a stream that has started is not cut", async () => {
  const { send } = actionOf(async function* ({ signal }) {
    yield "a";
    await sleep(30);
    yield `${signal.aborted}`;
  }, { timeout: 10, contentType: "text/plain" });
  assert.equal(await (await send("/")).text(), "afalse");
});

test("nothing starts once the client has been told of the timeout", async () => {
  for (const slowStep of ["before", "around"]) {
    const [ran, gate] = [[], Promise.withResolvers()];

    @Base("/")
    class Orders extends Controller {
      @Before()
      async first() {
        (await this.session()).set("half", "done");
        if (slowStep === "before") await gate.promise;
      }

      @Before()
      second() {
        ran.push("second");
      }

      @Around()
      async wrap(_args, next) {
        await gate.promise;
        await next();
      }

      @Post("/", { timeout: 300 })
      create() {
        ran.push("create");
      }
    }
    const { send, logged } = appOf([Orders], { session: { secrets: ["s".repeat(32)] } });
    const response = await send("/", { method: "POST" });
    assert.deepEqual([response.status, response.headers.get("set-cookie")], [503, null]);
    gate.resolve();
    await sleep(5);
    assert.ok(!ran.includes("create") && !(slowStep === "before" && ran.includes("second")), ran.join());
    assert.deepEqual(logged, []);
  }
});

test("a late failure is logged, and a late stream is cancelled", async () => {
  const failure = Promise.withResolvers();
  const failing = actionOf(() => failure.promise, { timeout: 5 });
  await failing.problem(503, "/");
  failure.reject(new Error("Disk full"));
  await sleep(0);
  assert.deepEqual(failing.errors(), ["Disk full"]);

  const [answer, cancelled] = [Promise.withResolvers(), Promise.withResolvers()];
  await actionOf(() => answer.promise, { timeout: 5 }).problem(503, "/");
  answer.resolve(new Response(new ReadableStream({ cancel: cancelled.resolve })));
  await cancelled.promise;
});

test("@Rescue shapes the timeout, and middleware that tries again gets the whole time", async () => {
  let attempts = 0;

  @Base("/")
  class Flaky extends Controller {
    @Get("/", { timeout: 200 })
    async show() {
      await (attempts++ === 0 ? never() : undefined);
      return { aborted: this.signal.aborted };
    }

    @Rescue(HttpError, { status: 504 })
    late(error) {
      return { was: error.status };
    }
  }
  const retry = async (_request, next) => {
    assert.deepEqual(await (await next()).json(), { was: 503 });
    return next();
  };
  assert.deepEqual(await appOf([Flaky], { middleware: [retry] }).json("/"), { aborted: false });
});

test("a body that stops arriving times out on a real socket, and the action never runs", async (context) => {
  const { app, args } = routeWith({ body: t.Object({ name: t.String() }) }, { timeout: 100 });
  mountMcp(app);
  const { port } = new URL(await listen(context, app));
  for (const path of ["/", "/mcp"]) {
    for (const framing of ['content-length: 12\r\n\r\n{"name"', 'transfer-encoding: chunked\r\n\r\n7\r\n{"name"\r\n']) {
      const socket = connect(Number(port), "127.0.0.1");
      socket.write(`POST ${path} HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n${framing}`);
      const [answer] = await once(socket, "data");
      socket.destroy();
      assert.match(String(answer), /^HTTP\/1.1 503 .*connection: close/is);
    }
  }
  assert.deepEqual(await args("/", { json: { name: "whole" } }), { body: { name: "whole" } });
});

test("a wrong timeout throws", () => {
  for (const timeout of [0, -1, 0.5, NaN, "5s", 2 ** 31]) {
    assert.throws(() => actionOf(never, { timeout }), /as timeout of a route: give a number of milliseconds/);
    assert.throws(() => appOf([], { timeout }), /as timeout of createApp/);
  }
});

test("a timeout is published as a 503", async () => {
  const statuses = async (route, app) => {
    const { paths } = await generateOpenApi(actionOf(() => "ok", route, { description: NO_COMMENTS, ...app }).app);
    return Object.keys(paths["/"].get.responses).filter((status) => status !== "default");
  };
  assert.deepEqual(await statuses({ timeout: 5 }), ["200", "503"]);
  assert.deepEqual(await statuses({}, { timeout: 5 }), ["200", "503"]);
  assert.deepEqual(await statuses({ timeout: Infinity }, { timeout: 5 }), ["200"]);
});
