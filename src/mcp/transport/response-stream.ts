import type { Context } from "../../core/mod.ts";
import { JSON_TYPE, ON_DEMAND, toBytes, toExactJson } from "../../http/mod.ts";
import { chunksOf, discard, type JsonText } from "../protocol/json.ts";
import type { JsonRpcNotification } from "../protocol/json-rpc.ts";
import { Backlog } from "./backlog.ts";

const EVENT_STREAM_HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

const PING = Symbol("ping");

/** A streamed response: notifications as server-sent events and then the answer, or a large answer as plain JSON. */
export class ResponseStream {
  readonly response: Response;
  readonly #backlog = new Backlog();
  readonly #timer: ReturnType<typeof setInterval> | undefined;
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

  notify(notification: JsonRpcNotification): void {
    if (this.#hasEnded) return;
    this.#backlog.add(notification, `event: message\ndata: ${toExactJson(notification)}\n\n`);
    this.#wake?.();
  }

  ping(): void {
    if (this.#hasEnded) return;
    this.#backlog.put(PING, ":\n\n");
    this.#wake?.();
  }

  /** Sends the answer, if there is one, after all that is waiting. */
  end(json: JsonText | undefined): Response {
    clearInterval(this.#timer);
    if (json === undefined) this.#answer = ":\n\n";
    else if (this.#isClosed) discard(json);
    else if (!this.asEvents) this.#answer = json;
    else if (typeof json === "string") this.#answer = `event: message\ndata: ${json}\n\n`;
    else this.#answer = ["event: message\ndata: ", ...json, "\n\n"];
    this.#wake?.();
    return this.response;
  }

  get #hasEnded(): boolean {
    return this.#isClosed || this.#answer !== undefined;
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
    while (!this.#hasEnded && this.#backlog.isEmpty) {
      await new Promise<void>((resolve) => this.#wake = resolve);
    }
    if (this.#isClosed) return undefined;
    if (!this.#backlog.isEmpty) return this.#backlog.take();
    return (await (this.#answerChunks ??= chunksOf(this.#answer!)).next()).value;
  }

  #close(): void {
    this.#isClosed = true;
    clearInterval(this.#timer);
    this.#backlog.take();
    if (this.#answer !== undefined) discard(this.#answer);
    this.#wake?.();
  }
}
