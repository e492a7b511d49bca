import { anyOf, type Draft, hasOnly, isSchema, type JsonSchema, omit, withNote } from "./walk.ts";

/** Flattens a union, and joins its literals into one `enum` per type. */
export function tidyUnion(schema: Draft): Draft {
  if (!Array.isArray(schema.anyOf) || !schema.anyOf.every(isSchema)) return schema;
  const members = schema.anyOf
    .flatMap((member) => member.anyOf && hasOnly(member, ["anyOf"]) ? member.anyOf as JsonSchema[] : [member])
    .filter((member) => JSON.stringify(member) !== '{"not":{}}');
  // The user's own `anyOf`, which adds conditions to the type beside it.
  if (schema.type !== undefined || schema.properties !== undefined) return schema;

  const joined: JsonSchema[] = [];
  const valuesByType = new Map<unknown, unknown[]>();
  const notes: string[] = [];
  for (const member of members) {
    const values = literalsOf(member);
    // A described `enum` keeps its text, while described literals are listed in the union's.
    if (!values || member.enum && member.description) {
      joined.push(member);
      continue;
    }
    if (member.description) notes.push(`- ${values.map((v) => `\`${v}\``).join(", ")}: ${member.description}`);
    const known = valuesByType.get(member.type) ?? [];
    if (!valuesByType.has(member.type)) joined.push({ type: member.type, enum: known });
    valuesByType.set(member.type, known);
    known.push(...values.filter((value) => !known.includes(value)));
  }
  const union = { ...anyOf(joined), ...omit(schema, ["anyOf"]) };
  return notes.length > 0 ? withNote(union, notes.join("\n")) : union;
}

function literalsOf(schema: JsonSchema): unknown[] | undefined {
  if (typeof schema.type !== "string" || !hasOnly(schema, ["type", "const", "enum", "description"])) return undefined;
  return "const" in schema ? [schema.const] : schema.enum as unknown[] | undefined;
}

/** Writes a draft-07 tuple, as TypeBox makes them, the 2020-12 way. */
export function tidyTuple(schema: Draft): Draft {
  if (!Array.isArray(schema.items)) return schema;
  const { items, additionalItems, ...tuple } = schema;
  if (items.length > 0) tuple.prefixItems = items;
  if (additionalItems === false) tuple.maxItems ??= items.length;
  if (isSchema(additionalItems)) tuple.items = additionalItems;
  return tuple;
}

/** Writes a TypeBox record with `additionalProperties`, which far more tools read than `patternProperties`. */
export function tidyRecord({ patternProperties, ...record }: Draft): Draft {
  const [[pattern, values]] = Object.entries(patternProperties as Record<string, JsonSchema>);
  if (pattern === "^(.*)$") return { ...record, additionalProperties: values };
  if (record.additionalProperties) return { ...record, patternProperties };
  return { ...record, propertyNames: { pattern }, additionalProperties: values };
}
