import { HttpError } from "./errors.ts";

/** What tells one version of a resource from another. */
export interface Validators {
  /** Any text that changes with the content. It is quoted, unless it is an entity tag already. */
  readonly etag?: string;
  /** When the content last changed. */
  readonly lastModified?: Date;
}

/** True if the client's copy is current, so that 304 will do. Both validators are as their headers have them. */
export function isFresh(asked: Headers, etag: string | undefined, lastModified?: string): boolean {
  const known = asked.get("if-none-match");
  // RFC 9110 has the tag decide alone when both conditions are sent.
  if (known === null) return Date.parse(lastModified ?? "") <= Date.parse(asked.get("if-modified-since") ?? "");
  return known === "*" || (known.match(/"[^"]*"/g)?.includes(etag?.replace(/^W\//, "") ?? "") ?? false);
}

/** Throws 412 if the client wants only another version than this one, by `If-Match` or `If-Unmodified-Since`. */
export function checkPreconditions(asked: Headers, etag: string, lastModified: string): void {
  const wanted = asked.get("if-match");
  // The tag decides alone here too, and a weak one matches nothing. A malformed date is ignored.
  const hasChanged = wanted === null
    ? Date.parse(lastModified) > httpDate(asked.get("if-unmodified-since"))
    : wanted !== "*" && (etag.startsWith("W/") || !wanted.match(/(W\/)?"[^"]*"/g)?.includes(etag));
  if (hasChanged) throw new HttpError(412, "The file is not the version that the request asks for");
}

/** One of the three forms of RFC 9110, or else `NaN`. `Date.parse` alone reads "0" as a year, and asctime as local. */
function httpDate(text: string | null): number {
  if (!text || !/^[A-Z][a-z]{2,8},? [\w -]{6,11} \d\d:\d\d:\d\d (GMT|\d{4})$/.test(text)) return NaN;
  return Date.parse(text.endsWith("GMT") ? text : `${text} GMT`);
}

export function entityTag(text: string): string {
  return /^(W\/)?"[!#-~]*"$/.test(text) ? text : `"${encodeURI(text.toWellFormed())}"`;
}
