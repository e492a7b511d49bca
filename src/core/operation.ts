import { BUILT_IN_CODECS, type Codecs } from "../http/mod.ts";
import { adopt, type AnySchema, schemaOf, withoutNestedDefaults } from "../schema/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";
import type { Context } from "./context.ts";
import type { InputSource } from "./input.ts";
import { inputsOf, type Params, resolveParams } from "./params.ts";
import { formatPattern, parsePattern } from "./pattern.ts";
import type { ActionInfo, ControllerInfo, FilterInfo, RescueInfo } from "./table.ts";
import { TIMEOUT_RULE } from "./timeout.ts";

/** What a route takes and gives. */
export interface RouteSpec {
  /** Values from the path, the query, form data or a header. */
  readonly params?: Params;
  /** The request body, which the method receives as `body`. */
  readonly body?: AnySchema;
  /** The status of a successful response. The default is 200, or 204 for `undefined`. */
  readonly status?: number;
  /** The media type of the response, whatever `Accept` says. */
  readonly contentType?: string;
  /** Replaces the app's limit on the size of the body. */
  readonly maxBodyBytes?: number;
  /** Replaces the app's `timeout`, in milliseconds. `Infinity` is none. */
  readonly timeout?: number;
  /** Your own data, which filters read as `this.action.meta`. */
  readonly meta?: Readonly<Record<string, unknown>>;
  /** Documents the result, and strips the properties that it does not declare. */
  readonly response?: AnySchema;
}

/** An action, a filter or an error handler. Its `this` is what `instantiate` gave. */
export type Method = (this: unknown, ...args: unknown[]) => unknown;

/** The code of a group's operations. */
export interface Implementation {
  /** Makes the `this` that the methods share during one request. */
  instantiate(context: Context, source: InputSource): unknown;
  /** The actions, filters and error handlers, by the names that the route table has for them. */
  readonly methods: Readonly<Record<string, Method>>;
  /** True if the actions hand the request to another app, which checks it. Nothing is then read for them. */
  readonly delegates?: boolean;
}

/** One thing that an app can do: what is published about it, and what runs. Decorators make these, and so do bridges. */
export interface Operation extends Implementation {
  /** Its entry in the route table, from which the checks, OpenAPI and MCP are all made. */
  readonly info: ActionInfo;
  readonly codecs: Codecs;
}

/** The operations of one controller, which are one tag in OpenAPI and one toolbox in MCP. */
export interface OperationGroup {
  readonly info: ControllerInfo;
  readonly operations: readonly Operation[];
}

type WithSchemas<Info> = Omit<Info, "params"> & { readonly params: Params | undefined };

/** An operation as it is declared, before its path and params are worked out. */
export interface OperationDefinition extends Pick<ActionInfo, "name" | "verb" | "kind" | "annotations"> {
  /** Below the group's base. */
  readonly path: string;
  readonly spec: RouteSpec;
  /** In running order. */
  readonly filters?: readonly WithSchemas<FilterInfo>[];
  readonly rescues?: readonly WithSchemas<RescueInfo>[];
  readonly forceTls?: boolean;
}

const ROUTE_RULES: Rules<RouteSpec> = {
  params: is.object,
  body: is.anything,
  status: is.anything,
  contentType: is.text,
  maxBodyBytes: is.anything,
  timeout: TIMEOUT_RULE,
  meta: is.object,
  response: is.anything,
};

/** Checks the definitions and makes operations of them. Any mistake throws, naming the method. */
export function defineGroup(
  group: Pick<ControllerInfo, "name" | "group" | "nameIsStable" | "className" | "class" | "base" | "annotations">,
  definitions: readonly OperationDefinition[],
  { instantiate, methods, delegates }: Implementation,
  codecs: Codecs = BUILT_IN_CODECS,
): OperationGroup {
  const baseSegments = settingUp(group.className, "@Base", () => parsePattern(group.base));
  const actions: ActionInfo[] = [];
  const info: ControllerInfo = Object.freeze({
    ...group,
    base: formatPattern(baseSegments),
    baseSegments,
    actions,
    produces: [...codecs.responders.keys()],
    consumes: [...codecs.parsers.keys()],
  });
  for (const it of definitions) actions.push(settingUp(group.className, it.name, () => actionInfo(info, it)));
  Object.freeze(actions);
  return { info, operations: actions.map((info) => ({ info, codecs, instantiate, methods, delegates })) };
}

/** Runs a step of the set-up, and says in any error which class or method it was for. */
export function settingUp<Result>(className: string, method: string, step: () => Result): Result {
  try {
    return step();
  } catch (cause) {
    throw new TypeError(`Cannot set up ${className}${method && "."}${method}: ${(cause as Error).message}`, { cause });
  }
}

function actionInfo(controller: ControllerInfo, definition: OperationDefinition): ActionInfo {
  checkDefinition(definition);
  const { name, verb, kind, spec, annotations, forceTls = false } = definition;
  const [body, response] = (["body", "response"] as const)
    .map((key) => spec[key] === undefined ? undefined : adopt(spec[key], `"${key}"`, "t.Object({ … })"));
  const segments = parsePattern(definition.path, controller.baseSegments);
  const params = resolveParams(name, spec.params, segments, { withSegments: true, withFiles: true });
  const filters = (definition.filters ?? []).map(({ kind, method, params }): FilterInfo => (
    { kind, method, params: resolveParams(method, params, segments, { withFiles: kind !== "before" }) }
  ));
  const rescues = (definition.rescues ?? []).map(({ errorClass, status, method, params }): RescueInfo => (
    { errorClass, status, method, params: resolveParams(method, params, segments) }
  ));
  for (const rescue of rescues) checkStatus(rescue.status, `the status of @Rescue on ${rescue.method}`);
  if (spec.body && params.some(({ key }) => key === "body")) {
    throw new TypeError(`the key "body" is taken by the body: use another, with param(schema, { name: "body" })`);
  }
  return Object.freeze({
    controller,
    name,
    verb,
    path: formatPattern(segments),
    segments,
    kind,
    params,
    inputs: inputsOf(params, filters, rescues),
    body: verb === "PATCH" && body ? withoutNestedDefaults(body) : body,
    bodyRequired: body !== undefined && schemaOf(body).required,
    response,
    status: spec.status,
    contentType: spec.contentType,
    maxBodyBytes: spec.maxBodyBytes,
    ...spec.timeout !== undefined && { timeout: spec.timeout },
    meta: spec.meta ?? {},
    filters,
    rescues,
    forceTls,
    annotations,
  });
}

function checkDefinition({ verb, spec }: OperationDefinition): void {
  checkOptions("a route", spec, ROUTE_RULES);
  if (spec.body && verb === "GET") throw new TypeError("a GET request has no body: use params, or another verb");
  if (spec.status !== undefined) checkStatus(spec.status, "the status");
  if (spec.maxBodyBytes !== undefined && !(spec.maxBodyBytes >= 0)) {
    throw new RangeError(`maxBodyBytes is ${spec.maxBodyBytes}: give a number of bytes`);
  }
}

function checkStatus(status: number, subject: string): void {
  if (Number.isInteger(status) && status >= 200 && status <= 599) return;
  throw new RangeError(`${subject} is ${status}: use 200 to 599`);
}
