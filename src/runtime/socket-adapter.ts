import { type AsyncContext, asyncContext, type ServerAdapter, type Upgrade } from "../core/mod.ts";
import { HttpError } from "../http/mod.ts";
import { ManagedSocket, type Wire } from "./managed-socket.ts";

/** What every adapter with WebSockets does alike: it ends them on closing, and lets them stand in for their requests. */
export abstract class SocketAdapter<Info> implements ServerAdapter<Info> {
  abstract readonly loopback: boolean;
  readonly asyncContext: AsyncContext = asyncContext;
  closing = false;
  /** True once it takes no more requests. With a shutdown delay, that is later than `closing`. */
  protected stopped = false;
  readonly #endings = new Set<() => void>();
  readonly #sockets = new Set<Promise<unknown>>();
  readonly #disconnects = new WeakMap<Request, AbortController>();
  /** The address of each upgraded request, which a runtime forgets at the upgrade. */
  readonly #upgraded = new WeakMap<Request, string | undefined>();

  protected abstract addressOf(request: Request, info: Info): string | undefined;
  protected abstract watchDisconnect(request: Request, info: Info, onDisconnect: () => void): void;
  /** Completes the handshake, then calls `open` with the connection and reports its events to the result. */
  protected abstract accept(request: Request, info: Info, headers: Headers, open: Opener): Response;

  peerAddress(request: Request, info: Info): string | undefined {
    return this.#upgraded.has(request) ? this.#upgraded.get(request) : this.addressOf(request, info);
  }

  disconnectSignal(request: Request, info: Info): AbortSignal {
    const disconnect = this.#disconnectOf(request);
    if (!this.#upgraded.has(request)) {
      this.watchDisconnect(request, info, () => this.#upgraded.has(request) || disconnect.abort());
    }
    return disconnect.signal;
  }

  onClose(end: () => void): () => void {
    if (this.stopped) end();
    else this.#endings.add(end);
    return () => void this.#endings.delete(end);
  }

  upgrade(request: Request, info: Info, upgrade: Upgrade): Response {
    const headers = handshakeHeaders(request, upgrade.headers);
    this.#upgraded.set(request, this.addressOf(request, info));
    return this.accept(request, info, headers, (wire) => {
      const socket = new ManagedSocket(wire, upgrade.report, upgrade.inContext);
      upgrade.inContext(() => upgrade.open(socket));
      socket.opened();
      const withdraw = this.onClose(() => socket.close(1001, "The server is closing"));
      this.#sockets.add(socket.closed);
      socket.closed.then(() => {
        withdraw();
        this.#sockets.delete(socket.closed);
        this.#disconnectOf(request).abort();
      });
      return socket;
    });
  }

  /** Ends whatever would never end by itself, and resolves when the WebSockets have closed. */
  async close(): Promise<void> {
    this.closing = this.stopped = true;
    for (const end of this.#endings) end();
    this.#endings.clear();
    await Promise.all(this.#sockets);
  }

  #disconnectOf(request: Request): AbortController {
    if (!this.#disconnects.has(request)) this.#disconnects.set(request, new AbortController());
    return this.#disconnects.get(request)!;
  }
}

export type Opener = (wire: Wire) => ManagedSocket;

function handshakeHeaders({ headers: asked }: Request, chosen: Headers): Headers {
  const isComplete = /\bupgrade\b/i.test(asked.get("connection") ?? "") &&
    /^[\w+/]{22}==$/.test(asked.get("sec-websocket-key") ?? "");
  if (!isComplete) throw new HttpError(400, `A WebSocket handshake needs "Connection: Upgrade" and Sec-WebSocket-Key`);
  if (asked.get("sec-websocket-version") !== "13") {
    throw new HttpError(426, "Use WebSocket version 13", { headers: { "sec-websocket-version": "13" } });
  }
  const headers = new Headers(chosen);
  // A browser drops the connection unless one of the subprotocols that it offered is chosen.
  const offered = asked.get("sec-websocket-protocol")?.split(",").map((name) => name.trim()) ?? [];
  const protocol = offered.find((name) => name === chosen.get("sec-websocket-protocol")) ?? offered[0];
  if (protocol) headers.set("sec-websocket-protocol", protocol);
  else headers.delete("sec-websocket-protocol");
  return headers;
}
