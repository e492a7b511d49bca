import { type CopiedField, planCopy, setOwn } from "./copy.ts";
import { stepTo } from "./invalid.ts";
import {
  ANYTHING,
  conditionsOf,
  type Data,
  declaredIn,
  isData,
  kindOf,
  membersOf,
  otherProperties,
  type Part,
  requiredIn,
} from "./part.ts";
import { misfit, type Validator } from "./validator.ts";
import { allSchemas } from "./walk.ts";

/** Gives a value's copy. `key` is where the value stands in its object or list. */
export type Shape = (value: unknown, key?: string | number) => unknown;

/** A long integer in JSON is read as a big one where it might be meant as one. */
const toNumber: Shape = (value) => typeof value === "bigint" ? Number(value) : value;

/** The keywords by which an object can refuse a property that it does not declare. */
const ABOUT_OTHERS = ["additionalProperties", "unevaluatedProperties", "propertyNames", "maxProperties", "not", "if"]
  .concat("oneOf", "dependentRequired", "dependentSchemas");

/** One member of a union, and a value as that member shapes it. */
interface Attempt {
  readonly member: Part;
  readonly result: unknown;
}

/** Thrown for a result that lacks the shape that its schema declares. */
export class ShapeError extends TypeError {
  constructor(wanted: string) {
    super(`Cannot send the result: the route's response schema expects ${wanted}`);
  }
}

/** Carries what a transform threw, and gathers the path on its way out. */
export class TransformError extends Error {
  path = "";
}

/**
 * Plans one pass over the values of a schema.
 *
 * - `input` strips, fills defaults and revives natives. What does not fit stays, for the check to refuse.
 * - `transform` runs the transforms of a value that has been checked.
 * - `output` undoes transforms and strips. It throws a `ShapeError` for what it cannot strip.
 */
export class Shaper {
  readonly #planned = new Map<Part, Shape | undefined>();
  /** The objects that kept their undeclared properties, for the check to refuse. */
  readonly #refused = new WeakSet<object>();
  /** How many of a value's properties, at any depth, its shaped copy still has. */
  readonly #countKept: (shaped: unknown, value: unknown) => number;

  constructor(private readonly validator: Validator, private readonly pass: "input" | "transform" | "output") {
    this.#countKept = validator.remembering((shaped, value) => {
      if (!(isData(shaped) || Array.isArray(shaped)) || typeof value !== "object" || value === null) return 0;
      if (this.#refused.has(shaped)) return 0;
      const kept = Object.entries(shaped).filter(([key]) => key in value);
      return kept.reduce((count, [key, inner]) => count + 1 + this.#countKept(inner, (value as Data)[key]), 0);
    });
  }

  /** `undefined` means that there is nothing to do. */
  plan(part: Part): Shape | undefined {
    if (!this.#planned.has(part)) this.#planned.set(part, this.#withTransform(part, this.#byKind(part)));
    return this.#planned.get(part);
  }

  #apply(part: Part, value: unknown, key?: string | number): unknown {
    return run(this.plan(part), value, key);
  }

  #withTransform({ "~extras": { decode, encode } = {} }: Part, shape: Shape | undefined): Shape | undefined {
    if (this.pass === "output" && encode) return (value) => shape ? shape(encode(value)) : encode(value);
    if (this.pass !== "transform" || !(shape || decode)) return shape;
    return (value, key) => {
      try {
        const inner = shape ? shape(value) : value;
        return decode ? decode(inner) : inner;
      } catch (cause) {
        const message = cause instanceof Error ? cause.message : "Unknown error";
        const error = cause instanceof TransformError ? cause : new TransformError(message);
        if (key !== undefined) error.path = stepTo(key) + error.path;
        throw error;
      }
    };
  }

  #byKind(part: Part): Shape | undefined {
    const target = this.validator.resolve(part);
    if (target !== part) return this.validator.remembering((value) => this.#apply(target, value));
    const kind = part["~extras"]?.open ? "any" : kindOf(part);
    if (kind === "object") return this.#refusingOthers(part, this.#object(part));
    if (kind === "array") return this.#list(part);
    if (kind === "union") return this.#union(part);
    if (kind === "intersection") return this.#refusingOthers(part, this.#intersection(part));
    if (kind === "any" && this.pass === "output" && part["~extras"]?.opaque) return opaque;
    if (kind === "any" || kind === "not" || this.pass === "transform") return undefined;
    if (this.pass === "input") return kind === "number" ? toNumber : part["~extras"]?.native?.revive;
    if (kind === "never") return (value) => value === undefined ? value : this.#misfit(value, "no value");
    if (kind === "file") return (value) => value instanceof Blob ? value : single(value);
    if (part.type === "integer" && this.validator.strict) return whole;
    return kind === "bytes" ? writtenAsBase64 : single;
  }

  #misfit(value: unknown, wanted: string): unknown {
    if (this.pass === "output") throw new ShapeError(wanted);
    return value;
  }

  /** Stripping must not hide a fault, so an input keeps its undeclared properties if the schema refuses them. */
  #refusingOthers(part: Part, shape: Shape | undefined): Shape | undefined {
    if (this.pass !== "input" || !shape || !ABOUT_OTHERS.some((keyword) => keyword in part)) return shape;
    return (value) => {
      const shaped = shape(value);
      if (!isData(value) || !isData(shaped) || Object.keys(value).every((key) => Object.hasOwn(shaped, key))) {
        return shaped;
      }
      const whole = Object.setPrototypeOf({ ...value, ...shaped }, Object.getPrototypeOf(shaped));
      if (this.validator.test(part)(whole)) return shaped;
      this.#refused.add(whole);
      return whole;
    };
  }

  #object(part: Part): Shape {
    const { pass } = this;
    // The conditions beside an object may ask for properties that only they declare.
    const theirs = pass === "input" ? conditionsOf(part).map((condition) => condition.properties) : [];
    if (pass === "input") theirs.unshift(Object.fromEntries(requiredIn(part).map((key) => [key, ANYTHING])));
    const declared: Record<string, Part> = Object.assign({ ...part.properties }, ...theirs, part.properties);
    const copy = planCopy(
      Object.entries(declared).map(([key, property]): CopiedField => {
        const [shape, isRequired] = [this.plan(property), requiredIn(part).includes(key)];
        // A SQL join gives null for a row that is not there.
        const mayBeNull = pass === "output" && !isRequired && !property["~extras"]?.encode;
        const hasDefault = pass === "input" && isRequired && property.default !== undefined;
        return {
          key,
          step: shape && mayBeNull ? (value, key) => value === null ? null : shape(value, key) : shape,
          fallback: hasDefault ? () => copyOf(property.default) : undefined,
        };
      }),
    );
    const otherPart = otherProperties(part);
    // An input keeps a key that is not allowed, for the check to refuse.
    const names = pass === "output" && !part["~extras"]?.keys && part.propertyNames as Part | undefined;
    // An absent `constructor` must not be found on the prototype.
    const bare = Object.keys(declared).some((key) => key in Object.prototype);
    // A transform is written for what the instance holds.
    const callsToJson = pass === "output" && !allSchemas(part).some((it: Part) => it["~extras"]?.encode);
    return (given) => {
      const value = callsToJson && hasToJson(given) ? writtenAsObject(given, part) : given;
      if (!isData(value) || pass === "output" && hidesContent(value)) return this.#misfit(value, "an object");
      const shaped: Data = pass === "transform" ? { ...value } : {};
      if (bare) Object.setPrototypeOf(shaped, null);
      copy(value, shaped);
      if (!otherPart) return shaped;
      for (const key of Object.keys(value)) {
        if (names && !this.validator.test(names)(key)) continue;
        // A function such as `toJSON` could put back what has been stripped.
        const other = Object.hasOwn(declared, key) || typeof value[key] === "function" ? undefined : otherPart(key);
        if (other && value[key] !== undefined) setOwn(shaped, key, this.#apply(other, value[key], key));
      }
      return shaped;
    };
  }

  #list({ items, prefixItems = [], maxItems }: Part): Shape | undefined {
    const [first, rest] = [prefixItems.map((item) => this.plan(item)), items && this.plan(items)];
    if (this.pass !== "output" && !rest && !first.some(Boolean)) return undefined;
    const length = this.pass === "output" && !items ? maxItems : undefined;
    return (given) => {
      const json = this.pass === "output" && hasToJson(given) && given.toJSON();
      const value = Array.isArray(json) ? json : given;
      if (!Array.isArray(value)) return this.#misfit(value, "a list");
      if (length !== undefined && value.length !== length) return this.#misfit(value, `a list of ${length} items`);
      // Not `map`, whose result would keep a subclass and its `toJSON`.
      const shaped = [];
      for (let at = 0; at < value.length; at++) {
        // JSON writes a gap as null, which holds nothing to strip.
        shaped.push(value[at] === undefined ? undefined : run(at < first.length ? first[at] : rest, value[at], at));
      }
      return shaped;
    };
  }

  /** Takes the first member that fits, but among objects the one that keeps the most, so that nothing is lost. */
  #union(union: Part): Shape | undefined {
    const { validator, pass } = this;
    const members = (union.anyOf ?? union.oneOf)!;
    if (!members.some((member) => this.plan(member))) return undefined;
    if (pass === "transform") return (value) => this.#apply(members.find((it) => validator.test(it)(value))!, value);
    // The commonest union leaves nothing to choose.
    const only = members.length === 2 && members[1].type === "null" && !members[1]["~extras"] && this.plan(members[0]);
    if (only) return (value) => value === null || value === undefined ? value : only(value);
    if (pass === "input") return this.#inputUnion(union, members);
    // A transform may take a value of any type, so only trying it tells.
    const encodes = (part: Part): boolean => Boolean(part["~extras"]?.encode || part.anyOf?.some(encodes));
    const encoded = members.filter((member) => encodes(validator.resolve(member)));
    const takesSingle = membersOf(union).some((member) => validator.couldBe(member, ""));
    return (value) => {
      let json = hasToJson(value) ? value.toJSON() : value;
      let meant = validator.meant(union, json);
      if (meant.length === 0 && json !== value) meant = validator.meant(union, json = value);
      if (meant.length === 1 && encoded.length === 0) return this.#apply(meant[0], value);
      const tried = [...meant, ...encoded].flatMap((member) => this.#attempt(member, value));
      const fitting = tried.filter(({ member, result }) => validator.test(member)(result));
      const scores = fitting.map(({ result }) => fitting.length > 1 ? this.#countKept(result, json) : 0);
      if (fitting.length > 0) return fitting[scores.indexOf(Math.max(...scores))].result;
      // Nothing fits. A result that only breaks a bound is still sent.
      if (tried.length > 0 && (meant.length <= 1 || isSingle(tried[0].result))) {
        return tried[0].result;
      }
      return takesSingle && isSingle(value) ? value : this.#misfit(value, "a member of its union");
    };
  }

  /** Chooses as `#union` does, and sees that the choice loses nothing that was sent for another member. */
  #inputUnion(union: Part, members: Part[]): Shape {
    const { validator } = this;
    // A transform is run for one member alone, and would miss what others add.
    const joins = !allSchemas(validator.root).some((part: Part) => part["~extras"]?.decode);
    return (value) => {
      const possible = members.filter((member) => validator.couldBe(member, value));
      if (possible.length < 2) return possible.length === 0 ? value : this.#apply(possible[0], value);
      const meant = validator.meant(union, value);
      const tried = possible.map((member) => ({ member, result: this.#apply(member, value) }));
      const fitting = tried.filter(({ member, result }) => validator.test(member)(result));
      if (fitting.length === 0) return tried.find(({ member }) => member === meant[0])!.result;
      const kept = (result: unknown) => this.#countKept(result, value);
      let { result } = fitting.reduce((best, other) => kept(other.result) > kept(best.result) ? other : best);
      if (kept(result) === kept(value)) return result;
      const joined = (other: Attempt) => this.#merge(result, this.#onlySent(other.result, value), value);
      for (const other of joins ? fitting : []) {
        const both = joined(other);
        // A value that fits two members of a `oneOf` is for the check to refuse.
        if (kept(both) > kept(result) && (union.oneOf || validator.test(union)(both))) result = both;
      }
      // A member that declares what would be lost is the one that was meant, if the value has all that it requires
      // or nothing that it lacks.
      const rival = tried.find((other) =>
        !fitting.includes(other) && kept(joined(other)) > kept(result) && this.#agrees(other, result, value) &&
        (meant.includes(other.member) || kept(joined(other)) === kept(other.result))
      );
      const refusal = rival && misfit(rival.member, rival.result);
      return refusal && !validator.test(union)(refusal) ? refusal : result;
    };
  }

  /** A shaped value without its defaults, and without what is only there to be refused. */
  #onlySent(shaped: unknown, value: unknown): unknown {
    if (!isData(shaped) || !isData(value)) return shaped;
    const sent = this.#refused.has(shaped) ? [] : Object.entries(shaped).filter(([key]) => Object.hasOwn(value, key));
    return Object.fromEntries(sent);
  }

  /** False if a member refuses a property that the `chosen` reading takes whole, as it would another member's tag. */
  #agrees({ member, result }: Attempt, chosen: unknown, value: unknown): boolean {
    if (!isData(result) || !isData(chosen) || !isData(value)) return true;
    return Object.entries(this.validator.resolve(member).properties ?? {}).every(([key, property]) =>
      value[key] === undefined || chosen[key] === undefined || this.validator.test(property)(result[key]) ||
      this.#countKept(result[key], value[key]) > this.#countKept(chosen[key], value[key])
    );
  }

  #attempt(member: Part, value: unknown): Attempt[] {
    try {
      return [{ member, result: this.#apply(member, value) }];
    } catch {
      return [];
    }
  }

  #intersection(part: Part): Shape | undefined {
    // A `not` declares no properties, so it keeps none.
    const members = part.allOf!.filter((member) => kindOf(member) !== "not");
    const others = otherProperties(part) && this.#object(part);
    const declared = others ? declaredIn(part, this.validator.resolve) : [];
    return members.length === 0 ? undefined : (value) => {
      const results = members.map((member) => this.#apply(member, value));
      if (others && isData(value)) {
        results.push(others(Object.fromEntries(Object.entries(value).filter(([key]) => !declared.includes(key)))));
      }
      return results.reduce((one, other) => this.#merge(one, other, value));
    };
  }

  /** Joins two copies of `original`. Where only one has changed a single value, that one counts. */
  #merge(one: unknown, other: unknown, original: unknown): unknown {
    if (one === other || this.pass === "transform" && other === original) return one;
    if (this.pass === "transform" && one === original) return other;
    // A `misfit` must reach the check.
    if (this.pass === "input" && typeof other === "function" && other !== original) return other;
    const at = (key: string | number) => (original as Data | undefined)?.[key];
    if (Array.isArray(one) && Array.isArray(other)) return one.map((it, key) => this.#merge(it, other[key], at(key)));
    if (!isData(one) || !isData(other) || typeof original === "string") return one === original ? other : one;
    const merged = { ...one };
    for (const [key, value] of Object.entries(other)) {
      setOwn(merged, key, Object.hasOwn(one, key) ? this.#merge(one[key], value, at(key)) : value);
    }
    return merged;
  }
}

/** True if a value, or an item of it, has the required properties of an object that the schema is or lists. */
export function resembles(validator: Validator, value: unknown): boolean {
  const parts = new Set([validator.resolve(validator.root)]);
  for (const { anyOf, allOf, items, prefixItems, additionalProperties } of parts) {
    for (const inner of [anyOf, allOf, items, prefixItems, additionalProperties].flat()) {
      if (typeof inner === "object") parts.add(validator.resolve(inner));
    }
  }
  const isLike = (value: unknown): boolean =>
    Array.isArray(value) ? value.some(isLike) : isData(value) && parts.values().some((part) => {
      const has = (key: string) => value[key] !== undefined;
      if (!part.properties) return part.additionalProperties && Object.values(value).some(isLike);
      return requiredIn(part).every(has) && Object.keys(part.properties).some(has);
    });
  return isLike(value);
}

/** Most values of a result are plain single ones, which are not worth a call. */
function run(shape: Shape | undefined, value: unknown, key?: string | number): unknown {
  return !shape || (shape === single && typeof value !== "object") ? value : shape(value, key);
}

export function copyOf(value: unknown): unknown {
  return typeof value === "object" ? structuredClone(value) : value;
}

/** True for a `Map`, a `Set` or a promise, whose content is not in its properties. */
function hidesContent(value: Data): boolean {
  return value.constructor !== Object && (value instanceof Map || value instanceof Set || value instanceof Promise);
}

/** True for an instance or a list that chooses its own JSON, other than a date or bytes. */
function hasToJson(value: unknown): value is Data & { toJSON(): unknown } {
  return typeof (value as Data | undefined)?.toJSON === "function" && (isData(value) || Array.isArray(value));
}

/** What `toJSON` gives, unless the schema is plainly that of the value's own properties. */
function writtenAsObject(value: Data & { toJSON(): unknown }, part: Part): unknown {
  // In a record, a `toJSON` of its own is one more entry.
  if (Object.hasOwn(value, "toJSON") && otherProperties(part)) return value;
  const json = value.toJSON();
  return isData(json) && requiredIn(part).every((key) => json[key] !== undefined || value[key] === undefined)
    ? json
    : value;
}

/** True if JSON writes a value as neither an object nor a list, as it does a `Date` or a `URL`. */
function isSingle(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "function";
  const json = value instanceof Date && value.constructor === Date ? null : (value as Date).toJSON?.();
  return json === null || (json !== undefined && typeof json !== "object");
}

function single(value: unknown): unknown {
  if (isSingle(value)) return value;
  throw new ShapeError("a single value, and not an object or a list");
}

/** The compiler checks that a result is a number, but cannot check that it is whole. */
function whole(value: unknown): unknown {
  if (typeof value === "number" && !Number.isInteger(value)) throw new ShapeError("a whole number");
  return single(value);
}

function opaque(value: unknown): unknown {
  if (value instanceof Blob || value instanceof Uint8Array || isSingle(value)) return value;
  throw new ShapeError(
    "a single value from a transform or a custom type, which cannot be stripped: pipe that into a schema",
  );
}

/** Bytes stay bytes for a responder, and JSON writes them as they are read. */
export function writtenAsBase64(value: unknown): unknown {
  if (!(value instanceof Uint8Array)) return single(value);
  return Object.assign(value.subarray(), { toJSON: () => value.toBase64() });
}
