import { type AsyncContext, asyncContext } from "../core/mod.ts";
import { inBatches } from "./batching.ts";
import { type Listener, ListeningAdapter } from "./listening-adapter.ts";
import { byteLength } from "./managed-socket.ts";
import type { Opener } from "./socket-adapter.ts";

interface Info {
  readonly remoteAddr: { readonly hostname: string };
  readonly completed: Promise<void>;
}

interface Upload {
  readonly request: Request;
  /** Resolves when the response has ended, well or not. */
  readonly sent: Promise<void>;
}

// Declared here, so that the package type-checks in a project that has only Bun's types.
declare const Deno: {
  serve(options: object, handler: (request: Request, info: Info) => Response | Promise<Response>): {
    readonly addr: { readonly port: number };
    shutdown(): Promise<void>;
  };
  upgradeWebSocket(request: Request): { socket: WebSocket; response: Response };
};

/** Serves through `Deno.serve`. */
export class DenoAdapter extends ListeningAdapter<Info> {
  readonly trustsHost = true;
  // A promise callback cannot change its caller's context, and costs far less on Deno than a store's `run`.
  override readonly asyncContext: AsyncContext = { ...asyncContext, isolate: (work) => Promise.resolve().then(work) };
  /** What tells each unfinished request that asked for its signal. */
  readonly #watchers = new Set<() => void>();
  /** The unanswered requests that may have a body. Slots are reused, since a `Map` slows a small POST by a fifth. */
  readonly #uploads: (Upload | undefined)[] = [];
  readonly #freeSlots: number[] = [];

  listen(sharePort: boolean): Listener {
    const { hostname, port, tls } = this.settings;
    const answer = inBatches(this.pipeline.listener(this));
    const server = Deno.serve({
      hostname,
      port,
      ...tls,
      reusePort: sharePort,
      onListen: () => {},
      onError: (error: unknown) => this.failed(error),
    }, (request, info) => {
      if (this.stopped) return refuseWhileClosing();
      const { method } = request;
      if (method !== "GET" && method !== "HEAD") this.#trackUpload(request, info);
      return answer(request, info);
    });
    return {
      port: server.addr.port,
      // `shutdown` makes request bodies unreadable (denoland/deno#36809), so it waits until none is needed.
      drain: async () => {
        await Promise.all(
          this.#uploads.map((upload) => upload && Promise.race([upload.sent, bodyEnd(upload.request)])),
        );
        await server.shutdown();
      },
      // Deno cannot drop connections once it drains them, and throws if asked to. They last until the process ends.
      cut: () => {
        this.#watchers.forEach((onDisconnect) => onDisconnect());
        server.shutdown();
      },
    };
  }

  #trackUpload(request: Request, info: Info): void {
    const slot = this.#freeSlots.pop() ?? this.#uploads.length;
    const forget = (): void => {
      this.#uploads[slot] = undefined;
      this.#freeSlots.push(slot);
    };
    this.#uploads[slot] = { request, sent: info.completed.then(forget, forget) };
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
    // The subprotocol is sent as a plain header, since Deno's own option cannot read an offer written as `a,b`.
    const { socket: native, response } = Deno.upgradeWebSocket(request);
    for (const [name, value] of headers) response.headers.append(name, value);
    const limit = this.pipeline.settings.limits.bodyBytes;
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
  // Imported here, since it would add to every start-up.
  const { finished } = await import("node:stream/promises");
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
