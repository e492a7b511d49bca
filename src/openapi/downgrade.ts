import {
  ANNOTATIONS,
  anyOf,
  type Draft,
  isSchema,
  type JsonSchema,
  mapSubschemas,
  omit,
  pick,
  withItems,
} from "../schema/mod.ts";

const KEYWORDS = new Set([
  ...["$ref", "type", "format", "nullable", "enum", "allOf", "anyOf", "oneOf", "not", "discriminator"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "pattern"],
  ...["items", "minItems", "maxItems", "uniqueItems"],
  ...["properties", "additionalProperties", "required", "minProperties", "maxProperties"],
  ...["title", "description", "default", "example", "deprecated", "readOnly", "writeOnly", "xml", "externalDocs"],
]);

/**
 * Rewrites a JSON Schema 2020-12 as a schema of OpenAPI 3.0. What that cannot say is left out, so the result may accept
 * more than the server does. `typeOf` gives the `type` behind a reference.
 */
export function downgrade(schema: JsonSchema, typeOf: (ref: string) => unknown): JsonSchema {
  const { plain, nullable } = withoutNull(schema);
  const { $ref, ...own } = mapSubschemas(olderKeywords(withItems(plain)), (child) => downgrade(child, typeOf));
  if (nullable) {
    own.nullable = true;
    // In 3.0.3 `nullable` counts only beside a `type`, and does not widen an `enum`.
    if (typeof $ref === "string" && typeOf($ref) !== "array") own.type ??= typeOf($ref);
    if (Array.isArray(own.enum) && !own.enum.includes(null)) own.enum = [...own.enum, null];
    if (Array.isArray(own.anyOf)) {
      own.anyOf = (plain.anyOf as JsonSchema[]).map((member, index) =>
        downgrade(index === 0 ? { anyOf: [member, { type: "null" }] } : member, typeOf)
      );
      delete own.nullable;
    }
  }
  if ($ref === undefined) return own;
  // Whatever stands beside a reference is ignored.
  return Object.keys(own).length === 0 ? { $ref } : { ...own, allOf: [{ $ref }, ...own.allOf as unknown[] ?? []] };
}

function withoutNull(schema: JsonSchema): { plain: Draft; nullable: boolean } {
  if (schema.type === "null") return { plain: { ...schema, type: "string", enum: [null] }, nullable: true };
  if (Array.isArray(schema.type)) {
    const others = schema.type.filter((type) => type !== "null");
    const nullable = others.length < schema.type.length;
    if (others.length <= 1) return { ...withoutNull({ ...schema, type: others[0] ?? "null" }), nullable };
    const members = others.map((type) => ({ ...omit(schema, ANNOTATIONS), type }));
    return { plain: { ...pick(schema, ANNOTATIONS), anyOf: members }, nullable };
  }
  const members = Array.isArray(schema.anyOf) ? schema.anyOf.filter(isSchema) : [];
  const others = members.filter(({ type }) => type !== "null");
  if (others.length === members.length || others.length === 0) return { plain: { ...schema }, nullable: false };
  return { plain: { ...withoutNull(anyOf(others)).plain, ...omit(schema, ["anyOf"]) }, nullable: true };
}

function olderKeywords(original: Draft): Draft {
  const schema = { ...original };
  if ("const" in schema) schema.enum = [schema.const];
  if (Array.isArray(schema.examples)) schema.example ??= schema.examples[0];
  if (schema.contentEncoding === "base64") schema.format ??= "byte";
  if (Array.isArray(schema.required) && schema.required.length === 0) delete schema.required;
  // Properties that matched a pattern must not fall under the rule for the rest.
  if (schema.patternProperties) delete schema.additionalProperties;
  if (schema.deprecated !== undefined) schema.deprecated = schema.deprecated !== false;
  for (
    const [bound, exclusive, sign] of [["minimum", "exclusiveMinimum", 1], ["maximum", "exclusiveMaximum", -1]] as const
  ) {
    const limit = schema[exclusive];
    if (typeof limit !== "number") continue;
    if (sign * Number(schema[bound]) > sign * limit) delete schema[exclusive];
    else Object.assign(schema, { [bound]: limit, [exclusive]: true });
  }
  return pick(schema, Object.keys(schema).filter((keyword) => KEYWORDS.has(keyword) || keyword.startsWith("x-")));
}
