import { after, before, test } from "node:test";
import { context, metrics, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { CompositePropagator, W3CBaggagePropagator, W3CTraceContextPropagator } from "@opentelemetry/core";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { TracerProvider } from "@opentelemetry/sdk-trace";
import { Base, Controller, Post } from "@oribi/oribi";
import { Background, mountTasks } from "@oribi/oribi/tasks";
import { auditLog, openTelemetry } from "@oribi/oribi/telemetry";
import { assert } from "../assert.ts";
import { appOf } from "../support/requests.ts";
import { listen } from "../support/serving.ts";
import { observed, partOf, postOf } from "./support.ts";

const [TRACE, OTHER_TRACE, PARENT] = ["a1".repeat(16), "b2".repeat(16), "c3".repeat(8)];
const traceparent = (traceId, flags = "01") => `00-${traceId}-${PARENT}-${flags}`;
const fits = (actual, wanted) => assert.deepEqual(partOf(actual, wanted), wanted);

class Reader extends MetricReader {
  async onShutdown() {}
  async onForceFlush() {}
}

before(() => {
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  const propagators = [new W3CTraceContextPropagator(), new W3CBaggagePropagator()];
  propagation.setGlobalPropagator(new CompositePropagator({ propagators }));
});
after(() => [context, propagation, trace, metrics].forEach((api) => api.disable()));

/** The SDK is registered after the app is made, as it may be in a program. */
function traced(appOptions?: object, options?: object, others = []) {
  const app = observed([openTelemetry(options), ...others], appOptions);
  const [spans, namesAtStart, reader] = [[], [], new Reader()];
  const processor = { onStart: (span) => namesAtStart.push(span.name), onEnd: (span) => spans.push(span) };
  trace.disable();
  metrics.disable();
  trace.setGlobalTracerProvider(new TracerProvider({ spanProcessors: [processor] }));
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  const metric = async (name) => {
    const { scopeMetrics } = (await reader.collect()).resourceMetrics;
    return scopeMetrics.flatMap((scope) => scope.metrics).find(({ descriptor }) => descriptor.name === name);
  };
  return { ...app, spans, namesAtStart, metric };
}

test("a request is a server span and a measurement, named by its route's template", async () => {
  const { send, spans, namesAtStart, metric } = traced();
  await send("/rooms/7?key=hunter2&hunter2", { headers: { "user-agent": "curl/9", authorization: "Bearer hunter2" } });
  const bounded = {
    "http.request.method": "GET",
    "http.route": "/rooms/:id",
    "http.response.status_code": 200,
    "url.scheme": "http",
  };
  assert.deepEqual(namesAtStart, ["GET /rooms/:id"]);
  fits(spans[0], { name: "GET /rooms/:id", kind: SpanKind.SERVER, status: { code: SpanStatusCode.UNSET } });
  assert.deepEqual(spans[0].attributes, {
    ...bounded,
    "url.path": "/rooms/7",
    "url.query": "key=REDACTED&REDACTED",
    "server.address": "app.test",
    "server.port": 80,
    "client.address": "192.0.2.7",
    "user_agent.original": "curl/9",
    "oribi.action": "rooms.show",
    "oribi.outcome": "ok",
  });
  const { descriptor, dataPoints: [{ attributes, value }] } = await metric("http.server.request.duration");
  assert.deepEqual([descriptor.unit, attributes, value.count, value.buckets.boundaries[0]], ["s", bounded, 1, 0.005]);
});

test("the measurement is the call's duration in seconds", async () => {
  let duration;
  const { send, metric } = traced({}, {}, [{ end: (call) => duration = call.duration }]);
  await send("/rooms/7");
  assert.equal((await metric("http.server.request.duration")).dataPoints[0].value.sum, duration / 1000);
});

test("a 5xx is an error with its exception, and a 4xx is none", async () => {
  const { send, spans } = traced();
  for (const id of [404, 409, 500]) await send(`/rooms/${id}`);
  assert.deepEqual(
    spans.map(({ status, attributes, events }) => [status.code, attributes["error.type"], events.length]),
    [
      [SpanStatusCode.UNSET, undefined, 0],
      [SpanStatusCode.UNSET, undefined, 0],
      [SpanStatusCode.ERROR, "RangeError", 1],
    ],
  );
  assert.equal(spans[2].events[0].attributes["exception.type"], "RangeError");
});

test("over a socket, each request continues its own trace, and its span is active in the action", async (t) => {
  const inAction = () => trace.getTracer("app").startSpan("query").end();
  const { app, spans } = traced({ inAction });
  // The span in which the server starts must not become every request's parent.
  const url = await trace.getTracer("app").startActiveSpan("start-up", () => listen(t, app));
  const traceIds = Array.from({ length: 12 }, (_, at) => (at + 10).toString().repeat(16));
  const post = async (headers) => await (await fetch(`${url}/rooms`, postOf({}, headers))).text();
  await Promise.all(traceIds.map((id) => post({ traceparent: traceparent(id) })));
  for (const id of traceIds) {
    const [query, request, ...rest] = spans.filter((span) => span.spanContext().traceId === id);
    assert.deepEqual([query.name, request.name, rest], ["query", "POST /rooms", []]);
    assert.equal(request.parentSpanContext.spanId, PARENT);
    assert.equal(query.parentSpanContext.spanId, request.spanContext().spanId);
  }
  await post({ traceparent: "nonsense" });
  assert.equal(spans.at(-1).parentSpanContext, undefined);
});

test("a request that its caller does not sample has no span, and is still measured", async () => {
  const { send, spans, metric } = traced();
  await send("/rooms/7", { headers: { traceparent: traceparent(TRACE, "00") } });
  assert.equal(spans.length, 0);
  assert.equal((await metric("http.server.request.duration")).dataPoints.length, 1);
});

test("a stream's span is active in its generator, and ends after it", async () => {
  const inAction = () => trace.getTracer("app").startSpan("query").end();
  const { send, spans, openGate } = traced({ inAction });
  const response = await send("/rooms/export?fails=true");
  openGate();
  await assert.rejects(response.text());
  const [query, request] = spans;
  assert.equal(query.parentSpanContext.spanId, request.spanContext().spanId);
  fits(request.attributes, { "http.response.status_code": 200, "error.type": "RangeError" });
});

test("a proxied tool call is a span under its request, named after the real tool", async () => {
  const inAction = () => trace.getTracer("app").startSpan("query").end();
  const { client, spans, namesAtStart, metric } = traced({ inAction });
  await client.with({ headers: { traceparent: traceparent(TRACE) } })
    .call("call_read_only", { name: "rooms_show", arguments: { id: 7 } });
  assert.deepEqual(namesAtStart, ["POST /mcp", "tools/call rooms_show", "query"]);
  const [query, tool, request] = spans;
  assert.equal(query.parentSpanContext.spanId, tool.spanContext().spanId);
  fits(tool.parentSpanContext, { traceId: TRACE, spanId: request.spanContext().spanId });
  fits(tool, { kind: SpanKind.SERVER, links: [] });
  const bounded = {
    "mcp.method.name": "tools/call",
    "mcp.protocol.version": "2026-07-28",
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "rooms_show",
    "network.transport": "tcp",
    "network.protocol.name": "http",
  };
  assert.deepEqual(tool.attributes, {
    ...bounded,
    "jsonrpc.request.id": "1",
    "oribi.proxy": "call_read_only",
    "oribi.action": "rooms.show",
    "oribi.outcome": "ok",
  });
  assert.deepEqual((await metric("mcp.server.operation.duration")).dataPoints.map((it) => it.attributes), [bounded]);
  assert.equal((await metric("http.server.request.duration")).dataPoints.length, 1);
});

test("a message continues the trace in its _meta, with its baggage, and links to its request", async () => {
  let team;
  const inAction = () => team = propagation.getActiveBaggage()?.getEntry("team").value;
  const records = [];
  const { client, spans } = traced({ inAction }, {}, [auditLog((record) => records.push(record))]);
  const call = (_meta) =>
    client.with({ headers: { traceparent: traceparent(OTHER_TRACE) } })
      .request("tools/call", { name: "rooms_show", arguments: { id: 7 }, _meta });
  await call({ traceparent: traceparent(TRACE), baggage: "team=blue" });
  const [tool, request] = spans.splice(0);
  fits(tool.parentSpanContext, { traceId: TRACE, spanId: PARENT });
  assert.deepEqual(tool.links.map((link) => link.context.spanId), [request.spanContext().spanId]);
  assert.deepEqual([team, records[0].traceId], ["blue", TRACE]);

  await call({ traceparent: { id: 7 }, baggage: [7] });
  assert.equal(spans[0].parentSpanContext.spanId, spans[1].spanContext().spanId);
});

test("MCP errors are told as the conventions say", async () => {
  const { client, spans } = traced();
  const cases = [
    ["tools/call", { name: "rooms_show", arguments: { id: 404 } }, "tools/call rooms_show", "tool_error"],
    ["tools/call", { name: "rooms_burn" }, "tools/call", undefined, "-32602"],
    [
      "prompts/get",
      { name: "rooms_plan", arguments: { topic: "nothing" } },
      "prompts/get rooms_plan",
      "-32603",
      "-32603",
    ],
    ["resources/read", { uri: "app://rooms/7?token=hunter2" }, "resources/read"],
    ["rooms/burn", {}, "_OTHER", undefined, "-32601"],
  ];
  for (const [method, params, name, errorType, code] of cases) {
    await client.send(method, params);
    const [span] = spans.splice(0);
    fits(span, { name, status: { code: errorType ? SpanStatusCode.ERROR : SpanStatusCode.UNSET } });
    fits(span.attributes, {
      "error.type": errorType,
      "rpc.status_code": code,
      "mcp.resource.uri": params.uri && "app://rooms/7",
    });
  }
});

test("a client cannot add span names or series of metrics", async () => {
  const { send, client, spans, metric } = traced();
  const sizes = [];
  for (const word of ["ONE", "TWO", "THREE"]) {
    await send(`/${word}`);
    await send(`/rooms/${word}`);
    await send("/mcp", { method: word });
    await client.open(word);
    await client.open("tools/call", { name: word });
    await client.open("tools/call", { name: "call_tool", arguments: { name: word } });
    await client.open("prompts/get", { name: word });
    await client.open("resources/read", { uri: `app://${word}` });
    await client.with({ version: word }).open("tools/list");
    await client.post({ jsonrpc: "2.0", method: `notifications/${word}` });
    const found = await Promise.all(["http.server.request.duration", "mcp.server.operation.duration"].map(metric));
    sizes.push([new Set(spans.map(({ name }) => name)).size, ...found.map(({ dataPoints }) => dataPoints.length)]);
  }
  assert.deepEqual(sizes[2], sizes[0]);
  const made = spans.find(({ name }) => name === "HTTP /mcp");
  fits(made.attributes, { "http.request.method": "_OTHER", "http.request.method_original": "ONE" });
});

test("knownMethods replaces the standard ones, and skip leaves calls out", async () => {
  const { send, spans, metric } = traced({}, { knownMethods: ["PURGE"], skip: (call) => call.target === "/rooms/1" });
  await send("/cache", { method: "PURGE" });
  await send("/rooms/1");
  await send("/rooms/2");
  assert.deepEqual(spans.map(({ name }) => name), ["PURGE", "HTTP /rooms/:id"]);
  assert.equal((await metric("http.server.request.duration")).dataPoints.length, 2);
});

test("without an SDK, calls are answered and have no trace id", async () => {
  const records = [];
  const { send, logged } = traced({}, {}, [auditLog((record) => records.push(record))]);
  trace.disable();
  metrics.disable();
  assert.equal((await send("/rooms/7")).status, 200);
  assert.deepEqual([records[0].traceId, logged.error], [undefined, []]);
});

test("a background job continues the trace of the request that queued it", async () => {
  @Base("/reports")
  class Reports extends Controller {
    @Post("/")
    @Background()
    create() {
      return trace.getActiveSpan().spanContext().spanId;
    }
  }
  const { spans } = traced();
  const { app, send } = appOf([Reports], { observers: [openTelemetry()] });
  mountTasks(app);
  const active = await (await send("/reports", { method: "POST", headers: { traceparent: traceparent(TRACE) } }))
    .json();
  const [job, request] = spans;
  assert.deepEqual([job.name, job.spanContext().traceId, job.spanContext().spanId], [
    "job POST /reports",
    TRACE,
    active,
  ]);
  assert.equal(job.parentSpanContext.spanId, request.spanContext().spanId);
});
