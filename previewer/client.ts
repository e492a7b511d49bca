// A client of MCP 2026-07-28 over Streamable HTTP, which sends the page's headers with every request.
import { parseJson } from "./elements.ts";
import { headerProblem } from "./headers.ts";
import { currentHeaders, currentQuery, resolve, SERVER } from "./link.ts";
import type { Card, Config, Data, Message } from "./types.ts";

const PROTOCOL_VERSION = "2026-07-28";
export const PREVIEWER_INFO = { name: "oribi-card-previewer", version: "1.0.0" };

export interface RequestOptions {
  /** Arguments to repeat as headers. */
  readonly mirrored?: [string, unknown][];
  readonly signal?: AbortSignal;
  /** Asks for progress and logs, and gets each as it comes. */
  readonly onNotification?: (notification: Message) => void;
}

/** The server that the page is a client of. A link can pick only one of the app's own endpoints. */
export function serverUrl({ mcp, root, endpoints }: Config): URL {
  const path = currentQuery().get(SERVER);
  if (!path) return resolve(mcp);
  const segments = path.split("/");
  const fits = (pattern: string[]) =>
    pattern.length === segments.length &&
    pattern.every((part, at) => part[0] === ":" ? /^[\w~-][\w.~%-]*$/.test(segments[at]) : part === segments[at]);
  if (endpoints.some(({ path }) => fits(path.split("/")))) return resolve(root + path);
  throw new Error(`Cannot use "${path}" as ${SERVER}: the app has no such endpoint`);
}

export async function request<Result = Data>(
  config: Config,
  method: string,
  params: Data = {},
  { mirrored = [], signal, onNotification }: RequestOptions = {},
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
    ["mcp-name", params.name ?? params.uri ?? params.taskId],
  ];
  for (const [name, value] of [...repeated, ...mirrored]) {
    if (value !== undefined && value !== null) headers.set(name, headerText(String(value)));
  }
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": PROTOCOL_VERSION,
    "io.modelcontextprotocol/clientInfo": PREVIEWER_INFO,
    "io.modelcontextprotocol/clientCapabilities": {
      elicitation: { form: {} },
      extensions: {
        "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] },
        "io.modelcontextprotocol/tasks": {},
      },
    },
    ...onNotification && { progressToken: 1, "io.modelcontextprotocol/logLevel": "debug" },
  };
  const url = serverUrl(config);
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } });
  const response = await fetch(url, { method: "POST", headers, body, signal }).catch(() => {
    throw new Error(`Cannot reach the MCP server at ${url.pathname}: is the app running?`);
  });
  const { result, error, detail } = await readAnswer(response, onNotification);
  if (result) return result as Result;
  if (response.status === 401) {
    const advice = currentHeaders().length > 0 ? "it refused the headers below" : "add a header to sign in";
    throw new Error(`Cannot use the MCP server (401): ${advice}. ${detail ?? ""}`.trim());
  }
  if (error?.code === -32603) {
    const faults: string[] = await fetch(resolve(`${config.home}/faults`)).then((it) => it.json()).catch(() => []);
    throw rpcError(error.code, faults.join("\n") || `${error.message} (see the app's log)`);
  }
  if (error?.message) throw rpcError(error.code, error.message);
  const hint = response.status === 404
    ? `: call mountMcp, or give the previewer its path as "mcp"`
    : detail
    ? `: ${detail}`
    : "";
  throw new Error(`Cannot use the MCP server at ${url.pathname}, which answered ${response.status}${hint}`);
}

export function rpcError(code: number, message: string): Error {
  return Object.assign(new Error(message), { code });
}

function headerText(text: string): string {
  if (/^[!-~]+$/.test(text) && !text.startsWith("=?")) return text;
  return `=?base64?${btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""))}?=`;
}

/** The JSON-RPC response or the problem document in a body. In a stream it is the last event. */
async function readAnswer(
  response: Response,
  onNotification: RequestOptions["onNotification"],
): Promise<Message & { detail?: string }> {
  if (!response.headers.get("content-type")?.startsWith("text/event-stream")) {
    return Object(parseJson(await response.text()));
  }
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  for (let unfinished = "", chunk; !(chunk = await reader.read()).done;) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines.filter((line) => line.startsWith("data:"))) {
      const message: Message = Object(parseJson(line.slice("data:".length)));
      if (message.method === undefined) return message;
      onNotification?.(message);
    }
  }
  return {};
}

export async function readCard(config: Config, uri: string): Promise<Card> {
  type Contents = { contents: { text: string; _meta?: { ui?: Card["meta"] } }[] };
  const { contents: [{ text, _meta }] } = await request<Contents>(config, "resources/read", { uri });
  return { html: text, meta: _meta?.ui ?? {} };
}
