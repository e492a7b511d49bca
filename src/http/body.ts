import type { MaybePromise } from "../util/mod.ts";
import { HttpError } from "./errors.ts";
import { malformedBody } from "./param-errors.ts";
import { ON_DEMAND, toBytes } from "./streams.ts";

/** A request whose body is to be read. `header` may be quicker than `request.headers`. */
export interface Incoming {
  readonly request: Request;
  header(lowerCaseName: string): string | null;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });
// Deno's `request.bytes()` allocates the stated length before any of it arrives, so only a small one is believed.
const SMALL_BODY = 64 * 1024;

/** Hands `use` the body as text, in the charset that its media type names or else UTF-8. */
export function readText<Result>(
  incoming: Incoming,
  type: string | null,
  limit: number,
  use: (text: string) => MaybePromise<Result>,
): Promise<Result> {
  return receive(incoming, limit).then(
    (bytes) => use(decodeText(incoming, type, checked(bytes, limit))),
    refuseCutBody,
  );
}

export function readBytes(incoming: Incoming, limit: number): Promise<Uint8Array> {
  return receive(incoming, limit).then((bytes) => checked(bytes, limit), refuseCutBody);
}

/** The body as a stream that fails as soon as it has brought more than the limit. */
export function limitedBody(incoming: Incoming, limit: number, setting = "bodyBytes"): ReadableStream<Uint8Array> {
  if (Number(incoming.header("content-length")) > limit) throw tooLarge(limit, setting);
  const reader = unread(incoming).body?.getReader();
  let size = 0;
  // The source is never cancelled, since that can reset the connection before the client has read the refusal.
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const value = (await reader?.read().catch(refuseCutBody))?.value;
      if (value === undefined) return controller.close();
      const chunk = toBytes(value);
      size += chunk.byteLength;
      if (size > limit) throw tooLarge(limit, setting);
      // On Deno even one byte comes as a view of 64 KiB, all of which stays in memory with it.
      controller.enqueue(chunk.byteLength * 2 < chunk.buffer.byteLength ? new Uint8Array(chunk) : chunk);
    },
  }, ON_DEMAND);
}

/**
 * Reads at least `size` bytes, or all that are left. They go into one buffer that doubles as it fills, since a list of
 * tiny chunks would take a hundred times the memory of their bytes.
 */
export async function readAtLeast(reader: ReadableStreamDefaultReader<Uint8Array>, size: number): Promise<Uint8Array> {
  let bytes = new Uint8Array();
  let length = 0;
  while (length < size) {
    const { done, value } = await reader.read();
    if (done) break;
    const needed = length + value.length;
    if (needed > bytes.length) bytes = new Uint8Array(bytes.buffer.transfer(Math.max(needed, bytes.length * 2)));
    bytes.set(value, length);
    length = needed;
  }
  return new Uint8Array(bytes.buffer.transfer(length));
}

function receive(incoming: Incoming, limit: number): Promise<Uint8Array> {
  const length = incoming.header("content-length");
  // Servers read no further than a stated length, and refuse chunks beside one, so their faster way to buffer is safe.
  if (length !== null && Number(length) <= Math.min(limit, SMALL_BODY)) return unread(incoming).bytes();
  return readAtLeast(limitedBody(incoming, limit).getReader(), Infinity);
}

function unread({ request }: Incoming): Request {
  if (!request.bodyUsed) return request;
  throw new TypeError("Cannot read the body: a filter or middleware has used it up, and should read request.clone()");
}

/** Middleware can pass on a body that is longer than its header says. */
function checked(bytes: Uint8Array, limit: number): Uint8Array {
  if (bytes.byteLength > limit) throw tooLarge(limit, "bodyBytes");
  return bytes;
}

function decodeText(incoming: Incoming, type: string | null, bytes: Uint8Array): string {
  const charset = (type?.includes(";") && /;\s*charset="?([\w-]+)/i.exec(type)?.[1]) || "utf-8";
  try {
    return (charset === "utf-8" ? utf8 : new TextDecoder(charset, { fatal: true })).decode(bytes);
  } catch {
    const coding = incoming.header("content-encoding");
    if (coding) throw new HttpError(415, `Cannot read a body with Content-Encoding "${coding}": send it uncompressed`);
    throw malformedBody(`Cannot read it as ${charset} text: send UTF-8, or name its charset in Content-Type`);
  }
}

function refuseCutBody(error: unknown): never {
  throw error instanceof HttpError
    ? error
    : new HttpError(400, "The body could not be read to its end", { cause: error });
}

export function tooLarge(limit: number, setting: string): HttpError {
  return new HttpError(413, `The body is larger than the limit of ${limit} bytes (${setting} or maxBodyBytes)`);
}
