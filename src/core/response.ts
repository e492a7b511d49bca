import {
  attachment,
  type Codecs,
  discardBody,
  editable,
  EVENT_STREAM,
  type HeaderSink,
  HttpError,
  isWrite,
  JSON_TYPE,
  OCTET_STREAM,
  pickMediaType,
  PlainHeaders,
  plainToJson,
  PROBLEM_TYPE,
  Reply,
  type ResponderEntry,
  Responders,
  toJson,
  vary,
  wantedRange,
  withCharset,
} from "../http/mod.ts";
import { type Schema, schemaOf } from "../schema/mod.ts";
import { andThen, type MaybePromise } from "../util/mod.ts";
import type { Context } from "./context.ts";
import type { ResultDescription } from "./description.ts";
import { offeredTypes, valueTypes } from "./media-types.ts";
import { streamFor } from "./stream.ts";
import { type ResultFilter, takesResponseSchema } from "./strict-results.ts";
import type { ActionInfo } from "./table.ts";

type Content = Blob | ArrayBuffer | ArrayBufferView | ReadableStream | AsyncIterable<unknown>;

const NEGOTIATED_JSON = { "content-type": JSON_TYPE, vary: "Accept" };
/** For a server that has `jsonHeaders`, and so takes ready headers faster. */
let negotiatedJsonHeaders: Headers | undefined;

/** A response whose body is text. An in-process caller reads it as it is, with no `Response` built. */
export class TextResponse {
  /** All of its headers, once {@link editableAnswer} has given it some. `headers` is then unused. */
  plain: PlainHeaders | undefined;

  constructor(
    readonly status: number,
    readonly contentType: string | undefined,
    readonly text: string | null,
    /** The headers other than `Content-Type`. */
    public headers: Headers | undefined,
    /** True if the text is known to be valid JSON. */
    readonly isJson: boolean = false,
    /** True if `Accept` picked the type, which `Vary` must then say. */
    readonly isNegotiated: boolean = false,
  ) {}
}

/** What a route answers with. */
export type AnyResponse = TextResponse | Response;

/** Turns what one operation's methods return into a response. */
export class Renderer {
  readonly #action: ActionInfo;
  readonly #responders: Responders;
  /** An error is not held to the route's `produces`. */
  readonly #errorResponders: Responders;
  /** The types that the operation lists beside those of its values. `undefined` if it has no content to refuse. */
  readonly #otherTypes: readonly string[] | undefined;
  /** The type of bytes that have none of their own. */
  readonly #bytesType: string | undefined;
  /** The responder for the route's `contentType`. */
  readonly #fixed: ResponderEntry | undefined;
  readonly #schema: Schema | undefined;
  readonly #writes: boolean;
  readonly #filter: ResultFilter | undefined;

  constructor(
    { info, codecs, delegates }: { info: ActionInfo; codecs: Codecs; delegates?: boolean },
    strict: boolean,
    filter: ResultFilter | undefined,
  ) {
    this.#filter = filter;
    this.#action = info;
    this.#responders = new Responders(codecs, valueTypes(info, strict));
    this.#errorResponders = new Responders(codecs, offeredTypes(info.controller, strict));
    this.#otherTypes = otherTypes(info, strict, filter?.returns);
    this.#bytesType = info.produces?.length === 1 && !info.produces[0].endsWith("*") ? info.produces[0] : undefined;
    this.#fixed = info.contentType === undefined ? undefined : this.#responders.fixed(info.contentType);
    this.#schema = info.response && schemaOf(info.response, strict);
    this.#writes = isWrite(info.verb) && !delegates;
  }

  /** For a verb that writes, sends 406 before the action runs. A GET waits, as it may return a file or a stream. */
  checkAccept(context: Context): void {
    if (this.#writes && !this.#fixed) this.#negotiate(context.accept);
  }

  /** An `Accept` that names another of the operation's types, such as that of its errors, gets the default. */
  #negotiate(accept: string | null): ResponderEntry {
    const responder = this.#responders.pick(accept);
    if (responder) return responder;
    if (!this.#otherTypes || allowsAny(accept!, this.#otherTypes)) return this.#responders.default;
    const offered = (this.#action.produces ?? this.#responders.types).join(", ");
    throw new HttpError(406, `Accept allows none of the types on offer: ${offered}`, { headers: { vary: "Accept" } });
  }

  /** Renders what the action returned. */
  result(context: Context, result: unknown): MaybePromise<AnyResponse> {
    // An error that was returned by mistake must not pass for a success.
    if (result instanceof Error) throw result;
    if (context.notModified) {
      discardBody(result);
      return new TextResponse(304, undefined, null, undefined, false, this.#responders.varies);
    }
    const isReply = result instanceof Reply;
    let value = isReply ? result.value : result;
    const status = isReply ? result.status : context.pendingResponse?.status ?? this.#action.status;
    const chosen = context.pendingResponse?.headers.get("content-type");
    const fixed = chosen ? this.#responders.fixed(chosen) : this.#fixed;
    const passed = passThrough(context, value, status, chosen ?? this.#action.contentType, this.#bytesType);
    if (passed) return passed;

    const replied = isReply ? status : undefined;
    if (this.#schema && takesResponseSchema(this.#action, replied)) value = this.#schema.encode(value);
    else {
      if (this.#filter) value = this.#filter(value, replied);
      if (this.#schema && status! < 300) value = this.#schema.encodeIfAlike(value);
    }
    const isPlain = !this.#schema && this.#filter?.filters.mayHoldBytes === false;
    return write(
      fixed ?? this.#negotiate(context.accept),
      value,
      status ?? 200,
      !fixed && this.#responders.varies,
      isPlain,
    );
  }

  /** Renders what an error handler returned, in the default type if the client accepts none. */
  rescued(context: Context, result: unknown, declaredStatus: number, filter?: ResultFilter): MaybePromise<AnyResponse> {
    const { value, status } = result instanceof Reply ? result : { value: result, status: declaredStatus };
    const chosen = context.pendingResponse?.headers.get("content-type") ?? undefined;
    const responders = this.#errorResponders;
    const responder = chosen ? responders.fixed(chosen) : responders.pick(context.accept);
    const passed = passThrough(context, value, status, chosen);
    if (passed) return passed;
    const sent = filter ? filter(value, result instanceof Reply ? status : undefined) : value;
    return write(responder ?? responders.default, sent, status, !chosen && responders.varies);
  }
}

function write(
  responder: ResponderEntry,
  value: unknown,
  status: number,
  varies: boolean,
  isPlain = false,
): MaybePromise<AnyResponse> {
  const { type } = responder;
  if (responder.write === toJson) {
    return new TextResponse(status, type, (isPlain ? plainToJson : toJson)(value), undefined, true, varies);
  }
  return andThen(responder.write(value), (body): AnyResponse => {
    if (typeof body === "string") return new TextResponse(status, type, body, undefined, false, varies);
    return new Response(body, { status, headers: { "content-type": type, ...varies && { vary: "Accept" } } });
  });
}

/** Only a strict app knows what an action `returns`. In any other it may be anything. */
function otherTypes(action: ActionInfo, strict: boolean, returns?: readonly ResultDescription[]): string[] | undefined {
  const { controller, produces, rescues, status } = action;
  const mayReturn = (wanted: ResultDescription["kind"]) => returns?.some(({ kind }) => kind === wanted) ?? true;
  if (status === 204 || status === 205 || !produces && !mayReturn("value")) return undefined;
  return [
    PROBLEM_TYPE,
    ...produces ?? (mayReturn("binary") ? [OCTET_STREAM] : []),
    ...mayReturn("events") ? [EVENT_STREAM] : [],
    ...rescues.length > 0 ? offeredTypes(controller, strict) : [],
  ];
}

function allowsAny(accept: string, ranges: readonly string[]): boolean {
  // The library matches an offer of `image/*` with that very range, but not with `image/png`.
  const isNamed = (range: string) => range === "*/*" || accept.toLowerCase().includes(range.replace(/\*$/, ""));
  return ranges.some((range) => range.endsWith("*") ? isNamed(range) : pickMediaType(accept, [range]));
}

/** Builds the `Response`, if that has not been done. With the context, it suits the request and the server. */
export function toResponse(answer: AnyResponse, context?: Context): Response {
  if (!(answer instanceof TextResponse)) return answer;
  const { status, contentType, text, plain } = answer;
  if (plain) return new Response(text, status === 200 ? { headers: plain.values } : { status, headers: plain.values });
  // No cache ever sees the answer to an in-process call.
  const isNegotiated = answer.isNegotiated && !context?.call;
  let { headers } = answer;
  // The server cannot measure a body that it is not given.
  if (context?.method === "HEAD" && text !== null) {
    (headers ??= new Headers()).set("content-length", String(new Blob([text]).size));
  }
  if (contentType !== undefined && headers === undefined) {
    const only = plainHeaders(contentType, isNegotiated, context?.adapter.jsonHeaders);
    // The default status is left out, since a given one is converted and checked.
    return new Response(text, status === 200 ? { headers: only } : { status, headers: only });
  }
  if (contentType !== undefined) headers!.set("content-type", contentType);
  if (isNegotiated) vary(headers ??= new Headers(), "Accept");
  return new Response(text, { status, headers });
}

function plainHeaders(type: string, isNegotiated: boolean, readyJson: Headers | undefined): HeadersInit {
  if (type === JSON_TYPE && readyJson) {
    return isNegotiated ? negotiatedJsonHeaders ??= new Headers(NEGOTIATED_JSON) : readyJson;
  }
  return isNegotiated ? { "content-type": type, vary: "Accept" } : { "content-type": type };
}

/** Has an event stream that the app made end when the server closes, which it would otherwise hold up for ever. */
export function endingOnShutdown(context: Context, response: Response): Response {
  if (!response.headers.get("content-type")?.startsWith("text/event-stream") || !response.body) return response;
  const copy = editable(response);
  return new Response(streamFor(context, copy.body!, true), copy);
}

/** The response for a result that needs no responder: a `Response`, nothing, bytes or a stream. */
function passThrough(
  context: Context,
  value: unknown,
  status: number | undefined,
  type: string | undefined,
  fallbackType?: string,
): AnyResponse | undefined {
  if (status !== undefined && !(status >= 200 && status <= 599)) {
    throw new RangeError(`Cannot answer with status ${status}: use 200 to 599`);
  }
  // Most results are plain data, and are told from the rest in one step.
  const isSpecial = typeof value === "object" && value !== null && !Array.isArray(value) &&
    (value.constructor !== Object || Symbol.asyncIterator in value);
  if (isSpecial && value instanceof Response) return endingOnShutdown(context, value);
  if (value === undefined || status === 204 || status === 205 || status === 304) {
    return withoutContent(status ?? 204, value);
  }
  if (!isSpecial || !isContent(value)) return undefined;
  return contentResponse(context, value, status ?? 200, type ?? ((value as Blob).type ? undefined : fallbackType));
}

function withoutContent(status: number, unsent: unknown): TextResponse {
  discardBody(unsent);
  return new TextResponse(status, undefined, null, undefined);
}

function isContent(value: object): value is Content {
  return value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value) ||
    Symbol.asyncIterator in value;
}

function contentResponse(context: Context, content: Content, status: number, declaredType?: string): Response {
  const type = declaredType ? withCharset(declaredType) : (content as Blob).type || OCTET_STREAM;
  const headers = new Headers({ "content-type": type });
  if (Symbol.asyncIterator in content) {
    return new Response(streamFor(context, content, type.startsWith("text/event-stream")), { status, headers });
  }
  if (content instanceof File && content.name) headers.set("content-disposition", attachment(content.name));
  const size = content instanceof Blob ? content.size : content.byteLength;
  if (context.method === "HEAD") headers.set("content-length", String(size));
  const pending = context.pendingResponse?.headers;
  // An action that sets these has dealt with ranges itself.
  const takesRanges = status === 200 && !context.call && !isWrite(context.method) && !pending?.has("content-range") &&
    pending?.get("accept-ranges") !== "none";
  if (takesRanges) headers.set("accept-ranges", "bytes");
  const range = takesRanges && wantedRange(context.request, size, pending);
  if (range) {
    pending?.delete("content-length");
    headers.set("content-range", `bytes ${range.start}-${range.end}/${size}`);
    return new Response(sliceOf(content, range.start, range.end + 1), { status: 206, headers });
  }
  return new Response(content as BodyInit, { status, headers });
}

function sliceOf(content: Blob | ArrayBuffer | ArrayBufferView, start: number, end: number): BodyInit {
  if (content instanceof Blob) return content.slice(start, end);
  const { buffer, byteOffset } = ArrayBuffer.isView(content) ? content : new DataView(content);
  return new Uint8Array(buffer as ArrayBuffer, byteOffset + start, end - start);
}

/** An answer that belongs to this request alone, so that {@link headersOf} may change it. */
export function editableAnswer(context: Context, answer: AnyResponse): AnyResponse {
  if (!(answer instanceof TextResponse)) return editable(answer);
  if (answer.plain) return answer;
  if (answer.headers || context.method === "HEAD") return toResponse(answer, context);
  const { status, contentType, text, isJson, isNegotiated } = answer;
  const copy = new TextResponse(status, contentType, text, undefined, isJson, isNegotiated);
  const headers = copy.plain = new PlainHeaders();
  if (contentType !== undefined) headers.set("content-type", contentType);
  if (isNegotiated) headers.set("vary", "Accept");
  return copy;
}

export function headersOf(answer: AnyResponse): HeaderSink {
  return (answer as TextResponse).plain ?? answer.headers!;
}
