// The one place that names the optional peer. Without it, this entry must still load, bundle and pass a type check.

// deno-lint-ignore ban-ts-comment
// @ts-ignore
export type { Attributes, Context, Histogram, Span, TextMapGetter } from "@opentelemetry/api";

// deno-lint-ignore ban-ts-comment
// @ts-ignore
export type Api = typeof import("@opentelemetry/api");

let loaded: Api | undefined;
let failure: unknown;
// Awaited here, so that the first request is traced too. Bun bundles an import in `try` only if it is there.
try {
  // deno-lint-ignore ban-ts-comment
  // @ts-ignore
  loaded = await import("@opentelemetry/api");
} catch (error) {
  failure = error;
}

export function requireApi(): Api {
  if (loaded) return loaded;
  throw new TypeError('Cannot use openTelemetry: install the package "@opentelemetry/api"', { cause: failure });
}
