import type { App } from "../app.ts";
import type { JsonSchema } from "../description.ts";
import type { ActionInfo } from "../routing/table.ts";
import { isForModel, isListed, type Toolbox } from "./catalogue/catalogue.ts";
import type { Definitions } from "./catalogue/definitions.ts";
import type { McpSpec } from "./config/decorators.ts";
import { mountedServers } from "./mount.ts";
import { PROTOCOL_VERSIONS } from "./protocol/versions.ts";
import type { McpServer } from "./server/server.ts";
import { metaToolEntries } from "./tools/list.ts";
import { isWorthOpening, pageOf } from "./tools/toolboxes.ts";

export interface InspectedTool {
  readonly name: string;
  /** As served. A tool without a doc comment has its verb and path. */
  readonly description: string;
  readonly inputSchema: JsonSchema;
  readonly action: ActionInfo;
  /** The method's `@Mcp`, over the defaults of its class's. */
  readonly options: McpSpec;
  readonly toolbox: string;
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
  readonly subscribable: readonly {
    readonly template: string;
    readonly action: ActionInfo;
    readonly hasWatcher: boolean;
  }[];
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
  const toolboxes = catalogue.metaTools.length > 0 ? [...catalogue.toolboxes.values()] : [];
  return {
    name: catalogue.name,
    path: catalogue.path,
    tools: tools.map((tool) => ({
      name: tool.name,
      description: definitions.textOf(tool)!,
      inputSchema: definitions.inputSchema(tool),
      action: tool.action,
      options: tool.spec,
      toolbox: tool.toolbox,
    })),
    toolList: { tools: [...metaToolEntries(catalogue, settings), ...listed] },
    toolboxes: toolboxes.map((toolbox) => ({ ...toolbox, tools: toolbox.tools.filter(isForModel) }))
      .filter(isWorthOpening)
      .map((toolbox) => ({
        name: toolbox.name,
        tools: toolbox.tools.length,
        pages: pagesOf(toolbox, 0, definitions, settings.maxResultBytes),
      })),
    subscribable: catalogue.resources.filter(({ spec }) => spec.subscribe).map((resource) => ({
      template: resource.template.text,
      action: resource.action,
      hasWatcher: subscriptions.watcherOf(resource) !== undefined,
    })),
  };
}

function pagesOf(toolbox: Toolbox, start: number, definitions: Definitions, maxBytes: number): object[] {
  const page = pageOf(toolbox, start, definitions, maxBytes);
  const next = toolbox.tools.findIndex(({ name }) => name === page.nextCursor);
  return next < 0 ? [page] : [page, ...pagesOf(toolbox, next, definitions, maxBytes)];
}
