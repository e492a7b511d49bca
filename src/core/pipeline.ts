import { editable, HttpError, mergeHeaders } from "../http/mod.ts";
import type { MaybePromise } from "../util/mod.ts";
import { fetchAdapter, type ServerAdapter } from "./adapter.ts";
import { type Call, CallContext } from "./call.ts";
import { Context } from "./context.ts";
import type { Description } from "./description.ts";
import { DescriptionStore } from "./description-store.ts";
import { OperationHandler } from "./handler.ts";
import { type InputSource, RequestSource } from "./input.ts";
import { type Middleware, seesCalls } from "./middleware.ts";
import { type Operation, type OperationGroup, settingUp } from "./operation.ts";
import { formatPattern, parsePattern } from "./pattern.ts";
import { type Refusal, type Requirement, requirementsOf } from "./policy.ts";
import { problemFor } from "./problem.ts";
import { type AnyResponse, TextResponse, toResponse } from "./response.ts";
import { Router } from "./router.ts";
import { send } from "./send.ts";
import type { Settings } from "./settings.ts";
import { resultFilters } from "./strict-results.ts";
import type { ActionInfo, RouteTable } from "./table.ts";

/** Answers the requests of one route. It never throws or rejects. */
type Route = (context: Context, source: InputSource) => MaybePromise<AnyResponse>;

/** Takes each request, from a server or from inside the process, through the middleware to its route. */
export class Pipeline {
  readonly settings: Settings;
  readonly table: RouteTable;
  readonly descriptions: DescriptionStore;
  /** What `mountMcp` and `mountOpenApi` registered, for the command line and the previewer to find. */
  readonly mounted: Map<symbol, unknown[]> = new Map();
  readonly #router = new Router<Route>();
  readonly #routes = new Map<ActionInfo, Route>();
  readonly #requirements = new Map<ActionInfo, readonly Requirement[]>();
  readonly #plainRoutes: RouteTable["plainRoutes"][number][] = [];
  /** The operations whose results are filtered by the description. */
  readonly #filtered: ActionInfo[] = [];
  /** The middleware without what is `httpOnly`. */
  readonly #callMiddleware: readonly Middleware[];

  constructor(settings: Settings, groups: readonly OperationGroup[]) {
    this.settings = settings;
    this.#callMiddleware = settings.middleware.filter(seesCalls);
    for (const { operations } of groups) for (const operation of operations) this.#add(operation);
    this.table = Object.freeze({
      controllers: Object.freeze(groups.map(({ info }) => info)),
      routes: Object.freeze([...this.#routes.keys()].filter(({ kind }) => kind !== "unrouted")),
      plainRoutes: this.#plainRoutes,
    });
    this.descriptions = new DescriptionStore(settings, this.table);
  }

  /** Loads the description of a strict app, and rejects if any route would have to refuse its requests. */
  async assertDescribed(): Promise<void> {
    for (const action of this.#filtered) resultFilters(action, await this.descriptions.get());
  }

  /** The function that a server calls for each request. It never throws or rejects. */
  listener<Connection>(
    adapter: ServerAdapter<Connection>,
  ): (request: Request, from: Connection) => MaybePromise<Response> {
    const { isolate } = adapter.asyncContext;
    return (request, connection) =>
      isolate(() => {
        const context = new Context(this.settings, adapter, connection, request);
        const response = this.#run(context, new RequestSource(context), this.settings.middleware);
        return response instanceof Promise ? response.then((ready) => send(context, ready)) : send(context, response);
      });
  }

  /** Runs an in-process request. It never throws or rejects. */
  call(call: Call): MaybePromise<AnyResponse> {
    const context = new CallContext(call);
    try {
      context.checkValues();
    } catch (error) {
      return problemFor(context, error);
    }
    return this.#run(context, context, this.#callMiddleware);
  }

  /** Every request passes here, whoever made it. */
  #run(context: Context, source: InputSource, middleware: readonly Middleware[]): MaybePromise<AnyResponse> {
    return middleware.length === 0 ? this.#route(context, source) : this.#wrap(context, source, middleware, 0);
  }

  /** Runs the middleware from `depth` on, with the route inside it. */
  async #wrap(context: Context, source: InputSource, chain: readonly Middleware[], depth: number): Promise<Response> {
    try {
      if (depth === chain.length) return forMiddleware(context, await this.#route(context, source));
      const middleware = chain[depth];
      const given = context.request;
      let inner: Response | undefined;
      const next = async (request: Request = given): Promise<Response> => {
        if (inner) context.restart();
        context.passOn(request, depth);
        return inner = await this.#wrap(context, source, chain, depth + 1);
      };
      const response = await middleware(given, next, context.view);
      if (response instanceof Response) return response === inner ? response : editable(response);
      const label = middleware.name
        ? `"${middleware.name}"`
        : `at index ${this.settings.middleware.indexOf(middleware)}`;
      throw new TypeError(`The middleware ${label} returned no Response: return what next() gives`);
    } catch (error) {
      return forMiddleware(context, await this.#answerError(context, error));
    }
  }

  #route(context: Context, source: InputSource): MaybePromise<AnyResponse> {
    try {
      const target = context instanceof CallContext ? context.target : undefined;
      const route = target ? this.#routeOfCall(context as CallContext, target) : match(this.#router, context);
      if (route) return route(context, source);
      const allow = this.#router.verbsAt(context.path).join(", ");
      throw allow ? new HttpError(405, `Use ${allow}`, { headers: { allow } }) : new HttpError(404);
    } catch (error) {
      return this.#answerError(context, error);
    }
  }

  /** A call names its route, so no value can make another run. Middleware may change the path, within that route. */
  #routeOfCall(context: CallContext, target: ActionInfo): Route {
    const route = this.#routes.get(target)!;
    if (!context.isRewritten) return route;
    let router = this.#router;
    if (target.kind === "unrouted") (router = new Router()).add(target.verb, target.segments, route, target.name);
    if (match(router, context) === route) return route;
    throw new HttpError(403, `Cannot run ${context.call.label.name}: middleware sent the request to another route`);
  }

  /** Answers an error that reached no controller, in the shape that `onError` gives it. */
  #answerError(context: Context, error: unknown): MaybePromise<AnyResponse> {
    const { onError } = this.settings;
    if (!onError || !(error instanceof HttpError)) return problemFor(context, error);
    return Promise.try(() => onError(error, context.request)).then((answer) => {
      if (!answer) return problemFor(context, error);
      const response = editable(answer);
      if (error.headers) mergeHeaders(response.headers, error.headers);
      return response;
    }).catch((second) => problemFor(context, second));
  }

  #add(operation: Operation): void {
    const { info } = operation;
    const requirements = settingUp(info.controller.className, info.name, () => requirementsOf(info, this.settings));
    if (requirements.length > 0) this.#requirements.set(info, requirements);
    // Planned at its first request, so that start-up does not pay for routes that nobody calls.
    let handler: OperationHandler | undefined;
    const route: Route = this.settings.strict && !operation.delegates
      ? this.#strictRoute(operation, requirements)
      : (context, source) =>
        (handler ??= new OperationHandler(operation, this.settings, requirements)).handle(context, source);
    this.#routes.set(info, route);
    if (info.kind === "unrouted") return;
    this.#router.add(info.verb, info.segments, route, `${info.controller.className}.${info.name}`);
  }

  /** A route that runs nothing until the description says what it may send, and is planned again if that is replaced. */
  #strictRoute(operation: Operation, requirements: readonly Requirement[]): Route {
    this.#filtered.push(operation.info);
    let planned: Description | undefined;
    let handler: OperationHandler;
    const route: Route = (context, source) => {
      const description = this.descriptions.loaded;
      if (!description) {
        return this.descriptions.get().then(() => route(context, source), (error) => problemFor(context, error));
      }
      try {
        if (description !== planned) {
          handler = new OperationHandler(
            operation,
            this.settings,
            requirements,
            resultFilters(operation.info, description),
          );
        }
        planned = description;
      } catch (error) {
        context.action = operation.info;
        return problemFor(context, error);
      }
      return handler.handle(context, source);
    };
    return route;
  }

  /** Adds a plain route: one that is no operation, and so is absent from OpenAPI and MCP. */
  mount(verb: string, path: string, answer: (context: Context) => MaybePromise<AnyResponse>): void {
    const segments = parsePattern(path);
    const route: Route = (context) => {
      if (context.call) context.call.skipped = false;
      const response = answer(context);
      return response instanceof Promise ? response.catch((error) => this.#answerError(context, error)) : response;
    };
    this.#router.add(verb, segments, route, "a plain route");
    this.#plainRoutes.push({ verb, path: formatPattern(segments) });
  }

  /** The errors with which an action's guards can refuse a request. */
  refusalsOf(action: ActionInfo): Refusal[] {
    return this.#requirements.get(action)?.flatMap(({ refusals }) => refusals) ?? [];
  }

  hasRouteAt(path: string): boolean {
    return this.#router.verbsAt(path).length > 0;
  }

  /** A context for a request that no server brought, such as a unit test's. It is routed, and nothing has run. */
  contextFor(request: Request): Context {
    const context = new Context(this.settings, fetchAdapter, undefined, request);
    const route = match(this.#router, context);
    context.action = this.table.routes.find((info) => this.#routes.get(info) === route);
    return context;
  }
}

/** Finds a request's route, and leaves the text of the path's params in the context. */
function match(router: Router<Route>, context: Context): Route | undefined {
  const captures: string[] = [];
  const found = router.find(context.method, context.path, captures);
  if (!found) return undefined;
  context.captures = captures;
  context.captureNames = found.names;
  return found.target;
}

function forMiddleware(context: Context, response: AnyResponse): Response {
  return response instanceof TextResponse ? toResponse(response, context) : editable(response);
}
