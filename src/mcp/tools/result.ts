import { Buffer } from "node:buffer";
import { essenceOf, parseJson, toExactJson } from "../../http/mod.ts";
import { jsonOf, type Output, SKIPPED } from "../calls/output.ts";
import type { McpRequest } from "../calls/request.ts";
import type { Tool } from "../catalogue/catalogue.ts";
import { isReadByModel, maxBytesOf } from "../catalogue/spec.ts";
import { blockFor, BLOCKS_TYPE, type ContentBlock } from "../protocol/content.ts";
import { chunksOf, LongString, RawJson, type ToolResult } from "../protocol/json.ts";
import type { Result } from "../protocol/json-rpc.ts";
import { OLDEST_VERSION } from "../protocol/versions.ts";
import { selectFields } from "./select.ts";
import { cutTexts, shorten } from "./shorten.ts";

type Head = { readonly status: number; readonly headers: object | undefined; readonly ignored?: string };

/**
 * Puts a route's output into the envelope `{ status, headers, body }`, which is sent as text and as `structuredContent`.
 * With `hasSchema`, the latter must fit the tool's `outputSchema`, and so leaves out a body that would not. `ignored` names
 * the input that the route did not get.
 */
export function toolResult(
  request: McpRequest,
  tool: Tool,
  output: Output,
  hasSchema: boolean,
  select: readonly string[] | undefined,
  ignored: string | undefined,
): ToolResult {
  const { status, text, truncated, skipped } = output;
  const head = headOf(request, output, ignored);
  const result = (blocks: object[], structured: string | false): ToolResult => {
    const isError = status >= 400 || skipped === true;
    // Some clients check even an error's `structuredContent` against the schema of a success.
    const isWanted = structured && request.version !== OLDEST_VERSION && !(isError && request.settings.outputSchemas);
    const content = skipped ? [textBlock(SKIPPED), ...blocks] : blocks;
    return { content, structuredContent: isWanted ? new RawJson(structured) : undefined, isError };
  };

  if (output.spool || output.bytes) {
    const tail = truncated ? truncation(request, tool, maxBytesOf(tool.spec)) : undefined;
    return result(fileBlocks(tool, output, head, tail), hasSchema && envelope(head, undefined, tail));
  }
  if (text === null) return result([textBlock(envelope(head))], envelope(head));

  // `maxResultBytes` is about all that a model must read, and `maxBytes` about the route's own output.
  const usesResultLimit = isReadByModel(tool.spec);
  const limit = usesResultLimit ? request.settings.maxResultBytes : maxBytesOf(tool.spec);
  if (output.contentType === BLOCKS_TYPE && !truncated) {
    const blocks = (JSON.parse(text) as ContentBlock[]).map((block) => blockFor(request.version, block));
    const cut = cutTexts(blocks, limit);
    const bodiless = envelope(head, undefined, cut && truncation(request, tool, limit));
    return result(cut || ignored ? [...cut || blocks, textBlock(bodiless)] : blocks, hasSchema && bodiless);
  }

  const json = jsonOf(output);
  const selected = json !== undefined && select?.length && status < 300 ? selectFields(json, select) : undefined;
  const body = selected?.json ?? json ?? JSON.stringify(text);
  const whole = envelope(head, body, selected?.note ? { note: selected.note } : undefined);
  // A code unit takes at most three bytes, so a short text need not be measured.
  if (!truncated && (whole.length * 3 <= limit || Buffer.byteLength(usesResultLimit ? whole : text) <= limit)) {
    return result([textBlock(whole)], hasSchema && json === undefined ? envelope(head) : whole);
  }

  const tail = truncation(request, tool, limit);
  const room = usesResultLimit ? limit - Buffer.byteLength(envelope(head, "", tail)) : limit;
  // Text that was cut as it was read is within the limit already, unless the envelope counts too.
  const shorter = truncated && !usesResultLimit ? body : toExactJson(shorten(parseJson(body, Infinity, true), room));
  const cut = envelope(head, shorter, tail);
  return result([textBlock(cut)], hasSchema ? envelope(head, undefined, tail) : cut);
}

/** The envelope as the text that a model reads. `body` is JSON already, and `tail` holds any members after it. */
function envelope({ status, headers, ignored }: Head, body?: string, tail?: object): string {
  return `{"status":${status}${headers ? `,"headers":${JSON.stringify(headers)}` : ""}` +
    (ignored ? `,"ignored":${JSON.stringify(ignored)}` : "") +
    `${body === undefined ? "" : `,"body":${body}`}${tail ? `,${JSON.stringify(tail).slice(1)}` : "}"}`;
}

function headOf({ settings }: McpRequest, { status, headers }: Output, ignored: string | undefined): Head {
  const shown = headers && [...headers].filter(([name]) => !settings.isExcludedHeader(name));
  return { status, headers: shown?.length ? Object.fromEntries(shown) : undefined, ignored };
}

/** The result of one of the server's own tools. */
export function dataResult({ version }: McpRequest, data: object): Result {
  return {
    content: [textBlock(JSON.stringify(data))],
    structuredContent: version === OLDEST_VERSION ? undefined : data,
  };
}

/** A mistake that the model can read and put right. */
export function errorResult(message: string): ToolResult {
  return { content: [textBlock(message)], isError: true };
}

function textBlock(text: string | LongString): object {
  return { type: "text", text };
}

/** The content for bytes, or for text in a spool. */
function fileBlocks({ name, spec }: Tool, output: Output, head: Head, tail: object | undefined): object[] {
  const { spool, bytes } = output;
  if (spool && !output.isBinary) {
    // The body is a string, since JSON could not be checked without holding it all.
    const json = spool.within(envelope(head, JSON.stringify(spool), tail));
    return [textBlock(new LongString(chunksOf(json), spool.discard))];
  }
  const bodiless = textBlock(envelope(head, undefined, tail));
  // Part of a file is of no use, except as the start of a long call's output.
  if (output.truncated && !spec.longRunning) return [bodiless];
  const mimeType = essenceOf(output.contentType ?? "application/octet-stream");
  const type = /^(image|audio)\//.exec(mimeType)?.[1];
  const data = spool ?? bytes!.toBase64();
  if (type) return [{ type, mimeType, data }, bodiless];
  return [{ type: "resource", resource: { uri: `tool://${name}/result`, mimeType, blob: data } }, bodiless];
}

/** The members that mark an envelope as cut, and say how to ask for less. */
function truncation({ settings, catalogue }: McpRequest, tool: Tool, limit: number): object {
  const names = [...tool.inputs.names].filter(([input]) => input.in === "query").map(([, name]) => name).slice(0, 8);
  const ways = [
    names.length > 0 ? `use the arguments that filter or page it (among ${names.join(", ")})` : "use a narrower call",
    ...settings.select && catalogue.metaTools.length > 0 ? ['name the fields that you need in "select"'] : [],
  ];
  const note = `The body is larger than the limit of ${limit} bytes. To ask for less, ${ways.join(", or ")}.`;
  return { truncated: true, note };
}
