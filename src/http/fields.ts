import { HttpError } from "./errors.ts";
import { InvalidParamError } from "./param-errors.ts";

type Value = string | File;

/** Up to this many fields are searched faster than they are indexed. */
const FEW = 16;

/** An item takes one byte to send and far more to convert, so the size of a request is too loose a bound. */
const MAX_LIST_ITEMS = 100_000;

/** The fields of a query or a form. Encoded values stay so until they are read, so that `%2C` can be told from `,`. */
export class Fields {
  readonly names: string[] = [];
  readonly #values: Value[] = [];
  readonly #encoded: boolean;
  #index: Map<string, Value[]> | undefined;
  #lists: Map<string, Value[]> | undefined;
  #items = 0;

  constructor(encoded: boolean) {
    this.#encoded = encoded;
  }

  /** Parses `a=1&b=2`, from `start` to the end of the text. */
  static parse(text: string, start: number, limit: number, place: "query" | "form"): Fields {
    const fields = new Fields(true);
    let equals = -1;
    for (let count = 0; start < text.length; count++) {
      if (count >= limit) throw tooManyFields(place, limit);
      const end = indexOrEnd(text, "&", start);
      if (equals < start) equals = indexOrEnd(text, "=", start);
      if (equals < end) fields.add(decode(text.slice(start, equals)), text.slice(equals + 1, end));
      else if (end > start) fields.add(decode(text.slice(start, end)), "");
      start = end + 1;
    }
    return fields;
  }

  add(name: string, value: Value): void {
    this.names.push(name);
    this.#values.push(value);
  }

  first(name: string): Value | undefined {
    const value = this.names.length > FEW ? this.#all(name)?.[0] : this.#firstOfFew(name);
    return this.#encoded && value !== undefined ? decode(value as string) : value;
  }

  /** The items of a list that is repeated, separated by commas, or both. */
  list(name: string): Value[] | undefined {
    const values = this.#all(name);
    if (!values || !this.#encoded) return values;
    const lists = this.#lists ??= new Map();
    if (!lists.has(name)) {
      const items = splitList(name, values.join(","), MAX_LIST_ITEMS - this.#items);
      this.#items += items.length;
      lists.set(name, items.map(decode));
    }
    return lists.get(name);
  }

  #firstOfFew(name: string): Value | undefined {
    const at = this.names.indexOf(name);
    return at < 0 ? undefined : this.#values[at];
  }

  #all(name: string): Value[] | undefined {
    return (this.#index ??= Map.groupBy(this.#values, (_, at) => this.names[at])).get(name);
  }
}

/** Splits text at its commas, and refuses more than `room` items without reading the rest. */
export function splitList(name: string, text: string, room?: number): string[];
export function splitList(name: string, text: string | null | undefined): string[] | undefined;
export function splitList(name: string, text: string | null | undefined, room = MAX_LIST_ITEMS): string[] | undefined {
  const items = text?.split(",", room + 1);
  if (!items || items.length <= room) return items;
  throw new HttpError(400, `The list "${name.slice(0, 200)}" goes past the limit of ${MAX_LIST_ITEMS} items in text`);
}

export function tooManyFields(place: "query" | "form", limit: number): HttpError {
  return new HttpError(400, `The ${place} has more fields than the limit of ${limit} (fields)`);
}

function indexOrEnd(text: string, character: string, start: number): number {
  const index = text.indexOf(character, start);
  return index < 0 ? text.length : index;
}

/** Lenient, as browsers are: `100%` is text. */
function decode(text: string): string {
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
