// deno-lint-ignore-file no-explicit-any
import { type App, type AppOptions, type Controller, createApp } from "@oribi/oribi";
import { type McpOptions, mountMcp } from "@oribi/oribi/mcp";
import { assert } from "../assert.ts";
import { recordingLogger } from "../support/serving.ts";

export const MODERN = "2026-07-28";
export const META = "io.modelcontextprotocol/";

export type Json = any;
export type Controllers = (new (exchange: never) => Controller<any>)[];

export interface ClientOptions {
  version?: string;
  path?: string;
  /** `null` leaves a header out. */
  headers?: Record<string, string | null>;
  capabilities?: object;
}

const CACHEABLE = /^(server\/discover|resources\/read|.*\/list)$/;

/** An app with MCP mounted, a client of it, and what it logged. */
export function mounted(controllers: Controllers, options: McpOptions = {}, appOptions: Partial<AppOptions> = {}) {
  const logger = recordingLogger();
  const description = { version: 1, controllers: {}, types: {} };
  const app = createApp({ name: "test", version: "1.2.3", description, logger, ...appOptions, controllers } as never);
  const mcp = mountMcp(app, options);
  return { app, mcp, logged: logger.lines, client: rawClient(app) };
}

/** A client that shows the wire, for an app or for its URL. Every answer is held to the protocol's general rules. */
export function rawClient(target: App | string, options: ClientOptions = {}) {
  const { version = MODERN, path = "/mcp", capabilities = {} } = options;
  let lastId = 0;

  async function post(body: unknown, extra: ClientOptions["headers"] = {}, init: RequestInit = {}): Promise<Response> {
    const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    const all = { ...usual, "mcp-protocol-version": version, ...extra, ...options.headers };
    const request = new Request((typeof target === "string" ? target : "http://localhost") + path, {
      method: "POST",
      headers: Object.entries(all).filter((entry): entry is [string, string] => entry[1] !== null),
      body: new TextEncoder().encode(typeof body === "string" ? body : JSON.stringify(body)),
      ...init,
    });
    return await (typeof target === "string" ? fetch(request) : target.fetch(request));
  }

  /** Posts a well-formed request, and leaves the response unread. */
  function open(method: string, params: Json = {}, init?: RequestInit, id = ++lastId): Promise<Response> {
    if (version !== MODERN) return post({ jsonrpc: "2.0", id, method, params }, {}, init);
    const _meta = { [`${META}protocolVersion`]: version, [`${META}clientCapabilities`]: capabilities, ...params._meta };
    const name = String(params.name ?? params.uri ?? params.taskId ?? "");
    const encoded = /^[\w:/.-]*$/.test(name) ? name : `=?base64?${new TextEncoder().encode(name).toBase64()}?=`;
    const headers = { "mcp-method": method, "mcp-name": encoded || null };
    return post({ jsonrpc: "2.0", id, method, params: { ...params, _meta } }, headers, init);
  }

  /** Gives the response, its result or error, and the notifications that came first. */
  async function send(method: string, params: Json = {}) {
    const id = ++lastId;
    const response = await open(method, params, undefined, id);
    const messages = await Array.fromAsync(messagesOf(response));
    const last = messages.at(-1);
    if (last.jsonrpc) checkWireRules(version, method, id, response, last);
    const { status, headers } = response;
    return {
      status,
      headers,
      result: last.result,
      error: last.error,
      body: last,
      notifications: messages.slice(0, -1),
    };
  }

  async function request(method: string, params?: Json): Promise<Json> {
    const { result, body } = await send(method, params);
    assert.ok(result, JSON.stringify(body));
    return result;
  }

  async function refusal(method: string, params?: Json): Promise<Json> {
    const { error, body } = await send(method, params);
    assert.ok(error, JSON.stringify(body));
    return error;
  }

  const call = (name: string, args?: unknown): Promise<Json> => request("tools/call", { name, arguments: args });

  return {
    post,
    open,
    send,
    request,
    refusal,
    call,
    /** A tool's envelope, or the data of one of the server's own tools, as the model reads it. */
    data: async (name: string, args?: unknown): Promise<Json> =>
      JSON.parse((await call(name, args)).content.at(-1).text),
    tools: async (): Promise<Json[]> => (await request("tools/list")).tools,
    with: (more: ClientOptions) =>
      rawClient(target, { ...options, ...more, headers: { ...options.headers, ...more.headers } }),
  };
}

/** The one message of a JSON response, or those of an event stream as they arrive. */
export async function* messagesOf(response: Response): AsyncGenerator<Json> {
  if (!response.headers.get("content-type")?.startsWith("text/event-stream")) return yield await response.json();
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of response.body!) {
    const [first, ...rest] = decoder.decode(chunk, { stream: true }).split("\n");
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop()!;
    for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice("data: ".length));
  }
}

export function namesOf(entries: readonly { name: string }[]): string[] {
  return entries.map(({ name }) => name);
}

function checkWireRules(version: string, method: string, id: number, response: Response, message: Json): void {
  const { result, error } = message;
  assert.deepEqual(Object.keys(message), ["jsonrpc", "id", result ? "result" : "error"]);
  assert.deepEqual([message.jsonrpc, message.id, response.headers.get("mcp-session-id")], ["2.0", id, null]);
  if (error) {
    return assert.ok(Number.isInteger(error.code) && error.message && (version !== MODERN || error.code !== -32002));
  }
  assert.equal(response.status, 200);
  if (version === "2025-03-26") assert.equal(result.structuredContent, undefined);
  if (version !== MODERN) return assert.deepEqual([result.resultType, result.ttlMs], [undefined, undefined]);
  assert.ok(["complete", "input_required", "task"].includes(result.resultType));
  const hasHints = Number.isInteger(result.ttlMs) && ["public", "private"].includes(result.cacheScope);
  assert.equal(hasHints, CACHEABLE.test(method) && result.resultType === "complete");
}
