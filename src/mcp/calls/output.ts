import { essenceOf } from "../../http/codecs.ts";
import { titleOf } from "../../http/errors.ts";
import type { McpSpec } from "../decorators.ts";
import { INTERNAL_ERROR, INVALID_PARAMS, RpcError } from "../protocol/errors.ts";
import { isObject } from "../protocol/message.ts";
import type { Spool } from "./spool.ts";

/** What a route answered, with its body read. At most one of `text`, `bytes` and `spool` holds that. */
export interface Output {
  readonly status: number;
  readonly contentType: string | undefined;
  readonly headers: Headers | undefined;
  readonly text: string | null;
  /** True if the text is known to be JSON on one line. */
  readonly isJson: boolean;
  readonly bytes?: Uint8Array;
  readonly spool?: Spool;
  /** True if the route had more to give. */
  readonly truncated?: boolean;
  /** True if a filter or middleware answered with a status below 400, and the action never ran. */
  readonly skipped?: boolean;
}

export const SKIPPED = "The action did not run: a filter or middleware answered in its place";

const DEFAULT_MAX_BYTES = 32 * 1024 * 1024;
const MAX_DETAIL = 2000;

export function maxBytesOf(spec: McpSpec): number {
  return spec.maxBytes ?? DEFAULT_MAX_BYTES;
}

export function isSuccess({ status, skipped }: Pick<Output, "status" | "skipped">): boolean {
  return status >= 200 && status < 300 && !skipped;
}

export function isJsonType(contentType: string | undefined): boolean {
  return /[/+]json$/.test(essenceOf(contentType ?? ""));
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

/** The error for a prompt, a resource or instructions whose route failed. Its message starts with the status. */
export function failureOf(output: Output): RpcError {
  output.spool?.discard();
  const { status, text } = output;
  const body = valueOf(output);
  const isProblem = isObject(body) && output.contentType?.startsWith("application/problem+json");
  const detail = String((isProblem ? body.detail : typeof body === "string" ? body : text) ?? "").slice(0, MAX_DETAIL);
  const title = status < 300 ? SKIPPED : status < 400 ? "Redirect" : titleOf(status);
  const message = `${status} ${title}${detail && `: ${detail}`}`;
  return new RpcError(status >= 400 && status < 500 ? INVALID_PARAMS : INTERNAL_ERROR, message, { data: { status } });
}
