// What the versions before 2026-07-28 expect a connection to remember, whichever transport keeps it.
import { HttpError } from "../../http/mod.ts";
import { checkLogLevel } from "../calls/mcp-call.ts";
import type { Peer } from "../calls/peer.ts";
import type { InputRequest } from "../calls/questions.ts";
import { capabilitiesToAsk } from "../calls/task-client.ts";
import {
  clipped,
  EMPTY,
  isId,
  isObject,
  type JsonObject,
  JsonRpcError,
  type JsonRpcNotification,
  type JsonRpcResponse,
  stringParam,
} from "../protocol/json-rpc.ts";
import { META } from "../protocol/versions.ts";
import type { McpServer } from "../server/server.ts";

/** Where a transport keeps the state of one session. */
export interface LegacySession {
  begin(version: string, capabilities: JsonObject): unknown;
  setLogLevel(level: string): unknown;
  subscribe(uri: string): unknown;
  unsubscribe(uri: string): unknown;
}

/** Answers any message as `McpServer.handle` does, and tells the session of those that change it. */
export async function handleInSession(
  server: McpServer,
  session: LegacySession,
  message: unknown,
  peer: Peer,
): Promise<JsonRpcResponse | undefined> {
  if (!isLegacyRequest(message)) return await server.handle(message, peer);
  const { id, method } = message;
  const params = isObject(message.params) ? message.params : EMPTY;
  try {
    if (method === "resources/subscribe") await session.subscribe(stringParam(params, "uri"));
    else if (method === "resources/unsubscribe") await session.unsubscribe(stringParam(params, "uri"));
    else {
      if (method === "logging/setLevel") {
        checkLogLevel(params.level);
        await session.setLogLevel(params.level as string);
      }
      const response = await server.handle(message, peer);
      if (method === "initialize" && response?.result) await begin(server, session, params, response.result);
      return response;
    }
    return { jsonrpc: "2.0", id: id as JsonRpcResponse["id"], result: {} };
  } catch (error) {
    if (!(error instanceof JsonRpcError)) throw error;
    return server.refuse(message, peer, error);
  }
}

function begin(
  { catalogue }: McpServer,
  session: LegacySession,
  params: JsonObject,
  result: Record<string, unknown>,
): unknown {
  if (catalogue.resources.some(({ spec }) => spec.subscribe)) {
    result.capabilities = { ...result.capabilities as object, resources: { subscribe: true } };
  }
  return session.begin(result.protocolVersion as string, capabilitiesToAsk(Object(params.capabilities)));
}

export function isLegacyRequest(message: unknown): message is JsonObject {
  if (!isObject(message) || message.jsonrpc !== "2.0" || !isId(message.id) || message.method === undefined) {
    return false;
  }
  return !(META.version in Object(Object(message.params)._meta));
}

/** The id of the question that a message answers, if it is a client's response. */
export function answeredBy(message: unknown): string | undefined {
  return isObject(message) && message.method === undefined && typeof message.id === "string" ? message.id : undefined;
}

/**
 * Sends a question as a request, and gives the client's result. `awaitResponse` calls `send` once it is ready for
 * the response, and gives that, or nothing once the signal has fired.
 */
export async function putQuestion(
  { method, params = {} }: InputRequest,
  peer: Peer,
  timeout: number,
  awaitResponse: (id: string, signal: AbortSignal, send: () => void) => Promise<unknown>,
): Promise<JsonObject> {
  const id = `ask-${crypto.randomUUID()}`;
  const waiting = new AbortController();
  const giveUp = (status: number, detail: string) => () => waiting.abort(new HttpError(status, detail));
  const timer = setTimeout(giveUp(408, `Nobody answered the question within ${timeout} ms`), timeout);
  const ignoreShutdown = peer.context.adapter.onClose(
    giveUp(503, "The server closed before the answer came: call again"),
  );
  const cancel = giveUp(400, "The call was cancelled");
  if (peer.signal.aborted) cancel();
  peer.signal.addEventListener("abort", cancel, { signal: waiting.signal });
  try {
    const send = () => peer.notify({ jsonrpc: "2.0", id, method, params } as JsonRpcNotification);
    const { result, error } = Object(await awaitResponse(id, waiting.signal, send));
    if (isObject(result)) return result;
    if (!waiting.signal.aborted) {
      throw new HttpError(400, `The client could not answer: ${clipped(String(error?.message), 500)}`);
    }
    peer.notify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } });
    throw waiting.signal.reason;
  } finally {
    clearTimeout(timer);
    ignoreShutdown();
    waiting.abort();
  }
}
