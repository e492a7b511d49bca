import type { McpRequest } from "../calls/request.ts";
import { isForModel, isListed } from "../catalogue/catalogue.ts";
import type { Result } from "../protocol/json-rpc.ts";
import { metaToolEntries } from "./meta.ts";
import { listedEndpoints, listedToolboxes } from "./toolboxes.ts";

export async function listTools(request: McpRequest): Promise<Result> {
  const { catalogue, settings } = request;
  const definitions = await request.mount.definitions();
  const all = await request.visibleAmong(catalogue.tools.values().filter((tool) => isListed(catalogue, tool)));
  // A client without cards does not know to keep their tools from its model.
  const dependsOnClient = request.isStrict && !all.every(isForModel);
  const tools = dependsOnClient && request.lacksCards ? all.filter(isForModel) : all;
  const own = catalogue.metaTools.length === 0 ? [] : metaToolEntries(catalogue, settings, definitions, {
    toolboxes: await listedToolboxes(request),
    endpoints: await listedEndpoints(request),
  });
  const entries = [...own, ...tools.map((tool) => definitions.tool(tool, request))];
  return request.cacheable({ tools: entries }, settings.cacheTtl, dependsOnClient);
}
