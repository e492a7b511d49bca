import type { Codecs } from "../http/codecs.ts";
import { checkOptions, is, type Rules } from "../options.ts";
import { inputsOf, resolveParams } from "../params/param.ts";
import { checkPath, formatPattern, parsePattern } from "../routing/pattern.ts";
import type { ActionInfo, Annotation, ControllerInfo, FilterInfo, RescueInfo, Segment } from "../routing/table.ts";
import { isDeclared, schemaOf } from "../schema/mod.ts";
import { Controller, type ControllerClass } from "./controller.ts";
import type { Declaration, Scope } from "./declarations.ts";
import { inScope, type Lineage, lineageOf } from "./lineage.ts";
import { defaultControllerName } from "./naming.ts";
import type { RouteSpec } from "./signatures.ts";

/** A controller's entry in the route table, with the functions that the table leaves out. */
export interface ResolvedController {
  readonly info: ControllerInfo;
  readonly codecs: Codecs;
}

const ROUTE_RULES: Rules<RouteSpec> = {
  params: is.object,
  body: is.anything,
  status: is.anything,
  contentType: is.text,
  maxBodyBytes: is.anything,
  meta: is.object,
  response: is.anything,
};
const NAMES = { ...is.texts, wanted: '"only" and "except" as lists of method names' };
const FILTER_KINDS = ["before", "around", "after"] as const;

export function resolveControllers(classes: readonly ControllerClass[]): ResolvedController[] {
  if (!Array.isArray(classes)) throw new TypeError(`Cannot create the app: give "controllers" as a list of classes`);
  const lineages = classes.map(lineageOf);
  checkScopes(lineages);
  const resolved = lineages.map((lineage, index) => ({
    info: resolveController(classes[index], lineage),
    codecs: lineage.codecs,
  }));
  for (const [name, [first, second]] of Map.groupBy(resolved, ({ info }) => info.name)) {
    if (!second) continue;
    if (first.info.class === second.info.class) {
      throw new TypeError(`Cannot serve ${first.info.className} twice: list it once in "controllers"`);
    }
    throw new TypeError(
      `Cannot serve both ${first.info.className} and ${second.info.className} as "${name}": ` +
        `rename one with @Base(path, { name })`,
    );
  }
  return resolved;
}

/** Runs a step of the set-up, and says in any error which method it was for. */
export function settingUp<Result>(className: string, method: string, step: () => Result): Result {
  try {
    return step();
  } catch (cause) {
    throw new TypeError(`Cannot set up ${className}${method && "."}${method}: ${(cause as Error).message}`, { cause });
  }
}

function resolveController(controllerClass: ControllerClass, lineage: Lineage): ControllerInfo {
  const className = controllerClass.name;
  const name = lineage.base?.name ?? defaultControllerName(className);
  if (!name) throw new TypeError("Cannot serve a controller without a name: give it one with @Base(path, { name })");
  const baseSegments = settingUp(className, "@Base", () => parsePattern(lineage.base ? lineage.base.path : name));
  const actions: ActionInfo[] = [];
  const controller: ControllerInfo = {
    name,
    nameIsStable: lineage.base !== undefined,
    className,
    class: controllerClass,
    base: formatPattern(baseSegments),
    baseSegments,
    actions,
    produces: [...lineage.codecs.responders.keys()],
    consumes: [...lineage.codecs.parsers.keys()],
    annotations: annotationsOf(lineage, ""),
  };
  for (const route of [...lineage.actions.values()].flat()) {
    actions.push(settingUp(className, route.method, () => resolveAction(controller, lineage, route)));
  }
  Object.freeze(actions);
  return Object.freeze(controller);
}

function resolveAction(controller: ControllerInfo, lineage: Lineage, route: Declaration<"action">): ActionInfo {
  checkRoute(route);
  const { method, spec } = route;
  const segments = parsePattern(`${controller.base}/${route.path}`);
  const params = resolveParams(method, spec.params, segments, { withSegments: true, withFiles: true });
  const filters = filtersOf(lineage, method, segments);
  const rescues = [...lineage.rescues.values()].map(({ errorClass, status, method, params }): RescueInfo => (
    { errorClass, status, method, params: resolveParams(method, params, segments) }
  ));
  for (const rescue of rescues) checkStatus(rescue.status, `the status of @Rescue on ${rescue.method}`);
  if (spec.body && params.some(({ key }) => key === "body")) {
    throw new TypeError(`the key "body" is taken by the body: use another, with param(schema, { name: "body" })`);
  }
  return Object.freeze({
    controller,
    name: method,
    verb: route.verb,
    path: formatPattern(segments),
    segments,
    kind: route.kind,
    params,
    inputs: inputsOf(params, filters, rescues),
    body: spec.body,
    bodyRequired: spec.body !== undefined && schemaOf(spec.body).required,
    response: spec.response,
    status: spec.status,
    contentType: spec.contentType,
    maxBodyBytes: spec.maxBodyBytes,
    meta: spec.meta ?? {},
    filters,
    rescues,
    forceTls: lineage.forceTls.some((scope) => inScope(scope, method)),
    annotations: annotationsOf(lineage, method),
  });
}

function filtersOf(lineage: Lineage, action: string, segments: readonly Segment[]): FilterInfo[] {
  const filters: FilterInfo[] = [];
  for (const { declarations, skips } of lineage.filters.values()) {
    if (skips.some((skip) => inScope(skip, action))) continue;
    for (const { kind, method, params, scope } of declarations) {
      if (!inScope(scope, action)) continue;
      filters.push({ kind, method, params: resolveParams(method, params, segments, { withFiles: kind !== "before" }) });
    }
  }
  return filters.sort((one, other) => FILTER_KINDS.indexOf(one.kind) - FILTER_KINDS.indexOf(other.kind));
}

function annotationsOf(lineage: Lineage, method: string): Annotation[] {
  return lineage.annotations.get(method)?.map(({ annotation }) => annotation) ?? [];
}

function checkRoute({ method, verb, path, spec }: Declaration<"action">): void {
  checkPath(path);
  if (Object.hasOwn(Controller.prototype, method)) {
    throw new TypeError(`every controller already has "${method}": rename the method`);
  }
  checkOptions("a route", spec, ROUTE_RULES);
  if (spec.body && verb === "GET") throw new TypeError("a GET request has no body: use params, or another verb");
  for (const key of ["body", "response"] as const) {
    if (spec[key] === undefined || isDeclared(spec[key])) continue;
    throw new TypeError(`"${key}" is not a schema: build it with t, as in t.Object({ … })`);
  }
  if (spec.status !== undefined) checkStatus(spec.status, "the status");
  if (spec.maxBodyBytes !== undefined && !(spec.maxBodyBytes >= 0)) {
    throw new RangeError(`maxBodyBytes is ${spec.maxBodyBytes}: give a number of bytes`);
  }
}

function checkStatus(status: number, subject: string): void {
  if (Number.isInteger(status) && status >= 200 && status <= 599) return;
  throw new RangeError(`${subject} is ${status}: use 200 to 599`);
}

/** A misspelt name would leave an action unguarded, so each must exist in some controller that inherits the rule. */
function checkScopes(lineages: readonly Lineage[]): void {
  const uses = lineages.flatMap((lineage) => [...lineage.scopes].map(([scope, place]) => ({ scope, place, lineage })));
  for (const [scope, heirs] of Map.groupBy(uses, ({ scope }): Scope => scope)) {
    const [className, method] = heirs[0].place.split(".");
    settingUp(className, method ?? "", () => checkOptions("this decorator", scope, { only: NAMES, except: NAMES }));
    const { only = [], except = [] } = scope;
    const missing = [...only, ...except].find((name) => !heirs.some(({ lineage }) => lineage.actions.has(name)));
    if (missing === undefined) continue;
    throw new TypeError(
      `Cannot set up ${heirs[0].place}: no controller that inherits it has an action "${missing}": ` +
        `correct the name in "only" or "except"`,
    );
  }
}
