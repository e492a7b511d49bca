import { Buffer } from "node:buffer";
import type { McpRequest } from "../calls/request.ts";
import { isForModel, type Tool, type Toolbox } from "../catalogue/catalogue.ts";
import type { Definitions } from "../catalogue/definitions.ts";
import { type JsonObject, quoted, type Result } from "../protocol/json-rpc.ts";
import { nearestNames, suggesting } from "./nearest.ts";
import { dataResult, errorResult } from "./result.ts";

const TOOLS_PER_PAGE = 50;
// Room for the cursor, and the note that goes with it.
const PAGING_BYTES = 300;

export async function listToolboxes(request: McpRequest): Promise<Result> {
  const definitions = await request.mount.definitions();
  const toolboxes = (await listedToolboxes(request)).map((toolbox) => ({
    ...headingOf(toolbox, definitions),
    tools: toolbox.tools.length,
    prompts: toolbox.prompts.length,
  }));
  return dataResult(request, { toolboxes });
}

export async function openToolbox(request: McpRequest, { name, cursor }: JsonObject): Promise<Result> {
  if (typeof name !== "string") return errorResult('Expected "name" to be the name of a toolbox from list_toolboxes');
  const named = request.catalogue.toolboxes.get(name);
  const toolbox = named && await asSeenBy(request, named);
  if (!toolbox || toolbox.tools.length + toolbox.prompts.length === 0) {
    return errorResult(
      suggesting(`Unknown toolbox ${quoted(name)}`, nearestNames(name, await listedToolboxes(request))),
    );
  }
  // A cursor is the name of its page's first tool, which means the same on every instance.
  const start = cursor ? toolbox.tools.findIndex((tool) => tool.name === cursor) : 0;
  if (start < 0) return errorResult('Unknown "cursor": give the last page\'s "nextCursor", or none for the first page');
  return dataResult(
    request,
    pageOf(toolbox, start, await request.mount.definitions(), request.settings.maxResultBytes),
  );
}

/** What `open_toolbox` gives, from one tool on. */
export function pageOf(toolbox: Toolbox, start: number, definitions: Definitions, maxBytes: number): JsonObject {
  const heading = headingOf(toolbox, definitions);
  const prompts = toolbox.prompts.map(({ name }) => name);
  const room = maxBytes - PAGING_BYTES - Buffer.byteLength(JSON.stringify([heading, prompts]));
  const tools = entriesWithin(toolbox.tools.slice(start, start + TOOLS_PER_PAGE), definitions, room);
  const end = start + tools.length;
  const page = { ...heading, tools, prompts };
  if (end === toolbox.tools.length) return page;
  const note = `${toolbox.tools.length - end} more tools: call open_toolbox again with "cursor" set to "nextCursor".`;
  return { ...page, nextCursor: toolbox.tools[end].name, note };
}

/** The entries of the first tools that fit. There is at least one, as half a schema would be of no use. */
export function entriesWithin(tools: readonly Tool[], definitions: Definitions, room: number): object[] {
  const entries: object[] = [];
  for (const tool of tools) {
    const entry = definitions.toolboxEntry(tool);
    room -= Buffer.byteLength(JSON.stringify(entry)) + 1;
    if (room < 0 && entries.length > 0) break;
    entries.push(entry);
  }
  return entries;
}

/** False if `tools/list` and `prompts/list` already show everything in the toolbox. */
export function isWorthOpening({ tools, prompts }: Toolbox): boolean {
  return tools.some(({ isRoot }) => !isRoot) || prompts.some(({ spec }) => !spec.root);
}

async function listedToolboxes(request: McpRequest): Promise<Toolbox[]> {
  const toolboxes = await Promise.all(
    request.catalogue.toolboxes.values().map((toolbox) => asSeenBy(request, toolbox)),
  );
  return toolboxes.filter(isWorthOpening);
}

async function asSeenBy(request: McpRequest, toolbox: Toolbox): Promise<Toolbox> {
  const tools = await request.visibleAmong(toolbox.tools.filter(isForModel));
  return { ...toolbox, tools, prompts: await request.visibleAmong(toolbox.prompts) };
}

function headingOf({ name, title, controller }: Toolbox, definitions: Definitions): object {
  return { name, title, description: definitions.classText(controller) };
}
