import { JSON_TYPE } from "../http/mod.ts";
import { inBatches } from "./batching.ts";
import { type Listener, ListeningAdapter } from "./listening-adapter.ts";
import type { ManagedSocket } from "./managed-socket.ts";
import type { Opener } from "./socket-adapter.ts";

interface Connection {
  readonly open: Opener;
  socket?: ManagedSocket;
}

interface BunServer {
  readonly port: number;
  stop(dropConnections?: boolean): Promise<void>;
  requestIP(request: Request): { readonly address: string } | null;
  upgrade(request: Request, options: { headers: Headers; data: Connection }): boolean;
}

interface BunSocket {
  readonly data: Connection;
  binaryType: string;
  send(data: string | ArrayBuffer | ArrayBufferView): unknown;
  close(code: number, reason: string): void;
  getBufferedAmount(): number;
}

// Declared here, so that the package type-checks without Bun's types.
declare const Bun: { serve(options: object): BunServer };

/** Serves through `Bun.serve`. */
export class BunAdapter extends ListeningAdapter<BunServer> {
  readonly jsonHeaders: Headers = new Headers({ "content-type": JSON_TYPE });

  listen(sharePort: boolean): Listener {
    const { hostname, port, tls } = this.settings;
    const server = Bun.serve({
      hostname,
      port,
      tls,
      reusePort: sharePort,
      development: false,
      // Bun would cut a request off after ten quiet seconds, and refuse a body that the app's own limits allow.
      idleTimeout: 0,
      maxRequestBodySize: Number.MAX_SAFE_INTEGER,
      fetch: inBatches(this.pipeline.listener(this)),
      error: (error: unknown) => this.failed(error),
      websocket: {
        maxPayloadLength: Math.min(this.pipeline.settings.limits.bodyBytes, 2 ** 32 - 1),
        // Past a limit, Bun would drop messages without a word.
        backpressureLimit: 0,
        open: openSocket,
        message: ({ data }: BunSocket, message: string | ArrayBuffer) => data.socket!.received(message),
        // The app may close the socket while it is being opened.
        close: ({ data }: BunSocket, code: number, reason: string) =>
          queueMicrotask(() => data.socket!.ended(code, reason)),
      },
    });
    return { port: server.port, drain: () => server.stop(), cut: () => void server.stop(true) };
  }

  protected addressOf(request: Request, server: BunServer): string | undefined {
    return server.requestIP(request)?.address;
  }

  protected watchDisconnect({ signal }: Request, _server: BunServer, onDisconnect: () => void): void {
    if (signal.aborted) onDisconnect();
    else signal.addEventListener("abort", onDisconnect);
  }

  protected accept(request: Request, server: BunServer, headers: Headers, open: Opener): Response {
    // Bun expects no response after an upgrade, and declines one only if the client has left.
    return server.upgrade(request, { headers, data: { open } }) ? undefined! : new Response(null, { status: 400 });
  }
}

function openSocket(native: BunSocket): void {
  native.binaryType = "arraybuffer";
  native.data.socket = native.data.open({
    send: (data) => native.send(data),
    close: (code, reason) => native.close(code, reason),
    bufferedAmount: () => native.getBufferedAmount(),
  });
}
