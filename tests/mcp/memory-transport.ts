import type { App } from "@oribi/oribi";
import { pipelineOf } from "../../src/core/mod.ts";
import { chunksOf, discard, type McpServer, mountedServers, type Peer, serialize } from "../../src/mcp/mod.ts";
import type { Json } from "./support.ts";

export function serverOf(app: App): McpServer {
  return mountedServers(app)[0];
}

/** The least that a transport must give. The request only says who asks, and is never sent. */
export function peerOf(app: App, headers: HeadersInit = {}): Peer {
  const request = new Request("http://localhost/mcp", { headers });
  const context = pipelineOf(app).contextFor(request);
  return { context, signal: new AbortController().signal, notify() {} };
}

/** A transport for the official client that hands each message straight to the server. */
export class MemoryTransport {
  onmessage?: (message: Json) => void;
  onclose?: () => void;
  readonly #running = new Map<unknown, AbortController>();
  #version: string | undefined;

  constructor(readonly app: App, readonly headers: HeadersInit) {}

  async start(): Promise<void> {}

  setProtocolVersion(version: string): void {
    this.#version = version;
  }

  send(message: Json): Promise<void> {
    if (message.method === "notifications/cancelled") this.#running.get(message.params.requestId)?.abort();
    else this.#answer(message);
    return Promise.resolve();
  }

  close(): Promise<void> {
    for (const abort of this.#running.values()) abort.abort();
    return Promise.resolve(this.onclose?.());
  }

  async #answer(message: Json): Promise<void> {
    const abort = new AbortController();
    this.#running.set(message.id, abort);
    const response = await serverOf(this.app).handle(message, {
      ...peerOf(this.app, this.headers),
      version: this.#version,
      signal: abort.signal,
      notify: (notification) => this.onmessage?.(JSON.parse(JSON.stringify(notification))),
    });
    this.#running.delete(message.id);
    if (!response) return;
    const json = serialize(response);
    if (!abort.signal.aborted) this.onmessage?.(JSON.parse((await Array.fromAsync(chunksOf(json))).join("")));
    discard(json);
  }
}
