import type { ActionInfo, Annotation, ErrorClass, FilterInfo, Params, RouteSpec, Verb } from "../core/mod.ts";
import type { ParserEntry, ResponderEntry } from "../http/mod.ts";
import { snakeCase } from "../util/mod.ts";

/** The actions that a filter or a rule applies to, by method name. With neither list, it applies to all. */
export interface Scope {
  /** Applies to these actions alone. */
  readonly only?: readonly string[];
  /** Applies to all actions but these. */
  readonly except?: readonly string[];
}

/** What one decorator said. */
export type Statement =
  | { type: "base"; path: string; name: string }
  | { type: "action"; kind: ActionInfo["kind"]; verb: Verb; path: string; spec: RouteSpec }
  | { type: "filter"; kind: FilterInfo["kind"]; scope: Scope; params: Params | undefined }
  | { type: "skip"; filter: string; scope: Scope }
  | { type: "rescue"; errorClass: ErrorClass; status: number; params: Params | undefined }
  | { type: "forceTls"; scope: Scope }
  | { type: "responder"; entry: ResponderEntry; isDefault: boolean }
  | { type: "parser"; entry: ParserEntry; isDefault: boolean }
  | { type: "annotation"; annotation: Annotation };

/** A statement, with the method that it is about. That is `""` for the class. */
export type Declaration<Type = Statement["type"]> = Extract<Statement, { type: Type }> & { method: string };

type Context = ClassDecoratorContext | ClassMethodDecoratorContext;

// Registered, so that controllers built with another copy of this package are still understood.
const DECLARATIONS = Symbol.for("oribi.declarations");

export function declare(context: Context, statement: Statement, target?: unknown): void {
  if (typeof context !== "object") throw legacyDecoratorError(context, target);
  if (context.kind !== "class" && (context.kind !== "method" || context.static || context.private)) {
    throw new TypeError(`Cannot decorate "${String(context.name)}": make it a public instance method`);
  }
  const method = context.kind === "class" ? "" : String(context.name);
  const metadata = context.metadata as Record<symbol, Declaration[]>;
  // The metadata inherits from the superclass's, whose list must stay as it is.
  if (!Object.hasOwn(metadata, DECLARATIONS)) metadata[DECLARATIONS] = [];
  const declarations = metadata[DECLARATIONS];
  // The decorators of one member run bottom up, and the list is in source order.
  const position = declarations.findLastIndex((earlier) => earlier.method !== method) + 1;
  declarations.splice(position, 0, { ...statement, method });
}

/** Refuses `@Before` for `@Before()`. Neither runtime checks types as it runs, and the filter would guard nothing. */
export function checkCalled(name: string, args: IArguments): void {
  if (typeof args[1]?.addInitializer !== "function") return;
  throw new TypeError(`Cannot decorate "${String(args[1].name)}": write @${name}(…) with parentheses`);
}

/** Makes a decorator that records one statement. */
export function declaring(statement: Statement): (target: unknown, context: Context) => void {
  return (target, context) => declare(context, statement, target);
}

/** Leaves data on a class or a method, to be found in the route table's `annotations`. */
export function annotate(context: Context, key: symbol, value: unknown): void {
  declare(context, { type: "annotation", annotation: { key, value } });
}

/** Makes a method an action that no URL reaches. */
export function declareUnrouted(context: ClassMethodDecoratorContext, spec: Pick<RouteSpec, "params"> = {}): void {
  declare(context, { type: "action", kind: "unrouted", verb: "GET", path: "", spec: { params: spec.params } });
}

/** What the decorators of this very class said, without its ancestors'. */
export function ownDeclarations(target: object): readonly Declaration[] {
  // Runtimes without `Symbol.metadata` use a registered symbol of the same description.
  const key = Object.getOwnPropertySymbols(target).find((symbol) => symbol.description === "Symbol.metadata");
  const metadata = key && Reflect.get(target, key);
  return metadata && Object.hasOwn(metadata, DECLARATIONS) ? metadata[DECLARATIONS] : [];
}

function legacyDecoratorError(method: string | undefined, target: unknown): TypeError {
  const className = typeof target === "function" ? target.name : target?.constructor.name;
  return new TypeError(
    `Cannot decorate ${[className, method].filter(Boolean).join(".") || "a class"}: Oribi uses standard decorators, ` +
      `so remove "experimentalDecorators" from tsconfig.json or deno.json`,
  );
}

export function defaultControllerName(className: string): string {
  return snakeCase(className.replace(/(?<=.)Controller$/, ""));
}
