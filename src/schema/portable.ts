import { inlineTypes, NamedTypes } from "./named-types.ts";
import { publish } from "./schema.ts";
import { tidyUnion } from "./tidy.ts";
import {
  ANNOTATIONS,
  anyOf,
  type Draft,
  hasOnly,
  isSchema,
  type JsonSchema,
  omit,
  propertiesOf,
  requiredOf,
} from "./walk.ts";

/**
 * The schema of one value in a tool's input, in the subset of JSON Schema that real clients load. Recursive types and
 * the user's own `$defs` are added to `definitions`, which the caller puts at the root as `$defs`.
 */
export function portableSchema(schema: JsonSchema, definitions: Record<string, JsonSchema>): JsonSchema {
  const types = new NamedTypes();
  return inlineTypes(publish(schema, { types, direction: "input" }), types, definitions, makePortable);
}

/** Rewrites one schema whose subschemas are portable already. */
export function makePortable(schema: Draft): JsonSchema {
  return withItems(constAsEnum(mergeIntersection(tidyUnion(schema))));
}

/** Gives an array the `items` that many clients insist on. They also fit a tuple where `prefixItems` is unknown. */
export function withItems(schema: Draft): Draft {
  if (![schema.type].flat().includes("array")) return schema;
  if (!Array.isArray(schema.prefixItems)) return isSchema(schema.items) ? schema : { ...schema, items: {} };
  const { prefixItems, items = {}, ...array } = schema;
  const closed = items === false || Number(schema.maxItems) <= prefixItems.length;
  const members = tidyUnion(anyOf(closed ? prefixItems : [...prefixItems, isSchema(items) ? items : {}]));
  const tuple = { ...array, ...items === false && { maxItems: prefixItems.length }, items: members };
  return members.anyOf ? { ...tuple, prefixItems } : tuple;
}

function constAsEnum(schema: Draft): Draft {
  return "const" in schema && schema.type ? { ...omit(schema, ["const"]), enum: [schema.const] } : schema;
}

/** Turns an intersection of plain objects into one object. */
export function mergeIntersection(schema: Draft): Draft {
  const { allOf: members, unevaluatedProperties, ...rest } = schema;
  if (!Array.isArray(members) || schema.properties || !members.every(isPlainObject)) return schema;
  const byName = Map.groupBy(members.flatMap((member) => Object.entries(propertiesOf(member))), ([name]) => name);
  const properties = [...byName].map(([name, entries]) => {
    const joined = anyOf(entries.map(([, property]) => property));
    return [name, joined === entries.at(-1)![1] ? joined : mergeIntersection({ allOf: joined.anyOf })];
  });
  const required = [...new Set([...members, rest].flatMap(requiredOf))];
  return {
    ...rest,
    type: "object",
    properties: Object.fromEntries(properties),
    ...required.length > 0 && { required },
    ...unevaluatedProperties !== undefined && { additionalProperties: unevaluatedProperties },
  };
}

function isPlainObject(schema: unknown): schema is JsonSchema {
  return isSchema(schema) && schema.type === "object" &&
    hasOnly(schema, ["type", "properties", "required", ...ANNOTATIONS]);
}
