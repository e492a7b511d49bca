import type { JsonSchema } from "../../schema/mod.ts";
import type { Catalogue, MetaToolName, Toolbox } from "../catalogue/catalogue.ts";
import type { Definitions } from "../catalogue/definitions.ts";
import { objectSchema } from "../catalogue/schemas.ts";
import type { McpSettings } from "../config/options.ts";
import { clipped } from "../protocol/json-rpc.ts";

/** What one caller can find on a server. */
export interface Contents {
  readonly toolboxes: readonly Toolbox[];
  readonly endpoints: readonly Catalogue[];
}

const LOOKS_ONLY = { readOnlyHint: true, openWorldHint: false };
// In characters. They keep the tool list small, however large the app is.
const BUDGET = { toolboxes: 700, endpoints: 100, description: 250, comment: 100 };

/** The server's usual instructions. */
export function toolboxInstructions({ prefix, metaTools }: Catalogue, { search, scripts }: McpSettings): string {
  const runners = metaTools.filter((name) => name.endsWith("_script")).map((name) => prefix + name).join(" or ");
  return [
    `This server's tools are kept in toolboxes, which ${prefix}list_toolboxes lists.`,
    `Start with ${prefix}open_toolbox, whose description names them: it takes several at once.`,
    search && `Or find tools by what they do with ${prefix}search_tools.`,
    `Run a tool with ${prefix}call_read_only if it only reads, and otherwise with ${prefix}call_tool.`,
    scripts && `To join, total or page through results, write one script for ${runners}.`,
    'Path, query and header params are top-level arguments, and the request body is the argument "body".',
    "A result has the HTTP status, headers and body.",
  ].filter(Boolean).join(" ");
}

/** The entries in `tools/list` of the server's own tools. Each names the app, as a client may have several servers. */
export function metaToolEntries(
  { name, metaTools, prefix, tools }: Catalogue,
  { select, scripts, description }: McpSettings,
  definitions: Definitions,
  { toolboxes, endpoints }: Contents,
): object[] {
  const app = JSON.stringify(name);
  const form = scripts ? "as TypeScript signatures" : "each with its input schema and the proxy that runs it";
  const schemas: Record<string, JsonSchema> = scripts
    ? { schemas: { type: "boolean", description: "Gives JSON Schema instead" } }
    : {};
  const proxySchema = objectSchema({
    name: { type: "string", description: "The tool's name" },
    arguments: { type: "object", additionalProperties: true },
    ...select && {
      select: {
        type: "array",
        items: { type: "string" },
        description: 'Returns only these fields of the body or its items: ["id", "room.name"]',
      },
    },
  }, ["name"]);
  const scriptSchema = objectSchema({ code: { type: "string" } }, ["code"]);

  const entries: Record<MetaToolName, object> = {
    list_toolboxes: {
      description: `Lists all toolboxes of ${app}, with what each is for.` +
        (endpoints.length > 0
          ? ` It also gives the URLs of related servers: ${namesWithin(endpoints, BUDGET.endpoints)}.`
          : ""),
      inputSchema: objectSchema({}),
      annotations: LOOKS_ONLY,
    },
    open_toolbox: {
      description: [
        `Start here to use ${app}${
          description ? `: ${clipped(description.trim().replace(/\.$/, ""), BUDGET.description).toWellFormed()}` : ""
        }.`,
        `Shows the tools in toolboxes, ${form}.`,
        ...toolboxes.length > 0 ? [`Toolboxes:${overviewOf(toolboxes, definitions)}`] : [],
      ].join(" "),
      inputSchema: objectSchema({
        name: { type: "string", description: "One toolbox, or several with commas between" },
        cursor: { type: "string", description: "For a toolbox's next page" },
        ...schemas,
      }, ["name"]),
      annotations: LOOKS_ONLY,
    },
    search_tools: {
      description: `Finds tools in all toolboxes of ${app}, best first, ${form}.`,
      inputSchema: objectSchema({ query: { type: "string", description: "A few words about the task" }, ...schemas }, [
        "query",
      ]),
      annotations: LOOKS_ONLY,
    },
    call_read_only: {
      description: `Runs a tool of ${app} that only reads. It refuses any other.`,
      inputSchema: proxySchema,
      annotations: { readOnlyHint: true },
    },
    call_tool: {
      description: `Runs a tool of ${app} that may change things. Prefer ${prefix}call_read_only for reads.`,
      inputSchema: proxySchema,
      annotations: { readOnlyHint: false },
    },
    run_read_only_script: {
      description:
        `Runs JavaScript that calls the read-only tools of ${app}, to join, filter or total their results. ` +
        "The code is the body of an async function. `await tools.name(args)` gives a tool's whole result, or throws " +
        "an error with status and body. `tools.name.response(args)` gives { status, headers, body }, for paging. " +
        "You get only what it returns or logs with console.log. " +
        `It has no network or timers, and may take ${scripts?.timeout} ms and ${scripts?.maxCalls} calls.`,
      inputSchema: scriptSchema,
      annotations: { readOnlyHint: true },
    },
    run_script: {
      description:
        `Like ${prefix}run_read_only_script, but it may also call the tools of ${app} that are marked @writes. ` +
        "A failure undoes nothing.",
      inputSchema: scriptSchema,
      annotations: { readOnlyHint: false },
    },
  };
  // A card could otherwise reach, through a proxy, a tool that is kept from cards.
  const keepsFromCards = tools.values().some(({ spec }) => spec.ui !== undefined || spec.visibility === "model");
  const _meta = keepsFromCards ? { ui: { visibility: ["model"] } } : undefined;
  return metaTools.map((name) => ({ name: prefix + name, ...entries[name], _meta }));
}

/** Each toolbox with the first sentence of its comment, or else as many names as fit. */
function overviewOf(toolboxes: readonly Toolbox[], definitions: Definitions): string {
  const lines = toolboxes.map(({ name, title, controller }) => {
    const [sentence] = (definitions.classText(controller) ?? title ?? "").split(/(?<=[.!?])\s+(?=\p{Lu})|\n\n/u);
    return `\n- ${name}${sentence && `: ${clipped(sentence.replace(/\s+/g, " "), BUDGET.comment).toWellFormed()}`}`;
  }).join("");
  return lines.length <= BUDGET.toolboxes ? lines : ` ${namesWithin(toolboxes, BUDGET.toolboxes)}.`;
}

function namesWithin(entries: readonly { readonly name: string }[], room: number): string {
  const names = entries.map(({ name }) => name).filter((name) => (room -= name.length + ", ".length) >= 0);
  return names.join(", ") + (names.length < entries.length ? `, and ${entries.length - names.length} more` : "");
}
