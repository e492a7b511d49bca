import { describedMethod, type Description, inputDoc, resultSchema } from "../../core/mod.ts";
import {
  isSchema,
  type JsonSchema,
  mapSubschemas,
  portableSchema,
  propertiesOf,
  requiredOf,
  schemaOf,
  withNote,
} from "../../schema/mod.ts";
import type { Item } from "./catalogue.ts";
import { paramSchema } from "./inputs.ts";

const CLOSED = { additionalProperties: false };
const HOLDING = ["properties", "additionalProperties", "items", "prefixItems", "anyOf"];
const SHARING = ["$ref", "allOf", "oneOf", "if", "dependentSchemas", "unevaluatedProperties"];

/** The schema of an item's arguments, with the definitions that it refers to inside it. */
export function inputSchemaOf({ action, inputs }: Item, description: Description, strict: boolean): JsonSchema {
  const definitions: Record<string, JsonSchema> = {};
  const documented = (declared: JsonSchema, schema: JsonSchema, doc: string | undefined): JsonSchema => {
    // `t.Any` keeps whatever it is given, though its options may list properties.
    const { adapter } = schemaOf(declared);
    if (strict && !adapter.has("any") && !adapter.has("unknown")) schema = closed(schema);
    if (declared.description || doc === undefined) return schema;
    // A description that the schema was not given is a note, such as a date's bounds.
    return { ...schema, description: [doc, schema.description].filter(Boolean).join("\n\n") };
  };

  const properties = [...inputs.names].map(([input, name]): [string, JsonSchema] => {
    const schema = documented(input.schema, paramSchema(input, definitions), inputDoc(description, action, input));
    return [name, name === input.name ? schema : withNote(schema, `Errors call it "${input.name}".`)];
  });
  const required = [...inputs.names].filter(([input]) => input.required).map(([, name]) => name);
  if (action.body) {
    const doc = describedMethod(description, action.controller, action.name)?.params?.body;
    properties.push(["body", documented(action.body, portableSchema(action.body, definitions), doc)]);
  }
  if (action.bodyRequired) required.push("body");
  return { ...objectSchema(Object.fromEntries(properties), required, definitions), ...strict && CLOSED };
}

/** Says that a strict app refuses unknown fields, wherever one schema alone declares an object's properties. */
function closed(schema: JsonSchema): JsonSchema {
  const holders = [schema, schema.anyOf].flat().filter(isSchema)
    .filter((it) => it.properties || it.items || it.additionalProperties || it !== schema && !it.type);
  if (holders.length > 1 || SHARING.some((keyword) => keyword in schema)) return schema;
  const inner = mapSubschemas(schema, (child, keyword) => HOLDING.includes(keyword) ? closed(child) : child);
  const declaresAll = schema.properties && requiredOf(schema).every((name) => name in propertiesOf(schema));
  return declaresAll ? { ...inner, additionalProperties: inner.additionalProperties ?? false } : inner;
}

/** The schema of a tool's successful `structuredContent`, if its body's is known. */
export function outputSchemaOf({ action }: Item, description: Description): JsonSchema | undefined {
  const definitions: Record<string, JsonSchema> = {};
  const body = resultSchema(action, description, definitions);
  const envelope = {
    status: { type: "integer" },
    headers: { type: "object", additionalProperties: { type: "string" } },
    truncated: { type: "boolean" },
    rawBody: { description: "In place of a body that does not fit its schema" },
  };
  return body && objectSchema({ ...envelope, body }, ["status"], definitions);
}

export function objectSchema(
  properties: Record<string, JsonSchema>,
  required: readonly string[] = [],
  definitions: Record<string, JsonSchema> = {},
): JsonSchema {
  return {
    type: "object",
    properties,
    ...required.length > 0 && { required },
    ...Object.keys(definitions).length > 0 && { $defs: definitions },
  };
}
