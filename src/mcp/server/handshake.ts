import { laneOf } from "../../tasks/mod.ts";
import { challenge } from "../calls/challenge.ts";
import { failureOf, isSuccess, valueOf } from "../calls/output.ts";
import type { McpRequest } from "../calls/request.ts";
import { callRoute } from "../calls/route-call.ts";
import type { Item } from "../catalogue/catalogue.ts";
import type { Definitions } from "../catalogue/definitions.ts";
import { CARD_EXTENSION, CARD_TYPE } from "../config/cards.ts";
import { EMPTY, type Result, stringParam } from "../protocol/json-rpc.ts";
import { LEGACY_VERSIONS, META, PROTOCOL_VERSIONS, TASKS_EXTENSION } from "../protocol/versions.ts";
import { toolboxInstructions } from "../tools/meta.ts";

export async function initialize(request: McpRequest): Promise<Result> {
  const wanted = stringParam(request.params, "protocolVersion");
  const protocolVersion = LEGACY_VERSIONS.includes(wanted) ? wanted : LEGACY_VERSIONS[0];
  return { protocolVersion, ...await introduce(request) };
}

export async function discover(request: McpRequest): Promise<Result> {
  const { serverInfo, ...rest } = await introduce(request);
  const result = { supportedVersions: PROTOCOL_VERSIONS, ...rest, _meta: { [META.serverInfo]: serverInfo } };
  return request.cacheable(result, request.settings.cacheTtl, request.catalogue.instructions !== undefined);
}

/** What the server says of itself, in either protocol. */
async function introduce(request: McpRequest): Promise<Result> {
  const { name, title, icons, controller } = request.catalogue;
  const { version, description } = request.settings;
  const definitions = await request.mount.definitions();
  return {
    capabilities: capabilitiesOf(request),
    serverInfo: {
      name,
      version,
      title,
      description: controller ? undefined : description,
      icons: definitions.icons(icons, request),
    },
    instructions: await instructionsOf(request, definitions) || undefined,
  };
}

function capabilitiesOf({ catalogue: { tools, prompts, resources }, isModern, mount }: McpRequest): object {
  const hasCards = tools.values().some(({ spec }) => spec.ui !== undefined);
  // A legacy subscription lives in a session, whose transport says so.
  const subscribe = isModern && resources.some(({ spec }) => spec.subscribe);
  const hasTasks = isModern && tools.values().some(({ action }) => laneOf(action, mount.pipeline.settings));
  const extensions = {
    ...hasCards && { [CARD_EXTENSION]: { mimeTypes: [CARD_TYPE] } },
    ...hasTasks && { [TASKS_EXTENSION]: {} },
  };
  return {
    tools: {},
    logging: {},
    ...prompts.size > 0 && { prompts: {} },
    ...(resources.length > 0 || hasCards) && { resources: subscribe ? { subscribe } : {} },
    ...(prompts.size > 0 || resources.length > 0) && { completions: {} },
    ...(hasCards || hasTasks) && { extensions },
  };
}

function instructionsOf(request: McpRequest, definitions: Definitions): Promise<string> | string | undefined {
  const { controller, instructions: method, metaTools } = request.catalogue;
  if (method) return runInstructions(request, method);
  if (controller) return definitions.classText(controller);
  const usual = metaTools.length > 0 ? toolboxInstructions(request.catalogue, request.settings) : "";
  const { instructions = usual } = request.settings;
  return typeof instructions === "function" ? instructions(usual) : instructions;
}

async function runInstructions(request: McpRequest, method: Item<"instructions">): Promise<string> {
  const output = await callRoute(request, method, EMPTY);
  // Even with authentication off: a client that cannot connect should at least know to sign in.
  if (output.status === 401) throw await challenge(request.peer, request.settings, output, request.catalogue.access);
  if (!isSuccess(output)) throw failureOf(output);
  const text = valueOf(output);
  if (typeof text === "string") return text;
  const { controller, name } = method.action;
  throw new TypeError(`Cannot use what ${controller.className}.${name} returned as instructions: return a string`);
}
