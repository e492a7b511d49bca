import { planCopy, setOwn } from "./copy.ts";
import { isBytes } from "../http/mod.ts";
import { type Data, literalsOf, type Part } from "./part.ts";
import { writtenAsBase64 } from "./shape.ts";
import type { JsonSchema } from "./walk.ts";

/** How deep the members of a union are compared with a value. Without a bound, recursive ones take exponential time. */
const UNION_DEPTH = 5;

/**
 * Copies a value with only what a type from the description declares. Those types use few keywords, and are compared
 * with live values, such as dates and instances, so this needs no validator.
 */
export class TypeFilter {
  /** The members of the type, with references and unions taken apart. */
  readonly #singles: Part[] = [];
  readonly #objects: Part[] = [];
  readonly #lists: Part[] = [];
  #isOpen = false;
  /** True if the only numbers that it allows are integers. */
  readonly #isWhole: boolean;
  /** True if any single value passes as it is. */
  readonly #passesSingles: boolean;
  readonly #filters: TypeFilters;
  #copyObject: ((value: Data) => Data) | undefined;
  #copyList: ((value: unknown[]) => unknown[]) | undefined;

  constructor(members: readonly Part[], filters: TypeFilters) {
    this.#filters = filters;
    for (const member of members) {
      const types = [member.type ?? []].flat();
      if (types.includes("object")) this.#objects.push(member);
      if (types.includes("array")) this.#lists.push(member);
      if (literalsOf(member) || types.some((type) => type !== "object" && type !== "array")) this.#singles.push(member);
      else if (types.length === 0 && !member.not) this.#isOpen = true;
    }
    const types = this.#singles.flatMap(({ type }) => type);
    this.#isWhole = types.includes("integer") && !types.includes("number");
    this.#passesSingles = this.#singles.length > 0 && !this.#isWhole;
  }

  /** Throws for a value of another shape, which cannot be told from one that holds too much. */
  apply(value: unknown): unknown {
    // Most values are plain single ones, and this much is small enough for the engine to inline.
    const isPlain = typeof value !== "object" && typeof value !== "function";
    return isPlain && this.#passesSingles ? value : this.#copy(value);
  }

  #copy(value: unknown): unknown {
    if (value === null || value === undefined) return value;
    if (this.#isOpen) return this.#filters.passed(value);
    if (typeof value === "function") return undefined;
    const json = typeof value === "object" ? jsonOf(value) : value;
    if (typeof json !== "object" || json === null || isLeaf(json)) {
      if (this.#singles.length === 0 && json !== null && json !== undefined) throw misfit("a single value");
      if (this.#isWhole && typeof json === "number" && !Number.isInteger(json)) {
        throw misfit("a number that is not whole");
      }
      return typeof value === "object" ? this.#single(value, json) : value;
    }
    const isList = Array.isArray(json);
    const members = isList ? this.#lists : this.#objects;
    if (members.length === 0) throw misfit(isList ? "a list" : "an object");
    if (!isList && json.constructor !== Object && (Symbol.iterator in json || json instanceof Promise)) {
      throw misfit(`a ${json.constructor.name}`);
    }
    const filter = members.length === 1 ? this : this.#filters.of(this.#meant(members, json));
    if (isList) return (filter.#copyList ??= filter.#planList())(json);
    return (filter.#copyObject ??= filter.#planObject())(json as Data);
  }

  /** What is sent for an object that JSON writes as a single value. */
  #single(value: object, json: unknown): unknown {
    // A responder may have a form of its own for dates and bytes.
    if (json instanceof Uint8Array) return this.#filters.passed(writtenAsBase64(json));
    if (value.constructor === Date) return value;
    // A subclass's own `toJSON` counts only where the type names that subclass.
    const isDate = value instanceof Date && this.#singles.some(({ format }) => format === "date-time");
    return isDate ? new Date(value.getTime()) : this.#filters.passed(json);
  }

  /** The members that a value fits. If there are several, it keeps what any of them declares. */
  #meant(members: Part[], json: object): Part[] {
    const fitting = members.filter((member) => this.#fitsMember(member, json, UNION_DEPTH));
    if (fitting.length > 0) return fitting;
    // A database may give 1 for `true`, so the names and the literals may decide alone.
    const alike = members.filter(({ required = [], properties = {} }) =>
      required.every((key) => {
        const property = propertyOf(json as Data, key);
        return property !== undefined && (literalsOf(properties[key] ?? {})?.includes(property) ?? true);
      })
    );
    if (alike.length === 1) return alike;
    throw misfit("a value that fits no member of its union");
  }

  #fits(value: unknown, depth: number): boolean {
    if (this.#isOpen || depth === 0) return true;
    const json = (typeof value === "object" && value !== null ? jsonOf(value) : value) ?? null;
    if (typeof json === "object" && json !== null && !isLeaf(json)) {
      return (Array.isArray(json) ? this.#lists : this.#objects).some((it) => this.#fitsMember(it, json, depth));
    }
    const type = json === null ? "null" : typeof json === "bigint" || typeof json === "object" ? "string" : typeof json;
    return this.#singles.some((it) =>
      literalsOf(it)?.includes(json) ??
        [it.type].flat().some((own) => own === "integer" ? Number.isInteger(json) : own === type)
    );
  }

  #fitsMember(member: Part, json: object, depth: number): boolean {
    const fits = (part: Part | undefined, value: unknown) => !!part && this.#filters.one(part).#fits(value, depth - 1);
    if (Array.isArray(json)) {
      return json.length >= Number(member.prefixItems ? member.minItems ?? 0 : 0) &&
        json.every((item, at) => fits(itemIn(member, at), item));
    }
    const { properties = {}, required = [] } = member;
    return [...Object.keys(properties), ...restIn(member) ? Object.keys(json) : []].every((key) => {
      const property = propertyOf(json as Data, key);
      return property === undefined ? !required.includes(key) : fits(propertyIn(member, key), property);
    });
  }

  #planObject(): (value: Data) => Data {
    const members = this.#objects;
    const names = new Set(members.flatMap(({ properties = {} }) => Object.keys(properties)));
    // A property that is declared as `never` is left out.
    const isAllowed = (key: string) => members.map((member) => propertyIn(member, key)).some((it) => it && !it.not);
    const copyDeclared = planCopy(
      [...names].filter(isAllowed).map((key) => {
        const filter = this.#filters.of(members.map((member) => propertyIn(member, key)));
        return { key, step: (value) => filter.apply(value) };
      }),
    );
    const rest = members.some(restIn) && this.#filters.of(members.map(restIn));
    const patterns = members.filter(restIn).map(({ propertyNames }) =>
      (propertyNames as Part | undefined)?.pattern ?? ""
    );
    const restKeys = new RegExp(patterns.join("|"));
    return (value) => {
      const copy: Data = {};
      copyDeclared(value, copy);
      if (!rest) return copy;
      for (const key of Object.keys(value)) {
        // A function such as `toJSON` could put back what has been left out.
        if (names.has(key) || typeof value[key] === "function" || !restKeys.test(key)) continue;
        setOwn(copy, key, rest.apply(value[key]));
      }
      return copy;
    };
  }

  #planList(): (value: unknown[]) => unknown[] {
    const filterAt = (at: number) => this.#filters.of(this.#lists.map((member) => itemIn(member, at)));
    const length = Math.max(...this.#lists.map(({ prefixItems = [] }) => prefixItems.length));
    const [first, rest] = [Array.from({ length }, (_, at) => filterAt(at)), filterAt(length)];
    return (value) => {
      // Not `map`, whose result would keep a subclass and its `toJSON`.
      const copy = [];
      for (let at = 0; at < value.length; at++) copy.push((at < length ? first[at] : rest).apply(value[at]));
      return copy;
    };
  }
}

/** Makes the filters for the types of one description, each once. */
export class TypeFilters {
  readonly #ids = new Map<Part, number>();
  readonly #byMembers = new Map<string, TypeFilter>();
  readonly #byPart = new Map<Part, TypeFilter>();

  /** False for as long as every copy has held only plain data and dates, so that it need not be searched for bytes. */
  mayHoldBytes = false;

  constructor(private readonly types: Readonly<Record<string, JsonSchema>>) {}

  /** Notes a value that goes into a copy as it is. */
  passed(value: unknown): unknown {
    if (typeof value === "object" || typeof value === "function") this.mayHoldBytes = true;
    return value;
  }

  one(part: Part): TypeFilter {
    return this.#byPart.get(part) ?? this.#byPart.set(part, this.of([part])).get(part)!;
  }

  /** The filter for a value of any of these types. */
  of(parts: readonly (Part | undefined)[]): TypeFilter {
    const all = new Set(parts.filter((part) => part !== undefined));
    for (const { $ref, anyOf = [] } of all) {
      for (const inner of $ref ? [this.types[$ref.slice("#/types/".length)]] : anyOf) all.add(inner);
    }
    const members = [...all].filter(({ $ref, anyOf }) => !$ref && !anyOf);
    const key = members.map((it) => this.#ids.get(it) ?? this.#ids.set(it, this.#ids.size).get(it)).join();
    return this.#byMembers.get(key) ?? this.#byMembers.set(key, new TypeFilter(members, this)).get(key)!;
  }
}

/** What JSON writes in place of an object. Text is slow to make, so bytes stay as they are and a date is left empty. */
function jsonOf(value: object): unknown {
  const { constructor, toJSON } = value as { constructor: unknown; toJSON?: unknown };
  const hasToJson = typeof toJSON === "function";
  if (constructor === Object || constructor === Array) return hasToJson ? toJSON.call(value) : value;
  if (constructor === Date) return "";
  // Node's `Buffer` has a `toJSON` too. Bytes stay base64 unless theirs gives a single value.
  const json = hasToJson && !(isBytes(value) && value.constructor.name === "Buffer") ? toJSON.call(value) : value;
  if (typeof json !== "object") return json;
  if (isBytes(value)) return value;
  const isBoxed = json instanceof String || json instanceof Number || json instanceof Boolean || json instanceof BigInt;
  return isBoxed ? json.valueOf() : json;
}

/** True for bytes. Most objects are plain or lists, and are told apart first. */
function isLeaf(json: object): boolean {
  return json.constructor !== Object && json.constructor !== Array && isBytes(json);
}

/** Reads getters too, but never what every object inherits, such as `constructor`. */
function propertyOf(value: Data, key: string): unknown {
  return key in Object.prototype && !Object.hasOwn(value, key) ? undefined : value[key];
}

function propertyIn(object: Part, key: string): Part | undefined {
  return object.properties && Object.hasOwn(object.properties, key) ? object.properties[key] : restIn(object);
}

function restIn({ additionalProperties }: Part): Part | undefined {
  return typeof additionalProperties === "object" ? additionalProperties : undefined;
}

function itemIn({ prefixItems, items }: Part, at: number): Part | undefined {
  return prefixItems?.[at] ?? items;
}

function misfit(found: string): TypeError {
  return new TypeError(`it holds ${found} where its return type declares something else`);
}
