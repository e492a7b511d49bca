import { ON_DEMAND } from "../../http/streams.ts";
import type { Exchange } from "../../pipeline/exchange.ts";
import { discard, enclose, type JsonText } from "../protocol/result.ts";

export const EVENT_STREAM_HEADERS: Readonly<Record<string, string>> = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

// The characters that may wait for a client before it counts as not reading.
const MAX_BACKLOG = 256 * 1024;
const PING = Symbol("ping");
const encoder = new TextEncoder();

export function asEvent(json: JsonText): JsonText {
  return enclose("event: message\ndata: ", json, "\n\n");
}

/** A response body of notifications and then one answer. What waits for a slow client is bounded. */
export class OutgoingStream {
  readonly body: ReadableStream<Uint8Array>;
  readonly #exchange: Exchange;
  readonly #waiting = new Map<unknown, string>();
  readonly #timer: ReturnType<typeof setInterval> | undefined;
  #backlog = 0;
  #last: JsonText | undefined;
  #lastChunks: AsyncGenerator<string> | undefined;
  #wake: (() => void) | undefined;
  #isClosed = false;

  constructor(exchange: Exchange, keepAlive: number | undefined) {
    this.#exchange = exchange;
    this.#timer = keepAlive === undefined ? undefined : setInterval(() => this.ping(), keepAlive);
    this.body = new ReadableStream(
      { pull: (controller) => this.#pull(controller), cancel: () => exchange.abort() },
      ON_DEMAND,
    );
    if (exchange.disconnected.aborted) this.#close();
    else exchange.disconnected.addEventListener("abort", () => this.#close(), { once: true });
  }

  /** True while the client is so far behind that what it can do without should be dropped. */
  get isBehind(): boolean {
    return this.#backlog > MAX_BACKLOG;
  }

  /** Sends a notification. It replaces one of the same `topic` that is still waiting. */
  notify(json: string, topic: unknown = {}): void {
    this.#enqueue(asEvent(json) as string, topic);
  }

  ping(): void {
    this.#enqueue(":\n\n", PING);
  }

  /** Sends the last text, after all that is waiting. */
  end(text: JsonText): void {
    if (this.#isClosed) return discard(text);
    clearInterval(this.#timer);
    this.#last = text;
    this.#wake?.();
  }

  #enqueue(text: string, topic: unknown): void {
    if (this.#isClosed || this.#last !== undefined) return;
    this.#backlog += text.length - (this.#waiting.get(topic)?.length ?? 0);
    // Deleted first, so that it goes to the back.
    this.#waiting.delete(topic);
    this.#waiting.set(topic, text);
    this.#wake?.();
  }

  async #pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    try {
      const text = await this.#next();
      if (text !== undefined) return controller.enqueue(encoder.encode(text));
      this.#close();
      controller.close();
    } catch (error) {
      // Once the client has left, neither the stream nor the file behind it can be used.
      if (this.#isClosed) return;
      this.#exchange.report(error);
      this.#close();
      controller.error(new Error("The response could not be completed"));
    }
  }

  async #next(): Promise<string | undefined> {
    while (!this.#isClosed && this.#waiting.size === 0 && this.#last === undefined) {
      await new Promise<void>((resolve) => this.#wake = resolve);
    }
    if (this.#isClosed) return undefined;
    if (this.#waiting.size === 0) return (await (this.#lastChunks ??= chunksOf(this.#last!)).next()).value;
    const text = [...this.#waiting.values()].join("");
    this.#waiting.clear();
    this.#backlog = 0;
    return text;
  }

  #close(): void {
    this.#isClosed = true;
    clearInterval(this.#timer);
    this.#waiting.clear();
    if (this.#last !== undefined) discard(this.#last);
    this.#wake?.();
  }
}

async function* chunksOf(text: JsonText): AsyncGenerator<string> {
  for (const piece of [text].flat()) {
    if (typeof piece === "string") {
      if (piece !== "") yield piece;
    } else yield* piece.chunks();
  }
}
