import type MiniSearch from "minisearch";
import { propertiesOf, schemaOf } from "../../schema/mod.ts";
import { snakeCase } from "../../util/mod.ts";
import type { McpRequest } from "../calls/request.ts";
import { isForModel, type Tool } from "../catalogue/catalogue.ts";
import type { Definitions } from "../catalogue/definitions.ts";
import type { JsonObject, Result } from "../protocol/json-rpc.ts";
import { Listing } from "./listing.ts";
import { errorResult } from "./result.ts";

const MAX_MATCHES = 8;
// Fuzzy matching takes time for each word.
const MAX_QUERY_LENGTH = 500;

/** Ranks tools by how well their names, comments and arguments match some words. */
export async function searchTools(request: McpRequest, { query, schemas }: JsonObject): Promise<Result> {
  if (typeof query !== "string" || query.trim() === "") {
    return errorResult('Expected "query" to be a few words about the task');
  }
  const { tools } = request.catalogue;
  const definitions = await request.mount.definitions();
  const index = await (definitions.searchIndex ??= indexOf([...tools.values()].filter(isForModel), definitions));
  const ranked = index.search(query.slice(0, MAX_QUERY_LENGTH)).map(({ id }) => tools.get(id)!);
  const best = (await request.visibleAmong(ranked)).slice(0, MAX_MATCHES);
  const listing = new Listing(request.catalogue, request.settings, definitions, schemas);
  const note = best.length === 0
    ? `Nothing matches. Try other words, or ${request.catalogue.prefix}list_toolboxes.`
    : undefined;
  return listing.result(request, { tools: listing.entriesOf(best), note });
}

async function indexOf(tools: readonly Tool[], definitions: Definitions): Promise<MiniSearch> {
  const { default: Index } = await import("minisearch");
  const index = new Index({
    fields: ["name", "text", "toolbox", "args"],
    // Short words would match nearly anything as a prefix or with a slip.
    searchOptions: {
      boost: { name: 3, text: 2 },
      prefix: (word) => word.length > 2,
      fuzzy: (word) => word.length > 3 ? 0.25 : false,
    },
  });
  index.addAll(tools.map((tool) => ({
    id: tool.name,
    name: `${snakeCase(tool.name)} ${tool.spec.title ?? ""}`,
    text: definitions.textOf(tool),
    toolbox: definitions.classText(tool.action.controller),
    args: [...tool.inputs.names.values(), ...fieldsOf(tool.action.body)].map(snakeCase).join(" "),
  })));
  return index;
}

function fieldsOf(body: unknown): string[] {
  return body ? Object.keys(propertiesOf(schemaOf(body).jsonSchema())) : [];
}
