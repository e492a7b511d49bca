import type { IssueCode } from "./invalid.ts";
import { isSchema, type JsonSchema } from "./walk.ts";
import { isPattern } from "./wire-forms.ts";

/** A value that JSON lacks, such as a date. It is made from its JSON form and checked as what it has become. */
export interface Native {
  readonly kind: "date" | "bigint" | "bytes" | "file";
  /** Gives back what it cannot read, for the check to refuse. */
  revive(value: unknown): unknown;
  check(value: unknown): boolean;
  /** The kind of fault of a value that the check refuses. */
  code(value: unknown): IssueCode;
  /** What it takes, as a noun and its conditions. */
  expected(value: unknown): [noun: string, conditions: unknown[]];
}

/** What an adapter adds to one part of a published schema, where JSON Schema has no keyword for it. */
export interface Extras {
  native?: Native;
  /** Stands in for `pattern`, which cannot have flags. */
  regExp?: RegExp;
  /** The test of a `format`. It gives `undefined` unless the app defined one. */
  format?(text: string): boolean | undefined;
  /** True for a value that is checked, but never stripped. */
  open?: boolean;
  /** True where a library has a type that JSON Schema cannot tell, so that an object there cannot be stripped. */
  opaque?: boolean;
  /** The properties that an action always gets, which includes those that a default fills. */
  required?: readonly string[];
  /** The keys that a record keeps. Others are refused in an input, and dropped from a result. */
  keys?: RegExp;
  /** The properties of a plain JSON Schema that get their default, once the value has been checked. */
  filled?: readonly string[];
  /** Set where a library changes a value before checking it. Only these keywords hold for the value as it is sent. */
  rewritten?: JsonSchema;
  decode?(value: unknown): unknown;
  encode?(value: unknown): unknown;
}

/** A published schema or a part of one, with the keywords that reading and writing values depend on. */
export interface Part extends JsonSchema, Partial<Record<"allOf" | "anyOf" | "oneOf" | "prefixItems", Part[]>> {
  readonly $ref?: string;
  readonly $defs?: Record<string, Part>;
  readonly properties?: Record<string, Part>;
  readonly patternProperties?: Record<string, Part>;
  readonly additionalProperties?: Part | boolean;
  readonly required?: readonly string[];
  readonly items?: Part;
  readonly format?: string;
  readonly pattern?: string;
  readonly "~extras"?: Extras;
}

/** One object for all uses, since checks and plans are kept by part. */
export const ANYTHING: Part = Object.freeze({});

export type Data = Record<string, unknown>;

/** A JSON type, a native kind, or `union`, `intersection`, `literal`, `never`, `not` or `any`. */
export function kindOf(part: Part): string {
  if (part["~extras"]?.native) return part["~extras"].native.kind;
  if (part.allOf && !part.properties && (part.type ?? "object") === "object") return "intersection";
  if (part.type !== undefined) return String(part.type);
  if (part.anyOf ?? part.oneOf) return "union";
  if (literalsOf(part)) return "literal";
  return !part.not ? "any" : Object.keys(part.not).length === 0 ? "never" : "not";
}

/** The members of a union, however nested, or else the part itself. */
export function membersOf(part: Part): Part[] {
  return kindOf(part) === "union" ? (part.anyOf ?? part.oneOf)!.flatMap(membersOf) : [part];
}

/** The only values that a part allows, if it lists them. */
export function literalsOf(part: Part): unknown[] | undefined {
  return part.const !== undefined ? [part.const] : Array.isArray(part.enum) ? part.enum : undefined;
}

export function isNullable(part: Part): boolean {
  return membersOf(part).some((member) => member.type === "null" || literalsOf(member)?.includes(null));
}

export function requiredIn(part: Part): readonly string[] {
  return part["~extras"]?.required ?? (Array.isArray(part.required) ? part.required : []);
}

/** Finds the schema of a property that an object does not declare. `undefined` means that it is not kept. */
export function otherProperties(part: Part): ((key: string) => Part | undefined) | undefined {
  const rules = Object.entries(part.patternProperties ?? {}).map(([keys, it]) => [regExpOf(keys), it] as const);
  const rest = part.additionalProperties || part.unevaluatedProperties || part["~extras"]?.open;
  if (rest) rules.push([part["~extras"]?.keys ?? /(?:)/, rest === true ? ANYTHING : rest as Part]);
  return rules.length > 0 ? (key) => rules.find(([keys]) => keys.test(key))?.[1] : undefined;
}

/** The properties that a part declares, itself or through the schemas that apply in its place. */
export function declaredIn(given: Part, resolve: (part: Part) => Part): string[] {
  const part = resolve(given);
  return [...Object.keys(part.properties ?? {}), ...conditionsOf(part).flatMap((it) => declaredIn(it, resolve))];
}

/** The schemas beside a part that may declare more of its properties. */
export function conditionsOf({ allOf, anyOf, oneOf, then, else: otherwise, dependentSchemas }: Part): Part[] {
  return [allOf, anyOf, oneOf, then, otherwise, Object.values(dependentSchemas ?? {})].flat().filter(isSchema);
}

/** JSON Schema reads a pattern as Unicode. One with an escape that Unicode forbids, such as `\-`, is read without. */
export function regExpOf(pattern: string): RegExp {
  return new RegExp(pattern, isPattern(pattern) ? "u" : "");
}

/** True for an object that is a set of properties, and not a list, a date, bytes or a file. */
export function isData(value: unknown): value is Data {
  if (typeof value !== "object" || value === null) return false;
  return Object.getPrototypeOf(value) === Object.prototype ||
    !(Array.isArray(value) || value instanceof Date || value instanceof Uint8Array || value instanceof Blob);
}
