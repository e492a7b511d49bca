import type { Controller, ControllerClass } from "../controller/controller.ts";
import { type ResolvedController, settingUp } from "../controller/resolve.ts";
import { HttpError } from "../http/errors.ts";
import { mergeHeaders } from "../http/response-settings.ts";
import { checkSchemas } from "../params/param.ts";
import { bareHost } from "../runtime/bare-host.ts";
import { formatPattern, parsePattern } from "../routing/pattern.ts";
import { Router } from "../routing/router.ts";
import type { ActionInfo, RouteTable } from "../routing/table.ts";
import type { TSchema } from "../schema/mod.ts";
import type { Settings } from "../settings.ts";
import { ActionHandler } from "./action-handler.ts";
import type { Call } from "./call.ts";
import { deliver, responseFor } from "./deliver.ts";
import { Exchange } from "./exchange.ts";
import { editable } from "./finish.ts";
import type { Host } from "./host.ts";
import { type Ending, ending, type MaybePromise, type Outcome } from "./outcome.ts";
import { problemFor } from "./problem.ts";
import { Responders } from "./responders.ts";

/** Never throws or rejects. */
interface Handler {
  handle<Result>(exchange: Exchange, end: Ending<Result>): MaybePromise<Result>;
}

/** Its handler is planned for the first request, so that start-up does not pay for routes that nobody calls. */
interface Route {
  readonly plan: () => Handler;
  handler: Handler | undefined;
}

const asItIs: Ending<Outcome> = (_exchange, outcome) => outcome;

/** Takes a request through the middleware to its route's handler. */
export class Engine {
  readonly settings: Settings;
  readonly table: RouteTable;
  /** Where entries leave things for each other. */
  readonly mounted: Map<symbol, unknown[]> = new Map();
  readonly #plainRoutes: RouteTable["plainRoutes"][number][] = [];
  readonly #router = new Router<Route>();
  readonly #routes = new Map<ActionInfo, Route>();

  constructor(settings: Settings, controllers: readonly ResolvedController[]) {
    this.settings = settings;
    const checked = new Set<TSchema>();
    for (const { info: { className, actions }, codecs } of controllers) {
      const responders = new Responders(codecs);
      for (const info of actions) {
        settingUp(className, info.name, () => checkSchemas(info, checked));
        const route = { plan: () => new ActionHandler(info, codecs, responders, settings), handler: undefined };
        this.#routes.set(info, route);
        if (info.kind !== "unrouted") this.#router.add(info.verb, info.segments, route, `${className}.${info.name}`);
      }
    }
    this.table = Object.freeze({
      controllers: Object.freeze(controllers.map(({ info }) => info)),
      routes: Object.freeze([...this.#routes.keys()].filter(({ kind }) => kind !== "unrouted")),
      plainRoutes: this.#plainRoutes,
    });
  }

  /** The function that a server calls for each request. It never throws or rejects. */
  listener<Info>(host: Host<Info>): (request: Request, info: Info) => MaybePromise<Response> {
    const { isolate } = host.asyncContext;
    return (request, info) => isolate(() => this.#run(new Exchange(this.settings, host, info, request), deliver));
  }

  /** Runs an in-process request. It never throws or rejects. */
  call(call: Call): MaybePromise<Outcome> {
    const exchange = new Exchange(this.settings, call.parent.host, undefined, undefined, call);
    try {
      exchange.pinned?.check();
    } catch (error) {
      return problemFor(exchange, error);
    }
    return this.#run(exchange, asItIs);
  }

  /** Adds a route that has no controller. */
  mount(verb: string, path: string, answer: (exchange: Exchange) => MaybePromise<Outcome>): void {
    const segments = parsePattern(path);
    const handle: Handler["handle"] = (exchange, end) => {
      const refuse = (error: unknown) => ending(exchange, this.#refuse(exchange, error), end);
      try {
        const outcome = answer(exchange);
        return outcome instanceof Promise
          ? outcome.then((ready) => end(exchange, ready), refuse)
          : end(exchange, outcome);
      } catch (error) {
        return refuse(error);
      }
    };
    this.#router.add(verb, segments, { plan: () => ({ handle }), handler: undefined }, "a plain route");
    this.#plainRoutes.push({ verb, path: formatPattern(segments) });
  }

  /** A controller for a request, with nothing run yet. */
  instantiate(controllerClass: ControllerClass, request: Request): Controller {
    const exchange = new Exchange(this.settings, bareHost, undefined, request);
    const routed = this.#match(exchange);
    const own = [...this.#routes].filter(([{ controller }]) => controller.class === controllerClass);
    exchange.action = (own.find(([, route]) => route === routed) ?? own[0])?.[0];
    return new controllerClass(exchange as never);
  }

  #run<Result>(exchange: Exchange, end: Ending<Result>): MaybePromise<Result> {
    if (this.settings.middleware.length === 0) return this.#route(exchange, end);
    return ending(exchange, this.#wrap(exchange, 0), end);
  }

  async #wrap(exchange: Exchange, depth: number): Promise<Response> {
    const middleware = this.settings.middleware[depth];
    try {
      if (!middleware) return responseFor(exchange, await this.#route(exchange, asItIs));
      let inner: Response | undefined;
      const next = async (request: Request = exchange.request): Promise<Response> => {
        if (inner) exchange.restart();
        exchange.passOn(request, depth);
        return inner = await this.#wrap(exchange, depth + 1);
      };
      const response = await middleware(exchange.request, next, exchange.context);
      if (response instanceof Response) return response === inner ? response : editable(response);
      throw new TypeError(
        `The middleware ${middleware.name ? `"${middleware.name}"` : `at index ${depth}`} returned no Response: ` +
          "return what next() gives",
      );
    } catch (error) {
      return responseFor(exchange, await this.#refuse(exchange, error));
    }
  }

  #route<Result>(exchange: Exchange, end: Ending<Result>): MaybePromise<Result> {
    try {
      const route = exchange.pinned ? this.#routes.get(exchange.call!.target as ActionInfo) : this.#match(exchange);
      if (route) return (route.handler ??= route.plan()).handle(exchange, end);
      const allow = this.#router.verbsAt(exchange.path).join(", ");
      throw allow ? new HttpError(405, `Use ${allow}`, { headers: { allow } }) : new HttpError(404);
    } catch (error) {
      return ending(exchange, this.#refuse(exchange, error), end);
    }
  }

  #match(exchange: Exchange): Route | undefined {
    const captures: string[] = [];
    const match = this.#router.find(exchange.method, exchange.path, captures);
    if (!match) return undefined;
    exchange.captures = captures;
    exchange.captureNames = match.names;
    return match.target;
  }

  /** Answers an error that has no controller. */
  #refuse(exchange: Exchange, error: unknown): MaybePromise<Outcome> {
    const { onError } = this.settings;
    return onError && error instanceof HttpError ? reshape(exchange, error, onError) : problemFor(exchange, error);
  }
}

async function reshape(exchange: Exchange, error: HttpError, onError: Settings["onError"]): Promise<Outcome> {
  try {
    const answer = await onError!(error, exchange.request);
    if (!answer) return problemFor(exchange, error);
    const response = editable(answer);
    if (error.headers) mergeHeaders(response.headers, error.headers);
    return response;
  } catch (second) {
    return problemFor(exchange, second);
  }
}
