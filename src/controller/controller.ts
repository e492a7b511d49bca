import { isStale, type Validators } from "../http/conditional.ts";
import { parseCookies } from "../http/cookies.ts";
import type { ResponseSettings } from "../http/response-settings.ts";
import type { Session } from "../http/session.ts";
import type { Exchange } from "../pipeline/exchange.ts";
import type { ActionInfo } from "../routing/table.ts";

/** A class that an app can serve. */
export type ControllerClass = new (exchange: never) => Controller;

let readExchange: (controller: Controller) => Exchange;

/** The base of every controller. Each request gets a new instance, so fields can hold what filters find out. */
export abstract class Controller<Services = unknown> {
  readonly #exchange: Exchange;

  static {
    readExchange = (controller) => controller.#exchange;
  }

  /** Oribi makes the instances. Prefer field initialisers, which can use `this.services`, to a constructor. */
  constructor(exchange: never) {
    this.#exchange = exchange;
  }

  /** The request. */
  get request(): Request {
    return this.#exchange.request;
  }

  /** The status, headers and cookies to send. The headers and cookies apply to errors too. */
  get response(): ResponseSettings {
    return this.#exchange.response;
  }

  /** The cookies that the client sent. */
  get cookies(): ReadonlyMap<string, string> {
    this.#exchange.readsCookies = true;
    const cookies = parseCookies(this.#exchange.header("cookie") ?? "");
    return new Map(Object.entries(cookies as Record<string, string>));
  }

  /** What `createApp` was given as `services`. */
  get services(): Services {
    return this.#exchange.settings.services as Services;
  }

  /** Fires if the client leaves before it has the whole response, or with a signal that middleware passed on. */
  get signal(): AbortSignal {
    return this.#exchange.signal;
  }

  /** The client's address, through the proxies that `trustProxy` names. Absent where there is no connection. */
  get clientIp(): string | undefined {
    return this.#exchange.clientIp;
  }

  /** The id that middleware gave this request. */
  get requestId(): string | undefined {
    return this.#exchange.requestId;
  }

  /** The running action's entry in the route table. */
  get action(): ActionInfo {
    return this.#exchange.action!;
  }

  /** Opens the cookie session. It is sent back only if it changes. */
  session(): Promise<Session> {
    return this.#exchange.session.open();
  }

  /**
   * Sets `ETag` and `Last-Modified`, and says whether the client needs the content. If it does not, the response is
   * 304 whatever the action returns.
   */
  stale(validators: Validators): boolean {
    return isStale(this.#exchange, validators);
  }
}

export function exchangeOf(controller: Controller): Exchange {
  return readExchange(controller);
}
