import type { TSchema } from "../schema/mod.ts";
import { andThen, checkOptions, is, isThenable, type MaybePromise } from "../util/mod.ts";
import { fetchAdapter, type ServerAdapter } from "./adapter.ts";
import type { Context } from "./context.ts";
import type { Controller } from "./controller.ts";
import type { Description } from "./description.ts";
import type { FetchHandler } from "./middleware.ts";
import { type OperationGroup, settingUp } from "./operation.ts";
import { checkSchemas } from "./params.ts";
import { pathFor } from "./path-for.ts";
import { Pipeline } from "./pipeline.ts";
import { endingOnShutdown } from "./response.ts";
import type { Settings } from "./settings.ts";
import type { ControllerInfo, RouteTable } from "./table.ts";
import { Deadline } from "./timeout.ts";

/** @internal The names of a controller's own methods. */
export type MethodName<Instance> = {
  [Key in Exclude<keyof Instance, keyof Controller>]: Instance[Key] extends (...args: never[]) => unknown ? Key : never;
}[Exclude<keyof Instance, keyof Controller>];

/** @internal A method's arguments, and the params of the base path and the filters, which its type does not show. */
type PathForArgs<Method> = Method extends (args: infer Args, ...rest: never[]) => unknown
  ? Partial<Omit<Args, "body">> & Readonly<Record<string, unknown>>
  : never;

/** Says which is meant, where an app serves a controller more than once. */
export interface InGroup {
  /** The name of its group. Those of nested groups are joined with `_`. */
  readonly group?: string | undefined;
}

/** An application. It shares nothing with any other. */
export interface App {
  /** The name that it was created with. */
  readonly name: string;
  /** The version that it was created with. */
  readonly version: string;
  /** Everything that it serves. */
  readonly table: RouteTable;
  /** Answers a request. It needs no `this`, so `export default app` works under `deno serve` and `bun run`. */
  readonly fetch: (request: Request, info?: unknown) => Response | Promise<Response>;
  /** Adds a plain route, which runs behind the middleware and is absent from OpenAPI and MCP. */
  handle(verb: string, path: string, handler: FetchHandler): void;
  /** The path and query at which clients reach an action: `app.pathFor(Rooms, "show", { id: 1 })`. */
  pathFor<Instance extends Controller, Name extends MethodName<Instance>>(
    controller: new (context: never) => Instance,
    method: Name,
    args?: PathForArgs<Instance[Name]>,
    options?: InGroup,
  ): string;
  /** The doc comments and return types, loaded at first use. If they cannot be, it warns and gives none. */
  getDescription(): Promise<Description>;
  /** Replaces the description, or with no value has it loaded again. */
  setDescription(description?: Description): void;
}

// Registered, so that an app is still understood by another copy of this release.
const PIPELINE = Symbol.for("oribi.pipeline");

/** Makes an app of operations, wherever they came from. */
export function buildApp(settings: Settings, groups: readonly OperationGroup[]): App {
  checkNames(groups);
  const checked = new Set<TSchema>();
  for (const { className, actions } of groups.map(({ info }) => info)) {
    for (const action of actions) settingUp(className, action.name, () => checkSchemas(action, checked));
  }
  const pipeline = new Pipeline(settings, groups);
  const { table, descriptions } = pipeline;

  const app: App = {
    name: settings.name,
    version: settings.version,
    table,
    fetch: pipeline.listener(fetchAdapter as ServerAdapter),
    handle(verb, path, handler): void {
      if (typeof handler !== "function") throw new TypeError("Cannot add a route: give a verb, a path and a handler");
      pipeline.mount(
        verb.toUpperCase(),
        path,
        (context) =>
          andThen(plainAnswer(context, handler), (response) => {
            if (response instanceof Response) return endingOnShutdown(context, response);
            throw new TypeError(`The handler of ${verb} ${path} returned no Response`);
          }),
      );
    },
    pathFor(controller, method, args, options): string {
      const routes = servedAs(table, controller, options)?.actions
        .filter(({ name, kind }) => name === method && kind !== "unrouted");
      if (routes?.length) return settings.publicPath + pathFor(routes, args ?? {});
      throw new TypeError(`Cannot build a path for ${controller.name}.${String(method)}: this app has no such route`);
    },
    getDescription: () => descriptions.get(),
    setDescription: (description) => descriptions.set(description),
  };
  return Object.assign(app, { [PIPELINE]: pipeline });
}

function plainAnswer(context: Context, handler: FetchHandler): MaybePromise<Response> {
  const { timeout } = context.settings;
  if (timeout === Infinity) return handler(context.request, context.view);
  const deadline = context.deadline = new Deadline(timeout);
  const response = handler(context.request, context.view);
  return isThenable(response) ? deadline.race(Promise.resolve(response), (error) => context.report(error)) : response;
}

export function pipelineOf(app: App): Pipeline {
  const pipeline = Reflect.get(Object(app), PIPELINE);
  if (!pipeline) throw new TypeError("Expected an app from createApp");
  return pipeline;
}

/** A class's entry in the table, if it has one. Throws unless `options` leaves no doubt about which is meant. */
export function servedAs(
  table: RouteTable,
  Class: ControllerInfo["class"],
  options: InGroup = {},
): ControllerInfo | undefined {
  checkOptions(Class.name, options, { group: is.text });
  const all = table.controllers.filter((info) => info.class === Class);
  const found = all.find(({ group }) => group === options.group);
  if (found || all.length === 0 || (all.length === 1 && options.group === undefined)) return found ?? all[0];
  const groups = all.flatMap(({ group }) => group === undefined ? [] : `"${group}"`).join(" or ");
  throw new TypeError(
    `Cannot tell which ${Class.name} is meant: ${groups ? `give { group } as ${groups}` : "it is in no named group"}`,
  );
}

function checkNames(groups: readonly OperationGroup[]): void {
  for (const [name, [first, second]] of Map.groupBy(groups.map(({ info }) => info), (info) => info.name)) {
    if (!second) continue;
    throw new TypeError(
      first.class === second.class
        ? `Cannot serve ${first.className} twice: list it once in "controllers", or give each of its groups a name`
        : `Cannot serve both ${first.className} and ${second.className} as "${name}": rename one with @Base(path, { name })`,
    );
  }
}
