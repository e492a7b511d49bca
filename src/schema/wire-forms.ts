import { allSchemas, type Draft, type JsonSchema, omit, withNote } from "./walk.ts";

/** How files travel: as the parts of a form or a whole body, or inside JSON. `declared` leaves files and bytes alone. */
export type FileForm = "binary" | "json" | "declared";

const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const DATE_BOUNDS = BOUNDS.map((bound) => `${bound}Timestamp`);
const BASE64 = { type: "string", contentEncoding: "base64" };
const WITHOUT_JSON_FORM = /^(undefined|void|symbol|Function|Constructor|Promise|(Async)?Iterator)$/;

/** True for a TypeBox type whose values JSON leaves out. */
export function hasNoJsonForm(schema: JsonSchema): boolean {
  return WITHOUT_JSON_FORM.test(String(schema.type ?? ""));
}

/** True if a schema is that of a file, or holds one at any depth. */
export function hasFile(schema: JsonSchema): boolean {
  return allSchemas(schema).some(({ format }) => format === "binary");
}

/** Replaces one of TypeBox's JavaScript types with the JSON that carries it. Any other schema passes through. */
export function wireForm(schema: Draft, files: FileForm): Draft {
  if (hasNoJsonForm(schema)) return { not: {} };
  if (files === "declared" && (schema.type === "Uint8Array" || schema.format === "binary")) return schema;
  switch (schema.type) {
    case "Date":
      return { ...omit(schema, DATE_BOUNDS), type: "string", format: "date-time" };
    case "bigint":
      return { ...omit(schema, BOUNDS), type: "string", pattern: "^-?[0-9]+$" };
    case "Uint8Array":
      return { ...omit(schema, ["minByteLength", "maxByteLength"]), ...BASE64 };
    case "RegExp":
      return matchingText(schema);
    default:
      return schema.type === "string" && schema.format === "binary" ? file(schema, files) : schema;
  }
}

/** Gives data in a schema, such as a `default`, the form that it has in JSON. */
export function wireValue(value: unknown): unknown {
  if (typeof value === "string" || Number.isFinite(value)) return value;
  const text = JSON.stringify(value, (_key, item) => {
    if (typeof item === "bigint") return String(item);
    return item instanceof Uint8Array ? item.toBase64() : item;
  });
  return text === undefined ? undefined : JSON.parse(text);
}

function matchingText({ source, flags, ...schema }: Draft): Draft {
  const text = { ...schema, type: "string" };
  // A `pattern` has no flags, and one that meant something else would refuse good values.
  return isPattern(source) && !/[ims]/.test(String(flags ?? ""))
    ? { ...text, pattern: source }
    : withNote(text, `Matches \`/${source}/${flags ?? ""}\`.`);
}

/** JSON Schema reads a pattern as Unicode, which allows fewer escapes. */
export function isPattern(value: unknown): boolean {
  try {
    return Boolean(new RegExp(String(value), "u"));
  } catch {
    return false;
  }
}

function file({ maxBytes, mediaTypes, ...rest }: Draft, files: FileForm): Draft {
  let schema = rest;
  const limits = [
    Array.isArray(mediaTypes) && `Media types: ${mediaTypes.map((type) => `\`${type}\``).join(", ")}.`,
    maxBytes !== undefined && `At most ${maxBytes} bytes.`,
  ].filter(Boolean);
  if (limits.length > 0) schema = withNote(schema, limits.join(" "));
  if (files === "binary") return schema;
  return {
    ...omit(schema, ["format", "default"]),
    type: "object",
    properties: {
      data: { ...BASE64, description: "The file's bytes, in base64" },
      name: { type: "string", description: "The file's name" },
      type: { type: "string", description: "The file's media type" },
    },
    required: ["data"],
  };
}
