import {
  anyOf,
  type Draft,
  inlineTypes,
  isSchema,
  type JsonSchema,
  makePortable,
  NamedTypes,
  omit,
  publish,
  requiredOf,
} from "../schema/mod.ts";
import { describedMethod, type Description, type ResultDescription } from "./description.ts";
import type { ActionInfo } from "./table.ts";

/**
 * The stand-alone schema of an action's successful JSON bodies, from its `response` and its return type. Its objects are
 * open, as a value may hold more than its type says. It is `undefined` if there is no such body, or if the action may
 * answer with one of which nothing is known. `definitions` is as for `portableSchema`.
 */
export function resultSchema(
  action: ActionInfo,
  description: Description,
  definitions: Record<string, JsonSchema>,
): JsonSchema | undefined {
  const returns = describedMethod(description, action.controller, action.name)?.returns ??
    (action.response ? [{ kind: "value" }] : []);
  const types = new NamedTypes();
  const options = { types, direction: "output", sourceTypes: description.types } as const;
  const schemas: JsonSchema[] = [];
  for (const result of returns) {
    const { kind, status } = result;
    if (kind === "empty" || kind === "redirect" || (status ?? action.status ?? 200) >= 400) continue;
    const schema = sentSchema(action, result, types, (schema) => publish(schema, options));
    if (!schema) return undefined;
    schemas.push(schema);
  }
  if (schemas.length === 0) return undefined;
  return inlineTypes(anyOf(schemas), types, definitions, (schema) => makePortable(opened(schema)));
}

/** The schema of a returned value as it is sent. The route's `response` strips a successful `reply` that fits it too. */
export function sentSchema(
  { response }: ActionInfo,
  { kind, status, schema }: ResultDescription,
  types: NamedTypes,
  convert: (schema: JsonSchema) => JsonSchema,
): JsonSchema | undefined {
  if (kind !== "value") return undefined;
  if (response && status === undefined) return convert(response);
  const own = schema && convert(schema);
  if (!own || !response || status! >= 300) return own;
  const declared = convert(response);
  return fits(own, declared, types) ? declared : own;
}

function fits(own: JsonSchema, declared: JsonSchema, types: NamedTypes): boolean {
  let [value, shape] = [types.resolve(own), types.resolve(declared)];
  if (isSchema(value.items) && isSchema(shape.items)) {
    [value, shape] = [types.resolve(value.items), types.resolve(shape.items)];
  }
  return value.type === "object" && shape.type === "object" &&
    requiredOf(shape).every((name) => requiredOf(value).includes(name));
}

function opened(schema: Draft): Draft {
  return omit(schema, ["additionalProperties", "unevaluatedProperties"].filter((keyword) => schema[keyword] === false));
}
