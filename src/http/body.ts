import { clip, type MaybePromise } from "../util/mod.ts";
import { HttpError } from "./errors.ts";
import { malformedBody } from "./param-errors.ts";
import { ON_DEMAND, toBytes } from "./streams.ts";

/** A request whose body is to be read. `header` may be quicker than `request.headers`. */
export interface Incoming {
  readonly request: Request;
  header(lowerCaseName: string): string | null;
  /** Set when the body is read whole, for whoever wants its exact bytes afterwards. */
  bodyBytes?: Promise<Uint8Array> | undefined;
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
    (bytes) => use(textOf(incoming, type, checked(bytes, limit))),
    refuseCutBody,
  );
}

export function readBytes(incoming: Incoming, limit: number, setting?: string): Promise<Uint8Array> {
  return receive(incoming, limit, setting).then((bytes) => checked(bytes, limit), refuseCutBody);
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

function receive(incoming: Incoming, limit: number, setting?: string): Promise<Uint8Array> {
  const length = incoming.header("content-length");
  // Servers read no further than a stated length, and refuse chunks beside one, so their faster way to buffer is safe.
  return incoming.bodyBytes = length !== null && Number(length) <= Math.min(limit, SMALL_BODY)
    ? unread(incoming).bytes()
    : readAtLeast(limitedBody(incoming, limit, setting).getReader(), Infinity);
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

/** The `charset` of a media type. */
export function charsetOf(type: string | null | undefined): string | undefined {
  return type?.includes(";") ? /;\s*charset ?= ?["']?([^"';\s]+)/i.exec(type)?.[1].toLowerCase() : undefined;
}

/** Refuses an unknown charset, and bytes that are not text in it. `what` names them in the error. */
export function decodeText(bytes: Uint8Array, charset = "utf-8", what = "it"): string {
  try {
    // To a `TextDecoder`, "utf-16" is little-endian whatever the byte order mark says.
    const label = charset === "utf-16" && bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : charset;
    return (label === "utf-8" ? utf8 : new TextDecoder(label, { fatal: true })).decode(bytes);
  } catch {
    const hint = "send UTF-8, or name its charset in Content-Type";
    throw malformedBody(`Cannot read ${what} as ${clip(charset, 50)} text: ${hint}`);
  }
}

/** Refuses a body that says it is compressed. Some clients name their charset in that header, which does no harm. */
export function refuseCompressed(incoming: Incoming): void {
  const coding = incoming.header("content-encoding");
  if (!coding || /^(identity|utf-?8)$/i.test(coding)) return;
  throw new HttpError(415, `Cannot read a body with Content-Encoding "${clip(coding, 50)}": send it uncompressed`);
}

function textOf(incoming: Incoming, type: string | null, bytes: Uint8Array): string {
  try {
    return decodeText(bytes, charsetOf(type));
  } catch (error) {
    refuseCompressed(incoming);
    throw error;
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
