import type { McpRequest } from "../calls/request.ts";
import { type Catalogue, isListed, type MetaToolName } from "../catalogue/catalogue.ts";
import { objectSchema } from "../catalogue/schemas.ts";
import type { McpSettings } from "../config/options.ts";
import type { Result } from "../protocol/json-rpc.ts";

const LOOKS_ONLY = { readOnlyHint: true, openWorldHint: false };

export async function listTools(request: McpRequest): Promise<Result> {
  const { catalogue, settings } = request;
  const definitions = await request.mount.definitions();
  const tools = await request.visibleAmong(catalogue.tools.values().filter((tool) => isListed(catalogue, tool)));
  const entries = tools.map((tool) => definitions.tool(tool, request));
  return request.cacheable({ tools: [...metaToolEntries(catalogue, settings), ...entries] });
}

/** The server's usual instructions. */
export function toolboxInstructions({ search }: McpSettings): string {
  return [
    "This server's tools are kept in toolboxes.",
    "Call list_toolboxes to see them, then open_toolbox for the tools of one, with their input schemas.",
    ...search ? ["Or find tools by what they do with search_tools."] : [],
    'Run a tool through the proxy that its "proxy" field names: call_read_only for reads, call_tool for the rest.',
    'Path, query and header params are top-level arguments, and the request body is the argument "body".',
    "A result has the HTTP status, headers and body.",
  ].join(" ");
}

/** The entries in `tools/list` of the server's own tools. */
export function metaToolEntries({ metaTools, tools }: Catalogue, { select }: McpSettings): object[] {
  const proxySchema = objectSchema({
    name: { type: "string", description: "The tool's name" },
    arguments: { type: "object", description: "Its arguments, as its inputSchema says", additionalProperties: true },
    ...select && {
      select: {
        type: "array",
        items: { type: "string" },
        description: 'Returns only these fields of the body or of its items, such as ["id", "room.name"]',
      },
    },
  }, ["name"]);
  const entries: Record<MetaToolName, object> = {
    list_toolboxes: {
      description: "Lists this server's toolboxes. Start here to find out what it can do.",
      inputSchema: objectSchema({}),
      annotations: LOOKS_ONLY,
    },
    open_toolbox: {
      description: "Shows the tools of one toolbox, each with its input schema and the proxy that runs it.",
      inputSchema: objectSchema({
        name: { type: "string", description: "A name from list_toolboxes" },
        cursor: { type: "string", description: "The nextCursor of the last page" },
      }, ["name"]),
      annotations: LOOKS_ONLY,
    },
    search_tools: {
      description: "Finds tools in all toolboxes, best first, each with its input schema and the proxy that runs it.",
      inputSchema: objectSchema({ query: { type: "string", description: "A few words about the task" } }, ["query"]),
      annotations: LOOKS_ONLY,
    },
    call_read_only: {
      description: "Runs a tool from a toolbox that only reads. It refuses any other.",
      inputSchema: proxySchema,
      annotations: { readOnlyHint: true },
    },
    call_tool: {
      description: "Runs a tool from a toolbox that may change things. Prefer call_read_only for reads.",
      inputSchema: proxySchema,
      annotations: { readOnlyHint: false },
    },
  };
  // A card could otherwise reach, through a proxy, a tool that is kept from cards.
  const keepsFromCards = tools.values().some(({ spec }) => spec.ui !== undefined || spec.visibility === "model");
  const _meta = keepsFromCards ? { ui: { visibility: ["model"] } } : undefined;
  return metaTools.map((name) => ({ name, ...entries[name], _meta }));
}
