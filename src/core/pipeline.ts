import { HttpError } from "../http/mod.ts";
import type { MaybePromise } from "../util/mod.ts";
import { fetchAdapter, type ServerAdapter } from "./adapter.ts";
import { type Call, CallContext } from "./call.ts";
import { answerError, type Chain, chainOf, type Route, runChain } from "./chain.ts";
import { Context } from "./context.ts";
import type { Description } from "./description.ts";
import { DescriptionStore } from "./description-store.ts";
import { OperationHandler } from "./handler.ts";
import { type InputSource, RequestSource } from "./input.ts";
import { groupMiddlewareOf } from "./middleware.ts";
import { type FindRoute, observeCall, observeRequest, type RouteName } from "./observe.ts";
import { type Operation, type OperationGroup, settingUp } from "./operation.ts";
import { formatPattern, parsePattern } from "./pattern.ts";
import { type Refusal, type Requirement, requirementsOf } from "./policy.ts";
import { problemFor } from "./problem.ts";
import type { AnyResponse } from "./response.ts";
import { relayedOf } from "./relayed.ts";
import { Router } from "./router.ts";
import { send } from "./send.ts";
import type { Settings } from "./settings.ts";
import { resultFilters } from "./strict-results.ts";
import type { ActionInfo, ControllerInfo, RouteTable } from "./table.ts";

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
  readonly #chain: Chain;
  /** The middleware of the routes that are in groups that have any. */
  readonly #groupChains = new Map<Route, Chain>();
  /** Filled only in an app with observers. */
  readonly #routeNames = new Map<Route | undefined, RouteName>();
  readonly #findRoute: FindRoute = (method, path) => this.#routeNames.get(this.#router.find(method, path, [])?.target);

  constructor(settings: Settings, groups: readonly OperationGroup[]) {
    this.settings = settings;
    this.#chain = chainOf(settings.middleware, 0, (context, source) => this.#route(context, source));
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
    const isObserved = this.settings.observers.length > 0;
    return (request, connection) =>
      isolate(() => {
        const context = new Context(this.settings, adapter, connection, request);
        if (!isObserved) return this.#answerRequest(context);
        return observeRequest(context, this.#findRoute, () => this.#answerRequest(context));
      });
  }

  #answerRequest(context: Context): MaybePromise<Response> {
    const response = runChain(context, new RequestSource(context), this.#chain);
    return response instanceof Promise ? response.then((ready) => send(context, ready)) : send(context, response);
  }

  /** Runs an in-process request. It never throws or rejects. */
  call(call: Call): MaybePromise<AnyResponse> {
    const context = new CallContext(call);
    if (this.settings.observers.length === 0) return this.#answerCall(context);
    return observeCall(context, this.#findRoute, () => this.#answerCall(context));
  }

  #answerCall(context: CallContext): MaybePromise<AnyResponse> {
    try {
      context.checkValues();
    } catch (error) {
      return problemFor(context, error);
    }
    return runChain(context, context, this.#chain);
  }

  #route(context: Context, source: InputSource): MaybePromise<AnyResponse> {
    try {
      const route = this.#routeOf(context);
      return route ? route(context, source) : this.#refuseUnrouted(context, source);
    } catch (error) {
      return answerError(context, error);
    }
  }

  #routeOf(context: Context): Route | undefined {
    const target = context instanceof CallContext ? context.target : undefined;
    return target ? this.#routeOfCall(context as CallContext, target) : match(this.#router, context);
  }

  /** A 405 passes through the middleware of its path's group, so that `cors` there can answer a preflight request. */
  #refuseUnrouted(context: Context, source: InputSource): MaybePromise<AnyResponse> {
    const verbs = this.#router.verbsAt(context.path);
    if (verbs.length === 0) throw new HttpError(404);
    const allow = verbs.join(", ");
    const inner: Route = () => answerError(context, new HttpError(405, `Use ${allow}`, { headers: { allow } }));
    const asked = context.header("access-control-request-method");
    const nearest = this.#router.find(verbs.find((verb) => verb === asked) ?? verbs[0], context.path, [])!;
    const chain = this.#groupChains.get(nearest.target);
    return chain ? runChain(context, source, { ...chain, inner }) : inner(context, source);
  }

  /** Puts a route inside the middleware of its controller's groups, which may change the path within that route. */
  #inGroups(route: Route, controller: ControllerInfo | undefined, action?: ActionInfo): Route {
    const middleware = controller ? groupMiddlewareOf(controller) : [];
    if (middleware.length === 0) return route;
    const chain = chainOf(middleware, this.settings.middleware.length, (context, source) => {
      if (this.#routeOf(context) === wrapped) return route(context, source);
      throw new HttpError(403, "The middleware of a group sent the request to another route");
    });
    const wrapped: Route = (context, source) => {
      context.action = action;
      return runChain(context, source, chain);
    };
    this.#groupChains.set(wrapped, chain);
    return wrapped;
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

  #add(operation: Operation): void {
    const { info } = operation;
    const requirements = settingUp(info.controller.className, info.name, () => requirementsOf(info, this.settings));
    if (requirements.length > 0) this.#requirements.set(info, requirements);
    // Planned at its first request, so that start-up does not pay for routes that nobody calls.
    let handler: OperationHandler | undefined;
    const handle: Route = this.settings.strict && !operation.delegates && !relayedOf(info.controller)
      ? this.#strictRoute(operation, requirements)
      : (context, source) =>
        (handler ??= new OperationHandler(operation, this.settings, requirements)).handle(context, source);
    const route = this.#inGroups(handle, info.controller, info);
    this.#routes.set(info, route);
    if (info.kind === "unrouted") return;
    this.#router.add(info.verb, info.segments, route, `${info.controller.className}.${info.name}`);
    if (this.settings.observers.length > 0) {
      this.#routeNames.set(route, { verb: info.verb, path: info.path, action: info });
    }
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

  /** Adds a plain route: one that is no operation, and so is absent from OpenAPI and MCP. It joins the groups of `beside`. */
  mount(
    verb: string,
    path: string,
    answer: (context: Context) => MaybePromise<AnyResponse>,
    beside?: ControllerInfo,
  ): void {
    const segments = parsePattern(path);
    const route: Route = (context) => {
      if (context.call) context.call.skipped = false;
      const response = answer(context);
      return response instanceof Promise ? response.catch((error) => answerError(context, error)) : response;
    };
    const mounted = this.#inGroups(route, beside);
    this.#router.add(verb, segments, mounted, "a plain route");
    this.#plainRoutes.push({ verb, path: formatPattern(segments) });
    if (this.settings.observers.length > 0) this.#routeNames.set(mounted, this.#plainRoutes.at(-1)!);
  }

  /** The errors with which an action's guards or its timeout can refuse a request. */
  refusalsOf(action: ActionInfo): Refusal[] {
    const refusals = this.#requirements.get(action)?.flatMap(({ refusals }) => refusals) ?? [];
    const timeout = action.timeout ?? this.settings.timeout;
    if (timeout < Infinity) refusals.push({ status: 503, description: `The request took longer than ${timeout} ms` });
    return refusals;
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
