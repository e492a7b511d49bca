import { clip } from "../util/mod.ts";
import { HttpError } from "./errors.ts";
import { InvalidParamError } from "./param-errors.ts";

type Value = string | File;
type Place = "query" | "form";

/** A part of a multipart form whose type is JSON. Only a schema can tell whether it is meant as data or as a file. */
export class JsonPart {
  constructor(readonly value: Value, readonly text: () => string) {}
}

/** `null` is a bare name, without `=`. */
type Entry = Value | JsonPart | null;

/** Up to this many fields are searched faster than they are indexed. */
const FEW = 16;

/** An item takes one byte to send and far more to convert, so the size of a request is too loose a bound. */
const MAX_LIST_ITEMS = 100_000;

/** The lists and objects that brackets may open, beyond one for each field. Each takes three bytes to send. */
const MAX_GROUPS = 10_000;

/** The fields of a query or a form. Encoded values stay so until they are read, so that `%2C` can be told from `,`. */
export class Fields {
  readonly names: string[] = [];
  readonly #entries: Entry[] = [];
  #index: Map<string, Entry[]> | undefined;
  #lists: Map<string, Value[]> | undefined;
  #items = 0;
  #groups = 0;
  /** Where the names with brackets stand, by the text before their first bracket. */
  #bracketed: Map<string, number[]> | undefined;
  #hasBrackets: boolean | undefined;
  #children: Map<string, Fields> | undefined;

  /** `decode` undoes percent-encoding, which multipart data lacks. `top` is the whole form, for fields in brackets. */
  constructor(readonly place: Place, private readonly decode?: (text: string) => string, readonly top?: Fields) {}

  /** Parses `a=1&b=2`, from `start` to the end of the text. */
  static parse(text: string, start: number, limit: number, place: Place, decode = decodeField): Fields {
    const fields = new Fields(place, decode);
    let equals = -1;
    for (let count = 0; start < text.length; count++) {
      if (count >= limit) throw tooManyFields(place, limit);
      const end = indexOrEnd(text, "&", start);
      if (equals < start) equals = indexOrEnd(text, "=", start);
      if (equals < end) fields.add(decode(text.slice(start, equals)), text.slice(equals + 1, end));
      else if (end > start) fields.add(decode(text.slice(start, end)), null);
      start = end + 1;
    }
    return fields;
  }

  add(name: string, entry: Entry): void {
    this.names.push(name);
    this.#entries.push(entry);
  }

  first(name: string): Value | undefined {
    const entry = this.names.length > FEW ? this.entries(name)[0] : this.#firstOfFew(name);
    return entry === undefined ? undefined : this.read(entry);
  }

  /** The items of a list that is repeated, separated by commas, or both. */
  list(name: string): Value[] | undefined {
    const entries = this.entries(name);
    if (entries.length === 0) return undefined;
    if (!this.decode) return entries.map((entry) => this.read(entry));
    const [lists, top] = [this.#lists ??= new Map(), this.top ?? this];
    if (!lists.has(name)) {
      const items = splitList(name, entries.join(","), MAX_LIST_ITEMS - top.#items);
      top.#items += items.length;
      lists.set(name, items.map(this.decode));
    }
    return lists.get(name);
  }

  /** All that was sent under a name, still encoded. */
  entries(name: string): readonly Entry[] {
    if (this.names.length <= FEW) return this.#entries.filter((_, at) => this.names[at] === name);
    return (this.#index ??= Map.groupBy(this.#entries, (_, at) => this.names[at])).get(name) ?? [];
  }

  read(entry: Entry): Value {
    if (typeof entry === "string") return this.decode ? this.decode(entry) : entry;
    return entry instanceof JsonPart ? entry.value : entry ?? "";
  }

  /** Each field of a repeated name, on its own. */
  each(name: string): Fields[] {
    return this.entries(name).map((entry) => {
      const single = new Fields(this.place, this.decode, this.top ?? this);
      single.add(name, entry);
      return single;
    });
  }

  /** The distinct names without their brackets: `a` and `b` for `a=1&b[c]=2&b[d]=3`. */
  get keys(): string[] {
    return [...new Set([...this.names.map(beforeBrackets), ...this.top && this.#children?.keys() || []])];
  }

  /** A quick look, true for most requests: a name has one text at most, and no name has brackets. */
  isPlain(name: string): boolean {
    const { names } = this;
    if (this.top || names.length > FEW || (this.#hasBrackets ??= names.some((it) => it.includes("[")))) return false;
    const at = names.indexOf(name);
    return at < 0 || (typeof this.#entries[at] === "string" && !names.includes(name, at + 1));
  }

  /** True if a name is followed by brackets in any field. */
  hasNested(name: string): boolean {
    return this.#under(name).length > 0;
  }

  /**
   * The fields in the brackets after a name: for `a`, `a[b]=1&a[c][d]=2` gives `b=1&c[d]=2`. A longer name that is
   * `declared`, brackets and all, is a field in its own right.
   */
  nested(name: string, maxDepth: number, declared: readonly string[]): Fields | undefined {
    for (const at of this.#children?.has(name) ? [] : this.#under(name)) {
      const full = this.names[at];
      if (declared.some((own) => own.length > name.length && `${full}[`.startsWith(`${own}[`))) continue;
      const keys = this.#keysIn(full, name.length, maxDepth);
      keys.slice(0, -1).reduce((parent, key) => parent.#child(key), this.#child(name))
        .add(keys.at(-1)!, this.#entries[at]);
    }
    return this.#children?.get(name);
  }

  #under(name: string): number[] {
    if (this.#hasBrackets === false) return [];
    this.#bracketed ??= Map.groupBy(this.names.keys(), (at) => beforeBrackets(this.names[at]));
    return this.#bracketed.get(beforeBrackets(name))?.filter((at) => this.names[at].startsWith(`${name}[`)) ?? [];
  }

  #keysIn(name: string, start: number, maxDepth: number): string[] {
    const keys = name.slice(start + 1, -1).split("][", maxDepth + 1);
    const message = keys.length > maxDepth
      ? "Cannot read it: it is nested deeper than the limit (jsonDepth)"
      : !name.endsWith("]") || keys.some((key) => /[[\]]/.test(key))
      ? "Expected a name such as a[b][0], with each key in brackets"
      // Nothing says where one item of `a[][b]=1&a[][c]=2` ends and the next begins.
      : keys.slice(0, -1).includes("") && "Expected a number for each item that has fields, as in a[0][b]";
    if (message) throw new InvalidParamError([{ name: clip(name, 200), in: this.place, message }]);
    return keys;
  }

  #child(key: string): Fields {
    const children = this.#children ??= new Map();
    const top = this.top ?? this;
    if (!children.has(key)) {
      if (++top.#groups > MAX_GROUPS + top.names.length) {
        throw new HttpError(
          400,
          `The ${this.place} goes past the limit of ${MAX_GROUPS} lists and objects in brackets`,
        );
      }
      children.set(key, new Fields(this.place, this.decode, top));
    }
    return children.get(key);
  }

  #firstOfFew(name: string): Entry | undefined {
    const at = this.names.indexOf(name);
    return at < 0 ? undefined : this.#entries[at];
  }
}

function beforeBrackets(name: string): string {
  return name.slice(0, indexOrEnd(name, "[", 1));
}

/** Splits text at its commas, and refuses more than `room` items without reading the rest. */
export function splitList(name: string, text: string, room?: number): string[];
export function splitList(name: string, text: string | null | undefined): string[] | undefined;
export function splitList(name: string, text: string | null | undefined, room = MAX_LIST_ITEMS): string[] | undefined {
  const items = text?.split(",", room + 1);
  if (!items || items.length <= room) return items;
  throw new HttpError(400, `The list "${name.slice(0, 200)}" goes past the limit of ${MAX_LIST_ITEMS} items in text`);
}

export function tooManyFields(place: Place, limit: number): HttpError {
  return new HttpError(400, `The ${place} has more fields than the limit of ${limit} (fields)`);
}

function indexOrEnd(text: string, character: string, start: number): number {
  const index = text.indexOf(character, start);
  return index < 0 ? text.length : index;
}

/** Lenient, as browsers are: `100%` is text. */
export function decodeField(text: string): string {
  return text.includes("%") || text.includes("+") ? new URLSearchParams(`=${text}`).get("")! : text;
}

/** The text of one segment of a path. Unlike a query, a path that is not properly encoded is refused. */
export function decodeSegment(name: string, text: string): string {
  try {
    return text.includes("%") ? decodeURIComponent(text) : text;
  } catch {
    throw new InvalidParamError([{ name, in: "path", message: "Expected text in percent-encoded UTF-8" }]);
  }
}
