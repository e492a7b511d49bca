/** A JSON Schema, draft 2020-12. */
export type JsonSchema = { readonly [keyword: string]: unknown };

/** A schema that is still being built. */
export type Draft = Record<string, unknown>;

/** Keywords whose schemas are about the same value as the schema that holds them. */
export const IN_PLACE: readonly string[] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
const FOR_ITEMS = ["items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"];
const FOR_PROPERTIES = ["additionalProperties", "unevaluatedProperties", "propertyNames"];
const HOLDS_SCHEMAS = new Set([...IN_PLACE, ...FOR_ITEMS, ...FOR_PROPERTIES, "contentSchema"]);
const HOLDS_SCHEMAS_BY_NAME = new Set(["$defs", "definitions", "dependentSchemas", "patternProperties", "properties"]);

/** Keywords that tell about a value without limiting it. */
export const ANNOTATIONS: readonly string[] = ["title", "description", "default", "examples", "deprecated"];

export function isSchema(value: unknown): value is JsonSchema {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Copies a schema with each direct subschema rewritten. Data, such as a `default`, is never taken for a schema. */
export function mapSubschemas(
  schema: JsonSchema,
  rewrite: (child: JsonSchema, keyword: string) => JsonSchema,
  rewriteData = (data: unknown): unknown => data,
): Draft {
  return mapValues(schema, (value, keyword) => {
    const one = (child: unknown): unknown => isSchema(child) ? rewrite(child, keyword) : rewriteData(child);
    if (HOLDS_SCHEMAS.has(keyword)) return Array.isArray(value) ? value.map(one) : one(value);
    return HOLDS_SCHEMAS_BY_NAME.has(keyword) && isSchema(value) ? mapValues(value, one) : rewriteData(value);
  });
}

/** Rewrites a schema and all below it, innermost first. */
export function mapDeep(schema: JsonSchema, rewrite: (schema: Draft) => JsonSchema): JsonSchema {
  return rewrite(mapSubschemas(schema, (child) => mapDeep(child, rewrite)));
}

/** A schema and all below it. */
export function allSchemas(schema: JsonSchema, found: JsonSchema[] = []): JsonSchema[] {
  found.push(schema);
  for (const keyword in schema) {
    const value = schema[keyword];
    if (typeof value !== "object" || value === null) continue;
    const isMany = HOLDS_SCHEMAS_BY_NAME.has(keyword) || Array.isArray(value) && HOLDS_SCHEMAS.has(keyword);
    const children = isMany ? Object.values(value) : HOLDS_SCHEMAS.has(keyword) ? [value] : [];
    for (const child of children) if (isSchema(child)) allSchemas(child, found);
  }
  return found;
}

export function propertiesOf(schema: JsonSchema): Readonly<Record<string, JsonSchema>> {
  return schema.properties as Record<string, JsonSchema> | undefined ?? {};
}

export function requiredOf(schema: JsonSchema): readonly string[] {
  return schema.required as string[] | undefined ?? [];
}

/** Drops repeats. Several schemas become an `anyOf`. */
export function anyOf(schemas: readonly JsonSchema[]): JsonSchema {
  const members = [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values()];
  return members.length === 1 ? members[0] : members.length === 0 ? { not: {} } : { anyOf: members };
}

/** Adds a sentence to a schema's description. */
export function withNote(schema: JsonSchema, note: string): Draft {
  return { ...schema, description: schema.description ? `${schema.description}\n\n${note}` : note };
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  map: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

export function omit(schema: JsonSchema, keywords: readonly string[]): Draft {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => !keywords.includes(keyword)));
}

export function pick(schema: JsonSchema, keywords: readonly string[]): Draft {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => keywords.includes(keyword)));
}

export function hasOnly(schema: JsonSchema, keywords: readonly string[]): boolean {
  return Object.keys(schema).every((keyword) => keywords.includes(keyword));
}
