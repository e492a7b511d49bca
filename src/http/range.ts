import { combineRanges, parse as parseRange } from "range-parser";
import { HttpError } from "./errors.ts";

/**
 * The bytes that a GET asks for, both ends included, or `undefined` for all of them. `sent` has the response's `ETag`
 * and `Last-Modified`. RFC 9110 lets a server send everything for a malformed header or for several ranges.
 */
export function wantedRange(
  { method, headers: asked }: Request,
  size: number,
  sent: Headers | undefined,
): { start: number; end: number } | undefined {
  const [header, condition] = [asked.get("range"), asked.get("if-range")];
  if (method !== "GET" || header === null || size === 0) return undefined;
  // The client has part of one version, and must not join it to part of another. A weak tag does not promise that.
  const isSameVersion = condition === null || condition === sent?.get("last-modified") ||
    (condition === sent?.get("etag") && !condition.startsWith("W/"));
  const { code, type, ranges } = parseRange(size, header);
  const isMalformed = (code & 1) !== 0;
  if (!isSameVersion || type !== "bytes" || isMalformed) return undefined;
  if (ranges.length === 0) {
    throw new HttpError(416, `The file has ${size} bytes`, { headers: { "content-range": `bytes */${size}` } });
  }
  const combined = combineRanges(ranges);
  return combined.length === 1 ? combined[0] : undefined;
}
