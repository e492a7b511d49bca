import { finished } from "node:stream/promises";
import { inBatches } from "./batching.ts";
import { byteLength } from "./managed-socket.ts";
import { type Listener, ServerHost } from "./server-host.ts";
import type { Opener } from "./socket-host.ts";

interface Info {
  readonly remoteAddr: { readonly hostname: string };
  readonly completed: Promise<void>;
}

// Declared here, so that the package type-checks in a project that has only Bun's types.
declare const Deno: {
  serve(options: object, handler: (request: Request, info: Info) => Response | Promise<Response>): {
    readonly addr: { readonly port: number };
    shutdown(): Promise<void>;
  };
  upgradeWebSocket(request: Request, options: { protocol?: string }): { socket: WebSocket; response: Response };
};

/** Serves through `Deno.serve`. */
export class DenoHost extends ServerHost<Info> {
  readonly trustsHost = true;
  /** What tells each unfinished request that asked for its signal. */
  readonly #watchers = new Set<() => void>();
  /** The unanswered requests that may have a body, each with the promise of its response's end. */
  readonly #uploads = new Map<Request, Promise<unknown>>();

  listen(sharePort: boolean): Listener {
    const { hostname, port, tls } = this.settings;
    const answer = inBatches(this.engine.listener(this));
    const server = Deno.serve({
      hostname,
      port,
      ...tls,
      reusePort: sharePort,
      onListen: () => {},
      onError: (error: unknown) => this.failed(error),
    }, (request, info) => {
      if (this.closing) return refuseWhileClosing();
      const { method } = request;
      if (method !== "GET" && method !== "HEAD") {
        const forget = () => this.#uploads.delete(request);
        this.#uploads.set(request, info.completed.then(forget, forget));
      }
      return answer(request, info);
    });
    return {
      port: server.addr.port,
      // `shutdown` makes request bodies unreadable (denoland/deno#36809), so it waits until none is needed.
      drain: async () => {
        await Promise.all(Array.from(this.#uploads, ([request, sent]) => Promise.race([sent, bodyEnd(request)])));
        await server.shutdown();
      },
      // Deno cannot drop connections once it drains them, and throws if asked to. They last until the process ends.
      cut: () => {
        this.#watchers.forEach((onDisconnect) => onDisconnect());
        server.shutdown();
      },
    };
  }

  protected addressOf(_request: Request, info: Info): string | undefined {
    try {
      return info.remoteAddr.hostname;
    } catch {
      // Deno throws once the response is sent.
      return undefined;
    }
  }

  protected watchDisconnect(request: Request, info: Info, onDisconnect: () => void): void {
    if (this.addressOf(request, info) === undefined) return;
    // Without `no-legacy-abort`, Deno also aborts the signal on success, just after it resolves `completed`.
    let sent = false;
    this.#watchers.add(onDisconnect);
    info.completed.then(() => sent = true, onDisconnect).finally(() => this.#watchers.delete(onDisconnect));
    request.signal.addEventListener("abort", () => queueMicrotask(() => sent || onDisconnect()));
  }

  protected accept(request: Request, _info: Info, headers: Headers, open: Opener): Response {
    // Deno reads headers on demand, which it cannot do after the upgrade unless they have been listed once.
    Array.from(request.headers);
    const protocol = headers.get("sec-websocket-protocol") ?? undefined;
    const { socket: native, response } = Deno.upgradeWebSocket(request, { protocol });
    for (const [name, value] of headers) {
      if (name !== "sec-websocket-protocol") response.headers.append(name, value);
    }
    const limit = this.engine.settings.limits.bodyBytes;
    native.binaryType = "arraybuffer";
    native.onopen = () => {
      const socket = open({
        send: (data) => native.readyState === native.OPEN && native.send(data as string),
        close: (code, reason) => native.close(code, reason),
        bufferedAmount: () => native.bufferedAmount,
      });
      native.onmessage = ({ data }) => {
        // A code unit takes at most three bytes, so most text needs no measuring.
        if (data.length * 3 <= limit || byteLength(data) <= limit) socket.received(data);
        else socket.close(1009, "The message is too large");
      };
      native.onclose = ({ code, reason }) => socket.ended(code || 1006, reason);
    };
    return response;
  }
}

/** Resolves once the app has read the whole body, or never can. It reads nothing itself. */
async function bodyEnd(request: Request): Promise<void> {
  try {
    if (request.body) await finished(request.body as never);
  } catch {
    // The upload broke off, or the response has just been sent.
  }
}

/** Stands in for a refused connection, since Deno keeps accepting until `shutdown`. */
function refuseWhileClosing(): Response {
  const headers = { "connection": "close", "retry-after": "1" };
  return new Response("The server is closing", { status: 503, headers });
}
