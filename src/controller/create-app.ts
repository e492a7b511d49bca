import {
  type App,
  buildApp,
  Controller,
  type ControllerClass,
  defineGroup,
  type GivenOptions,
  GROUP_MIDDLEWARE,
  type OperationDefinition,
  type OperationGroup,
  POLICY,
  resolveSettings,
  settingUp,
} from "../core/mod.ts";
import { checkOptions, is } from "../util/mod.ts";
import { type Declaration, defaultControllerName, type Scope } from "./declarations.ts";
import { type ClassesIn, type Group, type GroupMember, membersOf } from "./group.ts";
import { annotationsOf, inScope, type Lineage, lineageOf } from "./lineage.ts";

/** A function that takes a controller's services. A union of these gives their intersection. */
type Needs<Class> = Class extends new (context: never) => Controller<infer Services> ? (services: Services) => void
  : never;

/** @internal What all of these controllers need as `services`, which may be left out if that is nothing. */
type ServicesOption<Class> = [Needs<Class>] extends [(services: infer All) => void]
  ? unknown extends All ? { readonly services?: unknown } : { readonly services: All }
  : never;

const FILTER_ORDER = ["before", "around", "after"];
const METHOD_NAMES = { ...is.texts, wanted: '"only" and "except" as lists of method names' };

/** Builds an app from its controllers. Any mistake in their set-up throws here. */
export function createApp<const Classes extends readonly (ControllerClass | Group)[]>(
  options: GivenOptions & { readonly controllers: Classes } & NoInfer<ServicesOption<ClassesIn<Classes[number]>>>,
): App {
  const settings = resolveSettings(options);
  if (!Array.isArray(options.controllers)) {
    throw new TypeError(`Cannot create the app: give "controllers" as a list of classes`);
  }
  const members = membersOf(options.controllers);
  const lineages = members.map((member) => lineageOf(member.class));
  checkScopes(lineages);
  return buildApp(settings, lineages.map((lineage, at) => operationsOf(members[at], lineage)));
}

function operationsOf({ class: Class, prefix, names, middleware }: GroupMember, lineage: Lineage): OperationGroup {
  const { base, actions, codecs } = lineage;
  const name = base?.name ?? defaultControllerName(Class.name);
  if (!name) throw new TypeError("Cannot serve a controller without a name: give it one with @Base(path, { name })");
  const taken = actions.keys().find((method) => Object.hasOwn(Controller.prototype, method));
  if (taken) {
    throw new TypeError(
      `Cannot set up ${Class.name}.${taken}: every controller already has "${taken}": rename the method`,
    );
  }
  for (const method of lineage.annotations.keys()) {
    if (method === "" || actions.has(method) || !annotationsOf(lineage, method).some(({ key }) => key === POLICY)) {
      continue;
    }
    throw new TypeError(
      `Cannot set up ${Class.name}.${method}: it has no route, so a decorator such as @Authenticate, @Scopes or ` +
        `@RateLimit would guard nothing: put that on an action or on the class`,
    );
  }
  return defineGroup(
    {
      name: [...names, name].join("_"),
      ...names.length > 0 && { group: names.join("_") },
      nameIsStable: base !== undefined,
      className: Class.name,
      class: Class,
      base: joinBase(prefix, base ? base.path : name),
      annotations: [...annotationsOf(lineage, ""), ...middleware.map((value) => ({ key: GROUP_MIDDLEWARE, value }))],
    },
    [...actions.values()].flat().map((route) => definitionOf(route, lineage)),
    { instantiate: (context) => new Class(context as never), methods: Class.prototype },
    codecs,
  );
}

/** A base that is no string is passed on as it is, to be refused. */
function joinBase(prefix: string, base: string): string {
  return prefix && typeof base === "string" ? `${prefix}/${base}` : base;
}

/** An action with the filters, error handlers and rules that it inherits. */
function definitionOf(
  { method, kind, verb, path, spec }: Declaration<"action">,
  lineage: Lineage,
): OperationDefinition {
  const applies = (scope: Scope) => inScope(scope, method);
  const filters = [];
  for (const { declarations, skips } of lineage.filters.values()) {
    if (!skips.some(applies)) filters.push(...declarations.filter(({ scope }) => applies(scope)));
  }
  filters.sort((one, other) => FILTER_ORDER.indexOf(one.kind) - FILTER_ORDER.indexOf(other.kind));
  return {
    name: method,
    kind,
    verb,
    path,
    spec,
    filters,
    rescues: [...lineage.rescues.values()],
    forceTls: lineage.forceTls.some(applies),
    annotations: annotationsOf(lineage, method),
  };
}

/** A misspelt name would leave an action unguarded, so each must exist in some controller that inherits the rule. */
function checkScopes(lineages: readonly Lineage[]): void {
  const uses = lineages.flatMap((lineage) => [...lineage.scopes].map(([scope, place]) => ({ scope, place, lineage })));
  for (const [scope, heirs] of Map.groupBy(uses, ({ scope }): Scope => scope)) {
    settingUp(heirs[0].place, "", () => {
      checkOptions("this decorator", scope, { only: METHOD_NAMES, except: METHOD_NAMES });
      const missing = [...scope.only ?? [], ...scope.except ?? []]
        .find((name) => !heirs.some(({ lineage }) => lineage.actions.has(name)));
      if (missing === undefined) return;
      throw new TypeError(
        `no controller that inherits it has an action "${missing}": correct the name in "only" or "except"`,
      );
    });
  }
}
