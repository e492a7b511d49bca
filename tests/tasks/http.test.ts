import { test } from "node:test";
import { Base, Before, Controller, Post, Socket } from "@oribi/oribi";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { serve } from "@oribi/oribi/serve";
import { Background, mountTasks } from "@oribi/oribi/tasks";
import { auditLog } from "@oribi/oribi/telemetry";
import { assert } from "../assert.ts";
import { forBothForms } from "../rate-limit/support.ts";
import { until } from "../support/processes.ts";
import { appOf } from "../support/requests.ts";
import { PATIENCE, serveReports } from "./support.ts";

const inBoth = forBothForms();
const json = { text: "Größe" };
const hasEnded = ({ result }) => result;

inBoth("a caller gets the same response by waiting and through a task", async (options, t) => {
  const { send, start, reaching } = await serveReports(t, options);
  const [path, init] = ["/reports/a%2Fb?at=2030-01-01T00:00:00Z", { json, headers: { "x-tenant": "acme" } }];
  const body = { kind: "a/b", year: 2030, text: "Größe", by: "ada", tenant: "acme", key: null };
  const waited = await send("POST", path, init);
  assert.deepEqual([waited.status, waited.body, waited.headers.get("x-pages")], [201, body, "2"]);

  const accepted = await start(path, { ...init, headers: { ...init.headers, prefer: "wait=5, Respond-Async" } });
  const { id } = accepted.body;
  assert.deepEqual([accepted.status, accepted.headers.get("location")], [202, `/tasks/${id}`]);
  const { state, result } = await reaching(id, hasEnded);
  const fetched = await send("GET", result);
  assert.deepEqual([state, fetched.status, fetched.body, fetched.headers.get("x-pages")], [
    "completed",
    201,
    body,
    "2",
  ]);
});

inBoth("an upload reaches the job, and bytes come back", async (options, t) => {
  const { send } = await serveReports(t, options);
  const body = new FormData();
  body.set("file", new File(["ab"], "a.txt"));
  const answer = await send("POST", "/reports/upload", { body });
  assert.deepEqual([answer.headers.get("content-type"), answer.body], ["application/pdf", "abab"]);
});

inBoth(
  "authentication, scopes, filters, validation and limits refuse before anything is queued",
  async (options, t) => {
    const { start, events } = await serveReports(t, options, { tasks: { maxInputBytes: 2000 } });
    const attempts = [{ key: null }, { key: "eve-key" }, { headers: { "x-tenant": "closed" } }, { json: {} }, {
      json: { text: "x".repeat(2000) },
    }];
    const statuses = [];
    for (const init of [...attempts, ...Array(6).fill({ json: {} })]) {
      statuses.push(
        (await start("/reports/a", { json, ...init })).status,
      );
    }
    assert.deepEqual([statuses, events], [[401, 403, 403, 422, 413, 422, 422, 422, 422, 422, 429], []]);
  },
);

inBoth(
  "a task shows its progress to its caller alone, with any of their keys, and can be cancelled",
  async (options, t) => {
    const { send, start, reaching, events } = await serveReports(t, options);
    const { id } = (await start("/reports/gated")).body;
    assert.deepEqual((await reaching(id, ({ progress }) => progress)).progress, { done: 1, total: 2, message: "Half" });
    for (const [method, path] of [["GET", ""], ["GET", "/result"], ["DELETE", ""]]) {
      const statusFor = async (key) => (await send(method, `/tasks/${id}${path}`, { key })).status;
      assert.deepEqual([await statusFor("bob-key"), await statusFor(null)], [404, 401]);
    }
    assert.equal((await send("GET", `/tasks/${id}/result`, { key: "ada-new" })).status, 409);
    assert.equal((await send("DELETE", `/tasks/${id}`, { key: "ada-new" })).status, 204);
    await until(() => events.includes("AbortError"), PATIENCE);
    assert.equal((await reaching(id, Boolean)).state, "cancelled");
    assert.equal((await send("GET", `/tasks/${id}/result`)).status, 410);
  },
);

inBoth("a route's refusal completes its task, and a crash or a timeout fails it", async (options, t) => {
  const { send, start, reaching, events, logged } = await serveReports(t, options, { background: { timeout: 1500 } });
  const outcomeOf = async (path, method = "GET") => {
    const { state, result } = await reaching((await start(path, { method })).body.id, hasEnded);
    const { status, body } = await send("GET", result);
    return [state, status, body.detail];
  };
  assert.deepEqual(await outcomeOf("/reports/broken?status=409"), ["completed", 409, "No good"]);
  assert.deepEqual(await outcomeOf("/reports/broken"), ["failed", 500, undefined]);
  assert.match(logged.error.join(), /Unhandled error in Reports\.broken/);
  const [state, status, detail] = await outcomeOf("/reports/gated", "POST");
  assert.deepEqual([state, status, events], ["failed", 503, ["started", "TimeoutError"]]);
  assert.match(detail, /limit of 1500 ms\. It may have run/);
});

inBoth("concurrency holds, a full queue is a 503, and a task that waits can be cancelled", async (options, t) => {
  const limits = { background: { concurrency: 1 }, tasks: { maxQueued: 2 } };
  const { send, start, reaching, events, gate } = await serveReports(t, options, limits);
  await start("/reports/gated");
  await until(() => events.length === 1, PATIENCE);
  const [second, third, fourth] = [
    await start("/reports/gated"),
    await start("/reports/gated"),
    await start("/reports/gated"),
  ];
  assert.deepEqual([fourth.status, fourth.headers.get("retry-after"), events], [503, "5", ["started"]]);
  await send("DELETE", `/tasks/${second.body.id}`);
  gate.resolve();
  await reaching(third.body.id, hasEnded);
  assert.deepEqual(events, ["started", "finished", "started", "finished"]);
});

inBoth("results have a limit and expire, and the number of tasks is bounded", async (options, t) => {
  const limits = { background: { keep: 1500 }, tasks: { maxResultBytes: 100, maxTasks: 1 } };
  const { send, start, reaching } = await serveReports(t, options, limits);
  const large = await send("POST", "/reports/a", { json: { text: "x".repeat(100) } });
  assert.match(large.body.detail, /larger than the limit of 100 bytes \(maxResultBytes\)/);
  const { id } = (await start("/reports/a", { json })).body;
  assert.equal((await start("/reports/a", { json })).status, 503);
  await reaching(id, ({ status }) => status === 404);
  assert.equal((await start("/reports/a", { json })).status, 202);
});

inBoth("a caller waits past the app's timeout, and stops the job by leaving", async (options, t) => {
  const { send, events } = await serveReports(t, { ...options, timeout: 500 });
  const leaving = new AbortController();
  const waiting = send("POST", "/reports/gated", { signal: leaving.signal }).catch((error) => error.name);
  await until(() => events.length === 1, PATIENCE);
  await new Promise((resolve) => setTimeout(resolve, 700));
  leaving.abort();
  assert.equal(await waiting, "AbortError");
  await until(() => events.includes("AbortError"), PATIENCE);
});

inBoth("closing lets a job finish, and its audit record has its caller and request id", async (options, t) => {
  const records = [];
  const middleware = [(_request, next, context) => (context.requestId ??= "r1", next())];
  const app = { ...options, middleware, observers: [auditLog((record) => records.push(record))] };
  const { start, server, events, gate } = await serveReports(t, app, { shutdownTimeout: PATIENCE });
  await start("/reports/gated");
  await until(() => events.length === 1, PATIENCE);
  const closed = server.close();
  setTimeout(gate.resolve, 50);
  await closed;
  const facts = records.map(({ kind, action, caller, status, requestId }) => [kind, action, caller, status, requestId]);
  assert.deepEqual(facts, [["http", "reports.gated", "ada", 202, "r1"], ["job", "reports.gated", "ada", 200, "r1"]]);
});

test("with wait off every request gets a task, and OpenAPI says what each kind of route answers", async (t) => {
  const [usual, never] = [await serveReports(t), await serveReports(t, {}, { background: { wait: false } })];
  assert.equal((await never.send("POST", "/reports/a", { json })).status, 202);
  const summaryOf = async ({ app }) => {
    const { parameters, responses } = (await generateOpenApi(app)).paths["/reports/{kind}"].post;
    return [
      parameters.some(({ name }) => name === "Prefer"),
      Object.keys(responses).filter((status) => status < "300"),
    ];
  };
  assert.deepEqual([await summaryOf(usual), await summaryOf(never)], [[true, ["201", "202"]], [false, ["202"]]]);
  const { paths } = await generateOpenApi(never.app);
  assert.deepEqual(Object.keys(paths["/tasks/{id}"]), ["get", "delete"]);
  assert.ok(["201", "409", "410"].every((status) => paths["/tasks/{id}/result"].get.responses[status]));
});

@Base("/own")
class OwnFilter extends Controller {
  @Before()
  authenticate() {
    if (!this.request.headers.has("authorization")) return new Response(null, { status: 401 });
  }

  @Post("/")
  @Background()
  run() {
    return this.request.headers.get("authorization");
  }
}

test("an app's own filter gets its credential in the job, and the task belongs to that credential", async () => {
  const { app, send } = appOf([OwnFilter]);
  mountTasks(app);
  const as = (authorization, more) => ({ headers: { authorization, ...more } });
  const { id } = await (await send("/own", { method: "POST", ...as("A", { prefer: "respond-async" }) })).json();
  await until(async () => (await (await send(`/tasks/${id}`, as("A"))).json()).result);
  assert.equal(await (await send(`/tasks/${id}/result`, as("A"))).json(), "A");
  assert.deepEqual([(await send(`/tasks/${id}`, as("B"))).status, (await send(`/tasks/${id}`)).status], [404, 404]);
});

test("a mistake in the set-up is named", async () => {
  const { app, send } = appOf([OwnFilter]);
  await assert.rejects(serve(app, { port: 0 }), /call mountTasks\(app\)/);
  assert.equal((await send("/own", { method: "POST", headers: { authorization: "A" } })).status, 500);
  assert.throws(() => mountTasks(app, { jobs: false }), /redisBackend/);
  mountTasks(app);
  await assert.rejects(serve(app, { port: 0, workers: 2 }), /with several workers/);
  assert.throws(() => Background({ timeOut: 1 }), /timeOut/);
  class Live extends Controller {
    @Socket("/")
    @Background()
    open() {}
  }
  assert.throws(() => appOf([Live]), /only a route can have @Background/);
});
