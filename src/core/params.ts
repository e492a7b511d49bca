import { adopt, type AnySchema, isOneSchema, type ParamOptions, schemaOf, t, type TSchema } from "../schema/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";
import type { ActionInfo, FilterInfo, ParamInfo, RescueInfo, Segment } from "./table.ts";

const RULES: Rules<ParamOptions> = {
  header: is.text,
  name: is.text,
  radix: is.anything,
  trueValue: is.text,
  convert: is.callback,
};

const SEGMENT = t.String();
const OPTIONAL_SEGMENT = t.Optional(SEGMENT);

/** True for the param of a segment that no schema was given for. */
export function isImplied({ schema }: ParamInfo): boolean {
  return schema === SEGMENT || schema === OPTIONAL_SEGMENT;
}

/** Schemas by the key under which a method receives their values. */
export type Params = { readonly [key: string]: AnySchema };

/** `withSegments` adds a string param for each segment that no schema is given for. */
export function resolveParams(
  owner: string,
  params: Params = {},
  segments: readonly Segment[],
  { withSegments = false, withFiles = false } = {},
): ParamInfo[] {
  if (isOneSchema(params)) throw new TypeError('give "params" as a plain object of schemas, without t.Object');
  const declared = Object.keys(params).map((key) => resolveParam(owner, key, params[key], segments));
  const upload = withFiles ? undefined : declared.find((param) => param.in === "form");
  if (upload) throw new TypeError(`${owner} cannot take the file "${upload.key}": it runs without reading the body`);
  if (!withSegments) return declared;

  const implied = [];
  for (const { kind, name } of segments) {
    if (kind === "literal" || declared.some((own) => own.in === "path" && own.name === name)) continue;
    if (Object.hasOwn(params, name)) throw new TypeError(`the key "${name}" is taken by the path: use another`);
    implied.push(resolveParam(owner, name, kind === "param" ? SEGMENT : OPTIONAL_SEGMENT, segments));
  }
  return implied.concat(declared);
}

/**
 * Throws at start-up for a schema of this action that could not serve a request, so that its pipeline can be planned
 * later. `checked` holds the schemas that other actions have had checked.
 */
export function checkSchemas({ params, filters, rescues, body, response }: ActionInfo, checked: Set<TSchema>): void {
  const check = ({ key, schema }: { key: string; schema: TSchema }) => {
    if (!checked.has(schema)) schemaOf(schema).assertUsable(key, "input");
    checked.add(schema);
  };
  params.forEach(check);
  for (const { params } of [...filters, ...rescues]) params.forEach(check);
  if (body) check({ key: "body", schema: body });
  if (response) schemaOf(response).assertUsable("response", "output");
}

export function isHeaderName(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
}

export function isSameInput(one: ParamInfo, other: ParamInfo): boolean {
  if (one.in !== other.in) return false;
  return one.in === "header" ? one.name.toLowerCase() === other.name.toLowerCase() : one.name === other.name;
}

/** The names in a query or a form that an action's params read. */
export function fieldNames({ inputs }: ActionInfo): string[] {
  return inputs.filter((input) => input.in !== "header").map(({ name }) => name);
}

export function inputsOf(
  own: readonly ParamInfo[],
  filters: readonly FilterInfo[],
  rescues: readonly RescueInfo[],
): ParamInfo[] {
  const inputs: ParamInfo[] = [];
  const add = (param: ParamInfo): void => {
    const at = inputs.findIndex((input) => isSameInput(input, param));
    if (at < 0) inputs.push(param);
    else inputs[at] = merged(inputs[at], param);
  };
  own.forEach(add);
  for (const { params } of filters) params.forEach(add);
  // An error handler does not always run, so nothing is required on its account.
  for (const { params } of rescues) for (const param of params) add({ ...param, required: false });
  return inputs;
}

/** A bare string, such as a segment without a schema, says less than another reader's schema. */
function merged(first: ParamInfo, second: ParamInfo): ParamInfo {
  const isBare = ({ schema }: ParamInfo) => JSON.stringify(schemaOf(schema).jsonSchema()) === '{"type":"string"}';
  const best = isBare(first) && !isBare(second) ? second : first;
  const required = first.required || second.required;
  return required === best.required ? best : { ...best, required };
}

function resolveParam(owner: string, key: string, given: AnySchema, segments: readonly Segment[]): ParamInfo {
  const schema = adopt(given, `the param "${key}"`, "t.String()");
  const declared = schemaOf(schema);
  const options = declared.adapter.options ?? {};
  if (declared.adapter.options) checkParamOptions(key, options);
  const { header } = options;
  const name = header ?? options.name ?? key;
  const segment = segments.find((segment) => segment.kind !== "literal" && segment.name === name);
  const place = header ? "header" : segment ? "path" : declared.adapter.has("file") ? "form" : "query";
  const required = declared.required || (place === "path" && segment?.kind === "param");
  return { key, name, in: place, schema, required, options, owner };
}

function checkParamOptions(key: string, options: ParamOptions): void {
  checkOptions(`the param "${key}"`, options, RULES);
  const { radix, header } = options;
  if (radix !== undefined && !(Number.isInteger(radix) && radix >= 2 && radix <= 36)) {
    throw new RangeError(`the radix of "${key}" is ${radix}: use 2 to 36`);
  }
  if (header !== undefined && !isHeaderName(header)) {
    throw new TypeError(`"${header}" is not the name of a header`);
  }
}
