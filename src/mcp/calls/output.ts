import { Buffer } from "node:buffer";
import { essenceOf, isJsonType, titleOf } from "../../http/mod.ts";
import type { Item } from "../catalogue/catalogue.ts";
import { BLOCKS_TYPE, TEXT_TYPE } from "../protocol/content.ts";
import type { LongString } from "../protocol/json.ts";
import { ERROR, isObject, JsonRpcError } from "../protocol/json-rpc.ts";
import { Spool } from "./spool.ts";

/** What a route answered, with its body read. At most one of `text`, `bytes` and `spool` holds that. */
export interface Output {
  readonly status: number;
  readonly contentType: string | undefined;
  readonly headers: Headers | undefined;
  readonly text: string | null;
  /** True if the text is known to be JSON on one line. */
  readonly isJson: boolean;
  readonly bytes?: Uint8Array;
  /** A long call's large output: text, or base64 if `isBinary`. */
  readonly spool?: LongString;
  readonly isBinary?: boolean;
  /** True if the route had more to give. */
  readonly truncated?: boolean;
  /** True if a filter or middleware answered with a status below 400, and the action never ran. */
  readonly skipped?: boolean;
}

export const SKIPPED = "The action did not run: a filter or middleware answered in its place";

// A long call's output goes to a file once it is larger than this.
const MAX_IN_MEMORY = 256 * 1024;
const PROBLEM_TYPE = "application/problem+json";
const MAX_DETAIL = 2000;

/** Collects the chunks of a response's body. `wasCut` says, after the last, whether a limit ended them. */
export async function readOutput(
  { kind, spec, action }: Item<string>,
  { status, headers }: Response,
  body: AsyncIterable<Uint8Array>,
  wasCut: () => boolean,
): Promise<Output> {
  const contentType = headers.get("content-type") ?? undefined;
  const type = essenceOf(contentType ?? "");
  const isLong = spec.longRunning === true && (kind === "tool" || kind === "resource");
  // A long call that yields strings has not said that they are text.
  const isUntyped = type === "" || (isLong && type === "application/octet-stream" && !action.contentType);
  const maySpool = isLong && isSuccess({ status }) && type !== BLOCKS_TYPE;
  // Output with no media type is text for as long as it is UTF-8 with no zero byte.
  const utf8 = isUntyped ? new TextDecoder("utf-8", { fatal: true }) : undefined;
  let isText = isUntyped || TEXT_TYPE.test(type);

  const chunks: Uint8Array[] = [];
  let held = 0;
  let spool: Spool | undefined;
  try {
    for await (const chunk of body) {
      if (utf8) isText &&= continuesText(utf8, chunk, true);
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
    throw error;
  }

  const head = { status, headers, contentType, text: null, isJson: false, truncated: wasCut() };
  if (utf8 && (isText &&= continuesText(utf8, new Uint8Array(), head.truncated))) head.contentType = "text/plain";
  const decoder = isText ? decoderFor(contentType) : undefined;
  if (spool) return { ...head, spool: spool.read(decoder), isBinary: !decoder };
  if (held === 0) return head;
  const bytes = Buffer.concat(chunks);
  // Streaming leaves out a character that the limit has cut.
  if (decoder) return { ...head, text: decoder.decode(bytes, { stream: head.truncated }) };
  return { ...head, bytes, isBinary: true };
}

export function isSuccess({ status, skipped }: Pick<Output, "status" | "skipped">): boolean {
  return status >= 200 && status < 300 && !skipped;
}

/** The body as JSON on one line, if it is JSON. Its numbers keep their digits, since they are not written again. */
export function jsonOf({ text, isJson, contentType, truncated }: Output): string | undefined {
  if (isJson) return text!;
  if (text === null || truncated || !isJsonType(contentType)) return undefined;
  try {
    JSON.parse(text);
    // Inside JSON's strings, line breaks are escaped.
    return text.replace(/[\r\n][ \t\r\n]*/g, "");
  } catch {
    return undefined;
  }
}

/** The body, parsed if it is JSON. */
export function valueOf(output: Output): unknown {
  const json = jsonOf(output);
  return json === undefined ? output.text : JSON.parse(json);
}

/** What the route's schemas found wrong with the call's arguments, if that is why it was refused. */
export function issuesIn(output: Output): unknown[] | undefined {
  if ((output.status !== 400 && output.status !== 422) || !output.contentType?.startsWith(PROBLEM_TYPE)) {
    return undefined;
  }
  const { type, title: _title, status: _status, detail: _detail, issues, ...own } = Object(valueOf(output));
  return type === "about:blank" && Array.isArray(issues) && Object.keys(own).length === 0 ? issues : undefined;
}

/** The error for a prompt, a resource or instructions whose route failed. Its message starts with the status. */
export function failureOf(output: Output): JsonRpcError {
  output.spool?.discard();
  const { status, text } = output;
  const body = valueOf(output);
  const isProblem = isObject(body) && output.contentType?.startsWith(PROBLEM_TYPE);
  const detail = String((isProblem ? body.detail : typeof body === "string" ? body : text) ?? "").slice(0, MAX_DETAIL);
  const title = status < 300 ? SKIPPED : status < 400 ? "Redirect" : titleOf(status);
  const message = `${status} ${title}${detail && `: ${detail}`}`;
  return new JsonRpcError(status >= 400 && status < 500 ? ERROR.invalidParams : ERROR.internal, message, { status });
}

function decoderFor(contentType: string | undefined): TextDecoder {
  try {
    return new TextDecoder(/;\s*charset="?([\w-]+)/i.exec(contentType ?? "")?.[1]);
  } catch {
    return new TextDecoder();
  }
}

function continuesText(utf8: TextDecoder, chunk: Uint8Array, hasMore: boolean): boolean {
  try {
    return !utf8.decode(chunk, { stream: hasMore }).includes("\0");
  } catch {
    return false;
  }
}
