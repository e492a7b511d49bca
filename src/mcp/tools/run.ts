import { parseIfJson } from "../../http/json.ts";
import type { MaybePromise } from "../../pipeline/outcome.ts";
import { invoke } from "../calls/invoke.ts";
import type { Tool } from "../catalogue/items.ts";
import { isMisspelling } from "../nearest.ts";
import { quoted } from "../protocol/errors.ts";
import { EMPTY, isObject, type JsonObject } from "../protocol/message.ts";
import type { Result } from "../protocol/result.ts";
import type { Rpc } from "../rpc.ts";
import { errorResult, toolResult } from "./results.ts";

/** Models often send an object or a list as JSON in a string, and `null` or `""` for one that they leave out. */
export function asMeant(rpc: Rpc, value: unknown): unknown {
  if (typeof value !== "string") return value;
  return value === "" ? undefined : parseIfJson(value, rpc.exchange.settings.limits.jsonDepth + 1, true);
}

/** A call's arguments, or `undefined` if they are no object. */
export function argumentsOf(rpc: Rpc, value: unknown): JsonObject | undefined {
  const meant = asMeant(rpc, value) ?? EMPTY;
  return isObject(meant) ? meant : undefined;
}

/** `select` names the fields of the body to return. */
export function runTool(
  rpc: Rpc,
  tool: Tool,
  args: JsonObject,
  select: readonly string[] | undefined,
): MaybePromise<Result> {
  const slip = faultInNames(tool, args, rpc.exchange.settings.limits.fields);
  if (slip) return errorResult(slip);
  if (rpc.settings.outputSchemas) return runWithSchema(rpc, tool, args, select);
  const output = invoke(rpc, tool, args);
  return output instanceof Promise
    ? output.then((ready) => toolResult({ rpc, tool, select, hasSchema: false }, ready))
    : toolResult({ rpc, tool, select, hasSchema: false }, output);
}

/** An unknown argument is ignored, as in a query, unless it is plainly meant for one that the call then lacks. */
function faultInNames({ inputs, action }: Tool, args: JsonObject, limit: number): string | undefined {
  let unknown = 0;
  for (const key of Object.keys(args)) {
    if (inputs.keys.has(key) || action.inputs.some(({ name }) => name === key)) continue;
    if (++unknown > limit) return `The call has more unknown arguments than the limit of ${limit} (fields)`;
    const meant = inputs.keys.values().find((name) => !Object.hasOwn(args, name) && isMisspelling(key, name));
    if (meant) return `Unknown argument ${quoted(key)}: did you mean "${meant}"?`;
  }
  return undefined;
}

async function runWithSchema(rpc: Rpc, tool: Tool, args: JsonObject, select?: readonly string[]): Promise<Result> {
  const hasSchema = (await rpc.site.definitions()).outputSchema(tool) !== undefined;
  return toolResult({ rpc, tool, select, hasSchema }, await invoke(rpc, tool, args));
}
