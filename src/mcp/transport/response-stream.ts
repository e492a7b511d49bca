import type { Context } from "../../core/mod.ts";
import { JSON_TYPE, ON_DEMAND, toBytes, toExactJson } from "../../http/mod.ts";
import { chunksOf, discard, type JsonText } from "../protocol/json.ts";
import type { JsonRpcNotification } from "../protocol/json-rpc.ts";

const EVENT_STREAM_HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

// The characters that may wait for a client before it counts as not reading.
const MAX_BACKLOG = 256 * 1024;
const PING = Symbol("ping");

/** A streamed response: notifications as server-sent events and then the answer, or a large answer as plain JSON. */
export class ResponseStream {
  readonly response: Response;
  /** The events that the client has not read, by topic. A later one replaces an earlier of the same topic. */
  readonly #waiting = new Map<unknown, string>();
  readonly #timer: ReturnType<typeof setInterval> | undefined;
  #backlog = 0;
  #answer: JsonText | undefined;
  #answerChunks: AsyncGenerator<string> | undefined;
  #wake: (() => void) | undefined;
  #isClosed = false;

  constructor(private readonly context: Context, private readonly asEvents: boolean, pingInterval?: number) {
    this.#timer = pingInterval === undefined ? undefined : setInterval(() => this.ping(), pingInterval);
    const body = new ReadableStream({ pull: (to) => this.#pull(to), cancel: () => context.abort() }, ON_DEMAND);
    this.response = new Response(body, { headers: asEvents ? EVENT_STREAM_HEADERS : { "content-type": JSON_TYPE } });
    if (context.disconnected.aborted) this.#close();
    else context.disconnected.addEventListener("abort", () => this.#close(), { once: true });
  }

  /** To bound memory, one update of a resource waits at most. A client far behind gets no logs, and the last progress. */
  notify(notification: JsonRpcNotification): void {
    const { method, params } = notification;
    const isBehind = this.#backlog > MAX_BACKLOG;
    if (isBehind && method === "notifications/message") return;
    const topic = params.uri ?? (isBehind ? params.progressToken : undefined) ?? {};
    this.#enqueue(`event: message\ndata: ${toExactJson(notification)}\n\n`, topic);
  }

  ping(): void {
    this.#enqueue(":\n\n", PING);
  }

  /** Sends the answer, after all that is waiting. */
  end(json: JsonText): Response {
    clearInterval(this.#timer);
    if (this.#isClosed) discard(json);
    else if (!this.asEvents) this.#answer = json;
    else if (typeof json === "string") this.#answer = `event: message\ndata: ${json}\n\n`;
    else this.#answer = ["event: message\ndata: ", ...json, "\n\n"];
    this.#wake?.();
    return this.response;
  }

  #enqueue(text: string, topic: unknown): void {
    if (this.#isClosed || this.#answer !== undefined) return;
    this.#backlog += text.length - (this.#waiting.get(topic)?.length ?? 0);
    // Deleted first, so that it goes to the back.
    this.#waiting.delete(topic);
    this.#waiting.set(topic, text);
    this.#wake?.();
  }

  async #pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    try {
      const text = await this.#next();
      if (text !== undefined) return controller.enqueue(toBytes(text));
      this.#close();
      controller.close();
    } catch (error) {
      // Once the client has left, neither the stream nor the file behind it can be used.
      if (this.#isClosed) return;
      this.context.report(error);
      this.#close();
      controller.error(new Error("The response could not be completed"));
    }
  }

  async #next(): Promise<string | undefined> {
    while (!this.#isClosed && this.#waiting.size === 0 && this.#answer === undefined) {
      await new Promise<void>((resolve) => this.#wake = resolve);
    }
    if (this.#isClosed) return undefined;
    if (this.#waiting.size === 0) return (await (this.#answerChunks ??= chunksOf(this.#answer!)).next()).value;
    const text = [...this.#waiting.values()].join("");
    this.#waiting.clear();
    this.#backlog = 0;
    return text;
  }

  #close(): void {
    this.#isClosed = true;
    clearInterval(this.#timer);
    this.#waiting.clear();
    if (this.#answer !== undefined) discard(this.#answer);
    this.#wake?.();
  }
}
