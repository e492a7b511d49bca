import type { McpRequest } from "../calls/request.ts";
import { type Catalogue, isForModel, type Item, type Toolbox } from "../catalogue/catalogue.ts";
import type { Definitions } from "../catalogue/definitions.ts";
import { type JsonObject, quoted, type Result } from "../protocol/json-rpc.ts";
import { headingOf, Listing, type Page } from "./listing.ts";
import { nearestNames, suggesting } from "./nearest.ts";
import { dataResult, errorResult } from "./result.ts";

const MAX_OPENED = 20;

export async function listToolboxes(request: McpRequest): Promise<Result> {
  const definitions = await request.mount.definitions();
  const toolboxes = (await listedToolboxes(request)).map((toolbox) => ({
    ...headingOf(toolbox, definitions),
    tools: toolbox.tools.length,
    prompts: toolbox.prompts.length,
  }));
  const endpoints = (await listedEndpoints(request)).map((endpoint) => entryOf(request, endpoint, definitions));
  if (endpoints.length === 0) return dataResult(request, { toolboxes });
  const note =
    "Each endpoint is an MCP server of its own. The user can connect to its URL, with any {params} filled in.";
  return dataResult(request, { toolboxes, endpoints, note });
}

export async function openToolbox(request: McpRequest, { name, cursor, schemas }: JsonObject): Promise<Result> {
  const names = namesIn(name);
  if (!names) {
    return errorResult(`Expected "name" to be the names of 1 to ${MAX_OPENED} toolboxes, with commas between`);
  }
  const toolboxes: Toolbox[] = [];
  for (const name of names) {
    const named = request.catalogue.toolboxes.get(name);
    const toolbox = named && await asSeenBy(request, named);
    if (!toolbox || toolbox.tools.length + toolbox.prompts.length === 0) return refuseUnknown(request, name);
    toolboxes.push(toolbox);
  }
  const listing = new Listing(request.catalogue, request.settings, await request.mount.definitions(), schemas);
  if (toolboxes.length === 1) {
    // A cursor is the name of its page's first tool, which means the same on every instance.
    const start = cursor ? toolboxes[0].tools.findIndex((tool) => tool.name === cursor) : 0;
    if (start >= 0) return listing.result(request, listing.pageOf(toolboxes[0], start));
    return errorResult('Unknown "cursor": give the last page\'s "nextCursor", or none for the first page');
  }
  if (cursor) return errorResult('Cannot use "cursor" with several toolboxes: name the one that it is for');

  const pages: Page[] = [];
  listing.reserve(names);
  for (const toolbox of toolboxes) {
    const page = listing.pageOf(toolbox, 0);
    if (pages.length > 0 && (listing.isOverfull || page.tools.length === 0 && page.nextCursor)) break;
    pages.push(page);
  }
  const left = names.slice(pages.length).join(", ");
  return listing.result(request, { toolboxes: pages, note: left ? `There was no room for: ${left}.` : undefined });
}

/** False if `tools/list` and `prompts/list` already show everything in the toolbox. */
export function isWorthOpening({ tools, prompts }: Toolbox): boolean {
  return tools.some(({ isRoot }) => !isRoot) || prompts.some(({ spec }) => !spec.root);
}

export async function listedToolboxes(request: McpRequest): Promise<Toolbox[]> {
  const toolboxes = await Promise.all(
    request.catalogue.toolboxes.values().map((toolbox) => asSeenBy(request, toolbox)),
  );
  return toolboxes.filter(isWorthOpening);
}

/** The endpoints where this caller would find something. Only a strict app tells of them. */
export async function listedEndpoints(request: McpRequest): Promise<Catalogue[]> {
  if (!request.isStrict) return [];
  const endpoints = await Promise.all(request.catalogue.endpoints.map(async (endpoint) => {
    const items: Item[] = [...endpoint.tools.values().filter(isForModel), ...endpoint.prompts.values()];
    return (await request.visibleAmong(items)).length > 0 ? [endpoint] : [];
  }));
  return endpoints.flat();
}

/** Models also send a list, or a list as JSON in a string. No name has a space, a bracket or a quote. */
function namesIn(given: unknown): string[] | undefined {
  const texts = [given].flat();
  if (!texts.every((text) => typeof text === "string")) return undefined;
  const names = [...new Set(texts.join().match(/[^\s,"[\]]+/g))];
  return names.length > 0 && names.length <= MAX_OPENED ? names : undefined;
}

async function refuseUnknown(request: McpRequest, name: string): Promise<Result> {
  const endpoint = (await listedEndpoints(request)).find((endpoint) => endpoint.name === name);
  if (endpoint) {
    return errorResult(`Cannot open "${name}": it is an MCP server of its own, at ${urlOf(request, endpoint)}`);
  }
  return errorResult(suggesting(`Unknown toolbox ${quoted(name)}`, nearestNames(name, await listedToolboxes(request))));
}

function entryOf(request: McpRequest, endpoint: Catalogue, definitions: Definitions): object {
  const { name, title, controller } = endpoint;
  return { name, title, description: definitions.classText(controller!), url: urlOf(request, endpoint) };
}

function urlOf({ peer: { context } }: McpRequest, { path }: Catalogue): string {
  return context.url.origin + context.settings.publicPath + path.replace(/\/\??[:*]+([^/?]+)\??/g, "/{$1}");
}

async function asSeenBy(request: McpRequest, toolbox: Toolbox): Promise<Toolbox> {
  const tools = await request.visibleAmong(toolbox.tools.filter(isForModel));
  return { ...toolbox, tools, prompts: await request.visibleAmong(toolbox.prompts) };
}
