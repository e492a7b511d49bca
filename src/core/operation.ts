import { BUILT_IN_CODECS, type Codecs, JSON_TYPE } from "../http/mod.ts";
import { adopt, type AnySchema, isOneSchema, schemaOf, type TSchema, withoutNestedDefaults } from "../schema/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";
import type { Context } from "./context.ts";
import type { InputSource } from "./input.ts";
import { checkErrors } from "./listed-errors.ts";
import { checkAccepts } from "./media-types.ts";
import { inputsOf, isHeaderName, type Params, resolveParams } from "./params.ts";
import { formatPattern, parsePattern } from "./pattern.ts";
import type { ActionInfo, ControllerInfo, ErrorClass, FilterInfo, RescueInfo } from "./table.ts";
import { TIMEOUT_RULE } from "./timeout.ts";

/** What a route takes and gives. */
export interface RouteSpec {
  /** Values from the path, the query, form data or a header. */
  readonly params?: Params;
  /** The request body, which the method receives as `body`. */
  readonly body?: AnySchema;
  /** The media types that the body may have. Any other gets 415. A tool call is not affected. */
  readonly accepts?: readonly string[];
  /** The status of a successful response. The default is 200, or 204 for `undefined`. */
  readonly status?: number;
  /** The media type of the response, whatever `Accept` says. */
  readonly contentType?: string;
  /** The media types that a success may have. `Accept` picks one for a value, and a file's own must be among them. */
  readonly produces?: readonly string[];
  /** The headers of a success, each with its schema. A response that lacks or misfits one is a 500. */
  readonly responseHeaders?: { readonly [name: string]: AnySchema };
  /** The classes and statuses of the errors to publish beside the built-in ones. The default is every `@Rescue`. */
  readonly errors?: readonly (ErrorClass | number)[];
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

const MEDIA_TYPES = {
  wanted: 'a list of media types without parameters, such as ["application/json", "image/*"]',
  test: (value: unknown) =>
    is.texts.test(value) && (value as string[]).length > 0 &&
    (value as string[]).every((type) => /^(\*\/\*|[\w.+-]+\/(\*|[\w.+-]+))$/.test(type)),
};

const ROUTE_RULES: Rules<RouteSpec> = {
  params: is.object,
  body: is.anything,
  status: is.anything,
  accepts: MEDIA_TYPES,
  contentType: is.text,
  produces: MEDIA_TYPES,
  responseHeaders: is.object,
  errors: is.list,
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
    // An app that is handed the request decides for itself what it reads and writes.
    implied: {
      produces: delegates ? [] : impliedTypes(codecs.responders, BUILT_IN_CODECS.responders),
      consumes: delegates ? [] : impliedTypes(codecs.parsers, BUILT_IN_CODECS.parsers),
    },
  });
  for (const it of definitions) actions.push(settingUp(group.className, it.name, () => actionInfo(info, it)));
  Object.freeze(actions);
  return { info, operations: actions.map((info) => ({ info, codecs, instantiate, methods, delegates })) };
}

function impliedTypes(entries: ReadonlyMap<string, object>, builtIn: ReadonlyMap<string, object>): string[] {
  return [...builtIn.keys()].filter((type) => type !== JSON_TYPE && entries.get(type) === builtIn.get(type));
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
  const action: ActionInfo = Object.freeze({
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
    accepts: spec.accepts && inLowerCase(spec.accepts),
    produces: spec.produces && inLowerCase(spec.produces),
    responseHeaders: spec.responseHeaders && headerSchemas(spec.responseHeaders),
    errors: spec.errors,
    maxBodyBytes: spec.maxBodyBytes,
    ...spec.timeout !== undefined && { timeout: spec.timeout },
    meta: spec.meta ?? {},
    filters,
    rescues,
    forceTls,
    annotations,
  });
  checkAccepts(action);
  checkErrors(action);
  return action;
}

function inLowerCase(types: readonly string[]): string[] {
  return [...new Set(types.map((type) => type.toLowerCase()))];
}

function headerSchemas(declared: Params): Record<string, TSchema> {
  if (isOneSchema(declared)) {
    throw new TypeError('give "responseHeaders" as a plain object of schemas, without t.Object');
  }
  return Object.fromEntries(
    Object.entries(declared).map(([name, given]) => {
      if (!isHeaderName(name)) throw new TypeError(`"${name}" is not the name of a header`);
      if (/^content-type$/i.test(name)) throw new TypeError('declare Content-Type with "produces" or "contentType"');
      const schema = adopt(given, `the response header "${name}"`, "t.String()");
      schemaOf(schema).assertUsable(name, "input");
      return [name, schema];
    }),
  );
}

function checkDefinition({ verb, spec }: OperationDefinition): void {
  checkOptions("a route", spec, ROUTE_RULES);
  if (spec.body && verb === "GET") throw new TypeError("a GET request has no body: use params, or another verb");
  if (spec.produces && spec.contentType) throw new TypeError('give "produces" or "contentType", but not both');
  if (spec.status !== undefined) checkStatus(spec.status, "the status");
  if (spec.maxBodyBytes !== undefined && !(spec.maxBodyBytes >= 0)) {
    throw new RangeError(`maxBodyBytes is ${spec.maxBodyBytes}: give a number of bytes`);
  }
}

function checkStatus(status: number, subject: string): void {
  if (Number.isInteger(status) && status >= 200 && status <= 599) return;
  throw new RangeError(`${subject} is ${status}: use 200 to 599`);
}
