import { Buffer } from "node:buffer";
import { parseJson, toExactJson } from "../../http/mod.ts";
import type { McpRequest } from "../calls/request.ts";
import type { ScriptOutcome } from "../config/sandbox.ts";
import { clipped, type JsonObject, type Result } from "../protocol/json-rpc.ts";
import { RawJson } from "../protocol/json.ts";
import { OLDEST_VERSION } from "../protocol/versions.ts";
import { errorResult, textBlock } from "./result.ts";
import { ScriptCalls, type Write } from "./script-calls.ts";
import { shorten } from "./shorten.ts";

// Room for the note that a result has been shortened.
const NOTE_BYTES = 200;

/** `run_read_only_script` and `run_script`. */
export async function runScript(request: McpRequest, { code: given }: JsonObject, readsOnly: boolean): Promise<Result> {
  if (typeof given !== "string" || given.trim() === "") {
    return errorResult('Expected "code" to be JavaScript: the body of an async function');
  }
  const sandbox = request.settings.scripts!;
  const code = withoutFence(given);
  const calls = new ScriptCalls(request, readsOnly);
  const outcome = await sandbox.run({ code, signal: request.signal, call: (...call) => calls.answer(...call) })
    .finally(() => request.onShutdown(sandbox.close));
  const report = reportOn(request, outcome, code, calls.writes);
  const text = textWithin(report, request.settings.maxResultBytes);
  const structuredContent = request.version === OLDEST_VERSION ? undefined : new RawJson(text);
  return { content: [textBlock(text)], structuredContent, isError: "error" in report };
}

/** Models sometimes wrap code as they would in Markdown. Its lines keep their numbers. */
function withoutFence(code: string): string {
  const trimmed = code.trimEnd();
  const isFenced = trimmed.trimStart().startsWith("```") && trimmed.endsWith("```");
  return isFenced ? trimmed.slice(0, -3).replace(/```\w*/, "") : code;
}

function reportOn({ limits }: McpRequest, outcome: ScriptOutcome, code: string, writes: readonly Write[]): JsonObject {
  const { json, error, line } = outcome;
  const logs = outcome.logs.length > 0 ? outcome.logs : undefined;
  const failure = (error: string): JsonObject => {
    const source = line === undefined ? undefined : code.split("\n")[line - 1]?.trim();
    const place = source === undefined ? {} : { line, source: clipped(source, 200).toWellFormed() };
    // A write that the route refused has changed nothing. One that broke off, or has no status yet, may have.
    const begun = writes.filter(({ status = 500 }) => status < 400 || status >= 500)
      .map(({ status = "unknown", ...write }) => ({ ...write, status }));
    return { error, ...place, writes: begun.length > 0 ? begun : undefined, logs };
  };
  if (error !== undefined) return failure(error);
  // A script that does not await a call never learns that it failed.
  const failed = writes.filter(({ status = 500 }) => status >= 400);
  const note = [
    json === undefined && !logs && "The script returned nothing: end it with a return statement.",
    failed.length > 0 &&
    `${failed.length} of ${writes.length} writes failed, such as ${failed[0].tool} (${failed[0].status}).`,
  ].filter(Boolean).join(" ");
  try {
    return { result: json && parseJson(json, limits.jsonDepth, true), logs, note: note || undefined };
  } catch {
    return failure(`Cannot send the script's result: it must be JSON of up to ${limits.jsonDepth} levels`);
  }
}

function textWithin(report: JsonObject, limit: number): string {
  const text = toExactJson(report);
  if (Buffer.byteLength(text) <= limit) return text;
  const shorter = shorten(parseJson(text, Infinity, true), limit - NOTE_BYTES) as JsonObject;
  const writes = report.writes ? ` There were ${(report.writes as unknown[]).length} writes.` : "";
  const note = `${shorter.note ?? ""} This is cut to the limit of ${limit} bytes: return or log less.${writes}`.trim();
  return toExactJson({ ...shorter, truncated: true, note });
}
