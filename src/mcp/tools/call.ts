import { parseIfJson } from "../../http/mod.ts";
import { andThen, type MaybePromise } from "../../util/mod.ts";
import type { McpRequest } from "../calls/request.ts";
import { callRoute } from "../calls/route-call.ts";
import { isForModel, isListed, type MetaToolName, type Tool } from "../catalogue/catalogue.ts";
import {
  EMPTY,
  invalidParams,
  isObject,
  type JsonObject,
  quoted,
  type Result,
  stringParam,
} from "../protocol/json-rpc.ts";
import { isMisspelling, nearestNames, suggesting } from "./nearest.ts";
import { errorResult, toolResult } from "./result.ts";
import { searchTools } from "./search.ts";
import { listToolboxes, openToolbox } from "./toolboxes.ts";

/** How a call came through `call_read_only` or `call_tool`. */
interface ViaProxy {
  readonly readsOnly: boolean;
  /** The fields of the body to return. */
  readonly select: readonly string[] | undefined;
}

const MAX_SELECTED = 100;
const MAX_FIELD_LENGTH = 200;

const META_TOOLS: Readonly<Record<MetaToolName, (request: McpRequest, args: JsonObject) => MaybePromise<Result>>> = {
  list_toolboxes: listToolboxes,
  open_toolbox: openToolbox,
  search_tools: searchTools,
  call_read_only: (request, args) => callByProxy(request, args, true),
  call_tool: (request, args) => callByProxy(request, args, false),
};

/** `tools/call`, of one of the server's own tools or of a route. */
export function callTool(request: McpRequest): MaybePromise<Result> {
  const name = stringParam(request.params, "name") as MetaToolName;
  const args = parseLoosely(request, request.params.arguments) ?? EMPTY;
  if (!isObject(args)) throw invalidParams('Expected "arguments" to be an object');
  const { tools, metaTools } = request.catalogue;
  return !tools.has(name) && metaTools.includes(name) ? META_TOOLS[name](request, args) : runTool(request, name, args);
}

function callByProxy(request: McpRequest, given: JsonObject, readsOnly: boolean): MaybePromise<Result> {
  const { name } = given;
  if (typeof name !== "string") {
    return errorResult('Expected "name" to be the name of a tool, as open_toolbox gives it');
  }
  // Ignoring misplaced arguments could turn a call about one thing into a call about all.
  const stray = given.arguments === undefined && Object.keys(given).find((key) => key !== "name" && key !== "select");
  if (stray) return errorResult(`Cannot use ${quoted(stray)} here: put the tool's arguments inside "arguments"`);
  const args = parseLoosely(request, given.arguments) ?? EMPTY;
  if (!isObject(args)) return errorResult('Expected "arguments" to be an object that fits the tool\'s inputSchema');
  const select = request.settings.select ? parseLoosely(request, given.select) ?? undefined : undefined;
  if (select === undefined || isFieldList(select)) return runTool(request, name, args, { readsOnly, select });
  return errorResult(
    `Expected "select" to be a list of up to ${MAX_SELECTED} field names, such as ["id", "room.name"]`,
  );
}

/** Every call for a route's tool passes here under that tool's name: direct or by proxy, run or refused. */
function runTool(request: McpRequest, name: string, args: JsonObject, proxy?: ViaProxy): MaybePromise<Result> {
  const { catalogue, settings, mount } = request;
  return andThen(request.ifVisible(catalogue.tools.get(name)), (tool) => {
    if (!tool) return refuseUnknown(request, name, proxy);
    if (!proxy && request.isModern) request.peer.checkArguments?.(tool, args, isListed(catalogue, tool));
    const fault = (proxy && faultInProxy(tool, proxy)) ?? faultInNames(tool, args, request.limits.fields);
    if (fault) return errorResult(fault);
    const run = (hasSchema: boolean) =>
      andThen(callRoute(request, tool, args), (output) => toolResult(request, tool, output, hasSchema, proxy?.select));
    if (!settings.outputSchemas) return run(false);
    return mount.definitions().then((definitions) => run(definitions.outputSchema(tool) !== undefined));
  });
}

/** Through `call_tool`, an unknown name is a tool error for the model to read, as `call_tool` itself was found. */
async function refuseUnknown(request: McpRequest, name: string, proxy: ViaProxy | undefined): Promise<Result> {
  const { tools, metaTools } = request.catalogue;
  if (metaTools.includes(name as MetaToolName)) return errorResult(`Call "${name}" directly, not through a proxy`);
  const known = await request.visibleAmong(tools.values().filter(isForModel));
  const nearest = nearestNames(name, proxy ? known : [...known, ...metaTools.map((name) => ({ name }))]);
  const message = suggesting(`Unknown tool ${quoted(name)}`, nearest);
  if (proxy) return errorResult(message);
  throw invalidParams(message, { nearest });
}

function faultInProxy(tool: Tool, { readsOnly }: ViaProxy): string | undefined {
  if (!isForModel(tool)) return `Cannot call "${tool.name}" through a proxy: it is for cards alone`;
  if (!readsOnly || tool.hints.readOnlyHint) return undefined;
  return `Cannot call "${tool.name}" with call_read_only: it may change things, so use call_tool`;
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

/** Models often send an object or a list as JSON in a string, and `null` or `""` for one that they leave out. */
function parseLoosely(request: McpRequest, value: unknown): unknown {
  if (typeof value !== "string") return value;
  return value === "" ? undefined : parseIfJson(value, request.limits.jsonDepth + 1, true);
}

function isFieldList(value: unknown): value is string[] {
  return Array.isArray(value) && value.length <= MAX_SELECTED &&
    value.every((field) => typeof field === "string" && field.length <= MAX_FIELD_LENGTH);
}
