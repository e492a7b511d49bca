import type { RouteSpec, Verb } from "../core/mod.ts";
import type { Reply, ServerSocket } from "../http/mod.ts";
import type { Infer } from "../schema/mod.ts";
import { checkOptions, is } from "../util/mod.ts";
import { checkCalled, declare, declaring, defaultControllerName } from "./declarations.ts";
import type { ControllerDecorator, Exactly, MethodDecorator, NoSpec, RouteArgs } from "./signatures.ts";

type Digit = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9;
type NumberIn<Text> = Text extends `${infer Value extends number}` ? Value : never;
/** The statuses whose content a `response` schema does not describe. */
type OtherStatus = NumberIn<`20${Exclude<Digit, 0 | 1>}` | `${3 | 4 | 5}${Digit}${Digit}`>;

type Fitting<Value> = Value | Reply<number, Value | undefined> | Reply<OtherStatus, unknown> | Response;

/** @internal */
type RouteResult<Spec> = Spec extends { readonly response: infer Schema }
  ? Fitting<Infer<Schema>> | PromiseLike<Fitting<Infer<Schema>>>
  : unknown;

/** Makes the decorator for a route. The method must fit the path and the spec, or it does not compile. */
export type RouteDecorator = <const Path extends string, const Spec extends RouteSpec = NoSpec>(
  path: Path,
  spec?: Exactly<Spec, RouteSpec>,
) => MethodDecorator<RouteArgs<Path, Spec>, RouteResult<Spec>>;

function routeDecorator(verb: Verb): RouteDecorator {
  const name = verb[0] + verb.slice(1).toLowerCase();
  return function (path, spec) {
    checkCalled(name, arguments);
    return declaring({ type: "action", kind: "route", verb, path, spec: spec ?? {} });
  };
}

/** Answers GET and HEAD at a path below the controller's base. */
export const Get: RouteDecorator = routeDecorator("GET");
/** Answers POST at a path below the controller's base. */
export const Post: RouteDecorator = routeDecorator("POST");
/** Answers PUT at a path below the controller's base. */
export const Put: RouteDecorator = routeDecorator("PUT");
/** Answers PATCH at a path below the controller's base. */
export const Patch: RouteDecorator = routeDecorator("PATCH");
/** Answers DELETE at a path below the controller's base. */
export const Delete: RouteDecorator = routeDecorator("DELETE");
/** Answers OPTIONS at a path below the controller's base. */
export const Options: RouteDecorator = routeDecorator("OPTIONS");

/** Accepts WebSockets. Filters and params come before the upgrade, and the method then gets `(args, socket)`. */
export function Socket<const Path extends string, const Spec extends Pick<RouteSpec, "params" | "meta"> = NoSpec>(
  path: Path,
  spec?: Exactly<Spec, Pick<RouteSpec, "params" | "meta">>,
): MethodDecorator<RouteArgs<Path, Spec>, unknown, [socket: ServerSocket]> {
  checkCalled("Socket", arguments);
  return declaring({ type: "action", kind: "socket", verb: "GET", path, spec: spec ?? {} });
}

/**
 * Sets the prefix of a controller's routes, and its name in OpenAPI and MCP. The default name is the class's, in snake
 * case and without a trailing `Controller`.
 */
export function Base(path: string, options: { readonly name?: string } = {}): ControllerDecorator {
  checkCalled("Base", arguments);
  checkOptions("@Base", options, { name: is.text });
  return (target, context) => {
    const name = options.name ?? defaultControllerName(context?.name ?? "");
    declare(context, { type: "base", path, name }, target);
  };
}
