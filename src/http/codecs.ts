import { toJson } from "./json.ts";

/** Writes an action's result as the body of a response. */
export type ResponderFunction = (value: unknown) => BodyInit | Promise<BodyInit>;

export interface ResponderEntry {
  readonly type: string;
  readonly write: ResponderFunction;
}

export type ParserEntry =
  | { readonly type: string; readonly reads: "json" | "form" | "plain" }
  | { readonly type: string; readonly reads: "text"; readonly parse: (text: string) => unknown }
  | { readonly type: string; readonly reads: "bytes"; readonly parse: (bytes: Uint8Array) => unknown };

/** A controller's responders and parsers by media type, the defaults first. */
export interface Codecs {
  readonly responders: ReadonlyMap<string, ResponderEntry>;
  readonly parsers: ReadonlyMap<string, ParserEntry>;
}

export const JSON_TYPE = "application/json";
export const PROBLEM_TYPE = "application/problem+json";
export const EVENT_STREAM = "text/event-stream";
export const OCTET_STREAM = "application/octet-stream";
export const URL_ENCODED = "application/x-www-form-urlencoded";
export const MULTIPART = "multipart/form-data";

export const BUILT_IN_CODECS: Codecs = {
  responders: byType<ResponderEntry>([
    { type: JSON_TYPE, write: toJson },
    { type: "text/plain; charset=utf-8", write: (value) => typeof value === "string" ? value : toJson(value) },
  ]),
  parsers: byType<ParserEntry>([
    { type: JSON_TYPE, reads: "json" },
    { type: "text/plain", reads: "plain" },
    { type: URL_ENCODED, reads: "form" },
    { type: MULTIPART, reads: "form" },
  ]),
};

export function withResponder(codecs: Codecs, { type, write }: ResponderEntry, isDefault: boolean): Codecs {
  return { ...codecs, responders: adding(codecs.responders, { type: withCharset(type), write }, isDefault) };
}

export function withParser(codecs: Codecs, entry: ParserEntry, isDefault: boolean): Codecs {
  return { ...codecs, parsers: adding(codecs.parsers, entry, isDefault) };
}

export function parserFor({ parsers }: Codecs, contentType: string | null): ParserEntry | undefined {
  if (!contentType) return parsers.values().next().value;
  return parsers.get(contentType) ?? codecFor(parsers, contentType);
}

/** Finds the entry for a media type. One with a suffix, such as `+json`, falls back on the suffix's. */
export function codecFor<Entry>(entries: ReadonlyMap<string, Entry>, contentType: string): Entry | undefined {
  const type = essenceOf(contentType);
  return entries.get(type) ?? entries.get(suffixTypeOf(type));
}

/** `application/json` for `application/geo+json`. A type without a suffix stays as it is. */
export function suffixTypeOf(type: string): string {
  return type.replace(/^.*\+/, "application/");
}

/** True if a media type, without its parameters, is this one or is in this range, such as `image/*`. */
export function fitsRange(type: string, range: string): boolean {
  return type === range || range === "*/*" || range.endsWith("/*") && type.startsWith(range.slice(0, -1));
}

/** A media type in lower case and without its parameters. */
export function essenceOf(contentType: string): string {
  return contentType.split(";", 1)[0].trim().toLowerCase();
}

/** Text is always sent as UTF-8, which clients do not assume for `text/*`. */
export function withCharset(type: string): string {
  return /^text\/(?!event-stream)[^;]*$/i.test(type) ? `${type}; charset=utf-8` : type;
}

function byType<Entry extends { readonly type: string }>(entries: readonly Entry[]): Map<string, Entry> {
  return new Map(entries.map((entry) => [essenceOf(entry.type), entry]));
}

function adding<Entry extends { readonly type: string }>(
  entries: ReadonlyMap<string, Entry>,
  entry: Entry,
  isDefault: boolean,
): Map<string, Entry> {
  // A map keeps a key's first position and its last value.
  return byType([...isDefault ? [entry] : [], ...entries.values(), entry]);
}

export function isJsonType(contentType: string | undefined): boolean {
  return /[/+]json$/.test(essenceOf(contentType ?? ""));
}
