// The types of the schemas that a route may declare, and of their values.
import type { Static, StaticDecode, TOptional, TSchema } from "@sinclair/typebox";
import type { StaticDecode as TypeBoxValue } from "typebox";
import type { XStatic } from "typebox/schema";
import type { JsonSchema } from "./walk.ts";

/** A schema of a library that implements [Standard Schema](https://standardschema.dev), such as Zod. */
export interface StandardSchema<Input = unknown, Output = unknown> {
  /** What the standard has every library provide. */
  readonly "~standard": {
    readonly vendor: string;
    readonly validate: (value: unknown) => unknown;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
  };
}

/** A JSON Schema that is written by hand, or built with TypeBox 1.x. */
export type PlainSchema =
  | { readonly "~kind": string }
  | JsonSchema
    & (
      | { readonly type: string | readonly string[] }
      | { readonly $ref: string }
      | { readonly $schema: string }
      | { readonly const: unknown }
      | { readonly enum: readonly unknown[] }
      | { readonly anyOf: readonly unknown[] }
      | { readonly oneOf: readonly unknown[] }
      | { readonly allOf: readonly unknown[] }
    );

/** A schema of any library. The two tuples are what ArkType's `optional()` and `default()` give. */
export type AnySchema =
  | TSchema
  | StandardSchema
  | PlainSchema
  | readonly [StandardSchema, "?"]
  | readonly [StandardSchema, "=", unknown];

/** The value that a method receives for a schema of any library, after defaults and transforms. */
export type Infer<Schema> = Schema extends TSchema ? StaticDecode<Schema>
  : Schema extends { readonly "~standard": { readonly types?: infer Types } }
    ? NonNullable<Types> extends { readonly output: infer Output } ? Output : unknown
  : Schema extends readonly [infer Inner, ...unknown[]] ? Infer<Inner>
  : PlainValue<Schema>;

/** @internal */
type PlainValue<Schema> = Schema extends { readonly "~kind": string } ? TypeBoxValue<Schema> : XStatic<Schema>;

/** @internal The value that a schema checks, before any transform. */
export type Checked<Schema> = Schema extends TSchema ? Static<Schema>
  : Schema extends StandardSchema<infer Input> ? Input
  : Schema extends readonly [infer Inner, ...unknown[]] ? Checked<Inner>
  : Infer<Schema>;

/** @internal True if a method may get no value for the schema. */
export type IsOptional<Schema> = Schema extends TOptional<TSchema> | readonly [unknown, "?"] ? true
  : Schema extends { readonly "~optional": true } ? true
  : Schema extends StandardSchema
    ? unknown extends Infer<Schema> ? false : undefined extends Infer<Schema> ? true : false
  : false;

/**
 * A whole number in a return type, which is published as `integer`. Any `number` can be assigned to it.
 *
 * @asType integer
 */
export type Integer = number & { readonly "~integer"?: never };
