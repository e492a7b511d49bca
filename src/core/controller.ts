import { entityTag, isFresh, parseCookies, type ResponseSettings, type Session, type Validators } from "../http/mod.ts";
import type { Context } from "./context.ts";
import type { ActionInfo } from "./table.ts";

/** A class that an app can serve. */
export type ControllerClass = new (context: never) => Controller;

let readContext: (controller: Controller) => Context;

/** The base of every controller. Each request gets a new instance, so fields can hold what filters find out. */
export abstract class Controller<Services = unknown> {
  readonly #context: Context;

  static {
    readContext = (controller) => controller.#context;
  }

  /** Oribi makes the instances. Prefer field initialisers, which can use `this.services`, to a constructor. */
  constructor(context: never) {
    this.#context = context;
  }

  /** The request. */
  get request(): Request {
    return this.#context.request;
  }

  /** The status, headers and cookies to send. The headers and cookies apply to errors too. */
  get response(): ResponseSettings {
    return this.#context.response;
  }

  /** The cookies that the client sent. */
  get cookies(): ReadonlyMap<string, string> {
    this.#context.readsCookies = true;
    const cookies = parseCookies(this.#context.header("cookie") ?? "");
    return new Map(Object.entries(cookies as Record<string, string>));
  }

  /** What `createApp` was given as `services`. */
  get services(): Services {
    return this.#context.settings.services as Services;
  }

  /** Fires if the client leaves before it has the whole response, at the timeout, or with a signal from middleware. */
  get signal(): AbortSignal {
    return this.#context.signal;
  }

  /** The client's address, through the proxies that `trustProxy` names. Absent where there is no connection. */
  get clientIp(): string | undefined {
    return this.#context.clientIp;
  }

  /** The id that middleware gave this request. */
  get requestId(): string | undefined {
    return this.#context.requestId;
  }

  /** The running action's entry in the route table. */
  get action(): ActionInfo {
    return this.#context.action!;
  }

  /** Opens the cookie session. It is sent back only if it changes. */
  session(): Promise<Session> {
    return this.#context.session.open();
  }

  /**
   * Sets `ETag` and `Last-Modified`, and says whether the client needs the content. If it does not, the response is
   * 304 whatever the action returns.
   */
  stale({ etag, lastModified }: Validators): boolean {
    const context = this.#context;
    const [tag, modified] = [etag === undefined ? undefined : entityTag(etag), lastModified?.toUTCString()];
    if (tag) context.response.headers.set("etag", tag);
    if (modified) context.response.headers.set("last-modified", modified);
    if (context.method !== "GET" && context.method !== "HEAD") return true;
    return !(context.notModified = isFresh(context.request.headers, tag, modified));
  }
}

export function contextOf(controller: Controller): Context {
  return readContext(controller);
}
