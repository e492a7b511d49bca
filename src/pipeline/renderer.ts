import { type ResponderEntry, withCharset } from "../http/codecs.ts";
import { attachment } from "../http/file-name.ts";
import { toJson } from "../http/json.ts";
import { Reply } from "../http/results.ts";
import { streamFor } from "../http/streams.ts";
import type { ActionInfo } from "../routing/table.ts";
import { type Schema, schemaOf } from "../schema/mod.ts";
import type { Exchange } from "./exchange.ts";
import { discardBody, editable } from "./finish.ts";
import { isWrite } from "./guards.ts";
import { andThen, type MaybePromise, type Outcome, Rendered } from "./outcome.ts";
import type { Responders } from "./responders.ts";

type Content = Blob | ArrayBuffer | ArrayBufferView | ReadableStream | AsyncIterable<unknown>;

/** Turns what one route's methods return into a response. */
export class Renderer {
  readonly #action: ActionInfo;
  readonly #responders: Responders;
  readonly #fixed: ResponderEntry | undefined;
  readonly #schema: Schema | undefined;
  readonly #writes: boolean;

  constructor(action: ActionInfo, responders: Responders) {
    this.#action = action;
    this.#responders = responders;
    this.#fixed = action.contentType === undefined ? undefined : responders.fixed(action.contentType);
    this.#schema = action.response && schemaOf(action.response);
    this.#writes = isWrite(action.verb);
  }

  /** Refuses a write before it happens. A read is judged by its result, which may be a file or a stream. */
  checkAccept(exchange: Exchange): void {
    if (!this.#writes || this.#fixed || this.#responders.pick(exchange)) return;
    if (!exchange.accept!.includes("text/event-stream")) throw this.#responders.notAcceptable();
  }

  result(exchange: Exchange, result: unknown): MaybePromise<Outcome> {
    // An error that was returned by mistake must not pass for a success.
    if (result instanceof Error) throw result;
    if (exchange.notModified) return withoutContent(304, result);
    const isReply = result instanceof Reply;
    let value = isReply ? result.value : result;
    const status = isReply ? result.status : exchange.pendingResponse?.status ?? this.#action.status;
    const chosen = exchange.pendingResponse?.headers.get("content-type");
    const fixed = chosen ? this.#responders.fixed(chosen) : this.#fixed;
    const passed = passThrough(exchange, value, status, chosen ?? this.#action.contentType);
    if (passed) return passed;

    // A `reply` with a status such as 202 may hold another type than the schema's.
    const mayBeOtherType = isReply && status! > 201 && status !== this.#action.status;
    if (this.#schema && !mayBeOtherType) value = this.#schema.encode(value);
    else if (this.#schema && status! < 300) value = this.#schema.encodeIfAlike(value);
    const responder = fixed ?? this.#responders.pick(exchange) ?? (this.#writes ? this.#responders.default : null);
    if (!responder) throw this.#responders.notAcceptable();
    return this.#write(responder, value, status ?? 200, !fixed);
  }

  /** Renders what an error handler returned, in the default type if the client accepts none. */
  rescued(exchange: Exchange, result: unknown, declaredStatus: number): MaybePromise<Outcome> {
    const { value, status } = result instanceof Reply ? result : { value: result, status: declaredStatus };
    const chosen = exchange.pendingResponse?.headers.get("content-type") ?? undefined;
    const responder = chosen ? this.#responders.fixed(chosen) : this.#responders.pick(exchange);
    return passThrough(exchange, value, status, chosen) ??
      this.#write(responder ?? this.#responders.default, value, status, !chosen);
  }

  #write(responder: ResponderEntry, value: unknown, status: number, negotiated: boolean): MaybePromise<Outcome> {
    const { type, write } = responder;
    const varies = negotiated && (this.#responders.varies || responder !== this.#responders.default);
    const headers = varies ? new Headers({ vary: "Accept" }) : undefined;
    if (write === toJson) return new Rendered(status, type, toJson(value), headers, true);
    return andThen(write(value), (body): Outcome => {
      if (typeof body === "string") return new Rendered(status, type, body, headers, false);
      return new Response(body, { status, headers: [["content-type", type], ...headers ?? []] });
    });
  }
}

/** A response that the app made itself. An event stream is made to end when the server closes. */
export function adopt(exchange: Exchange, response: Response): Response {
  if (!response.headers.get("content-type")?.startsWith("text/event-stream") || !response.body) return response;
  const copy = editable(response);
  return new Response(streamFor(exchange, copy.body!, true), copy);
}

/** The response for a result that needs no responder. */
function passThrough(
  exchange: Exchange,
  value: unknown,
  status: number | undefined,
  type: string | undefined,
): Outcome | undefined {
  if (status !== undefined && !(status >= 200 && status <= 599)) {
    throw new RangeError(`Cannot answer with status ${status}: use 200 to 599`);
  }
  // Most results are plain data, and are told from the rest in one step.
  const isSpecial = typeof value === "object" && value !== null && !Array.isArray(value) &&
    (value.constructor !== Object || Symbol.asyncIterator in value);
  if (isSpecial && value instanceof Response) return adopt(exchange, value);
  if (value === undefined || status === 204 || status === 205 || status === 304) {
    return withoutContent(status ?? 204, value);
  }
  return isSpecial && isContent(value) ? contentResponse(exchange, value, status ?? 200, type) : undefined;
}

function withoutContent(status: number, unsent: unknown): Rendered {
  discardBody(unsent);
  return new Rendered(status, undefined, null, undefined, false);
}

function isContent(value: object): value is Content {
  return value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value) ||
    Symbol.asyncIterator in value;
}

function contentResponse(exchange: Exchange, content: Content, status: number, declaredType?: string): Response {
  const type = declaredType ? withCharset(declaredType) : (content as Blob).type || "application/octet-stream";
  const headers = new Headers({ "content-type": type });
  if (Symbol.asyncIterator in content) {
    return new Response(streamFor(exchange, content, type.startsWith("text/event-stream")), { status, headers });
  }
  if (content instanceof File && content.name) headers.set("content-disposition", attachment(content.name));
  if (exchange.method === "HEAD") {
    headers.set("content-length", String(content instanceof Blob ? content.size : content.byteLength));
  }
  return new Response(content as BodyInit, { status, headers });
}
