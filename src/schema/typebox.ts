import { FormatRegistry, Kind, OptionalKind, TransformKind, type TSchema, TypeGuard } from "@sinclair/typebox";
import { bigInteger, bytes, date, file } from "./natives.ts";
import { type Extras, regExpOf } from "./part.ts";
import { type PublishOptions, toJsonSchema } from "./publish.ts";
import { PARAM_OPTIONS, type ParamOptions } from "./t.ts";
import { allSchemas, type JsonSchema, pick } from "./walk.ts";

const NATIVES = { Date: date, BigInt: bigInteger, Uint8Array: bytes, File: file };
const WITHOUT_JSON = /^(Argument|(Async)?Iterator|Computed|Constructor|Function|Promise|Symbol)$/;
const SCALARS = ["String", "Integer", "Number", "Boolean"];

/** Marks the schema of a value that another framework checks. */
export const UNCHECKED = Symbol.for("oribi.unchecked");

const kindOf = (schema: TSchema) => schema[Kind];

export function isTypeBox(value: unknown): value is TSchema {
  return typeof value === "object" && value !== null && Kind in value;
}

/** The adapter for schemas built with `t`, or with TypeBox itself. */
export function typeBoxAdapter(schema: TSchema) {
  return {
    optional: schema[OptionalKind] !== undefined,
    nullable: isNullable(schema),
    default: schema.default as unknown,
    options: optionsIn(schema),
    has(what: string): boolean {
      const key = what === "transform" ? TransformKind : what;
      return partsOf(schema).some((part) => key in part || part[Kind].toLowerCase() === what);
    },
    publish: (options: PublishOptions, withExtras: boolean) =>
      toJsonSchema(schema, options, { kindOf, ...withExtras && { extrasOf, checkedAs } }),
    assertUsable: (name: string) => assertUsable(schema, name),
  };
}

function partsOf(schema: TSchema): TSchema[] {
  return SCALARS.includes(schema[Kind]) ? [schema] : allSchemas(schema).filter(isTypeBox);
}

function assertUsable(schema: TSchema, name: string): void {
  if (SCALARS.includes(schema[Kind]) && schema.default === undefined && schema.pattern === undefined) return;
  const parts = partsOf(schema);
  for (const { [Kind]: kind, $ref, enum: values } of parts) {
    if (WITHOUT_JSON.test(kind)) throw new TypeError(`a request cannot carry a t.${kind}`);
    if (kind === "Unsafe" && !Array.isArray(values)) {
      throw new TypeError("t.Unsafe can be checked only with an enum: build it with t");
    }
    if (/^(Ref|This|Import)$/.test(kind) && !parts.some(({ $id }) => $id === $ref)) {
      throw new TypeError(`no schema has the $id "${$ref}": use the schema itself, or t.Module`);
    }
  }
  if (TypeGuard.IsSchema(schema)) return;
  const remedy = "call each builder, as in t.String(), and check its options";
  throw new TypeError(`a part of "${name}" is not a valid schema: ${remedy}`);
}

/** The two schemas whose options only describe: an `UNCHECKED` one, and a string that is documented as a file. */
function checkedAs(schema: TSchema): JsonSchema | undefined {
  if (UNCHECKED in schema) return pick(schema, ["default"]);
  return schema[Kind] === "String" && schema.format === "binary" ? { ...schema, $id: undefined } : undefined;
}

function extrasOf(schema: TSchema): Extras {
  const { [Kind]: kind, format } = schema;
  const extras: Extras = {};
  const transform = Reflect.get(schema, TransformKind);
  if (transform) Object.assign(extras, { decode: transform.Decode, encode: transform.Encode });
  if (kind in NATIVES) extras.native = NATIVES[kind as keyof typeof NATIVES](schema as never);
  if (kind === "Object") extras.required = schema.required ?? [];
  if (kind === "String" && format) extras.format = (text) => FormatRegistry.Get(format)?.(text);
  if (kind === "Any" || kind === "Unknown") extras.open = true;
  if (kind === "TemplateLiteral") extras.regExp = regExpOf(schema.pattern);
  if (kind === "RegExp") {
    // With `g` or `y`, a test would start where the last one ended. `y` also means "at the start".
    const { source, flags = "" } = schema;
    extras.regExp = new RegExp(flags.includes("y") ? `(?<![^])(?:${source})` : source, flags.replace(/[gy]/g, ""));
  }
  const [keys] = kind === "Record" && !schema.additionalProperties ? Object.keys(schema.patternProperties) : [];
  if (keys !== undefined && keys !== "^(.*)$") extras.keys = regExpOf(keys);
  return extras;
}

function isNullable(schema: TSchema): boolean {
  return schema[Kind] === "Union" ? schema.anyOf.some(isNullable) : schema[Kind] === "Null";
}

/** `param` can be written outside or inside a union or a list. */
function optionsIn(schema: TSchema): ParamOptions | undefined {
  return Reflect.get(schema, PARAM_OPTIONS) ??
    (isTypeBox(schema.items) ? optionsIn(schema.items) : schema.anyOf?.map(optionsIn).find(Boolean));
}
