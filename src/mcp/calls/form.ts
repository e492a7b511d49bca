import { Invalid, portableSchema, schemaOf, type TObject } from "../../schema/mod.ts";
import { isObject, type JsonObject } from "../protocol/json-rpc.ts";

const SIMPLE_TYPES: readonly unknown[] = ["string", "number", "integer", "boolean"];
// Clients refuse a form with any other format. The answer is still checked against it.
const FORMATS: readonly unknown[] = ["email", "uri", "date", "date-time"];

/** A question's schema as clients draw it. They refuse any form that is not flat. */
export function formOf(schema: TObject): JsonObject {
  const { properties = {}, required } = portableSchema(schema, {}) as JsonObject;
  const fields = Object.entries(properties as Record<string, JsonObject>)
    .map(([name, field]) => [name, fieldOf(name, field)]);
  return { type: "object", properties: Object.fromEntries(fields), required };
}

/** Checks what the user filled in. A blank field counts as left out, unless it takes empty text. */
export function decodeForm(schema: TObject, content: JsonObject, strict: boolean): unknown {
  const filled = Object.entries(structuredClone(content)).filter(([name, value]) => {
    if (value !== "" || !Object.hasOwn(schema.properties, name)) return value !== null;
    return !(schemaOf(schema.properties[name], strict).decode(value) instanceof Invalid);
  });
  return schemaOf(schema, strict).decode(Object.fromEntries(filled));
}

function fieldOf(name: string, field: JsonObject): JsonObject {
  const { type, format, items, anyOf } = field;
  if (SIMPLE_TYPES.includes(type)) return FORMATS.includes(format) ? field : { ...field, format: undefined };
  const oneOf = titledChoices(anyOf);
  if (oneOf) return { ...field, type: "string", anyOf: undefined, oneOf };
  if (type === "array" && isObject(items)) {
    if (isChoice(items)) return field;
    const choices = titledChoices(items.anyOf);
    if (choices) return { ...field, items: { anyOf: choices } };
  }
  throw new TypeError(
    `Cannot ask for "${name}": a form holds only strings, numbers, booleans, and choices of one or more strings`,
  );
}

/** The members of a union of string literals, which stays a union when some have a title. */
function titledChoices(members: unknown): JsonObject[] | undefined {
  if (!Array.isArray(members) || !members.every(isChoice)) return undefined;
  return (members as { enum: string[]; title?: string }[])
    .flatMap(({ enum: values, title }) => values.map((value) => ({ const: value, title: title ?? value })));
}

function isChoice(schema: JsonObject): boolean {
  return schema.type === "string" && Array.isArray(schema.enum);
}
