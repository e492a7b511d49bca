import { Buffer } from "node:buffer";
import { essenceOf } from "../../http/codecs.ts";
import { HttpError } from "../../http/errors.ts";
import { timeSlices, toBytes } from "../../http/streams.ts";
import { problemFor } from "../../pipeline/problem.ts";
import { BLOCKS_TYPE } from "../content.ts";
import { isReadByModel } from "../tools/limits.ts";
import type { Invocation } from "./invocation.ts";
import { isJsonType, isSuccess, maxBytesOf, type Output } from "./output.ts";
import { Spool } from "./spool.ts";

// A long call's output goes to a file once it is larger than this.
const MAX_IN_MEMORY = 256 * 1024;
const TEXT_TYPE =
  /^text\/|^application\/(.*\+|x-)?(json|ndjson|jsonl|xml|yaml|toml|csv|sql|javascript|www-form-urlencoded)$/;

/** Reads the body of a route's response, up to the limit for its kind. */
export async function receive(invocation: Invocation, response: Response): Promise<Output> {
  const { item } = invocation;
  const { status, headers } = response;
  const contentType = headers.get("content-type") ?? undefined;
  const type = essenceOf(contentType ?? "");
  const isStreamed = item.spec.longRunning === true && (item.kind === "tool" || item.kind === "resource");
  // A long call that yields strings has not said that they are text.
  const isUntyped = type === "" || (isStreamed && type === "application/octet-stream" && !item.action.contentType);
  const maySpool = isStreamed && isSuccess(response) && type !== BLOCKS_TYPE;
  const probe = isUntyped ? new TextProbe() : undefined;

  const chunks: Uint8Array[] = [];
  let held = 0;
  let spool: Spool | undefined;
  try {
    for await (
      const chunk of chunksOf(invocation, response, limitFor(invocation, type), type === "text/event-stream")
    ) {
      probe?.add(chunk);
      held += chunk.byteLength;
      chunks.push(chunk);
      if (!maySpool || held <= MAX_IN_MEMORY) continue;
      spool ??= await Spool.open();
      await spool.append(chunks.splice(0));
      held = 0;
    }
    await spool?.append(chunks);
  } catch (error) {
    spool?.discard();
    return problemFor(invocation.parent, error);
  }

  const head = { status, headers, contentType, text: null, isJson: false, truncated: invocation.full };
  const isText = probe ? probe.isText(invocation.full) : TEXT_TYPE.test(type);
  if (isText && probe) head.contentType = "text/plain";
  if (spool) return { ...head, spool: spool.readAs(isText ? decoderFor(contentType) : undefined) };
  if (held === 0) return head;
  const bytes = Buffer.concat(chunks);
  // Streaming leaves out a character that the limit has cut.
  return isText
    ? { ...head, text: decoderFor(contentType).decode(bytes, { stream: head.truncated }) }
    : { ...head, bytes };
}

/** JSON is read whole so that it can be shortened and stay valid. Other text for a model is only wanted so far. */
function limitFor({ item, rpc }: Invocation, type: string): number {
  const isCut = item.kind === "tool" && isReadByModel(item.spec) && TEXT_TYPE.test(type) && !isJsonType(type);
  return isCut ? rpc.settings.maxResultBytes : maxBytesOf(item.spec);
}

/** The body's chunks, until its end, the limit or a cancellation. An `endless` one is given up when the client leaves. */
async function* chunksOf(
  invocation: Invocation,
  response: Response,
  limit: number,
  endless: boolean,
): AsyncGenerator<Uint8Array> {
  const reader = response.body?.getReader();
  if (!reader) return;
  const stop = () => void reader.cancel().catch(() => {});
  // Not `signal`: after a timeout the client is still there, and part of a body must not pass for all of it.
  const signal = endless || invocation.rpc.isModern ? invocation.parent.disconnected : invocation.signal();
  signal.addEventListener("abort", stop);
  // A producer that asks a question throws, and has not failed.
  invocation.onInterrupt = stop;
  const overdueTurn = timeSlices();
  try {
    for (let room = limit; !signal.aborted && !invocation.full;) {
      const { done, value } = await reader.read().catch((cause) => {
        throw invocation.refusal ?? new HttpError(500, "The route failed before the end of its output", { cause });
      });
      if (done) return;
      const chunk = toBytes(value);
      invocation.full = chunk.byteLength > room;
      if (chunk.byteLength > 0) yield chunk.subarray(0, room);
      room -= chunk.byteLength;
      await overdueTurn();
    }
  } finally {
    signal.removeEventListener("abort", stop);
    stop();
  }
}

function decoderFor(contentType: string | undefined): TextDecoder {
  try {
    return new TextDecoder(/;\s*charset="?([\w-]+)/i.exec(contentType ?? "")?.[1]);
  } catch {
    return new TextDecoder();
  }
}

/** Tells text from bytes where no media type does. */
class TextProbe {
  readonly #decoder = new TextDecoder("utf-8", { fatal: true });
  #isText = true;

  add(chunk: Uint8Array, isLast = false): void {
    try {
      this.#isText &&= !this.#decoder.decode(chunk, { stream: !isLast }).includes("\0");
    } catch {
      this.#isText = false;
    }
  }

  isText(wasCut: boolean): boolean {
    this.add(new Uint8Array(), !wasCut);
    return this.#isText;
  }
}
