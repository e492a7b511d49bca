import { type Fields, JsonPart, parseJson } from "../http/mod.ts";
import {
  ANYTHING,
  type Data,
  isData,
  isNullable,
  kindOf,
  literalsOf,
  membersOf,
  otherProperties,
  type Part,
  requiredIn,
} from "./part.ts";
import type { Schema } from "./schema.ts";

/** One value as a URL, a header or a form carries it. */
export type Raw = string | File;

/** Reads the values of a checkbox, whose own schema may allow only `true`. */
const BOOLEAN: Part = { type: "boolean" };

/** How a part of a schema turns text into JSON: one text, or the items of a list if it takes one. */
interface Converters {
  readonly one: (text: string) => unknown;
  readonly list: ((items: readonly Raw[]) => unknown) | undefined;
}

/** What reading a field needs to know of its schema. */
interface Plan extends Converters {
  readonly members: readonly Part[];
  readonly array: Part | undefined;
  readonly takesObject: boolean;
  readonly keepsOthers: boolean;
  readonly takesFile: boolean;
  readonly isCheckbox: boolean;
  /** What was made of bracketed fields. A recursive union would otherwise multiply the work at each level. */
  readonly known: WeakMap<Fields, unknown>;
}

/** The names that something else reads, and how many brackets a name may have. */
interface Scope {
  readonly declared: readonly string[];
  readonly depth: number;
}

/** Turns the fields of a form or a query into JSON, led by the JSON Schema alone. The check comes afterwards. */
export class FormReader {
  readonly #plans = new Map<Part, Plan>();

  constructor(
    private readonly schema: Schema,
    private readonly jsonDepth: number,
    private readonly convertersFor: (part: Part) => Converters,
  ) {}

  /** A whole form, as an object. `params` are the names that the route reads beside it. */
  body(form: Fields, params: readonly string[]): Data {
    return this.#object(this.schema.validator.root, form, { declared: params, depth: this.jsonDepth - 1 });
  }

  /** One of the route's `params`, or `undefined` if it is absent or no more than its text. */
  param(fields: Fields, name: string, params: readonly string[]): unknown {
    if (fields.place === "query" && fields.isPlain(name)) return undefined;
    const { root } = this.schema.validator;
    const value = this.#beyondText(root, fields, name, { declared: params, depth: this.jsonDepth });
    if (value !== undefined) return !this.schema.required && isUnfilled(value, fields, name) ? undefined : value;
    return fields.place === "form" && this.#isNullable(root) && this.#isBlank(root, fields, name) ? null : undefined;
  }

  /** True if empty text is a value of this part, and not a field that was left blank. */
  takesEmptyText(part: Part): boolean {
    return this.#plan(part).members.some((it) =>
      literalsOf(it)?.includes("") ??
        (/^(string|any)$/.test(kindOf(it)) && !(it.format ?? it["~extras"]?.regExp) &&
          this.schema.validator.test(it)(""))
    );
  }

  #object(given: Part, form: Fields, outer: Scope): Data {
    const { validator } = this.schema;
    const part = validator.resolve(given);
    if (kindOf(part) === "intersection") {
      return part.allOf!.reduce((all, member) => ({ ...all, ...this.#object(member, form, outer) }), {});
    }
    if (kindOf(part) === "union") {
      const members = membersOf(part);
      const readings = members.map((member) => this.#object(member, form, outer));
      const meant = readings.filter((reading, at) => validator.couldBe(members[at], reading));
      return (meant.length ? meant : readings).reduce((all, reading) => ({ ...reading, ...all }));
    }
    const { properties = {}, patternProperties = {}, additionalProperties } = part;
    const [own, required] = [Object.keys(properties), requiredIn(part)];
    const scope = form.top ? outer : { ...outer, declared: outer.declared.concat(own) };
    const rest = Object.values(patternProperties)[0] ?? additionalProperties;
    const other = typeof rest === "object" ? rest : ANYTHING;
    const entries = [];
    for (const name of new Set(own.concat(this.#otherNames(part, other, form, scope)))) {
      const isOwn = Object.hasOwn(properties, name);
      const value = (isOwn ? undefined : this.#repeated(other, form, name)) ??
        this.#field(isOwn ? properties[name] : other, form, name, required.includes(name), scope);
      if (value !== undefined) entries.push([name, value]);
    }
    return Object.fromEntries(entries);
  }

  /** The names that an object does not declare, if it keeps them or is to refuse them. */
  #otherNames(part: Part, other: Part, form: Fields, { declared }: Scope): string[] {
    const keeps = this.#plan(part).keepsOthers;
    if (!keeps && part.additionalProperties !== false && part.unevaluatedProperties !== false) return [];
    if (form.top || (keeps && this.#nests(other))) return form.keys;
    // Brackets stay in any other name, unless they follow a property that is a list or an object.
    const groups = Object.entries(part.properties ?? {}).filter(([, it]) => this.#nests(it)).map(([name]) => name);
    const read = keeps ? groups : declared;
    return form.names.filter((name) => !read.some((own) => `${name}[`.startsWith(`${own}[`)));
  }

  /** All the values of a repeated name such as `tags[]`. A schema that takes only one then refuses them. */
  #repeated(part: Part, form: Fields, name: string): unknown[] | undefined {
    const { one, list } = this.#plan(part);
    const entries = !list && name.endsWith("[]") ? form.entries(name) : [];
    return entries.length > 1 ? entries.map((it) => convertRaw(one, form.read(it))) : undefined;
  }

  #field(part: Part, form: Fields, name: string, required: boolean, scope: Scope): unknown {
    const value = this.#beyondText(part, form, name, scope);
    if (value !== undefined) return !required && isUnfilled(value, form, name) ? undefined : value;
    const [first, mayBeAbsent] = [form.first(name), !required || part.default !== undefined];
    // Inside brackets, as in JSON, a `null` that nobody sent could clear a stored value.
    if (first === undefined) return !mayBeAbsent && !form.top && this.#isNullable(part) ? null : undefined;
    if (first !== "" || !this.#isBlank(part, form, name)) return this.#text(part, form, name, first);
    return this.#isNullable(part) ? null : mayBeAbsent ? undefined : this.#text(part, form, name);
  }

  #text(part: Part, form: Fields, name: string, first = form.first(name)!): unknown {
    const { one, list } = this.#plan(part);
    if (!list) return convertRaw(one, first);
    const items = form.list(name)!;
    return list(isBlank(items) ? [] : items);
  }

  /** Reads brackets, a ticked checkbox or JSON parts. It gives `undefined` for a field that has none of these. */
  #beyondText(part: Part, form: Fields, name: string, scope: Scope): unknown {
    if (form.isPlain(name)) return undefined;
    const nested = (form.top || this.#nests(part)) && form.nested(name, scope.depth, scope.declared);
    if (nested) {
      const value = this.#nested(part, nested, scope);
      if (!form.first(name)) return value;
      const whole = this.#jsonParts(part, form, name) ?? this.#text(part, form, name);
      // Text that could not be read is left for the check to refuse.
      return typeof whole === "string" ? whole : merge(whole, value);
    }
    const data = form.place === "form" ? this.#jsonParts(part, form, name) : undefined;
    return data === undefined && this.#plan(part).isCheckbox ? this.#checkbox(form, name) : data;
  }

  /** Gives a value that is no boolean, for the check to refuse, or else `true` for a ticked box or a bare name. */
  #checkbox(form: Fields, name: string): unknown {
    const entries = form.entries(name);
    // A form's hidden input says false, before or after the box. Of a plain name in a query the first value counts.
    const values = (form.place === "form" || form.top ? entries : entries.slice(0, 1))
      .map((it) => it === null || convertRaw(this.#plan(BOOLEAN).one, form.read(it)));
    return values.find((it) => it && it !== true) ?? (values.includes(true) || undefined);
  }

  #nested(part: Part, fields: Fields, scope: Scope): unknown {
    const { known, array, takesObject } = this.#plan(part);
    if (!known.has(fields)) {
      const { keys } = fields;
      const isList = keys.every((key) => /^\d{0,15}$/.test(key)) &&
        (array || keys.includes("") || (!takesObject && keys.includes("0")));
      const members = takesObject ? part : ANYTHING;
      known.set(fields, isList ? this.#items(array ?? ANYTHING, fields, scope) : this.#object(members, fields, scope));
    }
    return known.get(fields);
  }

  /** An index only puts the items in order, so a huge one costs nothing. Those without one come last. */
  #items({ prefixItems, items = ANYTHING }: Part, fields: Fields, scope: Scope): unknown[] {
    const indexes = fields.keys.filter(Boolean).sort((one, other) => Number(one) - Number(other));
    const places = [...indexes.map((key) => [fields, key] as const), ...fields.each("").map((it) => [it, ""] as const)];
    if (places.length === 1 && fields.first("") === "") return [];
    return places.map(([form, key], at) => {
      const item = this.#field(prefixItems?.[at] ?? items, form, key, true, scope);
      // A blank item keeps its place, for the check to refuse.
      return item === undefined ? "" : item;
    });
  }

  /** The data in multipart parts of a JSON type, where the schema takes neither them as files nor them as text. */
  #jsonParts(part: Part, form: Fields, name: string): unknown {
    const { array, takesFile } = this.#plan(part);
    const parts = form.entries(name);
    if (takesFile || parts.length === 0 || !parts.every((it) => it instanceof JsonPart)) return undefined;
    const isText = typeof parts[0].value === "string";
    if (isText && !array) return undefined;
    let values: unknown[];
    try {
      const exact = this.schema.adapter.has("bigint");
      values = (array ? parts : [parts[0]]).map(({ text }) => parseJson(text(), this.jsonDepth, exact));
    } catch {
      // It stays a file or text, which the check refuses by name.
      return undefined;
    }
    const [first] = values;
    if (!array) return first;
    const isWhole = values.length === 1 && Array.isArray(first) &&
      (!this.#plan(array.items ?? ANYTHING).array || first.every(Array.isArray));
    return isWhole ? first : isText ? undefined : values;
  }

  #isBlank(part: Part, form: Fields, name: string): boolean {
    const isLeftBlank = this.#plan(part).list ? isBlank(form.list(name) ?? []) : form.first(name) === "";
    return isLeftBlank && !this.takesEmptyText(part);
  }

  #isNullable(part: Part): boolean {
    return this.#plan(part).members.some(isNullable);
  }

  #nests(part: Part): boolean {
    const { array, takesObject } = this.#plan(part);
    return takesObject || array !== undefined;
  }

  #plan(part: Part): Plan {
    let plan = this.#plans.get(part);
    if (plan) return plan;
    const { resolve } = this.schema.validator;
    const membersIn = (part: Part = ANYTHING) => membersOf(resolve(part)).map(resolve);
    const members = membersIn(part);
    const array = members.find((member) => kindOf(member) === "array");
    const has = (kinds: RegExp, parts = members) => parts.some((it) => kinds.test(kindOf(it)));
    plan = {
      ...this.convertersFor(part),
      members,
      array,
      takesObject: has(/^(object|intersection)$/),
      keepsOthers: kindOf(part) !== "object" || otherProperties(part) !== undefined,
      takesFile: has(/^(file|any)$/, array?.items ? [...members, ...membersIn(array.items)] : members),
      isCheckbox: has(/^boolean$/) && members.every((member) => /^(boolean|null)$/.test(kindOf(member))),
      known: new WeakMap(),
    };
    this.#plans.set(part, plan);
    return plan;
  }
}

export function convertRaw(convert: (text: string) => unknown, raw: Raw): unknown {
  return typeof raw === "string" ? convert(raw) : raw;
}

/** True for what a form sends for a field that was left blank. */
export function isBlank(items: readonly Raw[]): boolean {
  return items.length === 1 && items[0] === "";
}

/** True for a group of bracketed fields of which none was filled in. */
function isUnfilled(value: unknown, form: Fields, name: string): boolean {
  return isData(value) && Object.keys(value).length === 0 && !form.first(name);
}

/** Adds bracketed fields to a value that was also sent whole, as when middleware adds one to a tool call's query. */
function merge(whole: unknown, added: unknown): unknown {
  if (Array.isArray(whole) && Array.isArray(added)) return whole.concat(added);
  if (!isData(whole) || !isData(added)) return added;
  const merged = Object.keys(added).map((
    key,
  ) => [key, Object.hasOwn(whole, key) ? merge(whole[key], added[key]) : added[key]]);
  return { ...whole, ...Object.fromEntries(merged) };
}
