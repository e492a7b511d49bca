import { allSchemas, type Draft, type JsonSchema, omit, withNote } from "./walk.ts";

/** How files travel: as the parts of a form or a whole body, or inside JSON. `declared` leaves files and bytes alone. */
export type FileForm = "binary" | "json" | "declared";

const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const BOUND_WORDS = ["at least", "at most", "above", "below", "a multiple of"];
const DATE_BOUNDS = BOUNDS.map((bound) => `${bound}Timestamp`);
const DATE_WORDS = ["not before", "not after", "after", "before", "in steps of"];
const BYTE_BOUNDS = ["minByteLength", "maxByteLength"];
const SAFE = Number.MAX_SAFE_INTEGER;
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
    case "Date": {
      const write = (time: number, bound: string) => bound === DATE_BOUNDS[4] ? `${time} ms` : new Date(time).toJSON();
      return { ...inWords(schema, DATE_BOUNDS, DATE_WORDS, write), type: "string", format: "date-time" };
    }
    case "bigint":
      return { ...inWords(schema, BOUNDS, BOUND_WORDS, String), type: "string", pattern: "^-?[0-9]+$" };
    case "Uint8Array": {
      const lengths = base64Lengths(schema.minByteLength, schema.maxByteLength);
      return { ...inWords(schema, BYTE_BOUNDS, BOUND_WORDS, (size) => `${size} bytes`), ...BASE64, ...lengths };
    }
    case "RegExp":
      return matchingText(schema);
    default:
      return schema.type === "string" && schema.format === "binary" ? file(schema, files) : schema;
  }
}

/** Narrows an integer to what a number holds exactly. */
export function withSafeBounds(schema: Draft): Draft {
  const types = [schema.type].flat();
  if (!types.includes("integer") || types.includes("number") || schema.enum || "const" in schema) return schema;
  const isWithin = (...bounds: unknown[]) => bounds.some((bound) => Math.abs(Number(bound)) <= SAFE);
  return {
    ...schema,
    ...!isWithin(schema.minimum, schema.exclusiveMinimum) && { minimum: -SAFE },
    ...!isWithin(schema.maximum, schema.exclusiveMaximum) && { maximum: SAFE },
  };
}

/** Takes those bounds away again. */
export function withoutSafeBounds(schema: JsonSchema): Draft {
  return omit(schema, ["minimum", "maximum"].filter((bound) => Math.abs(Number(schema[bound])) === SAFE));
}

/** Moves bounds for which JSON Schema has no keyword into the description. */
function inWords(schema: Draft, bounds: string[], words: string[], write: (limit: number, bound: string) => string) {
  const note = bounds
    .flatMap((bound, at) => schema[bound] === undefined ? [] : `${words[at]} ${write(schema[bound] as number, bound)}`)
    .join(", ");
  return note ? withNote(omit(schema, bounds), `${note[0].toUpperCase()}${note.slice(1)}.`) : omit(schema, bounds);
}

/** Base64 takes four characters for three bytes, and may leave out its padding. */
function base64Lengths(least: unknown, most: unknown): Draft {
  return {
    ...least !== undefined && { minLength: Math.ceil(Number(least) * 4 / 3) },
    ...most !== undefined && { maxLength: Math.ceil(Number(most) / 3) * 4 },
  };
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

function file({ minBytes, maxBytes, mediaTypes, ...rest }: Draft, files: FileForm): Draft {
  let schema = rest;
  const limits = [
    Array.isArray(mediaTypes) && `Media types: ${mediaTypes.map((type) => `\`${type}\``).join(", ")}.`,
    minBytes === 1 ? "Not empty." : minBytes && `At least ${minBytes} bytes.`,
    maxBytes !== undefined && `At most ${maxBytes} bytes.`,
  ].filter(Boolean);
  if (limits.length > 0) schema = withNote(schema, limits.join(" "));
  if (files === "binary") return schema;
  return {
    ...omit(schema, ["format", "default"]),
    type: "object",
    properties: {
      data: { ...BASE64, ...base64Lengths(minBytes, maxBytes), description: "The file's bytes, in base64" },
      name: { type: "string", description: "The file's name" },
      type: {
        type: "string",
        ...Array.isArray(mediaTypes) && oneOfTypes(mediaTypes),
        description: "The file's media type",
      },
    },
    required: mediaTypes ? ["data", "type"] : ["data"],
  };
}

function oneOfTypes(ranges: readonly string[]): Draft {
  if (!ranges.some((range) => range.endsWith("*"))) return { enum: ranges };
  const patterns = ranges.map((range) => range.replace(/[.+^$|]/g, "\\$&").replace(/\*$/, "[a-z0-9.+-]+"));
  return { pattern: `^(${patterns.join("|")})$` };
}
