import type { JsonSchema } from "../schema/mod.ts";

/** The version of the format of `mcp.yml`. */
export const DESCRIPTION_VERSION = 1;

/** One of the things that a method can return. */
export interface ResultDescription {
  /**
   * `value` goes through a responder, `empty` is `undefined`, `binary` is a file, bytes or a stream, `events` is
   * `sse(…)`, `redirect` is `redirect(…)`, and `response` is a `Response`, of which nothing more is known.
   */
  readonly kind: "value" | "empty" | "binary" | "events" | "redirect" | "response";
  /** Set by `reply(status, …)`. Otherwise the route decides. */
  readonly status?: number;
  /** True for an error handler's `reply` whose status is known only when it runs. It then has no `status`. */
  readonly anyStatus?: boolean;
  /** The value as JSON. It refers to named types as `#/types/<name>`, and is absent if it could not be expressed. */
  readonly schema?: JsonSchema;
}

/** What the source says about an action, a filter or an error handler. */
export interface MethodDescription {
  /** The doc comment, without its tags. */
  readonly doc?: string;
  /** The text of each `@param`, by the argument's key. */
  readonly params?: Readonly<Record<string, string>>;
  /** The text of `@deprecated`, which may be empty. */
  readonly deprecated?: string;
  /** What an action or an error handler can answer with. */
  readonly returns?: readonly ResultDescription[];
  /** Why a part of the return type is missing from `returns`, if one is. A strict app does not run such a method. */
  readonly undescribed?: string;
}

/** What the source says about a controller. Its methods include those that it inherits. */
export interface ControllerDescription {
  /** The class's doc comment, without its tags. */
  readonly doc?: string;
  /** The text of `@deprecated`, which may be empty. */
  readonly deprecated?: string;
  /** By method name. */
  readonly methods: Readonly<Record<string, MethodDescription>>;
}

/** What compilation erases: doc comments and return types. This is the content of `mcp.yml`. */
export interface Description {
  /** The version of the format. */
  readonly version: number;
  /** By controller name, such as `rooms`. */
  readonly controllers: Readonly<Record<string, ControllerDescription>>;
  /** The named types that results refer to. */
  readonly types: Readonly<Record<string, JsonSchema>>;
}

/** Finds what a description says about one method. */
export function describedMethod(
  description: Description,
  controller: { readonly name: string },
  method: string,
): MethodDescription | undefined {
  const methods = description.controllers[controller.name]?.methods;
  return methods && Object.hasOwn(methods, method) ? methods[method] : undefined;
}
