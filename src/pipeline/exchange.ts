import { HttpError } from "../http/errors.ts";
import { Fields } from "../http/fields.ts";
import { type Forwarding, resolveForwarding } from "../http/proxy.ts";
import { PendingResponse } from "../http/response-settings.ts";
import { OpenSession } from "../http/session.ts";
import type { ServerSocket } from "../http/socket.ts";
import { logError } from "../logger.ts";
import { decodeSegment } from "../params/param-reader.ts";
import type { ActionInfo } from "../routing/table.ts";
import type { Settings } from "../settings.ts";
import type { Call } from "./call.ts";
import { Context, type RequestContext } from "./context.ts";
import type { Host, RunInContext } from "./host.ts";
import { InnerRequest } from "./inner-request.ts";

const NONE: readonly string[] = [];
// What a URL parser would resolve or cut off. Deno hands over the request line as it came.
const NEEDS_PARSING = /\/\.|\/%2e|[\\#]/i;
const ENDS_HOST = /[/?#\\]/;

/** One request on its way through the app. Whatever a request may not need is made when it is first asked for. */
export class Exchange {
  readonly settings: Settings;
  readonly host: Host;
  readonly info: unknown;
  /** Set for an in-process request. */
  readonly call: Call | undefined;
  /** Set for an in-process request that names its action, and so brings its values as JSON. */
  readonly pinned: InnerRequest | undefined;
  method: string;
  action: ActionInfo | undefined;
  captures: readonly string[] = NONE;
  captureNames: readonly string[] = NONE;
  requestId: string | undefined;
  notModified = false;
  /** True once a controller has read the session or the cookies, which makes its response personal. */
  readsCookies = false;
  /** Set once a socket route has admitted the request. */
  onSocket: ((socket: ServerSocket) => void) | undefined;
  /** The async context that the action ran in, if its socket or stream needs that later. */
  inActionContext: RunInContext | undefined;
  /** The response settings, if anything has asked for them. */
  pendingResponse: PendingResponse | undefined;
  /** The session, if anything has asked for it. */
  openSession: OpenSession | undefined;

  readonly #received: Request | undefined;
  readonly #inner: InnerRequest | undefined;
  #request: Request | undefined;
  #headers: Headers | undefined;
  #rawUrl: string | undefined;
  #accept: string | null | undefined;
  #hostHeader: string | null | undefined;
  #query: Fields | undefined;
  #url: URL | undefined;
  #forwarding: Forwarding | undefined;
  #abort: AbortController | undefined;
  #aborted = false;
  /** The requests that middleware has passed on, by its depth. */
  #passed: Request[] | undefined;
  #signal: AbortSignal | undefined;

  constructor(settings: Settings, host: Host, info: unknown, request: Request | undefined, call?: Call) {
    this.settings = settings;
    this.host = host;
    this.info = info;
    this.call = call;
    this.#request = this.#received = request;
    this.#inner = call && new InnerRequest(call, this);
    this.pinned = typeof call?.target === "object" ? this.#inner : undefined;
    this.method = request ? request.method : this.#inner!.method;
    this.requestId = call?.parent.requestId;
  }

  get request(): Request {
    return this.#request ??= this.#inner!.build();
  }

  /** Takes the request that middleware passed on. */
  set request(request: Request) {
    if (request === this.#request) return;
    this.#request = request;
    this.method = request.method;
    this.#headers = this.#accept = this.#hostHeader = undefined;
    this.#rawUrl =
      this.#query =
      this.#url =
        undefined;
  }

  /** False until something asks for an in-process request's `Request`. */
  get hasRequest(): boolean {
    return this.#request !== undefined;
  }

  /** The request as the server gave it, whatever middleware has passed on since. */
  get received(): Request {
    return this.#received ?? this.request;
  }

  get rawUrl(): string {
    return this.#rawUrl ??= this.#absoluteUrl();
  }

  header(lowerCaseName: string): string | null {
    if (!this.#request) return this.#inner!.header(lowerCaseName);
    return (this.#headers ??= this.#request.headers).get(lowerCaseName);
  }

  get accept(): string | null {
    return this.#accept === undefined ? this.#accept = this.header("accept") : this.#accept;
  }

  get hostHeader(): string | null {
    return this.#hostHeader ??= this.header("host");
  }

  /** The path, still encoded. */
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

  get params(): Record<string, string | undefined> {
    if (this.pinned) return this.pinned.pathParams();
    const { captureNames: names } = this;
    return Object.fromEntries(this.captures.map((text, at) => [names[at], decodeSegment(names[at], text)]));
  }

  /** The URL as the client wrote it. */
  get url(): URL {
    if (this.#url) return this.#url;
    const { protocol, host, pathname, search } = parseUrl(this.rawUrl);
    const { publicUrl, publicPath } = this.settings;
    const seen = this.#seenByProxy();
    const base = publicUrl
      ? publicUrl.origin + publicPath
      : `${seen.protocol ?? protocol.slice(0, -1)}://${seen.host ?? host}`;
    return this.#url = parseUrl(base + pathname + search);
  }

  /** True if the client used HTTPS. A trusted proxy knows that better than `publicUrl`, which holds for any request. */
  get isSecure(): boolean {
    const { protocol } = this.#seenByProxy();
    return protocol ? protocol === "https" : this.url.protocol === "https:";
  }

  get clientIp(): string | undefined {
    return this.#seenByProxy().address;
  }

  /** Takes a request from the middleware at this depth, and forgets those of any earlier attempt. */
  passOn(request: Request, depth: number): void {
    if (request === this.#request && !this.#passed) return;
    (this.#passed ??= []).splice(depth, Infinity);
    if (request !== this.#received) this.#passed[depth] = request;
    this.#signal = undefined;
    this.request = request;
  }

  /** Fires when the client leaves, or with the signal of a request that middleware passed on. */
  get signal(): AbortSignal {
    if (!this.#passed) return this.disconnected;
    if (this.#signal) return this.#signal;
    const abort = new AbortController();
    for (const { signal } of Object.values(this.#passed)) {
      // A copy of the request has its signal too, which Deno may fire after a success.
      const follow = () => this.#received?.signal.aborted || abort.abort(signal.reason);
      if (signal.aborted) follow();
      else signal.addEventListener("abort", follow, { once: true });
    }
    return this.#signal = AbortSignal.any([this.disconnected, abort.signal]);
  }

  /** Fires when nobody will read the response. */
  get disconnected(): AbortSignal {
    if (this.#abort) return this.#abort.signal;
    const abort = this.#abort = new AbortController();
    const source = this.call ? this.call.signal() : this.host.disconnectSignal(this.received, this.info);
    if (this.#aborted || source.aborted) abort.abort(source.reason);
    else source.addEventListener("abort", () => abort.abort(source.reason), { once: true });
    return abort.signal;
  }

  /** Fires `signal`, because nobody will read the rest of the response. */
  abort(): void {
    this.#aborted = true;
    this.#abort?.abort();
  }

  get response(): PendingResponse {
    return this.pendingResponse ??= new PendingResponse(this);
  }

  get session(): OpenSession {
    this.readsCookies = true;
    return this.openSession ??= new OpenSession(this);
  }

  get context(): RequestContext {
    return new Context(this);
  }

  /** Forgets what a controller set, for middleware that passes the request on a second time. */
  restart(): void {
    this.pendingResponse =
      this.openSession =
      this.onSocket =
      this.inActionContext =
        undefined;
    this.notModified = false;
  }

  /** Logs an error that nothing handled. */
  report(error: unknown): void {
    // Work that stops because its client has left has not failed.
    if (this.#abort?.signal.aborted && (error as Error)?.name === "AbortError") return;
    const { action, requestId } = this;
    const place = action ? `${action.controller.className}.${action.name}` : "a request";
    // A client may have chosen the id, which must not start a line.
    const id = requestId ? ` (${JSON.stringify(requestId)})` : "";
    logError(this.settings.logger, `Unhandled error in ${place}${id}`, error);
  }

  #absoluteUrl(): string {
    const { url } = this.request;
    // Bun gives a bare path if the host is malformed, or absent as in an HTTP/1.0 health check.
    if (url[0] === "/") return this.hostHeader === null ? `http://localhost${url}` : refuseHost();
    return this.host.trustsHost && ENDS_HOST.test(this.hostHeader ?? "") ? refuseHost() : url;
  }

  #seenByProxy(): Forwarding {
    if (this.call) return this.call.parent.#seenByProxy();
    const { received } = this;
    return this.#forwarding ??= resolveForwarding(
      this.host.peerAddress(received, this.info),
      (name) => received.headers.get(name),
      this.settings.trustsProxy,
    );
  }
}

function parseUrl(text: string): URL {
  return URL.parse(text) ?? refuseHost();
}

function refuseHost(): never {
  throw new HttpError(400, "The request's host is not valid");
}
