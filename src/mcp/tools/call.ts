import { HttpError, parseIfJson } from "../../http/mod.ts";
import type { UnknownField } from "../../schema/mod.ts";
import { andThen, type MaybePromise } from "../../util/mod.ts";
import { issuesIn, type Output } from "../calls/output.ts";
import type { McpRequest } from "../calls/request.ts";
import { callRoute } from "../calls/route-call.ts";
import {
  type Catalogue,
  isForModel,
  isListed,
  type MetaToolName,
  metaToolOf,
  type Tool,
} from "../catalogue/catalogue.ts";
import {
  EMPTY,
  invalidParams,
  isObject,
  type JsonObject,
  quoted,
  type Result,
  stringParam,
} from "../protocol/json-rpc.ts";
import type { ToolResult } from "../protocol/json.ts";
import { nearestNames, suggesting } from "./nearest.ts";
import { note, UNKNOWN_NAME, WRONG_PROXY } from "./observe.ts";
import { errorResult, misuseResult, type Shaping, toolResult } from "./result.ts";
import { runScript } from "./script.ts";
import { searchTools } from "./search.ts";
import { listToolboxes, openToolbox } from "./toolboxes.ts";
import { faultInNames, listed, refusalOf, unknownIn, unknownNames } from "./unknown.ts";

/** How a call came through `call_read_only` or `call_tool`. */
interface ViaProxy {
  readonly readsOnly: boolean;
  /** The fields of the body to return. */
  readonly select: readonly string[] | undefined;
  /** The arguments that the proxy itself does not have. */
  readonly unknown: readonly UnknownField[];
}

const MAX_SELECTED = 100;
const MAX_FIELD_LENGTH = 200;

type OwnTool = Exclude<MetaToolName, "call_read_only" | "call_tool">;

const OWN_TOOLS: Record<OwnTool, [run: (request: McpRequest, args: JsonObject) => Promise<Result>, ...string[]]> = {
  list_toolboxes: [listToolboxes],
  open_toolbox: [openToolbox, "name", "cursor"],
  search_tools: [searchTools, "query"],
  run_read_only_script: [(request, args) => runScript(request, args, true), "code"],
  run_script: [(request, args) => runScript(request, args, false), "code"],
};
const PROXY_ARGUMENTS = new Set(["name", "arguments"]);
const PROXY_ARGUMENTS_WITH_SELECT = new Set([...PROXY_ARGUMENTS, "select"]);

/** `tools/call`, of one of the server's own tools or of a route. */
export function callTool(request: McpRequest): MaybePromise<Result> {
  const { limiter } = request.mount;
  if (!limiter) return dispatch(request);
  return limiter(request.peer.context).then(() => dispatch(request), (error) => {
    if (!(error instanceof HttpError)) throw error;
    // A tool error and not an HTTP 429, since it is the model that must learn how long to wait.
    note(request, { status: error.status });
    return errorResult(error.message);
  });
}

function dispatch(request: McpRequest): MaybePromise<Result> {
  const name = stringParam(request.params, "name");
  const args = parseLoosely(request, request.params.arguments) ?? EMPTY;
  if (!isObject(args)) throw invalidParams('Expected "arguments" to be an object');
  const meta = metaToolOf(request.catalogue, name);
  if (!meta) return runTool(request, name, args);
  return isProxy(meta) ? callByProxy(request, args, meta === "call_read_only") : runOwnTool(request, meta, args);
}

function isProxy(name: MetaToolName | undefined): name is "call_read_only" | "call_tool" {
  return name === "call_read_only" || name === "call_tool";
}

async function runOwnTool(request: McpRequest, name: OwnTool, args: JsonObject): Promise<Result> {
  const [run, ...known] = OWN_TOOLS[name];
  if (request.settings.scripts && (name === "open_toolbox" || name === "search_tools")) known.push("schemas");
  const unknown = unknownNames(args, new Set(known));
  if (unknown.length === 0) return await run(request, args);
  if (request.isStrict || known.includes("code")) return errorResult(refusalOf(unknown));
  const result = await run(request, args);
  const notice = { type: "text", text: JSON.stringify({ ignored: listed(unknown) }) };
  return { ...result, content: [...(result as ToolResult).content, notice] };
}

/** The tool that a call is really for, which behind a proxy is not the one that it names. It checks nothing. */
export function wantedTool(catalogue: Catalogue, name: string, given: unknown, jsonDepth: number): {
  target: string;
  operation: string | undefined;
  item: Tool | undefined;
  args: unknown;
  proxy?: string;
} {
  const limits = { limits: { jsonDepth } };
  const args = parseLoosely(limits, given) ?? EMPTY;
  const item = catalogue.tools.get(name);
  const meta = metaToolOf(catalogue, name);
  if (!isProxy(meta) || !isObject(args) || typeof args.name !== "string") {
    return { target: name, operation: item || meta ? name : undefined, item, args };
  }
  const real = catalogue.tools.get(args.name);
  const inner = parseLoosely(limits, args.arguments) ?? EMPTY;
  return { target: args.name, operation: real?.name, item: real, args: inner, proxy: name };
}

function callByProxy(request: McpRequest, given: JsonObject, readsOnly: boolean): MaybePromise<Result> {
  const { name } = given;
  if (typeof name !== "string") {
    return errorResult(`Expected "name" to be the name of a tool, as ${request.catalogue.prefix}open_toolbox gives it`);
  }
  // Ignoring misplaced arguments could turn a call about one thing into a call about all.
  const stray = given.arguments === undefined && Object.keys(given).find((key) => key !== "name" && key !== "select");
  if (stray) return errorResult(`Cannot use ${quoted(stray)} here: put the tool's arguments inside "arguments"`);
  const args = parseLoosely(request, given.arguments) ?? EMPTY;
  if (!isObject(args)) return errorResult('Expected "arguments" to be an object that fits the tool\'s inputSchema');
  const unknown = unknownNames(given, request.settings.select ? PROXY_ARGUMENTS_WITH_SELECT : PROXY_ARGUMENTS);
  const select = request.settings.select ? parseLoosely(request, given.select) ?? undefined : undefined;
  if (select === undefined || isFieldList(select)) return runTool(request, name, args, { readsOnly, select, unknown });
  return errorResult(
    `Expected "select" to be a list of up to ${MAX_SELECTED} field names, such as ["id", "room.name"]`,
  );
}

/** Every call for a route's tool passes here under that tool's name: direct or by proxy, run or refused. */
function runTool(request: McpRequest, name: string, args: JsonObject, proxy?: ViaProxy): MaybePromise<Result> {
  const { catalogue, settings, mount } = request;
  return andThen(request.ifVisible(catalogue.tools.get(name)), (tool) => {
    if (!tool) return refuseUnknown(request, name, proxy);
    if (!proxy && request.isModern && tool.paramHeaders.length > 0) checkParamHeaders(request, tool, args);
    const misuse = proxy && faultInProxy(catalogue, tool, proxy);
    if (misuse) {
      note(request, WRONG_PROXY);
      return errorResult(misuse);
    }
    const unknown = unknownIn(request, tool, args, proxy?.unknown);
    const fault = unknown && faultInNames(request, tool, args, unknown);
    if (fault) return mount.definitions().then((definitions) => misuseResult(request, fault, definitions.usage(tool)));
    const isProxied = proxy !== undefined;
    const shaping = request.shaping = { select: proxy?.select, ignored: unknown && listed(unknown), isProxied };
    const run = (fits: Shaping["fits"]) =>
      andThen<Output, Result>(callRoute(request, tool, args), (output) => {
        // A stream that fails gives another status than the one that it began with.
        if (output.status >= 500) note(request, { status: output.status });
        // A schema that forbids a field has refused it, and not ignored it.
        const ignored = output.status === 400 ? undefined : shaping.ignored;
        const shaped = { fits, select: shaping.select, ignored, isProxied };
        const issues = request.isStrict && issuesIn(output);
        if (!issues) return toolResult(request, tool, output, shaped);
        return mount.definitions().then((definitions) => {
          const text = JSON.stringify({ issues });
          return toolResult(request, tool, { ...output, text }, { ...shaped, signature: definitions.usage(tool) });
        });
      });
    // The schema is about the whole body, and not about some fields of it.
    if (!settings.outputSchemas || proxy?.select?.length) return run(undefined);
    return mount.definitions().then((definitions) => run(definitions.outputCheck(tool)));
  });
}

/** An object that is sent as JSON in a string must not carry a value past the gateway unseen. */
function checkParamHeaders(request: McpRequest, tool: Tool, args: JsonObject): void {
  const holders = tool.paramHeaders.filter(({ path }) => path.length > 1).map(({ path }) => path[0]);
  const parsed = Object.fromEntries(holders.map((name) => [name, parseLoosely(request, args[name])]));
  const given = Object.fromEntries(Object.entries({ ...args, ...parsed }).filter(([, value]) => value !== undefined));
  request.peer.checkArguments?.(tool, given, isListed(request.catalogue, tool));
}

/** Through `call_tool`, an unknown name is a tool error for the model to read, as `call_tool` itself was found. */
async function refuseUnknown(request: McpRequest, name: string, proxy: ViaProxy | undefined): Promise<Result> {
  const { tools, metaTools, prefix } = request.catalogue;
  if (metaToolOf(request.catalogue, name)) {
    note(request, WRONG_PROXY);
    return errorResult(`Call "${name}" directly, not through a proxy`);
  }
  note(request, UNKNOWN_NAME);
  const known = await request.visibleAmong(tools.values().filter(isForModel));
  const nearest = nearestNames(name, proxy ? known : [...known, ...metaTools.map((name) => ({ name: prefix + name }))]);
  const message = suggesting(`Unknown tool ${quoted(name)}`, nearest);
  if (proxy) return errorResult(message);
  throw invalidParams(message, { nearest });
}

function faultInProxy({ prefix }: Catalogue, tool: Tool, { readsOnly }: ViaProxy): string | undefined {
  if (!isForModel(tool)) return `Cannot call "${tool.name}" through a proxy: it is for cards alone`;
  if (!readsOnly || tool.hints.readOnlyHint) return undefined;
  return `Cannot call "${tool.name}" with ${prefix}call_read_only: it may change things, so use ${prefix}call_tool`;
}

/** Models often send an object or a list as JSON in a string, and `null` or `""` for one that they leave out. */
function parseLoosely(request: { readonly limits: { readonly jsonDepth: number } }, value: unknown): unknown {
  if (typeof value !== "string") return value;
  return value === "" ? undefined : parseIfJson(value, request.limits.jsonDepth + 1, true);
}

function isFieldList(value: unknown): value is string[] {
  return Array.isArray(value) && value.length <= MAX_SELECTED &&
    value.every((field) => typeof field === "string" && field.length <= MAX_FIELD_LENGTH);
}
