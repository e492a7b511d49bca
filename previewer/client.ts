// A client of MCP 2026-07-28 over Streamable HTTP, which sends the page's headers with every request.
import { isData, parseJson } from "./elements.ts";
import { headerProblem } from "./headers.ts";
import { currentHeaders, resolve } from "./link.ts";
import type { Card, Config, Data, Message, Schema, Tool, ToolResult } from "./types.ts";

const PROTOCOL_VERSION = "2026-07-28";
export const PREVIEWER_INFO = { name: "oribi-card-previewer", version: "1.0.0" };

export async function request<Result = Data>(
  config: Config,
  method: string,
  params: Data = {},
  { mirrored = [], signal }: { mirrored?: [string, unknown][]; signal?: AbortSignal } = {},
): Promise<Result> {
  const headers = new Headers();
  for (const [name, value] of currentHeaders()) {
    const problem = headerProblem(name, value);
    if (problem) throw new Error(problem);
    headers.append(name, value);
  }
  headers.set("content-type", "application/json");
  headers.set("accept", "application/json, text/event-stream");
  const repeated: [string, unknown][] = [
    ["mcp-protocol-version", PROTOCOL_VERSION],
    ["mcp-method", method],
    ["mcp-name", params.name ?? params.uri],
  ];
  for (const [name, value] of [...repeated, ...mirrored]) {
    if (value !== undefined && value !== null) headers.set(name, headerText(String(value)));
  }
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": PROTOCOL_VERSION,
    "io.modelcontextprotocol/clientInfo": PREVIEWER_INFO,
    "io.modelcontextprotocol/clientCapabilities": {
      extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
    },
  };
  const url = resolve(config.mcp);
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } });
  const response = await fetch(url, { method: "POST", headers, body, signal }).catch(() => {
    throw new Error(`Cannot reach the MCP server at ${url.pathname}: is the app running?`);
  });
  const { result, error } = await readAnswer(response);
  if (result) return result as Result;
  if (response.status === 401) throw new Error("Cannot use the MCP server without signing in (401): add a header");
  if (error?.code === -32603) throw rpcError(error.code, `${error.message} (see the app's log)`);
  if (error?.message) throw rpcError(error.code, error.message);
  const hint = response.status === 404 ? `: call mountMcp, or give the previewer its path as "mcp"` : "";
  throw new Error(`Cannot use the MCP server at ${url.pathname}, which answered ${response.status}${hint}`);
}

export function rpcError(code: number, message: string): Error {
  return Object.assign(new Error(message), { code });
}

function headerText(text: string): string {
  if (/^[!-~]+$/.test(text) && !text.startsWith("=?")) return text;
  return `=?base64?${btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""))}?=`;
}

/** The JSON-RPC response in a body, which is the last event if the body is a stream. */
async function readAnswer(response: Response): Promise<Message> {
  const text = await response.text();
  const streamed = response.headers.get("content-type")?.startsWith("text/event-stream");
  const lines = (event: string) => event.split("\n").filter((line) => line.startsWith("data:"));
  const last = streamed ? text.split("\n\n").map(lines).findLast((data) => data.length > 0) : undefined;
  return Object(parseJson(last?.map((line) => line.slice(5)).join("\n") ?? text));
}

/** The arguments that the schema wants repeated as headers. */
function mirroredParams(schema: Schema, value: unknown): [string, unknown][] {
  if (schema["x-mcp-header"]) return [[`mcp-param-${schema["x-mcp-header"]}`, value]];
  if (!isData(value)) return [];
  return Object.entries(schema.properties ?? {}).flatMap(([name, property]) => mirroredParams(property, value[name]));
}

export function callTool(config: Config, tool: Tool, input: unknown, signal?: AbortSignal): Promise<ToolResult> {
  const mirrored = mirroredParams(tool.inputSchema, input);
  return request(config, "tools/call", { name: tool.name, arguments: input }, { mirrored, signal });
}

export async function readCard(config: Config, uri: string): Promise<Card> {
  type Contents = { contents: { text: string; _meta?: { ui?: Card["meta"] } }[] };
  const { contents: [{ text, _meta }] } = await request<Contents>(config, "resources/read", { uri });
  return { html: text, meta: _meta?.ui ?? {} };
}
