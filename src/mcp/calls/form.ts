import { portableSchema, schemaOf, type TSchema } from "../../schema/mod.ts";
import { isObject, type JsonObject } from "../protocol/json-rpc.ts";

const SIMPLE_TYPES: readonly unknown[] = ["string", "number", "integer", "boolean"];
// Clients refuse a form with any other format. The answer is still checked against it.
const FORMATS: readonly unknown[] = ["email", "uri", "date", "date-time"];

/** A question's schema as clients draw it. They refuse any form that is not flat. */
export function formOf(schema: TSchema): JsonObject {
  const { type, properties = {}, required } = portableSchema(schema, {}) as JsonObject;
  if (type !== "object") {
    throw new TypeError("Cannot ask: give the schema of an object, whose properties are the fields");
  }
  const fields = Object.entries(properties as Record<string, JsonObject>)
    .map(([name, field]) => [name, fieldOf(name, field)]);
  return { type: "object", properties: Object.fromEntries(fields), required };
}

/** Checks what the user filled in. A blank field counts as left out, unless it takes empty text. */
export function decodeForm(schema: TSchema, content: JsonObject, strict: boolean): unknown {
  const form = schemaOf(schema, strict);
  const { validator } = form;
  const { properties = {} } = validator.resolve(validator.root);
  const filled = Object.entries(structuredClone(content)).filter(([name, value]) =>
    value === "" && Object.hasOwn(properties, name) ? validator.test(properties[name])(value) : value !== null
  );
  return form.decode(Object.fromEntries(filled));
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
