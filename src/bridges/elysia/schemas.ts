import { Kind, OptionalKind, type TSchema, Type } from "@sinclair/typebox";
import {
  ANNOTATIONS,
  isSchema,
  type JsonSchema,
  mapSubschemas,
  omit,
  pick,
  propertiesOf,
  requiredOf,
  tidyRecord,
  UNCHECKED,
} from "../../schema/mod.ts";

/** The schemas that an Elysia app names with `.model()`. */
export type Models = Readonly<Record<string, unknown>>;

/** One property of a route's `params`, `query` or `headers`. */
export interface Field {
  readonly schema: JsonSchema;
  readonly required: boolean;
}

interface StandardSchema {
  readonly "~standard": { readonly jsonSchema?: Record<"input" | "output", (options: object) => JsonSchema> };
}

// Elysia adds a string of one of these formats beside a type, so that the type can be written in a URL.
const TEXT_FORMS = ["numeric", "integer", "boolean", "ObjectString", "ArrayString"];
const OWN_KEYWORDS = ["error", "nullable", "elysiaMeta", "noValidate", "config"];

/** The schema of the values that an Elysia schema or a model's name stands for, free of Elysia's own devices. */
export function plainSchema(declared: unknown, models: Models, direction: "input" | "output" = "input"): JsonSchema {
  const named = (name: string, within: readonly string[]): JsonSchema => {
    if (name.endsWith("[]")) return { type: "array", items: named(name.slice(0, -2), within) };
    if (within.includes(name) || !Object.hasOwn(models, name)) return { $ref: name };
    return { ...convert(models[name], [...within, name]), $id: name };
  };

  function convert(source: unknown, within: readonly string[]): JsonSchema {
    if (typeof source === "string") return named(source, within);
    if (isStandard(source)) return fromStandard(source, direction);
    const schema = source as TSchema;
    if (schema[Kind] === "Ref") return { ...named(schema.$ref, within), ...pick(schema, ANNOTATIONS) };
    if (schema.format === "binary") return fileSchema(schema);
    if (schema[Kind] === "ArrayBuffer") return { type: "Uint8Array", description: schema.description };
    const meant = schema[Kind] === "Union" ? meantMember(schema) : undefined;
    if (meant) return { ...convert(meant, within), ...pick(schema, ANNOTATIONS) };

    const plain = mapSubschemas(omit(schema, OWN_KEYWORDS), (child) => convert(child, within));
    if (schema[Kind] === "Files") return pick(plain, ["type", "items", "minItems", "maxItems", "description"]);
    if (plain.default instanceof FormData) delete plain.default;
    return schema[Kind] === "Record" ? tidyRecord(plain) : plain;
  }

  return convert(declared, []);
}

export function isStandard(schema: unknown): schema is StandardSchema {
  return "~standard" in Object(schema) && !(Kind in Object(schema));
}

/** True for `t.Form`, whose route reads nothing but multipart. */
export function isForm(schema: unknown): boolean {
  return Object(schema).anyOf?.[1]?.[Kind] === "ElysiaForm";
}

export function isOptional(schema: unknown): boolean {
  return OptionalKind in Object(schema);
}

/** The properties of an object's schema, also where it is an intersection or a union. */
export function fieldsOf(schema: JsonSchema, required = true): Map<string, Field> {
  const members = (keyword: string): JsonSchema[] => [schema[keyword]].flat().filter(isSchema);
  return new Map([
    ...members("anyOf").flatMap((member) => [...fieldsOf(member, false)]),
    ...members("allOf").flatMap((member) => [...fieldsOf(member, required)]),
    ...Object.entries(propertiesOf(schema)).map(([name, property]) =>
      [name, { schema: property, required: required && requiredOf(schema).includes(name) }] as const
    ),
  ]);
}

/** A schema for the route table that describes a value and accepts any, since checking is left to Elysia. */
export function unchecked({ schema, required }: Field): TSchema {
  const any = Type.Any({ ...schema, [UNCHECKED]: true });
  return required ? any : Type.Optional(any);
}

/** The type for which Elysia built a union of its ways to be written, if it did. */
function meantMember({ anyOf, elysiaMeta }: TSchema): TSchema | undefined {
  const [first, second] = anyOf as TSchema[];
  if (first?.[Kind] === "Date" && second?.format === "date-time") return first;
  if (anyOf.length !== 2) return undefined;
  if (elysiaMeta || TEXT_FORMS.includes(first.format) || first[Kind] === "ArrayBuffer") return second;
  return TEXT_FORMS.includes(second.format) || isForm({ anyOf }) ? first : undefined;
}

function fileSchema({ description, extension, maxSize }: TSchema): JsonSchema {
  const mediaTypes = extension && [extension].flat();
  const [, count, unit] = /^(\d+(?:\.\d+)?)([km]?)$/.exec(String(maxSize)) ?? [];
  const maxBytes = count && Number(count) * 1024 ** (["", "k", "m"].indexOf(unit));
  return { type: "string", format: "binary", description, mediaTypes, maxBytes };
}

function fromStandard(schema: StandardSchema, direction: "input" | "output"): JsonSchema {
  // Zod would otherwise throw for a type that JSON Schema lacks, such as a date.
  const options = { target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } };
  return schema["~standard"].jsonSchema?.[direction](options) ?? {};
}
