import { isSchema, type JsonSchema, propertiesOf, requiredOf, withoutSafeBounds } from "../../schema/mod.ts";

/** How schemas are written as types. */
export interface Style {
  /** Gives the name of the type that a schema refers to. */
  nameOf(reference: JsonSchema): string;
  /** True for an input, whose bounds and defaults the caller must know. */
  readonly showsBounds: boolean;
}

const BOUNDS = {
  minimum: "min",
  maximum: "max",
  exclusiveMinimum: "above",
  exclusiveMaximum: "below",
  multipleOf: "multiple of",
  minLength: "min length",
  maxLength: "max length",
  minItems: "min items",
  maxItems: "max items",
  pattern: "pattern",
  default: "default",
};

/** A JSON Schema as a TypeScript type on one line. What a type cannot say is in comments. */
export function typeOf(schema: JsonSchema, style: Style): string {
  return membersOf(schema, style).join(" | ") + commentOf(notesOn(schema, style));
}

/** A name as the key of a property. */
export function keyOf(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name);
}

/** Text that can stand inside a comment. */
export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").replaceAll("*/", "*\\/").trim();
}

/** The alternatives of a type. */
function membersOf(schema: JsonSchema, style: Style): string[] {
  if (schema.$ref) return [style.nameOf(schema)];
  const literals = "const" in schema ? [schema.const] : schema.enum;
  if (Array.isArray(literals)) return literals.map((literal) => JSON.stringify(literal));
  const types = [schema.type ?? (schema.properties ? "object" : [])].flat() as string[];
  const choices = schemasIn(schema.anyOf ?? schema.oneOf).flatMap((choice) => annotated(choice, style));
  const isShaped = schema.properties || schema.items || (choices.length === 0 && !schema.allOf);
  const parts = [
    isShaped ? types.map((type) => ownType(type, schema, style)) : [],
    choices,
    ...schemasIn(schema.allOf).map((part) => annotated(part, style)),
  ].map((members) => [...new Set(members)]).filter((members) => members.length > 0 && members[0] !== "unknown");
  if (parts.length > 1) {
    return [parts.map((members) => members.length > 1 ? `(${members.join(" | ")})` : members[0]).join(" & ")];
  }
  if (parts.length === 1) return parts[0];
  if (types.length > 0) return types.map((type) => ownType(type, schema, style));
  return [isSchema(schema.not) && Object.keys(schema.not).length === 0 ? "never" : "unknown"];
}

function annotated(schema: JsonSchema, style: Style): string[] {
  const members = membersOf(schema, style);
  return members.with(-1, members.at(-1) + commentOf(notesOn(schema, style)));
}

function ownType(type: string, schema: JsonSchema, style: Style): string {
  if (type === "object") return objectType(schema, style);
  if (type !== "array") return type === "integer" ? "number" : type;
  if (schema.prefixItems) return `[${schemasIn(schema.prefixItems).map((item) => typeOf(item, style)).join(", ")}]`;
  const item = isSchema(schema.items) ? typeOf(schema.items, style) : "unknown";
  return /^[\w$]+(\[\])*$/.test(item) ? `${item}[]` : `Array<${item}>`;
}

function objectType(schema: JsonSchema, style: Style): string {
  const required = requiredOf(schema);
  const members = Object.entries(propertiesOf(schema))
    .map(([name, property]) =>
      `${keyOf(name)}${required.includes(name) ? "" : "?"}: ${typeOf(Object(property), style)}`
    );
  const others = schemasIn([schema.additionalProperties, ...Object.values(schema.patternProperties ?? {})]);
  if (others.length > 0 || schema.additionalProperties === true || !schema.properties) {
    members.push(`[key: string]: ${others.map((other) => typeOf(other, style)).join(" | ") || "unknown"}`);
  }
  return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
}

function notesOn(schema: JsonSchema, { showsBounds }: Style): unknown[] {
  const bounded = showsBounds ? withoutSafeBounds(schema) : {};
  const bounds = Object.entries(BOUNDS).filter(([keyword]) => bounded[keyword] !== undefined)
    .map(([keyword, word]) => `${word} ${keyword === "pattern" ? bounded[keyword] : JSON.stringify(bounded[keyword])}`);
  return [
    schema.description,
    schema.deprecated && "deprecated",
    schema.format,
    schema.contentEncoding,
    bounds.join(", "),
  ];
}

function commentOf(notes: readonly unknown[]): string {
  const text = notes.filter(Boolean).map((note) => oneLine(String(note)).replace(/(?<=\w)\.$/, "")).join("; ");
  return text && ` /* ${text} */`;
}

function schemasIn(list: unknown): JsonSchema[] {
  return Array.isArray(list) ? list.filter(isSchema) : [];
}
