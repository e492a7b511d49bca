import { literalsOf } from "./part.ts";
import { isSchema, type JsonSchema, propertiesOf, requiredOf } from "./walk.ts";

/** Finds the schema that a `$ref` leads to. */
type LookUp = (ref: string) => JsonSchema | undefined;

/** The property that tells the members of a union apart. */
interface Tag {
  readonly name: string;
  /** The texts that it can have in each member. */
  readonly values: readonly (readonly string[])[];
}

/** The first property that every member requires, and whose texts each belong to one member. */
export function tagOf(members: readonly JsonSchema[], lookUp: LookUp): Tag | undefined {
  if (members.length < 2) return undefined;
  const objects = members.map((member) => leavesOf(member, lookUp));
  for (const name of requiredOf(objects[0][0] ?? {})) {
    const valuesIn = (object: JsonSchema): unknown[] =>
      object.type === "object" && requiredOf(object).includes(name)
        ? leavesOf(propertiesOf(object)[name] ?? {}, lookUp).flatMap((leaf) => literalsOf(leaf) ?? [undefined])
        : [undefined];
    const values = objects.map((leaves) => [...new Set(leaves.flatMap(valuesIn))]);
    const all = values.flat();
    const isTag = all.every((value) => typeof value === "string") && new Set(all).size === all.length;
    if (isTag && values.every(({ length }) => length > 0)) return { name, values: values as string[][] };
  }
}

/** Adds OpenAPI's `discriminator` to a tagged union. It can point only at members that are references. */
export function withDiscriminator(schema: JsonSchema, lookUp: LookUp): JsonSchema {
  const members = membersOf(schema);
  const tag = members?.every(({ $ref }) => $ref) && !schema.discriminator && tagOf(members, lookUp);
  if (!tag) return schema;
  const mapping = tag.values.flatMap((values, at) => values.map((value) => [value, members![at].$ref]));
  return { ...schema, discriminator: { propertyName: tag.name, mapping: Object.fromEntries(mapping) } };
}

function membersOf({ anyOf, oneOf }: JsonSchema): JsonSchema[] | undefined {
  const members = anyOf ?? oneOf;
  return Array.isArray(members) && members.every(isSchema) ? members : undefined;
}

/** A schema with its references and unions taken apart. */
function leavesOf(schema: JsonSchema, lookUp: LookUp): JsonSchema[] {
  const all = new Set([schema]);
  for (const next of all) {
    for (const inner of next.$ref ? [lookUp(String(next.$ref)) ?? {}] : membersOf(next) ?? []) all.add(inner);
  }
  return [...all].filter((it) => !it.$ref && !membersOf(it));
}
