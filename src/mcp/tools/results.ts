import { Buffer } from "node:buffer";
import { essenceOf } from "../../http/codecs.ts";
import { parseJson, toExactJson } from "../../http/json.ts";
import { jsonOf, maxBytesOf, type Output, SKIPPED } from "../calls/output.ts";
import type { Spool } from "../calls/spool.ts";
import type { Tool } from "../catalogue/items.ts";
import { blockFor, BLOCKS_TYPE, type ContentBlock } from "../content.ts";
import { enclose, type JsonText, membersOf, type Result } from "../protocol/result.ts";
import { OLDEST_VERSION } from "../protocol/versions.ts";
import type { Rpc } from "../rpc.ts";
import { cutTexts, isReadByModel, limitOf, truncation } from "./limits.ts";
import { selectFields } from "./select.ts";
import { shorten } from "./shorten.ts";

/** The call that a result is for. */
export interface ToolCall {
  readonly rpc: Rpc;
  readonly tool: Tool;
  readonly select: readonly string[] | undefined;
  /** True if the tool declares an `outputSchema`, which its `structuredContent` must then fit. */
  readonly hasSchema: boolean;
}

/** The result of one of the server's own tools. */
export function dataResult(rpc: Rpc, data: object): Result {
  const json = JSON.stringify(data);
  const structured = rpc.version === OLDEST_VERSION ? "" : `,"structuredContent":${json}`;
  return { members: `"content":[${textBlock(json)}]${structured}` };
}

/** A mistake that the model can read and put right. */
export function errorResult(message: string): Result {
  return { members: `"content":[${textBlock(message)}],"isError":true` };
}

/** Puts a route's answer into the envelope `{ status, headers, body }`. */
export function toolResult(call: ToolCall, output: Output): Result {
  const head = `{"status":${output.status}${output.headers ? headersMember(call.rpc, output.headers) : ""}`;
  if (output.spool?.isText) return spooledText(call, output, head, output.spool);
  if (output.spool || output.bytes) return binary(call, output, head);
  if (output.text === null) return assemble(call, output, textBlock(`${head}}`), `${head}}`);
  if (output.contentType === BLOCKS_TYPE && !output.truncated) return ownBlocks(call, output, head);

  const json = jsonOf(output);
  const body = json !== undefined && call.select && output.status < 300
    ? selectFields(json, call.select)
    : { json: json ?? JSON.stringify(output.text), note: undefined };
  const limit = limitOf(call.rpc, call.tool);
  const envelope = `${head},"body":${body.json}${body.note ? `,"note":${JSON.stringify(body.note)}` : ""}}`;
  // A code unit takes at most three bytes.
  if (!output.truncated && (envelope.length * 3 <= limit || fits(call, output, envelope, limit))) {
    const fitsSchema = !call.hasSchema || json !== undefined;
    return assemble(call, output, textBlock(envelope), fitsSchema ? envelope : `${head}}`);
  }

  const tail = truncation(call.rpc, call.tool, limit);
  const room = isReadByModel(call.tool.spec) ? limit - Buffer.byteLength(`${head},"body":${tail}}`) : limit;
  // Text that was cut as it was read is within the limit already, unless the envelope counts too.
  const shorter = output.truncated && !isReadByModel(call.tool.spec)
    ? body.json
    : toExactJson(shorten(parseJson(body.json, Infinity, true), room));
  const cut = `${head},"body":${shorter}${tail}}`;
  return assemble(call, output, textBlock(cut), call.hasSchema ? `${head}${tail}}` : cut);
}

/** `maxResultBytes` is about all that a model must read, and `maxBytes` about the route's own output. */
function fits(call: ToolCall, output: Output, envelope: string, limit: number): boolean {
  return Buffer.byteLength(isReadByModel(call.tool.spec) ? envelope : output.text!) <= limit;
}

function binary(call: ToolCall, output: Output, head: string): Result {
  const { tool } = call;
  const mimeType = essenceOf(output.contentType ?? "application/octet-stream");
  const envelope = `${head}${output.truncated ? truncation(call.rpc, call.tool, maxBytesOf(tool.spec)) : ""}}`;
  const structured = call.hasSchema ? envelope : undefined;
  // Part of a file is of no use, except as the start of a long call's output.
  if (output.truncated && !tool.spec.longRunning) return assemble(call, output, textBlock(envelope), structured);

  const kind = /^(image|audio)\//.exec(mimeType)?.[1];
  const [before, after] = kind
    ? [`{${membersOf({ type: kind, mimeType })},"data":"`, '"}']
    : [`{"type":"resource","resource":{${membersOf({ uri: `tool://${tool.name}/result`, mimeType })},"blob":"`, '"}}'];
  const data = output.spool ? [output.spool.inString()] : output.bytes!.toBase64();
  return assemble(call, output, enclose(before, data, `${after},${textBlock(envelope)}`), structured);
}

/** The body is a string, since JSON could not be checked without holding it all. It is sent once, as text. */
function spooledText(call: ToolCall, output: Output, head: string, spool: Spool): Result {
  const tail = `${output.truncated ? truncation(call.rpc, call.tool, maxBytesOf(call.tool.spec)) : ""}}`;
  const before = `{"type":"text","text":${JSON.stringify(`${head},"body":"`).slice(0, -1)}`;
  const after = `${JSON.stringify(`"${tail}`).slice(1)}}`;
  return assemble(call, output, [before, spool.inString(2), after], call.hasSchema ? head + tail : undefined);
}

function ownBlocks(call: ToolCall, output: Output, head: string): Result {
  const blocks = (JSON.parse(output.text!) as ContentBlock[]).map((block) => blockFor(call.rpc.version, block));
  const limit = limitOf(call.rpc, call.tool);
  const cut = cutTexts(blocks, limit);
  const envelope = `${head}${cut ? truncation(call.rpc, call.tool, limit) : ""}}`;
  const sent = cut ? [...cut, { type: "text", text: envelope }] : blocks;
  return assemble(call, output, JSON.stringify(sent).slice(1, -1), call.hasSchema ? envelope : undefined);
}

function assemble(
  { rpc }: ToolCall,
  { status, skipped }: Output,
  blocks: JsonText,
  structured: string | undefined,
): Result {
  const isError = status >= 400 || skipped === true;
  // Some clients check even an error's `structuredContent` against the schema of a success.
  const isWanted = structured !== undefined && rpc.version !== OLDEST_VERSION &&
    !(isError && rpc.settings.outputSchemas);
  const rest = `]${isWanted ? `,"structuredContent":${structured}` : ""},"isError":${isError}`;
  return { members: enclose(`"content":[${skipped ? `${textBlock(SKIPPED)},` : ""}`, blocks, rest) };
}

function headersMember({ settings }: Rpc, headers: Headers): string {
  const shown = [...headers].filter(([name]) => !settings.isExcludedHeader(name));
  return shown.length === 0 ? "" : `,"headers":${JSON.stringify(Object.fromEntries(shown))}`;
}

function textBlock(text: string): string {
  return `{"type":"text","text":${JSON.stringify(text)}}`;
}
