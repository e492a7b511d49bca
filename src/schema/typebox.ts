import { FormatRegistry, Kind, OptionalKind, TransformKind, type TSchema, TypeGuard } from "@sinclair/typebox";
import { bigInteger, bytes, date, file } from "./natives.ts";
import { type Extras, regExpOf } from "./part.ts";
import { type PublishOptions, toJsonSchema } from "./publish.ts";
import { PARAM_OPTIONS, type ParamOptions } from "./t.ts";
import { allSchemas, type JsonSchema, pick } from "./walk.ts";

const NATIVES = { Date: date, BigInt: bigInteger, Uint8Array: bytes, File: file };
const WITHOUT_JSON = /^(Argument|(Async)?Iterator|Computed|Constructor|Function|Promise|Symbol)$/;
const SCALARS = ["String", "Integer", "Number", "Boolean"];

export function isTypeBox(value: unknown): value is TSchema {
  return typeof value === "object" && value !== null && Kind in value;
}

/** The adapter for schemas built with `t`, or with TypeBox itself. */
export class TypeBoxAdapter {
  constructor(private readonly schema: TSchema) {}

  get optional(): boolean {
    return this.schema[OptionalKind] !== undefined;
  }

  get nullable(): boolean {
    return isNullable(this.schema);
  }

  get default(): unknown {
    return this.schema.default;
  }

  get options(): ParamOptions | undefined {
    return optionsIn(this.schema);
  }

  has(what: string): boolean {
    const kind = what === "file" ? "File" : what === "bigint" ? "BigInt" : what;
    return this.#parts.some((part) => part[Kind] === kind || (what === "transform" ? TransformKind : what) in part);
  }

  publish(options: PublishOptions, withExtras: boolean): JsonSchema {
    let count = 0;
    const annotate = (original: JsonSchema, publish: () => JsonSchema) => {
      const extras = extrasOf(original as TSchema);
      const published = checkedAs(original as TSchema) ?? publish();
      if (Object.keys(extras).length === 0) return published;
      // A union of one, or a reference, stands for a part that may have extras of its own.
      const wraps = published["~extras"] || published.$ref;
      const part = wraps ? { anyOf: [published], ...pick(published, ["default"]) } : published;
      // Members of a union whose JSON is the same are taken for one.
      return { ...part, "~extras": { ...extras, id: count++ } };
    };
    const kindOf = (part: JsonSchema) => (part as TSchema)[Kind];
    return toJsonSchema(this.schema, options, { kindOf, annotate: withExtras ? annotate : undefined });
  }

  assertUsable(name: string): void {
    const { schema } = this;
    if (SCALARS.includes(schema[Kind]) && schema.default === undefined && schema.pattern === undefined) return;
    const parts = this.#parts;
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
    throw new TypeError(
      `a part of "${name}" is not a valid schema: call each builder, as in t.String(), and check its options`,
    );
  }

  get #parts(): TSchema[] {
    return SCALARS.includes(this.schema[Kind]) ? [this.schema] : allSchemas(this.schema).filter(isTypeBox);
  }
}

/** The two schemas whose options only describe: `t.Any`, and a string that is documented as a file. */
function checkedAs(schema: TSchema): JsonSchema | undefined {
  if (schema[Kind] === "Any" || schema[Kind] === "Unknown") return pick(schema, ["default"]);
  return schema[Kind] === "String" && schema.format === "binary" ? { ...schema, $id: undefined } : undefined;
}

function extrasOf(schema: TSchema): Extras {
  const { [Kind]: kind, format } = schema;
  const extras: Extras = {};
  const transform = Reflect.get(schema, TransformKind);
  if (transform) Object.assign(extras, { decode: transform.Decode, encode: transform.Encode });
  if (kind in NATIVES) extras.native = NATIVES[kind as keyof typeof NATIVES](schema as never);
  if (kind === "Object") extras.required = schema.required ?? [];
  if (kind === "String" && format) extras.format = (text) => FormatRegistry.Get(format)?.(text) ?? true;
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
