import { Buffer } from "node:buffer";
import { essenceOf, parseJson, toExactJson } from "../../http/mod.ts";
import { isSuccess, jsonOf, type Output, SKIPPED } from "../calls/output.ts";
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

// A longer one would bury the error, and its toolbox has it.
const MAX_SIGNATURE_LENGTH = 4000;

/** What a result depends on, beside the route's output. */
export interface Shaping {
  /** Checks an envelope against the tool's `outputSchema`, if it has one. */
  readonly fits: ((envelope: unknown) => boolean) | undefined;
  /** The fields of the body to return. */
  readonly select: readonly string[] | undefined;
  /** Names the input that the route did not get. */
  readonly ignored: string | undefined;
  readonly isProxied: boolean;
  /** What the tool takes, for a call whose arguments were refused. */
  readonly signature?: string;
}

/** Puts a route's output into the envelope `{ status, headers, body }`, which is sent as text and as `structuredContent`. */
export function toolResult(request: McpRequest, tool: Tool, output: Output, shaping: Shaping): ToolResult {
  const { fits, select, ignored, signature } = shaping;
  const hasSchema = fits !== undefined;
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
  const hasCard = tool.spec.ui !== undefined && !shaping.isProxied && !request.lacksCards;
  const usesResultLimit = isReadByModel(request.isStrict && !hasCard ? { ...tool.spec, ui: undefined } : tool.spec);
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
  const withBody = (body: string, tail: object | undefined, text = envelope(head, body, tail)): ToolResult => {
    // A client refuses the whole result for a `body` that does not fit the schema.
    const structured = !fits || fits(JSON.parse(text)) ? text : envelope(head, body, tail, "rawBody");
    const isSummed = hasCard && tool.spec.summary !== undefined && isSuccess(output) &&
      request.version !== OLDEST_VERSION;
    const summary = isSummed && summaryOf(request, tool, body);
    return result([textBlock(summary ? envelope(head, undefined, { ...tail, ...summary }) : text)], structured);
  };
  const notes = selected?.note ? { note: selected.note } : isBrief(request, signature) ? { signature } : undefined;
  const whole = envelope(head, body, notes);
  // A code unit takes at most three bytes, so a short text need not be measured.
  if (!truncated && (whole.length * 3 <= limit || Buffer.byteLength(usesResultLimit ? whole : text) <= limit)) {
    return withBody(body, notes, whole);
  }

  const tail = truncation(request, tool, limit);
  const room = usesResultLimit ? limit - Buffer.byteLength(envelope(head, "", tail)) : limit;
  // Text that was cut as it was read is within the limit already, unless the envelope counts too.
  const shorter = truncated && !usesResultLimit ? body : toExactJson(shorten(parseJson(body, Infinity, true), room));
  return withBody(shorter, tail);
}

/** What a model reads in place of the body. The route has run, so a summary that fails must not fail the call. */
function summaryOf(request: McpRequest, { name, spec, hints }: Tool, body: string): object | undefined {
  try {
    const summary = typeof spec.summary === "function" ? spec.summary(JSON.parse(body) as never) : spec.summary;
    if (typeof summary !== "string") throw new TypeError(`Cannot use the summary of "${name}": return a string`);
    const { metaTools, prefix } = request.catalogue;
    const way = metaTools.length > 0 && hints.readOnlyHint ? ` To read it, use ${prefix}call_read_only.` : "";
    return { summary: shorten(summary, request.settings.maxResultBytes / 2), note: `A card shows the body.${way}` };
  } catch (error) {
    request.report(error);
  }
}

/** The refusal of a call whose arguments are wrong, with what the tool takes, so that the next call is right. */
export function misuseResult(request: McpRequest, fault: string, signature: string): ToolResult {
  return { content: [fault, ...isBrief(request, signature) ? [signature] : []].map(textBlock), isError: true };
}

function isBrief({ settings }: McpRequest, signature: string | undefined): boolean {
  return signature !== undefined && signature.length <= Math.min(MAX_SIGNATURE_LENGTH, settings.maxResultBytes / 2);
}

/** The envelope as the text that a model reads. `body` is JSON already, and `tail` holds any members after it. */
function envelope({ status, headers, ignored }: Head, body?: string, tail?: object, key = "body"): string {
  return `{"status":${status}${headers ? `,"headers":${JSON.stringify(headers)}` : ""}` +
    (ignored ? `,"ignored":${JSON.stringify(ignored)}` : "") +
    `${body === undefined ? "" : `,"${key}":${body}`}${tail ? `,${JSON.stringify(tail).slice(1)}` : "}"}`;
}

export function headOf({ settings }: McpRequest, { status, headers }: Output, ignored?: string): Head {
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

export function textBlock(text: string | LongString): object {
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
