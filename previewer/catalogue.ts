import { request } from "./client.ts";
import type { Config, Data, Tool, ToolResult } from "./types.ts";

export interface Catalogue {
  /** What `tools/list` holds, which is all that a real host knows of. */
  readonly listed: readonly Tool[];
  /** The listed tools and those inside toolboxes, which are opened at the first call. */
  all(): Promise<readonly Tool[]>;
  find(name: unknown): Promise<Tool | undefined>;
}

export async function loadCatalogue(config: Config): Promise<Catalogue> {
  const listed = await allPages((cursor) => request(config, "tools/list", { cursor }));
  let inToolboxes: Promise<Tool[]> | undefined;
  const all = async () => {
    if (!listed.some(({ name }) => name === "open_toolbox")) return listed;
    const inside = await (inToolboxes ??= openToolboxes(config));
    return [...listed, ...inside.filter((tool) => !listed.some(({ name }) => name === tool.name))];
  };
  const named = (tools: readonly Tool[], name: unknown) => tools.find((tool) => tool.name === name);
  return { listed, all, find: async (name) => named(listed, name) ?? named(await all(), name) };
}

async function openToolboxes(config: Config): Promise<Tool[]> {
  const call = async (name: string, input: Data): Promise<Data> =>
    (await request<ToolResult>(config, "tools/call", { name, arguments: input })).structuredContent ?? {};
  const { toolboxes = [] } = await call("list_toolboxes", {}) as { toolboxes?: { name: string }[] };
  const opened = toolboxes.map(({ name }) => allPages((cursor) => call("open_toolbox", { name, cursor })));
  return (await Promise.all(opened)).flat();
}

async function allPages(load: (cursor: unknown) => Promise<Data>): Promise<Tool[]> {
  const tools: Tool[] = [];
  let cursor: unknown;
  do {
    const page = await load(cursor);
    tools.push(...page.tools as Tool[] ?? []);
    cursor = page.nextCursor;
  } while (cursor !== undefined);
  return tools;
}

export function cardUri(tool: Tool): string | undefined {
  return tool._meta?.ui?.resourceUri;
}

/** A card's path under `uiBase`. */
export function cardName(uri: string): string {
  return decodeURIComponent(uri.replace(/^ui:\/\/|\?.*/g, ""));
}

export function isVisibleTo(caller: "model" | "app", tool: Tool): boolean {
  return tool._meta?.ui?.visibility?.includes(caller) ?? true;
}

export function writes(tool: Tool): boolean {
  return tool.annotations?.readOnlyHint !== true;
}
