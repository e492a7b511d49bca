import type { ActionInfo, Controller, ControllerClass, RouteSpec, Verb } from "../core/mod.ts";
import { declare } from "./declarations.ts";

/** Any of Oribi's decorators, such as `Scopes("admin")`. */
export type AnyDecorator = (target: never, context: never) => unknown;

/** An action that is made at run time. */
export interface ActionDefinition {
  readonly name: string;
  readonly kind: ActionInfo["kind"];
  readonly verb: Verb;
  readonly path: string;
  readonly spec: RouteSpec;
  readonly decorators: readonly AnyDecorator[];
  readonly run: (this: Controller, args: Record<string, unknown>) => unknown;
}

/** Makes a controller from data, as if it were written with these decorators. It inherits as any subclass does. */
export function defineController(
  name: string,
  Parent: ControllerClass,
  decorators: readonly AnyDecorator[],
  actions: readonly ActionDefinition[],
): ControllerClass {
  const metadata = {};
  const Class = Object.defineProperties(class extends (Parent as new (context: never) => object) {}, {
    name: { value: name },
    [Symbol.for("Symbol.metadata")]: { value: metadata },
  });
  // As in source, the last decorator runs first.
  const apply = (all: readonly AnyDecorator[], target: unknown, context: object): void =>
    all.toReversed().forEach((decorator) => decorator(target as never, context as never));

  for (const { name, kind, verb, path, spec, decorators, run } of actions) {
    Object.defineProperty(Class.prototype, name, { value: run });
    const context = { kind: "method", name, metadata };
    apply(decorators, run, context);
    declare(context as never, { type: "action", kind, verb, path, spec });
  }
  const context = { kind: "class", name, metadata };
  apply(decorators, Class, context);
  declare(context as never, { type: "base", path: "/", name });
  return Class as ControllerClass;
}
