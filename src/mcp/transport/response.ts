import { type AnyResponse, type Context, TextResponse } from "../../core/mod.ts";
import { JSON_TYPE, mergeHeaders } from "../../http/mod.ts";
import type { MaybePromise } from "../../util/mod.ts";
import { type JsonText, serialize } from "../protocol/json.ts";
import { ERROR, type JsonRpcNotification, type JsonRpcResponse } from "../protocol/json-rpc.ts";
import { ResponseStream } from "./response-stream.ts";

/** What a POST is answered with: a response, the responses of a batch, or nothing. */
export type Answer = JsonRpcResponse | { readonly batch: JsonText } | undefined;

const BAD_REQUEST_CODES = [ERROR.headerMismatch, ERROR.missingCapability, ERROR.unsupportedVersion];

/** Writes the HTTP response to one POST. It is plain JSON, unless something must be sent before the answer. */
export class ResponseWriter {
  /** False once an HTTP error is of no use: a stream has sent its status, or part of a batch has run. */
  canRefuse = true;
  /** These two are set as the server checks the request, and choose the status of an error. */
  protected isWellFormed = false;
  protected isModern = false;
  #stream: ResponseStream | undefined;
  #onStream: ((response: Response) => void) | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isAnswered = false;
  #headers: Headers | undefined;

  constructor(readonly context: Context, private readonly pingInterval: number) {}

  /** Gives the HTTP response as soon as there is one: with the answer, or when a stream begins before it. */
  send(answer: MaybePromise<Answer>): MaybePromise<AnyResponse> {
    if (!(answer instanceof Promise)) return this.#write(answer);
    return new Promise((resolve, reject) => {
      if (this.#stream) resolve(this.#stream.response);
      else this.#onStream = resolve;
      answer.then((ready) => resolve(this.#write(ready))).catch((error) => {
        this.#finish();
        this.#stream?.end(undefined);
        reject(error);
      });
    });
  }

  #write(answer: Answer): AnyResponse {
    this.#finish();
    if (!answer) return this.#stream?.end(undefined) ?? new TextResponse(202, undefined, null, undefined, false);
    const json = "batch" in answer ? answer.batch : serialize(answer);
    if (this.#stream) return this.#stream.end(json);
    const status = "error" in answer ? this.#statusOf(answer.error!.code) : 200;
    const asEvents = status === 200 && takesOnlyEvents(this.context.header("accept"));
    if (typeof json === "string" && !asEvents) return new TextResponse(status, JSON_TYPE, json, this.#headers, true);
    const response = new ResponseStream(this.context, asEvents).end(json);
    if (this.#headers) mergeHeaders(response.headers, this.#headers);
    return response;
  }

  addHeader(name: string, value: string): void {
    (this.#headers ??= new Headers()).set(name, value);
  }

  get takesEvents(): boolean {
    return /text\/(event-stream|\*)|\*\/\*/i.test(this.context.accept ?? "*/*");
  }

  #statusOf(code: number): number {
    if (!this.isWellFormed || BAD_REQUEST_CODES.includes(code)) return 400;
    return code === ERROR.methodNotFound && this.isModern ? 404 : 200;
  }

  #finish(): void {
    this.#isAnswered = true;
    if (this.#timer !== undefined) clearTimeout(this.#timer);
  }

  notify(notification: JsonRpcNotification): void {
    // A subscription is nothing but its stream, so it gets one whatever the client says that it accepts.
    this.#events(notification.method === "notifications/subscriptions/acknowledged")?.notify(notification);
  }

  keepAlive(): void {
    const signal = this.context.disconnected;
    if (this.#timer !== undefined || signal.aborted) return;
    this.#timer = setTimeout(() => this.#events(false)?.ping(), this.pingInterval);
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Turns the response into an event stream, unless the client takes only JSON or has had its answer. */
  #events(isRequired: boolean): ResponseStream | undefined {
    if (this.#isAnswered) return undefined;
    if (!this.#stream && (isRequired || this.takesEvents)) {
      this.canRefuse = false;
      this.#stream = new ResponseStream(this.context, true, this.pingInterval);
      this.#onStream?.(this.#stream.response);
    }
    return this.#stream;
  }
}

function takesOnlyEvents(accept: string | null): boolean {
  return accept !== null && !accept.includes("json") && !accept.includes("*") && accept.includes("text/event-stream");
}
