import type { App } from "../core/mod.ts";
import type { JsonSchema } from "../schema/mod.ts";
import { isForModel, isListed, type Resource, type Tool, type Toolbox } from "./catalogue/catalogue.ts";
import { mountedServers } from "./mount.ts";
import { PROTOCOL_VERSIONS } from "./protocol/versions.ts";
import type { McpServer } from "./server/server.ts";
import { Listing } from "./tools/listing.ts";
import { metaToolEntries } from "./tools/meta.ts";
import { isWorthOpening } from "./tools/toolboxes.ts";

export interface InspectedTool extends Tool {
  /** As served. A tool without a doc comment has its verb and path. */
  readonly description: string;
  readonly inputSchema: JsonSchema;
}

/** A mounted server as a caller who may see everything finds it. */
export interface InspectedServer {
  readonly name: string;
  readonly path: string;
  readonly tools: readonly InspectedTool[];
  /** The result of `tools/list`. */
  readonly toolList: { readonly tools: readonly object[] };
  /** What `open_toolbox` gives for each toolbox that is listed, page by page. None where every tool is listed. */
  readonly toolboxes: readonly { readonly name: string; readonly tools: number; readonly pages: readonly object[] }[];
  /** The resources that have `subscribe` and no watcher. */
  readonly unwatched: readonly Resource[];
}

/** Every MCP server that is mounted on an app, endpoints included, by the app's present description. */
export function inspectMcp(app: App): Promise<InspectedServer[]> {
  return Promise.all(mountedServers(app).map(inspect));
}

async function inspect({ catalogue, mount }: McpServer): Promise<InspectedServer> {
  const { settings, subscriptions } = mount;
  const definitions = await mount.definitions();
  const tools = [...catalogue.tools.values()];
  const audience = { version: PROTOCOL_VERSIONS[0], host: "localhost" };
  const listed = tools.filter((tool) => isListed(catalogue, tool)).map((tool) => definitions.tool(tool, audience));
  const toolboxes = (catalogue.metaTools.length > 0 ? [...catalogue.toolboxes.values()] : [])
    .map((toolbox) => ({ ...toolbox, tools: toolbox.tools.filter(isForModel) }))
    .filter(isWorthOpening);
  const endpoints = mount.pipeline.settings.strict ? catalogue.endpoints : [];
  return {
    name: catalogue.name,
    path: catalogue.path,
    tools: tools
      .map((tool) => ({ ...tool, description: definitions.textOf(tool)!, inputSchema: definitions.inputSchema(tool) })),
    toolList: { tools: [...metaToolEntries(catalogue, settings, definitions, { toolboxes, endpoints }), ...listed] },
    toolboxes: toolboxes.map((toolbox) => ({
      name: toolbox.name,
      tools: toolbox.tools.length,
      pages: pagesOf(toolbox, 0, () => new Listing(catalogue, settings, definitions, false)),
    })),
    unwatched: catalogue.resources.filter((resource) => resource.spec.subscribe && !subscriptions.watcherOf(resource)),
  };
}

function pagesOf(toolbox: Toolbox, start: number, newListing: () => Listing): object[] {
  const listing = newListing();
  const page = listing.pageOf(toolbox, start);
  const sent = listing.isTypeScript ? { text: listing.textOf(page) } : page;
  const next = toolbox.tools.findIndex(({ name }) => name === page.nextCursor);
  return next < 0 ? [sent] : [sent, ...pagesOf(toolbox, next, newListing)];
}
