import {
  type Annotation,
  Controller,
  type ControllerClass,
  type ControllerInfo,
  type ErrorClass,
} from "../core/mod.ts";
import { BUILT_IN_CODECS, type Codecs, withParser, withResponder } from "../http/mod.ts";
import { type Declaration, ownDeclarations, type Scope } from "./declarations.ts";

/** What a class and its ancestors declare, with the overrides applied. */
export interface Lineage {
  /** Not inherited, since two controllers cannot share a name. */
  base: Declaration<"base"> | undefined;
  readonly actions: Map<string, Declaration<"action">[]>;
  readonly filters: Map<string, { readonly declarations: Declaration<"filter">[]; readonly skips: Scope[] }>;
  readonly rescues: Map<ErrorClass, Declaration<"rescue">>;
  readonly forceTls: Scope[];
  readonly annotations: Map<string, Declaration<"annotation">[]>;
  /** Every `only` and `except`, with where it was written. */
  readonly scopes: Map<Scope, string>;
  codecs: Codecs;
}

export function lineageOf(controllerClass: ControllerClass): Lineage {
  if (controllerClass instanceof Controller) {
    throw new TypeError(`Cannot serve an instance of ${controllerClass.constructor.name}: list the class itself`);
  }
  if (!(controllerClass?.prototype instanceof Controller)) {
    throw new TypeError(`Cannot serve ${controllerClass?.name ?? controllerClass}: it must extend Controller`);
  }
  const ancestry = [];
  for (let link = controllerClass; link !== Controller as unknown; link = Object.getPrototypeOf(link)) {
    ancestry.unshift(link);
  }
  const lineage: Lineage = {
    base: undefined,
    actions: new Map(),
    filters: new Map(),
    rescues: new Map(),
    forceTls: [],
    annotations: new Map(),
    scopes: new Map(),
    codecs: BUILT_IN_CODECS,
  };
  for (const link of ancestry) inherit(lineage, link);
  return lineage;
}

export function inScope({ only, except }: Scope, action: string): boolean {
  return (only?.includes(action) ?? true) && !except?.includes(action);
}

function inherit(lineage: Lineage, link: ControllerClass): void {
  const own = ownDeclarations(link);
  const byType = Map.groupBy(own, ({ type }) => type);
  const all = <Type extends Declaration["type"]>(type: Type) => (byType.get(type) ?? []) as Declaration<Type>[];
  const byMethod = <Type extends Declaration["type"]>(type: Type) => Map.groupBy(all(type), ({ method }) => method);

  lineage.base = all("base")[0];
  for (const [method, routes] of byMethod("action")) lineage.actions.set(method, routes);
  for (const [method, declarations] of byMethod("filter")) lineage.filters.set(method, { declarations, skips: [] });
  for (const [method, annotations] of byMethod("annotation")) {
    lineage.annotations.set(method, [...lineage.annotations.get(method) ?? [], ...annotations]);
  }
  for (const { filter, scope } of all("skip")) {
    const skipped = lineage.filters.get(filter);
    if (!skipped) {
      const known = [...lineage.filters.keys()].join(", ") || "none";
      throw new TypeError(`Cannot skip "${filter}" in ${link.name}: name one of its filters (${known})`);
    }
    skipped.skips.push(scope);
  }
  for (const rescue of all("rescue")) lineage.rescues.set(rescue.errorClass, rescue);
  for (const { scope } of all("forceTls")) lineage.forceTls.push(scope);
  for (const { entry, isDefault } of all("responder")) lineage.codecs = withResponder(lineage.codecs, entry, isDefault);
  for (const { entry, isDefault } of all("parser")) lineage.codecs = withParser(lineage.codecs, entry, isDefault);
  for (const declaration of own) {
    if ("scope" in declaration) {
      lineage.scopes.set(declaration.scope, declaration.method ? `${link.name}.${declaration.method}` : link.name);
    }
  }
}

/** The annotations of a method, or with `""` those of the class. */
export function annotationsOf(lineage: Lineage, method: string): Annotation[] {
  return lineage.annotations.get(method)?.map(({ annotation }) => annotation) ?? [];
}

/** The annotations of a controller's methods that are no actions, by method. A bridge's group has no such methods. */
export function strayAnnotations({ class: Class }: ControllerInfo): [string, Annotation[]][] {
  if (!(Class.prototype instanceof Controller)) return [];
  const lineage = lineageOf(Class as ControllerClass);
  return [...lineage.annotations.keys()].filter((method) => method !== "" && !lineage.actions.has(method))
    .map((method) => [method, annotationsOf(lineage, method)]);
}
