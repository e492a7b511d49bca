import {
  decodeSegment,
  Fields,
  type Forwarding,
  HttpError,
  OpenSession,
  PendingResponse,
  resolveForwarding,
  type ServerSocket,
} from "../http/mod.ts";
import { logError, type Logger, type MaybePromise } from "../util/mod.ts";
import type { RunInContext, ServerAdapter } from "./adapter.ts";
import type { Caller } from "./caller.ts";
import type { CallLabel, RequestContext } from "./middleware.ts";
import type { Observation } from "./observation.ts";
import type { Settings } from "./settings.ts";
import type { ActionInfo } from "./table.ts";
import type { Deadline } from "./timeout.ts";

const NONE: readonly string[] = [];
// What a URL parser would resolve or cut off. Deno hands over the request line as it came.
const NEEDS_PARSING = /\/\.|\/%2e|[\\#]/i;
const ENDS_HOST = /[/?#\\]/;

/** The state of one request. Whatever a request may not need is made when it is first asked for. */
export class Context {
  readonly settings: Settings;
  readonly adapter: ServerAdapter;
  /** What the server passed to its handler beside the request. */
  readonly connection: unknown;
  /** Set for an in-process request, which is a `CallContext`. */
  readonly call: { readonly label: CallLabel; skipped: boolean } | undefined;
  method: string;
  requestId: string | undefined;

  /** The body, once it has been read whole. */
  bodyBytes: Promise<Uint8Array> | undefined;

  /** The values of context keys. */
  slots: Map<object, unknown> | undefined;

  // Set by routing.
  deadline: Deadline | undefined;
  action: ActionInfo | undefined;
  captures: readonly string[] = NONE;
  captureNames: readonly string[] = NONE;

  // Set by guards.
  caller: Caller | undefined;
  /** The name of the scheme that admitted the caller, unique in the app. */
  scheme: string | undefined;
  /** The request headers that the guards read, for `Vary`. */
  guardedBy: readonly string[] | undefined;
  /** Told the status of the route's response, which waits for them. */
  onStatus: ((status: number) => MaybePromise<void>)[] | undefined;

  /** The last error that was answered, whether by `@Rescue` or as a problem document. */
  error: unknown;
  /** The call that this request is, or works for, in an app with observers. */
  observation: Observation | undefined;
  /** True once a response has been given a stream for its body. */
  isStreamed = false;

  /** The answer, once it is a copy whose headers can be changed, so that it is not copied again. */
  edited: object | undefined;

  // Set by the controller, and applied to its response.
  pendingResponse: PendingResponse | undefined;
  openSession: OpenSession | undefined;
  readsCookies = false;
  notModified = false;
  /** Set once a socket route has admitted the request. */
  onSocket: ((socket: ServerSocket) => void) | undefined;
  /** The async context that the action ran in, if its socket or stream needs that later. */
  inActionContext: RunInContext | undefined;

  /** The request as the server gave it, whatever middleware has passed on since. */
  readonly received: Request | undefined;
  /** The requests that middleware has passed on in its place, by the middleware's depth. */
  #passed: Request[] | undefined;
  #request: Request | undefined;
  #headers: Headers | undefined;
  #rawUrl: string | undefined;
  #accept: string | null | undefined;
  #hostHeader: string | null | undefined;
  #query: Fields | undefined;
  #url: URL | undefined;
  #forwarding: Forwarding | undefined;
  #signal: AbortSignal | undefined;
  #disconnect: AbortController | undefined;
  #view: RequestContext | undefined;
  #isAbandoned = false;

  constructor(settings: Settings, adapter: ServerAdapter, connection: unknown, request: Request | undefined) {
    this.settings = settings;
    this.adapter = adapter;
    this.connection = connection;
    this.#request = this.received = request;
    this.method = request?.method ?? "GET";
  }

  get request(): Request {
    return this.#request!;
  }

  /** Replaces the request, and forgets all that was read from the last one. */
  set request(request: Request) {
    if (request === this.#request) return;
    this.#request = request;
    this.method = request.method;
    this.#headers = this.#accept = this.#hostHeader = undefined;
    this.#rawUrl = this.bodyBytes = undefined;
    this.#query = this.#url = undefined;
  }

  /** Takes the request that the middleware at this depth passes on, in place of those of any earlier attempt. */
  passOn(request: Request, depth: number): void {
    if (request === this.#request && !this.#passed) return;
    (this.#passed ??= []).splice(depth, Infinity);
    if (request !== this.received) this.#passed[depth] = request;
    this.#signal = undefined;
    this.request = request;
  }

  /** Forgets what a controller set, for middleware that passes the request on a second time. */
  restart(): void {
    this.pendingResponse =
      this.openSession =
      this.caller =
      this.scheme =
      this.error =
        undefined;
    this.guardedBy =
      this.onSocket =
      this.inActionContext =
      this.deadline =
        undefined;
    this.notModified = false;
  }

  header(lowerCaseName: string): string | null {
    return (this.#headers ??= this.request.headers).get(lowerCaseName);
  }

  get accept(): string | null {
    return this.#accept === undefined ? this.#accept = this.header("accept") : this.#accept;
  }

  get hostHeader(): string | null {
    return this.#hostHeader ??= this.header("host");
  }

  /** The URL as the server got it. */
  get rawUrl(): string {
    if (this.#rawUrl) return this.#rawUrl;
    const { url } = this.request;
    // Bun gives a bare path if the host is malformed, or absent as in an HTTP/1.0 health check.
    if (url[0] === "/") return this.#rawUrl = this.hostHeader === null ? `http://localhost${url}` : refuseHost();
    return this.#rawUrl = this.adapter.trustsHost && ENDS_HOST.test(this.hostHeader ?? "") ? refuseHost() : url;
  }

  /** The URL as the client wrote it, by `trustProxy` and `publicUrl`. */
  get url(): URL {
    if (this.#url) return this.#url;
    const { protocol, host, pathname, search } = parseUrl(this.rawUrl);
    const { publicUrl, publicPath } = this.settings;
    const seen = this.forwarding;
    const base = publicUrl
      ? publicUrl.origin + publicPath
      : `${seen.protocol ?? protocol.slice(0, -1)}://${seen.host ?? host}`;
    return this.#url = parseUrl(base + pathname + search);
  }

  /** The path, still encoded. It is cut from the text, since parsing the URL would cost as much as the rest of a GET. */
  get path(): string {
    const url = this.rawUrl;
    const start = url.indexOf("/", url.indexOf(":") + 3);
    const end = url.indexOf("?", start);
    const path = end < 0 ? url.slice(start) : url.slice(start, end);
    return start < 0 || NEEDS_PARSING.test(path) ? parseUrl(url).pathname : path;
  }

  get query(): Fields {
    if (this.#query) return this.#query;
    const url = this.rawUrl;
    const start = url.indexOf("?") + 1 || url.length;
    const end = url.indexOf("#", start);
    return this.#query = Fields.parse(end < 0 ? url : url.slice(0, end), start, this.settings.limits.fields, "query");
  }

  /** The text of a path param, still encoded. */
  capture(name: string): string | undefined {
    const at = this.captureNames.indexOf(name);
    return at < 0 ? undefined : this.captures[at];
  }

  /** The decoded text of the path's params. */
  get params(): Record<string, string | undefined> {
    const { captureNames: names } = this;
    return Object.fromEntries(this.captures.map((text, at) => [names[at], decodeSegment(names[at], text)]));
  }

  /** The client's address, protocol and host, as the outermost trusted proxy saw them. */
  get forwarding(): Forwarding {
    const received = this.received!;
    return this.#forwarding ??= resolveForwarding(
      this.adapter.peerAddress(received, this.connection),
      (name) => received.headers.get(name),
      this.settings.trustsProxy,
    );
  }

  get clientIp(): string | undefined {
    return this.forwarding.address;
  }

  /** Fires when nobody will read the response. */
  get disconnected(): AbortSignal {
    if (this.#disconnect) return this.#disconnect.signal;
    const disconnect = this.#disconnect = new AbortController();
    const source = this.watchClient();
    if (this.#isAbandoned || source.aborted) disconnect.abort(source.reason);
    else source.addEventListener("abort", () => disconnect.abort(source.reason), { once: true });
    return disconnect.signal;
  }

  /** Fires with `disconnected`, with the signal of a request that middleware passed on, or at the route's timeout. */
  get signal(): AbortSignal {
    return this.deadline ? this.deadline.joinedWith(this.#untimedSignal) : this.#untimedSignal;
  }

  get #untimedSignal(): AbortSignal {
    if (!this.#passed) return this.disconnected;
    if (this.#signal) return this.#signal;
    const abort = new AbortController();
    for (const { signal } of Object.values(this.#passed)) {
      // A copy of the server's request has its signal too, which Deno may fire after a success.
      const follow = () => this.received?.signal.aborted || abort.abort(signal.reason);
      if (signal.aborted) follow();
      else signal.addEventListener("abort", follow, { once: true });
    }
    return this.#signal = AbortSignal.any([this.disconnected, abort.signal]);
  }

  /** Fires `disconnected`, because the rest of the response will not be read. */
  abort(): void {
    this.#isAbandoned = true;
    this.#disconnect?.abort();
  }

  /** True if the app itself has fired `disconnected`. */
  get isAbandoned(): boolean {
    return this.#isAbandoned;
  }

  get response(): PendingResponse {
    return this.pendingResponse ??= new PendingResponse(this);
  }

  get session(): OpenSession {
    this.readsCookies = true;
    return this.openSession ??= new OpenSession(this.settings.session, this.header("cookie"));
  }

  get view(): RequestContext {
    return this.#view ??= new ContextView(this);
  }

  get head(): Pick<Request, "method" | "url" | "headers"> {
    return this.request;
  }

  /** Logs an error that nothing handled, and tells the observers of the call that it belongs to. */
  report(error: unknown, observation: Observation | undefined = this.observation): void {
    // Work that stops because its client has left has not failed.
    if (this.#disconnect?.signal.aborted && (error as Error)?.name === "AbortError") return;
    observation?.noteUnhandled(error);
    const { action, requestId } = this;
    const place = action ? `${action.controller.className}.${action.name}` : "a request";
    // A client may have chosen the id, which must not start a line of its own.
    const id = requestId ? ` (${JSON.stringify(requestId)})` : "";
    logError(this.settings.logger, `Unhandled error in ${place}${id}`, error);
  }

  protected watchClient(): AbortSignal {
    return this.adapter.disconnectSignal(this.received!, this.connection);
  }
}

/** The part of a context that middleware and plain routes get. */
class ContextView implements RequestContext {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  static contextOf(view: object): Context | undefined {
    return #context in view ? view.#context : undefined;
  }

  get url(): URL {
    return this.#context.url;
  }

  get clientIp(): string | undefined {
    return this.#context.clientIp;
  }

  get signal(): AbortSignal {
    return this.#context.signal;
  }

  get params(): Record<string, string | undefined> {
    return this.#context.params;
  }

  get action(): ActionInfo | undefined {
    return this.#context.action;
  }

  get call(): CallLabel | undefined {
    return this.#context.call?.label;
  }

  get requestId(): string | undefined {
    return this.#context.requestId;
  }

  set requestId(id: string | undefined) {
    this.#context.requestId = id;
  }

  get development(): boolean {
    return this.#context.settings.development;
  }

  get logger(): Logger {
    return this.#context.settings.logger;
  }
}

/** The context behind what middleware or a plain route was given. */
export function contextBehind(view: RequestContext): Context | undefined {
  return ContextView.contextOf(Object(view));
}

function parseUrl(text: string): URL {
  return URL.parse(text) ?? refuseHost();
}

function refuseHost(): never {
  throw new HttpError(400, "The request's host is not valid");
}
