import { parseJson, toExactJson } from "../../http/mod.ts";
import type { JsonRpcResponse } from "./json-rpc.ts";

/** Stands in a result for a value that is JSON already, on one line, such as a route's body. */
export class RawJson {
  constructor(readonly text: string) {}

  toJSON(): unknown {
    return parseJson(this.text, Infinity, true);
  }
}

/** Stands in a result's content for a string that is too large for memory. Read it once, then `discard` it. */
export class LongString {
  readonly #placeholder = crypto.randomUUID();

  constructor(readonly chunks: AsyncIterable<string>, readonly discard: () => void) {}

  toJSON(): string {
    return this.#placeholder;
  }

  /** Takes the JSON of a value that holds this string, and puts the string where its placeholder is. */
  within(json: string): JsonText {
    const [before, after] = json.split(this.#placeholder);
    return [before, this, after];
  }
}

/** JSON on one line: a string, or pieces of which some are still to be read. */
export type JsonText = string | readonly (string | LongString)[];

/** The result of a route's tool, with what the server adds. `spliceToolResult` writes these members and no other. */
export type ToolResult = {
  readonly content: readonly object[];
  readonly structuredContent?: RawJson;
  readonly isError: boolean;
  readonly resultType?: string;
  readonly _meta?: RawJson;
};

/** The text of a response, for a transport to send. */
export function serialize(response: JsonRpcResponse): JsonText {
  const { id, result } = response;
  if (result?.isError !== undefined) return spliceToolResult(id, result as ToolResult);
  const json = toExactJson(response);
  return longStringIn(result?.contents)?.within(json) ?? json;
}

/**
 * Copies a route's JSON into the response unparsed, which also keeps the digits of its numbers. For bodies of 70 bytes
 * and 7 kB, on Deno and on Bun, this was measured at 5 to 12 times the speed of `toExactJson(response)`.
 */
function spliceToolResult(id: unknown, result: ToolResult): JsonText {
  const { content, structuredContent, isError, resultType, _meta } = result;
  const { text } = content.length === 1 ? content[0] as { text?: unknown } : {};
  const isEnvelope = structuredContent && text === structuredContent.text;
  const blocks = isEnvelope ? `[{"type":"text","text":${JSON.stringify(text)}}]` : JSON.stringify(content);
  const json =
    `{"jsonrpc":"2.0","id":${typeof id === "string" ? JSON.stringify(id) : id},"result":{"content":${blocks}` +
    `${structuredContent ? `,"structuredContent":${structuredContent.text}` : ""},"isError":${isError}` +
    (_meta ? `,"resultType":"${resultType}","_meta":${_meta.text}}}` : "}}");
  return isEnvelope ? json : longStringIn(content)?.within(json) ?? json;
}

export async function* chunksOf(json: JsonText): AsyncGenerator<string> {
  for (const piece of [json].flat()) {
    if (typeof piece === "string") yield piece;
    else for await (const chunk of piece.chunks) yield JSON.stringify(chunk).slice(1, -1);
  }
}

/** Frees the long strings in some text, read or not. */
export function discard(json: JsonText): void {
  for (const piece of [json].flat()) if (typeof piece !== "string") piece.discard();
}

function longStringIn(value: unknown): LongString | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (value instanceof LongString) return value;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    const found = longStringIn(member);
    if (found) return found;
  }
}
