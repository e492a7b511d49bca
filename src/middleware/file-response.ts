import type { Stats } from "node:fs";
import { lookup } from "mrmime";
import { checkPreconditions, isFresh, wantedRange, withCharset } from "../http/mod.ts";
import { fileBody } from "./file-body.ts";

interface FoundFile {
  readonly path: string;
  /** The name that was asked for, which decides the type. */
  readonly name: string;
  readonly stats: Stats;
}

/** Answers with a file, a range of it, or 304. It throws for 412 and 416. */
export function fileResponse(request: Request, { path, name, stats }: FoundFile, cacheControl: string): Response {
  const { size, mtime } = stats;
  const etag = `"${size.toString(36)}-${mtime.getTime().toString(36)}"`;
  const modified = mtime.toUTCString();
  const headers = new Headers({ etag, "last-modified": modified, "cache-control": cacheControl });
  checkPreconditions(request.headers, etag, modified);
  if (isFresh(request.headers, etag, modified)) return new Response(null, { status: 304, headers });

  const range = wantedRange(request, size, headers);
  const { start, end } = range ?? { start: 0, end: size - 1 };
  if (range) headers.set("content-range", `bytes ${start}-${end}/${size}`);
  headers.set("content-type", withCharset(typeOf(name)));
  headers.set("content-length", String(end - start + 1));
  headers.set("accept-ranges", "bytes");
  headers.set("x-content-type-options", "nosniff");

  const body = request.method === "GET" && size > 0 ? fileBody(path, start, end) : null;
  return new Response(body, { status: range ? 206 : 200, headers });
}

function typeOf(name: string): string {
  // The library lists only registered types that have no vendor prefix.
  return /\.ico$/i.test(name) ? "image/x-icon" : lookup(name) ?? "application/octet-stream";
}
