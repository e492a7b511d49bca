import {
  FormatRegistry,
  Kind,
  PatternStringExact,
  TransformKind,
  type TSchema,
  Type,
  TypeRegistry,
} from "@sinclair/typebox";
import { type TypeCheck, TypeCompiler } from "@sinclair/typebox/compiler";
import { TransformDecode, TransformEncode } from "@sinclair/typebox/value";
import { FORMATS } from "./formats.ts";
import { contains, hasTransform, mapChildren, ORIGINAL_KIND } from "./schema-kinds.ts";

type Test = (value: unknown) => boolean;

const TESTED = "OribiTested";
const TEST = Symbol.for("oribi.test");

// TypeBox's one way in for other checks. The entry holds no state: each schema carries its own test.
TypeRegistry.Set<{ [TEST]: Test }>(TESTED, (schema, value) => schema[TEST](value));

const UNCHECKABLE = [
  "Argument",
  "AsyncIterator",
  "Computed",
  "Constructor",
  "Function",
  "Iterator",
  "Promise",
  "Symbol",
];

/**
 * A copy of a schema that TypeBox checks as Oribi means it: with formats, files, safe integers and lengths in
 * characters, and with every reference in one list, so that any part of it can be checked alone.
 */
export class Checkable {
  readonly root: TSchema;
  readonly references: TSchema[] = [];
  #verdicts: Map<TSchema, Map<unknown, boolean>> | undefined;
  #checkers: Map<TSchema, TypeCheck<TSchema>> | undefined;

  constructor(schema: TSchema) {
    const wanted: TSchema[] = [];
    const adapt = (original: TSchema): TSchema => {
      let copy = adaptOne(mapChildren(original, adapt));
      if (isRecursiveUnion(copy)) copy = this.#remembering(copy, hasTransform(schema));
      if (copy[Kind] === "Ref") wanted.push(copy);
      else if (copy.$id !== undefined) this.references.push(copy);
      return copy;
    };
    this.root = adapt(schema);
    for (const reference of wanted) this.resolve(reference);
  }

  resolve(schema: TSchema): TSchema {
    if (schema[Kind] !== "Ref") return schema;
    const target = this.references.find(({ $id }) => $id === schema.$ref);
    if (!target) throw new TypeError(`no schema has the $id "${schema.$ref}": use the schema itself, or t.Module`);
    return target;
  }

  /** Compiled at first use, so that start-up does not pay for routes that nobody calls. */
  checker(schema: TSchema): TypeCheck<TSchema> {
    const checkers = this.#checkers ??= new Map();
    if (!checkers.has(schema)) checkers.set(schema, TypeCompiler.Compile(schema, this.references));
    return checkers.get(schema)!;
  }

  /** TypeBox checks a value afresh for each member of a union, so that each level of nesting would double the work. */
  #remembering(union: TSchema, transforms: boolean): TSchema {
    const plain = { ...union, $id: undefined };
    if (transforms) {
      Reflect.set(union, TransformKind, {
        own: Reflect.get(plain, TransformKind) ?? {},
        Decode: (value: unknown) => TransformDecode(plain, this.references, value),
        Encode: (value: unknown) => TransformEncode(plain, this.references, value),
      });
    }
    return tested(union, () => (value) =>
      this.once(() => {
        const known = this.#verdicts!.get(plain) ?? this.#verdicts!.set(plain, new Map()).get(plain)!;
        if (!known.has(value)) known.set(value, this.checker(plain).Check(value));
        return known.get(value)!;
      }));
  }

  /** While `work` runs, a recursive union checks each value only once. */
  once<Result>(work: () => Result): Result {
    if (this.references.length === 0 || this.#verdicts) return work();
    this.#verdicts = new Map();
    try {
      return work();
    } finally {
      this.#verdicts = undefined;
    }
  }
}

function isRecursiveUnion(schema: TSchema): boolean {
  return schema[Kind] === "Union" && contains(schema, (part) => part[Kind] === "Ref");
}

function adaptOne(schema: TSchema): TSchema {
  switch (schema[Kind]) {
    case "Integer":
      schema.minimum = Math.max(schema.minimum ?? -Infinity, Number.MIN_SAFE_INTEGER);
      schema.maximum = Math.min(schema.maximum ?? Infinity, Number.MAX_SAFE_INTEGER);
      return schema;
    case "String":
      // TypeBox counts code units, which is right only for telling whether text is empty.
      return (schema.format ?? schema.maxLength) !== undefined || schema.minLength > 1
        ? tested(schema, stringTest)
        : schema;
    case "File":
      return tested(schema, fileTest);
    case "Record": {
      // TypeBox's pattern for any key misses those with a line break, whose values it would then leave unchecked.
      const values = schema.patternProperties[PatternStringExact];
      return values ? { ...schema, patternProperties: { "^[^]*$": values } } : schema;
    }
    case "This":
    case "Import":
      return { ...schema, [Kind]: "Ref" };
    case "Unsafe":
      if (!Array.isArray(schema.enum)) {
        throw new TypeError("t.Unsafe can be checked only with an enum: build it with t");
      }
      return {
        ...schema,
        [Kind]: "Union",
        anyOf: schema.enum.map((it) => it === null ? Type.Null() : Type.Literal(it)),
      };
    default:
      if (UNCHECKABLE.includes(schema[Kind])) throw new TypeError(`a request cannot carry a t.${schema[Kind]}`);
      return schema;
  }
}

function tested(schema: TSchema, testFor: (schema: TSchema) => Test): TSchema {
  return Object.assign(schema, { [ORIGINAL_KIND]: schema[Kind], [TEST]: testFor(schema), [Kind]: TESTED });
}

function stringTest({ format, pattern, minLength = 0, maxLength = Infinity }: TSchema): Test {
  const expression = pattern === undefined ? undefined : new RegExp(pattern);
  // A format that nobody defined, such as `password`, is only a hint for documentation.
  const fitsFormat = FORMATS.get(format)?.test ?? ((text: string) => FormatRegistry.Get(format)?.(text) ?? true);
  return (value) =>
    typeof value === "string" && hasLength(value, minLength, maxLength) && (expression?.test(value) ?? true) &&
    (format === undefined || fitsFormat(value));
}

/** Counts code points, as JSON Schema does, but only when the number of code units leaves it open. */
function hasLength(text: string, least: number, most: number): boolean {
  if (text.length < least || text.length > 2 * most) return false;
  if (text.length >= 2 * least - 1 && text.length <= most) return true;
  const { length } = [...text];
  return length >= least && length <= most;
}

function fileTest({ maxBytes = Infinity, mediaTypes }: TSchema): Test {
  const fits = (type: string) => (allowed: string) =>
    allowed.endsWith("/*") ? type.startsWith(allowed.slice(0, -1)) : type === allowed;
  return (value) =>
    value instanceof File && value.size <= maxBytes && (mediaTypes?.some(fits(value.type.split(";")[0])) ?? true);
}
