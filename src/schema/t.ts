import { CreateType, Kind, Type } from "@sinclair/typebox";
import type { SchemaOptions, Static, TNull, TSchema, TUnion } from "@sinclair/typebox";
import { checkOptions, is } from "../util/mod.ts";
import type { AnySchema, Checked } from "./declared.ts";

export type { TSchema };

/** What an uploaded file must be like. */
export interface FileOptions extends SchemaOptions {
  /** The smallest size. `1` refuses an empty file. */
  readonly minBytes?: number;
  /** The largest size. */
  readonly maxBytes?: number;
  /** The media types that the client may declare for it, such as `image/png` or `image/*`. */
  readonly mediaTypes?: readonly string[];
}

/** The schema of an uploaded file. */
export interface TFile extends TSchema, FileOptions {
  /** What TypeBox dispatches on. */
  [Kind]: "File";
  /** The value's type. */
  static: File;
}

/** @internal What Oribi adds to TypeBox's builder. */
export interface Additions {
  /** An uploaded file. In JSON and in a tool call it is `{ data, name?, type? }`, with the data in base64. */
  File(options?: FileOptions): TFile;
  /** A value or `null`. As a param it is `null` when absent. */
  Nullable<Schema extends TSchema>(schema: Schema, options?: SchemaOptions): TUnion<[Schema, TNull]>;
}

/** TypeBox's schema builder, plus `t.File` and `t.Nullable`. */
export const t: typeof Type & Additions = Object.assign(
  {},
  Type,
  {
    File: (options = {}) => {
      // Any other keyword is published as it is, but a misspelt limit must not pass for one.
      const limits = Object.entries(options).filter(([key]) => /^(?!x-).*(bytes|size|types)$/i.test(key));
      checkOptions("t.File", Object.fromEntries(limits), {
        minBytes: is.count,
        maxBytes: is.count,
        mediaTypes: is.texts,
      });
      return CreateType({ [Kind]: "File", type: "string", format: "binary" }, options) as TFile;
    },
    Nullable: (schema, options) => {
      // These are about the whole value, null included.
      const lifted = Object.entries(schema).filter(([key]) => ["default", "description", "examples"].includes(key));
      return Type.Union([schema, Type.Null()], { ...Object.fromEntries(lifted), ...options });
    },
  } satisfies Additions,
  {
    Partial: (schema: TSchema, options?: SchemaOptions) => withoutNestedDefaults(Type.Partial(schema, options)),
  } as object,
);

/** How a param's text is found and read, where its schema alone does not say. */
export interface ParamOptions<Value = unknown> {
  /** Reads the value from this request header. */
  readonly header?: string;
  /** The name on the wire, where it differs from the argument's. */
  readonly name?: string;
  /** The base in which an integer is written, from 2 to 36. */
  readonly radix?: number;
  /** The one text that means true. All other text is false. */
  readonly trueValue?: string;
  /** Turns the text into a value, which the schema then checks. Throw or return `undefined` to refuse it. */
  readonly convert?: (text: string) => Value | undefined;
}

export const PARAM_OPTIONS = Symbol.for("oribi.param");
/** Where the result of `param` keeps a schema of another library. */
export const WRAPPED = Symbol.for("oribi.wrapped");

/**
 * Says where a param comes from and how its text is read.
 *
 * ```ts ignore
 * const params = { key: param(t.String(), { header: "X-API-Key" }), colour: param(t.Integer(), { radix: 16 }) };
 * ```
 */
export function param<Schema extends TSchema>(schema: Schema, options: ParamOptions<Static<Schema>>): Schema;
/** The same for a schema of another library. */
export function param<const Schema extends AnySchema>(schema: Schema, options: ParamOptions<Checked<Schema>>): Schema;
export function param(schema: object, options: object): object {
  if (Kind in Object(schema)) return { ...schema, [PARAM_OPTIONS]: options };
  // A copy would lose the methods of a class, and a change would reach every other use of the schema.
  return new Proxy(Object(schema), {
    get(target, key) {
      const value = key === WRAPPED ? target : key === PARAM_OPTIONS ? options : target[key];
      if (typeof value !== "function" || "~standard" in value || key === "constructor") return value;
      // A schema that is made from it, as by `.optional()`, keeps the options.
      return (...args: unknown[]) => {
        const made = value.apply(target, args);
        return "~standard" in Object(Array.isArray(made) ? made[0] : made) ? param(made, options) : made;
      };
    },
  });
}

/**
 * For a partial body. An object that is sent for an optional property replaces the stored one, so a default inside it
 * would overwrite data. Such a property loses its default, and so has to be sent. The items of a list are new, and keep
 * theirs. A schema with no such default, or of another library, comes back as it is.
 */
export function withoutNestedDefaults(schema: TSchema, isNested = false): TSchema {
  const kind = schema[Kind];
  const keyword = kind === "Object" ? "properties" : kind === "Union" ? "anyOf" : kind === "Intersect" && "allOf";
  if (!keyword) return schema;
  const entries = Object.entries<TSchema>(schema[keyword]).map(([key, part]) => {
    if (kind !== "Object") return [key, withoutNestedDefaults(part, isNested)] as const;
    const isRequired = schema.required?.includes(key);
    const inner = withoutNestedDefaults(part, isNested || !isRequired);
    const { default: fallback, ...bare } = inner;
    return [key, isNested && isRequired && fallback !== undefined ? bare as TSchema : inner] as const;
  });
  if (entries.every(([key, part]) => part === schema[keyword][key])) return schema;
  return { ...schema, [keyword]: kind === "Object" ? Object.fromEntries(entries) : entries.map(([, it]) => it) };
}
