import type { AsyncContext } from "../pipeline/host.ts";

// Not imported, so that `app.fetch` also loads on a host that has only Web APIs.
const Storage = globalThis.process?.getBuiltinModule?.("node:async_hooks")?.AsyncLocalStorage;

const capture: AsyncContext["capture"] = Storage ? () => Storage.snapshot() : () => (work) => work();

// Deno's snapshots are slow, but its `run` restores every store, and not only its own.
const boundary = Storage && "Deno" in globalThis ? new Storage() : undefined;

/** Controls the context of the app's own `AsyncLocalStorage` stores. */
export const asyncContext: AsyncContext = {
  capture,
  isolate: boundary ? (work) => boundary.run(undefined, work) : (work) => capture()(work),
};
