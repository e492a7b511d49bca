import { isPattern, isSchema, type JsonSchema, mapSubschemas, propertiesOf } from "../../schema/mod.ts";

const TYPES = ["array", "boolean", "integer", "null", "number", "object", "string"];
const BOUND = /^(m(in|ax)(imum|Length|Items|Properties)|exclusiveM(in|ax)imum|multipleOf)$/;

/** The mistakes in a published input schema that make clients reject the tool. */
export function schemaFaults(schema: JsonSchema, path: readonly string[] = []): string[] {
  const faults = ownFaults(schema).map((fault) => `${path.length > 0 ? `"${path.join(".")}"` : "it"} ${fault}`);
  const { properties: _, $defs = {}, ...rest } = schema;
  for (const [name, child] of [...Object.entries(propertiesOf(schema)), ...Object.entries($defs as JsonSchema)]) {
    if (isSchema(child)) faults.push(...schemaFaults(child, [...path, name]));
  }
  mapSubschemas(rest, (child) => {
    faults.push(...schemaFaults(child, path));
    return child;
  });
  return faults;
}

function ownFaults(schema: JsonSchema): string[] {
  const { type = [], pattern, required = [], properties, not } = schema;
  const faults = [type].flat().filter((name) => !TYPES.includes(name as string))
    .map((name) => `has the type ${JSON.stringify(name)}, which JSON Schema lacks`);
  if (pattern !== undefined && !isPattern(pattern)) {
    faults.push(`has the pattern /${pattern}/, which is not valid with the "u" flag`);
  }
  for (const [keyword, value] of Object.entries(schema)) {
    if (BOUND.test(keyword) && !Number.isFinite(value)) faults.push(`has a "${keyword}" that is not a number`);
  }
  if (!Array.isArray(required)) faults.push(`has a "required" that is not a list of names`);
  else if (isSchema(properties)) {
    const undeclared = required.filter((name) => !Object.hasOwn(properties, name));
    faults.push(...undeclared.map((name) => `requires "${name}", which is not among its properties`));
  }
  const hasNoChoice = [schema.enum, schema.anyOf, schema.oneOf].some((list) =>
    Array.isArray(list) && list.length === 0
  );
  if (hasNoChoice || isSchema(not) && Object.keys(not).length === 0) faults.push("allows no JSON value");
  return faults;
}
