// The host's answers to what a card asks of the app and of the user.
import { runItem } from "./calls.ts";
import { type Catalogue, isVisibleTo, writes } from "./catalogue.ts";
import { request, rpcError } from "./client.ts";
import type { Inspector } from "./inspector.ts";
import type { Config, Data, ToolResult } from "./types.ts";

export interface HostServices {
  readonly config: Config;
  readonly catalogue: Catalogue;
  readonly inspector: Inspector;
}

const CONTENT_TYPES = { text: {}, image: {}, audio: {}, resource: {}, resourceLink: {} };

export const HOST_CAPABILITIES = {
  serverTools: {},
  serverResources: {},
  openLinks: {},
  logging: {},
  message: CONTENT_TYPES,
  updateModelContext: { ...CONTENT_TYPES, structuredContent: {} },
};

export function answerRequest(services: HostServices, method: string, params: Data): object | Promise<object> {
  switch (method) {
    case "tools/call":
      return callForCard(services, params);
    case "resources/read":
    case "resources/list":
    case "resources/templates/list":
      return request(services.config, method, params);
    case "ui/open-link":
      return openLink(String(params.url));
    // The previewer has no model to pass these to, so they are only logged.
    case "ui/message":
    case "ui/update-model-context":
    case "ping":
      return {};
    default:
      throw rpcError(-32601, `Cannot answer "${method}": the previewer has no such method`);
  }
}

async function callForCard({ config, catalogue, inspector }: HostServices, params: Data): Promise<ToolResult> {
  const refusal = (cause: string) => rpcError(-32602, `Cannot call "${params.name}" from a card: ${cause}`);
  const tool = await catalogue.find(params.name);
  if (!tool) throw refusal("the app has no such tool");
  if (!isVisibleTo("app", tool)) throw refusal("it is for the model only");
  // A click inside the card counts for the page too.
  if (writes(tool) && navigator.userActivation?.hasBeenActive === false) {
    throw refusal("it writes, and nobody has clicked yet");
  }
  if (!catalogue.listed.includes(tool)) {
    const title = `"${tool.name}" is not in tools/list, so a real host may refuse it: give it root: true`;
    inspector.log({ source: "host", level: "warning", title });
  }
  return runItem({ config, inspector }, tool, params.arguments ?? {});
}

function openLink(text: string): Data {
  const url = URL.parse(text);
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw rpcError(-32602, `Cannot open "${text}": it is not an http or https URL`);
  }
  globalThis.open(url, "_blank", "noopener,noreferrer");
  return {};
}
