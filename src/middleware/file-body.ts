import { createReadStream } from "node:fs";
import { Readable } from "node:stream";

declare const Bun: { file(path: string): Blob };

/** A file's bytes from `start` to `end`, both included, read as the client takes them. */
export function fileBody(path: string, start: number, end: number): BodyInit {
  // Bun sends any other stream in chunks, and drops its `Content-Length`.
  if ("Bun" in globalThis) return Bun.file(path).slice(start, end + 1);
  return Readable.toWeb(createReadStream(path, { start, end })) as BodyInit;
}
