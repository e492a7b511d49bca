import { JSON_TYPE } from "../../http/codecs.ts";
import type { Exchange } from "../../pipeline/exchange.ts";
import { type MaybePromise, type Outcome, Rendered } from "../../pipeline/outcome.ts";
import type { Answer } from "../methods.ts";
import { asEvent, EVENT_STREAM_HEADERS, OutgoingStream } from "./outgoing-stream.ts";

/** The HTTP response to one POST. It is plain JSON, unless something must be sent before the answer. */
export class Reply {
  readonly exchange: Exchange;
  /** The body that was posted. */
  readonly requestText: string;
  /** True once a message of a batch has been answered. */
  isMidBatch = false;
  readonly #keepAlive: number;
  #stream: OutgoingStream | undefined;
  #onBegin: ((response: Response) => void) | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isAnswered = false;

  constructor(exchange: Exchange, requestText: string, keepAlive: number) {
    this.exchange = exchange;
    this.requestText = requestText;
    this.#keepAlive = keepAlive;
  }

  /** True once it is an event stream, whose status and headers cannot change any more. */
  get hasBegun(): boolean {
    return this.#stream !== undefined;
  }

  /** The stream for notifications, or `undefined` if the client takes only JSON or has had its answer. */
  events(): OutgoingStream | undefined {
    if (this.#isAnswered) return undefined;
    const accept = this.exchange.header("accept");
    return this.#stream ??
      (accept === null || /text\/(event-stream|\*)|\*\/\*/i.test(accept) ? this.begin() : undefined);
  }

  /** Turns the reply into an event stream. */
  begin(): OutgoingStream {
    if (this.#stream) return this.#stream;
    const stream = this.#stream = new OutgoingStream(this.exchange, this.#keepAlive);
    this.#onBegin?.(eventResponse(stream));
    return stream;
  }

  /** Keeps the connection from looking dead while a long call is quiet. */
  keepAlive(): void {
    const signal = this.exchange.disconnected;
    if (this.#timer !== undefined || signal.aborted) return;
    this.#timer = setTimeout(() => this.events()?.ping(), this.#keepAlive);
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Gives the response as soon as there is one: with the answer, or when a stream begins before it. */
  send(answer: MaybePromise<Answer | undefined>): MaybePromise<Outcome> {
    if (!(answer instanceof Promise)) return this.#conclude(answer) ?? eventResponse(this.#stream!);
    return new Promise((resolve, reject) => {
      if (this.#stream) resolve(eventResponse(this.#stream));
      else this.#onBegin = resolve;
      answer.then((ready) => resolve(this.#conclude(ready)!), (error) => {
        this.#settle();
        reject(error);
      });
    });
  }

  /** Gives `undefined` if the answer went into a stream that had begun. */
  #conclude(answer: Answer | undefined): Outcome | undefined {
    this.#settle();
    if (!answer) return new Rendered(202, undefined, null, undefined, false);
    const { status, json } = answer;
    if (this.#stream) return void this.#stream.end(asEvent(json));
    const asStream = status === 200 && takesOnlyEvents(this.exchange.header("accept"));
    if (typeof json === "string" && !asStream) return new Rendered(status, JSON_TYPE, json, undefined, true);
    const stream = new OutgoingStream(this.exchange, undefined);
    stream.end(asStream ? asEvent(json) : json);
    return asStream ? eventResponse(stream) : new Response(stream.body, { headers: { "content-type": JSON_TYPE } });
  }

  #settle(): void {
    this.#isAnswered = true;
    if (this.#timer !== undefined) clearTimeout(this.#timer);
  }
}

function eventResponse(stream: OutgoingStream): Response {
  return new Response(stream.body, { headers: EVENT_STREAM_HEADERS });
}

function takesOnlyEvents(accept: string | null): boolean {
  return accept !== null && !accept.includes("json") && !accept.includes("*") && accept.includes("text/event-stream");
}
