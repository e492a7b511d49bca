import type { ErrorClass, FilterInfo, Params } from "../core/mod.ts";
import { checkOptions, is } from "../util/mod.ts";
import { checkCalled, declaring, type Scope } from "./declarations.ts";
import type { Args, ControllerDecorator, Exactly, Fitted, MethodDecorator, NoSpec } from "./signatures.ts";

/** Where a filter applies, and what it reads. */
export interface FilterSpec extends Scope {
  /** The filter's own params, which show in OpenAPI and MCP like the action's. */
  readonly params?: Params;
}

/** How an error is answered. */
export interface RescueSpec {
  /** The status of the response, unless the handler returns a `Response` or a `reply`. */
  readonly status: number;
  /** The handler's own params. */
  readonly params?: Params;
}

/** @internal */
type FilterResult = void | Response | PromiseLike<void | Response>;

function filter(kind: FilterInfo["kind"], { params, ...scope }: FilterSpec = {}): ReturnType<typeof declaring> {
  return declaring({ type: "filter", kind, scope, params });
}

/** Runs a method before the action's params and body are read. To refuse, return a `Response` or throw `HttpError`. */
export function Before<const Spec extends FilterSpec = NoSpec>(
  spec?: Exactly<Spec, FilterSpec>,
): MethodDecorator<Args<Spec>, FilterResult> {
  checkCalled("Before", arguments);
  return filter("before", spec);
}

/** Wraps the action in a method `(args, next)`. `next()` rejects with the action's error, before any `@Rescue` runs. */
export function Around<const Spec extends FilterSpec = NoSpec>(
  spec?: Exactly<Spec, FilterSpec>,
): MethodDecorator<Args<Spec>, FilterResult, [next: () => Promise<void>]> {
  checkCalled("Around", arguments);
  return filter("around", spec);
}

/** Runs a method after the action has succeeded. It can change `this.response`, or return another `Response`. */
export function After<const Spec extends FilterSpec = NoSpec>(
  spec?: Exactly<Spec, FilterSpec>,
): MethodDecorator<Args<Spec>, FilterResult> {
  checkCalled("After", arguments);
  return filter("after", spec);
}

/** Drops an inherited filter, named by its method, from this controller and those that extend it. */
export function Skip(filter: string, scope: Scope = {}): ControllerDecorator {
  checkCalled("Skip", arguments);
  // Anything but an object would spread to no scope, and so skip the filter for every action.
  checkOptions("@Skip", scope, { only: is.anything, except: is.anything });
  return declaring({ type: "skip", filter, scope: { ...scope } });
}

/** Redirects plain HTTP to HTTPS, keeping the path, the query and the verb. */
export function ForceTls(scope: Scope = {}): ControllerDecorator {
  checkCalled("ForceTls", arguments);
  return declaring({ type: "forceTls", scope: { ...scope } });
}

/**
 * Answers an error from an action or a filter with a method `(error, args)`. The handler of the nearest error class
 * wins, then that of the nearest controller.
 */
export function Rescue<Thrown extends Error, const Spec extends RescueSpec>(
  errorClass: ErrorClass<Thrown>,
  spec: Exactly<Spec, RescueSpec>,
): <Method extends (error: Thrown, args: never) => unknown>(
  method: Fitted<Method, Args<Spec>, (error: Thrown, args: Args<Spec>) => unknown, Parameters<Method>[1]>,
  context: ClassMethodDecoratorContext,
) => void {
  checkCalled("Rescue", arguments);
  if (typeof errorClass !== "function" || !errorClass.prototype) {
    throw new TypeError(`Cannot rescue ${String(errorClass)}: give a class of errors, and look for a circular import`);
  }
  checkOptions("@Rescue", spec ?? {}, { status: is.anything, params: is.object });
  return declaring({ type: "rescue", errorClass, status: spec?.status, params: spec?.params });
}
