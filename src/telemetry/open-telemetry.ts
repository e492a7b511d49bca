import type { EndedCall, ObservedCall, Observer } from "../core/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";
import {
  type Api,
  type Attributes,
  type Context,
  type Histogram,
  requireApi,
  type Span,
  type TextMapGetter,
} from "./api.ts";
import { type Convention, httpConvention, IN_PROCESS, KNOWN_METHODS, MCP } from "./conventions.ts";

/** What {@linkcode openTelemetry} records. */
export interface OpenTelemetryOptions {
  /** The HTTP methods that keep their names, in place of the standard ones. Any other is `_OTHER`. */
  readonly knownMethods?: readonly string[];
  /** Makes no span and no measurement of the calls for which it returns true, such as health checks. */
  readonly skip?: (call: ObservedCall) => boolean;
}

/** A call that is being traced. */
interface Traced {
  readonly convention: Convention;
  readonly span: Span;
  readonly context: Context;
  /** True if Deno made the span, and so will end it and measure the request. */
  readonly isDenos: boolean;
}

const RULES: Rules<OpenTelemetryOptions> = { knownMethods: is.texts, skip: is.callback };
const SCOPE = "@oribi/oribi";
// The most that W3C Baggage asks a server to take, and far more than a trace's own fields need.
const MAX_FIELD_LENGTH = 8192;

const FROM_HEADERS: TextMapGetter<Headers> = {
  keys: (headers: Headers) => [...headers.keys()],
  get: (headers: Headers, name: string) => asField(headers.get(name)),
};
const FROM_META: TextMapGetter<Readonly<Record<string, unknown>>> = {
  keys: Object.keys,
  get: (meta: Readonly<Record<string, unknown>>, name: string) => asField(meta[name]),
};

/**
 * Traces and measures each call by OpenTelemetry's conventions for HTTP and MCP. It needs `@opentelemetry/api`, and
 * records nothing until an SDK is registered with that, or Deno runs with `OTEL_DENO=true`.
 */
export function openTelemetry(options: OpenTelemetryOptions = {}): Observer {
  checkOptions("openTelemetry", options, RULES);
  const api = requireApi();
  const http = httpConvention(options.knownMethods ?? KNOWN_METHODS);
  const traces = new WeakMap<ObservedCall, Traced>();
  const histogramOf = histograms(api);

  return {
    around(call, run): void {
      if (options.skip?.(call)) return run();
      const traced = startTrace(api, call, call.message ? MCP : call.kind === "http" ? http : IN_PROCESS);
      traces.set(call, traced);
      const spanContext = traced.span.spanContext();
      if (api.isSpanContextValid(spanContext)) {
        call.traceId = spanContext.traceId;
        call.traceparent = `00-${spanContext.traceId}-${spanContext.spanId}-0${spanContext.traceFlags & 1}`;
      }
      api.context.with(traced.context, run);
    },
    error(call, error): void {
      const span = traces.get(call)?.span;
      if (span?.isRecording()) span.recordException(error instanceof Error ? error : String(error));
    },
    end(call): void {
      const traced = traces.get(call);
      if (!traced) return;
      const { convention, context, isDenos } = traced;
      const attributes = present({ ...convention.bounded(call), ...convention.result(call) });
      endTrace(api, call, traced, attributes);
      if (!isDenos) histogramOf(convention)?.record(call.duration / 1000, attributes, context);
    },
  };
}

function startTrace(api: Api, call: ObservedCall, convention: Convention): Traced {
  const active = api.context.active();
  const outer = api.trace.getSpan(active);
  // Marks the context, so that a request which an action makes of `app.fetch` does not take the span for Deno's.
  const inCall = api.createContextKey("oribi.inCall");
  if (call.kind === "http" && outer && !active.getValue(inCall) && isTracedByDeno(api)) {
    return { convention, span: outer, context: active.setValue(inCall, true), isDenos: true };
  }
  const parent = parentOf(api, call, active);
  // A message that continues its client's trace is linked to the request that brought it.
  const links = call.message && outer && api.trace.getSpan(parent) !== outer ? [{ context: outer.spanContext() }] : [];
  const span = api.trace.getTracer(SCOPE).startSpan(convention.name(call), {
    kind: convention === IN_PROCESS ? api.SpanKind.INTERNAL : api.SpanKind.SERVER,
    attributes: present({ ...convention.bounded(call), ...convention.details(call) }),
    links,
  }, parent);
  return { convention, span, context: api.trace.setSpan(parent, span).setValue(inCall, true), isDenos: false };
}

function parentOf({ propagation, ROOT_CONTEXT }: Api, call: ObservedCall, active: Context): Context {
  if (call.message) return propagation.extract(active, call.message.meta, FROM_META);
  if (call.kind === "job") return propagation.extract(ROOT_CONTEXT, call.request.headers, FROM_HEADERS);
  if (call.kind !== "http") return active;
  // A server's requests may inherit the context in which it was started, and would all join that one trace.
  return propagation.extract(call.clientIp === undefined ? active : ROOT_CONTEXT, call.request.headers, FROM_HEADERS);
}

function endTrace(api: Api, call: EndedCall, { convention, span, isDenos }: Traced, attributes: Attributes): void {
  const { action, outcome } = call;
  span.updateName(convention.name(call));
  span.setAttributes(present({
    // Deno sets the rest itself, and would keep both values.
    ...isDenos ? { "http.route": call.route, "error.type": attributes["error.type"] } : attributes,
    "oribi.action": action && `${action.controller.name}.${action.name}`,
    "oribi.outcome": outcome,
  }));
  if (attributes["error.type"]) span.setStatus({ code: api.SpanStatusCode.ERROR });
  if (!isDenos) span.end();
}

/** With `OTEL_DENO`, Deno registers its own provider, and `Deno.serve` makes a span of each request. */
function isTracedByDeno({ trace }: Api): boolean {
  return trace.getTracerProvider() === Reflect.get(globalThis, "Deno")?.telemetry?.tracerProvider;
}

/** An instrument belongs to the provider of its time, and the app may register one after it is created. */
function histograms({ metrics }: Api): (convention: Convention) => Histogram | undefined {
  let provider: unknown;
  const made = new Map<Convention, Histogram>();
  return (convention) => {
    const { metric } = convention;
    if (!metric) return undefined;
    if (provider !== metrics.getMeterProvider()) made.clear();
    provider = metrics.getMeterProvider();
    if (!made.has(convention)) {
      const { name, description, buckets } = metric;
      const options = { description, unit: "s", advice: { explicitBucketBoundaries: [...buckets] } };
      made.set(convention, metrics.getMeter(SCOPE).createHistogram(name, options));
    }
    return made.get(convention);
  };
}

function present(attributes: Attributes): Attributes {
  const kept: Attributes = {};
  for (const name in attributes) if (attributes[name] !== undefined) kept[name] = attributes[name];
  return kept;
}

function asField(value: unknown): string | undefined {
  return typeof value === "string" && value.length <= MAX_FIELD_LENGTH ? value : undefined;
}
