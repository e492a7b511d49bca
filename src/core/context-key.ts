import { CallContext } from "./call.ts";
import { type Context, contextBehind } from "./context.ts";
import { contextOf, Controller } from "./controller.ts";
import type { RequestContext } from "./middleware.ts";

/** A typed slot that each request has. `request` is a controller's `this`, or the context that middleware gets. */
export interface ContextKey<Value> {
  /** Sets the value for the rest of this request, and for the tool calls that it brings. */
  set(request: Controller | RequestContext, value: Value): void;
  /** The value, or `undefined` if nothing has set it. */
  get(request: Controller | RequestContext): Value | undefined;
  /** The value. If nothing has set it, this throws, and so the request fails. */
  require(request: Controller | RequestContext): Value;
}

/** Makes a slot that middleware sets, and filters and actions read. `name` is for error messages. */
export function contextKey<Value>(name?: string): ContextKey<Value> {
  const label = name === undefined ? "a context key" : `the context key "${name}"`;

  function contextFor(request: Controller | RequestContext): Context {
    const context = request instanceof Controller ? contextOf(request) : contextBehind(request);
    if (context) return context;
    throw new TypeError(`Cannot use ${label} with this: give a controller, or the third argument of middleware`);
  }

  /** A call reads what was set for the request that brought it, and never what was set for another call. */
  function slotsWithKey(context: Context): Context["slots"] {
    if (context.slots?.has(key)) return context.slots;
    return context instanceof CallContext ? slotsWithKey(context.call.parent) : undefined;
  }

  const key: ContextKey<Value> = {
    set: (request, value) => void (contextFor(request).slots ??= new Map()).set(key, value),
    get: (request) => slotsWithKey(contextFor(request))?.get(key) as Value | undefined,
    require(request): Value {
      const value = key.get(request);
      if (value !== undefined) return value;
      throw new TypeError(`Cannot read ${label}: nothing has set it, so check that its middleware covers this route`);
    },
  };
  return key;
}
