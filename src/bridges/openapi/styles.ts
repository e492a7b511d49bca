import { toExactJson } from "../../http/mod.ts";
import { isObject } from "../../util/mod.ts";
import { type Pair, textOf } from "../common/mod.ts";
import type { Node } from "./document.ts";

/** How OpenAPI has a value written. */
export interface Style {
  readonly style: string;
  readonly explode: boolean;
  readonly allowReserved: boolean;
  /** True for a parameter with `content`, whose value is written as JSON. */
  readonly isJson?: boolean;
}

type Escape = (text: string) => string;

/** The styles that each place allows, its default first. */
const STYLES: Readonly<Record<string, readonly string[]>> = {
  path: ["simple", "label", "matrix"],
  query: ["form", "spaceDelimited", "pipeDelimited", "deepObject"],
  header: ["simple"],
  cookie: ["form"],
};
const DELIMITERS: Readonly<Record<string, string>> = { spaceDelimited: " ", pipeDelimited: "|" };

export const escape: Escape = (text) => encodeURIComponent(text.toWellFormed());
export const verbatim: Escape = (text) => text;

export function styleOf(place: string, { style = STYLES[place]?.[0], explode, allowReserved }: Node): Style {
  if (!Object.hasOwn(STYLES, place)) throw new TypeError(`a parameter cannot be in "${place}"`);
  if (!STYLES[place].includes(String(style))) throw new TypeError(`"${style}" is not a style for the ${place}`);
  return { style: String(style), explode: Boolean(explode ?? style === "form"), allowReserved: allowReserved === true };
}

/** A value in a path or a header. */
export function expand(name: string, value: unknown, { style, explode, isJson }: Style, encode: Escape): string {
  const items = itemsOf(isJson ? toExactJson(value) : value, explode, encode);
  if (style === "simple") return items.join(",");
  if (style === "label") return `.${items.join(explode ? "." : ",")}`;
  if (explode && !isJson && isObject(value)) return `;${items.join(";")}`;
  return (explode ? items : [items.join(",")]).map((item) => `;${encode(name)}${item && "="}${item}`).join("");
}

/** A value in a query, a form or a cookie. `null` is left out. */
export function pairsOf(name: string, value: unknown, style: Style, encode: Escape): Pair[] {
  if (value === undefined || value === null) return [];
  if (style.isJson) return [[encode(name), encode(toExactJson(value))]];
  // What would start another parameter or end the query stays escaped.
  const inValue: Escape = style.allowReserved
    ? (text) => encode(text).replace(/%(2F|3A|3F|40|24|2C|5B|5D)/g, decodeURIComponent)
    : encode;
  if (style.style === "deepObject") {
    if (typeof value !== "object") return [[encode(name), inValue(textOf(value))]];
    return Object.entries(value).flatMap(([key, item]) => pairsOf(`${name}[${key}]`, item, style, encode));
  }
  if (!style.explode) {
    const delimiter = style.style in DELIMITERS ? encode(DELIMITERS[style.style]) : ",";
    const items = itemsOf(value, false, inValue);
    return items.length > 0 ? [[encode(name), items.join(delimiter)]] : [];
  }
  const entries = isObject(value) ? Object.entries(value) : [[name, value] as const];
  return entries.flatMap(([key, field]) =>
    [field ?? []].flat().map((item): Pair => [encode(key), inValue(textOf(item))])
  );
}

function itemsOf(value: unknown, explode: boolean, encode: Escape): string[] {
  const write = (item: unknown) => encode(textOf(item ?? ""));
  if (!isObject(value)) return [value].flat().map(write);
  return Object.entries(value).flatMap((entry) => explode ? entry.map(write).join("=") : entry.map(write));
}
