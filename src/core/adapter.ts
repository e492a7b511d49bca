import type { ServerSocket } from "../http/mod.ts";

/** Calls `work` in one async context, and then restores the caller's. */
export type RunInContext = <Result>(work: () => Result) => Result;

/** Control of what `AsyncLocalStorage` stores hold, for which there is no Web API. */
export interface AsyncContext {
  /** Keeps an `enterWith` in `work` from reaching the caller, and through it later requests. */
  isolate(work: () => Response | Promise<Response>): Response | Promise<Response>;
  /** Saves the current context, for work that the server starts later. */
  capture(): RunInContext;
}

/** A WebSocket upgrade that the filters admitted. */
export interface Upgrade {
  /** The headers that filters and middleware want on the 101 response. */
  readonly headers: Headers;
  /** The context of the `@Socket` method and its listeners. */
  readonly inContext: RunInContext;
  /** Runs the `@Socket` method, once the socket is open. It never throws. */
  open(socket: ServerSocket): void;
  /** Logs what one of the app's socket listeners threw. */
  report(error: unknown): void;
}

/** What a server knows and the Fetch API does not. `connection` is whatever it passed to the handler beside the request. */
export interface ServerAdapter<Connection = unknown> {
  /** True when only this machine can connect. */
  readonly loopback: boolean;
  /** True if the server pastes the `Host` header into the URL unchecked, where it could replace the path. */
  readonly trustsHost?: boolean;
  /** `Content-Type: application/json`, if the server copies that faster than it reads an object. */
  readonly jsonHeaders?: Headers;
  /** True once the server has started to close. */
  readonly closing?: boolean;
  readonly asyncContext: AsyncContext;
  peerAddress(request: Request, connection: Connection): string | undefined;
  /** Fires if the client leaves before it has the whole response. Asked for at most once, and only when used. */
  disconnectSignal(request: Request, connection: Connection): AbortSignal;
  /** Calls `end` when the server starts to close, at once if it already has. Returns a function that withdraws it. */
  onClose(end: () => void): () => void;
  /** Returns what the server expects from its handler after an upgrade. Absent where WebSockets cannot be served. */
  upgrade?(request: Request, connection: Connection, upgrade: Upgrade): Response;
}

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

/** What `Deno.serve` and `Bun.serve` pass beside the request. */
interface ServerInfo {
  readonly remoteAddr?: { readonly hostname?: string };
  requestIP?(request: Request): { readonly address: string } | null;
}

/** The adapter of `app.fetch`, which a runtime calls for `export default app` and a test calls directly. */
export const fetchAdapter: ServerAdapter<ServerInfo | undefined> = {
  loopback: false,
  // Only Bun is known to check the header.
  trustsHost: !("Bun" in globalThis),
  asyncContext,
  peerAddress: (request, info) => info?.remoteAddr?.hostname ?? info?.requestIP?.(request)?.address,
  disconnectSignal: (request) => request.signal,
  onClose: () => () => {},
};
