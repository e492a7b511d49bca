import type { App } from "../../core/mod.ts";
import { checkOptions, is, type Rules } from "../../util/mod.ts";
import { CLIENT_RULES, testClient, type TestClientOptions } from "./client.ts";
import { headerValue, type JsonObject, type Message, messagesOf } from "./mcp-transport.ts";

/** Where an {@linkcode mcpClient} connects, and what it can do. */
export interface McpClientOptions extends TestClientOptions {
  /** The default is `/mcp`. */
  readonly path?: string;
  /** What the client declares. The default is elicitation if there is an `onInput`, and otherwise nothing. */
  readonly capabilities?: JsonObject;
  /** Answers the server's questions, such as with `{ action: "accept", content }`. The call is then repeated. */
  readonly onInput?: (request: { method: string; params: JsonObject }, key: string) => unknown;
  /** Hears the progress reports and log messages of every call. */
  readonly onNotification?: (notification: { method: string; params: JsonObject }) => void;
}

/** What a tool answers. `Body` is whatever the test takes the route's body to be. */
export interface ToolResult<Body = unknown> {
  /** The blocks that a model reads. */
  readonly content: readonly ({ readonly type: string; readonly text?: string } & JsonObject)[];
  /** For a route, its `status`, `headers` and `body`, without the empty ones. */
  readonly structuredContent?:
    & { readonly status?: number; readonly headers?: Record<string, string>; readonly body?: Body }
    & JsonObject;
  /** True if the tool failed. */
  readonly isError?: boolean;
}

/** A client of an app's MCP server. It rejects with an `McpError`, or a `ResponseError` for a refusal such as 401. */
export interface McpClient {
  /** Every listed tool. With toolboxes, those are the four that lead to the rest. */
  listTools(): Promise<({ name: string; description?: string; inputSchema: JsonObject } & JsonObject)[]>;
  /** Calls a tool by its name, whether it is listed or in a toolbox. */
  callTool<Body = unknown>(name: string, args?: JsonObject): Promise<ToolResult<Body>>;
  /** Gets a prompt's messages. */
  getPrompt(
    name: string,
    args?: Record<string, string>,
  ): Promise<{ messages: { role: string; content: { type: string; text?: string } & JsonObject }[] }>;
  /** Reads a resource. */
  readResource(uri: string): Promise<{ contents: { uri: string; mimeType?: string; text?: string; blob?: string }[] }>;
  /** Sends any other request, and gives its result. */
  request<Result = JsonObject>(method: string, params?: JsonObject): Promise<Result>;
}

const VERSION = "2026-07-28";
const META = "io.modelcontextprotocol/";
const MAX_ROUNDS = 20;
const RULES: Rules<McpClientOptions> = {
  ...CLIENT_RULES,
  path: is.text,
  capabilities: is.object,
  onInput: is.callback,
  onNotification: is.callback,
};

/** Makes an in-process client that speaks MCP 2026-07-28, which needs no connecting or closing. */
export function mcpClient(app: App, options: McpClientOptions = {}): McpClient {
  checkOptions("mcpClient", options, RULES);
  const { path = "/mcp", onInput, onNotification, capabilities = onInput ? { elicitation: {} } : {}, ...rest } =
    options;
  const http = testClient(app, rest);
  let lastId = 0;

  async function send(method: string, params: JsonObject): Promise<JsonObject> {
    const id = ++lastId;
    const _meta = {
      [`${META}protocolVersion`]: VERSION,
      [`${META}clientCapabilities`]: capabilities,
      ...onNotification && { progressToken: id, [`${META}logLevel`]: "debug" },
      ...Object(params._meta),
    };
    const name = params.name ?? params.uri;
    const response = await http.post(path, {
      json: { jsonrpc: "2.0", id, method, params: { ...params, _meta } },
      headers: {
        "accept": "application/json, text/event-stream",
        "mcp-protocol-version": VERSION,
        "mcp-method": method,
        ...typeof name === "string" && { "mcp-name": headerValue(name) },
      },
    });
    for await (const message of messagesOf(method, response)) {
      if (message.result) return message.result;
      onNotification?.({ method: message.method!, params: message.params ?? {} });
    }
    throw new Error(`Cannot finish ${method}: its stream ended without a result`);
  }

  async function request<Result>(method: string, params: JsonObject = {}): Promise<Result> {
    let result = await send(method, params);
    for (let round = 1; onInput && result.resultType === "input_required"; round++) {
      if (round > MAX_ROUNDS) throw new Error(`Cannot finish ${method}: it still asks after ${MAX_ROUNDS} answers`);
      const inputResponses: JsonObject = {};
      for (const [key, asked] of Object.entries<Message>(Object(result.inputRequests))) {
        inputResponses[key] = await onInput({ method: asked.method!, params: asked.params ?? {} }, key);
      }
      result = await send(method, { ...params, inputResponses, requestState: result.requestState });
    }
    return result as Result;
  }

  return {
    async listTools(): ReturnType<McpClient["listTools"]> {
      const tools: Awaited<ReturnType<McpClient["listTools"]>> = [];
      let cursor: unknown;
      do {
        const page = await request<{ tools: typeof tools; nextCursor?: string }>("tools/list", { cursor });
        tools.push(...page.tools);
        cursor = page.nextCursor;
      } while (cursor !== undefined);
      return tools;
    },
    callTool: (name, args = {}) => request("tools/call", { name, arguments: args }),
    getPrompt: (name, args = {}) => request("prompts/get", { name, arguments: args }),
    readResource: (uri) => request("resources/read", { uri }),
    request,
  };
}
