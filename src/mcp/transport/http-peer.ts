import type { Peer } from "../calls/peer.ts";
import type { Tool } from "../catalogue/catalogue.ts";
import {
  ERROR,
  isObject,
  type JsonObject,
  JsonRpcError,
  type JsonRpcRequest,
  metaOf,
  quoted,
} from "../protocol/json-rpc.ts";
import { IS_MODERN, META } from "../protocol/versions.ts";
import { ResponseWriter } from "./response.ts";

const MESSAGE_HEADERS =
  /^(accept|content-(length|type)|transfer-encoding|last-event-id|mcp-(method|name|param-.*|protocol-version|session-id))$/;
const PADDED_BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

/** The client of one POST. Gateways route and authorise by its `Mcp-*` headers, so those must agree with the body. */
export class HttpPeer extends ResponseWriter implements Peer {
  version = this.context.header("mcp-protocol-version") ?? undefined;
  // Set in a session.
  capabilities: Peer["capabilities"];
  logLevel: Peer["logLevel"];
  ask: Peer["ask"];
  /** Gives the signal of the request that is running. */
  cancellation: (() => AbortSignal) | undefined;
  readonly messageHeaders = MESSAGE_HEADERS;

  /** Before the modern protocol, a lost connection does not mean that the client has cancelled. */
  get signal(): AbortSignal {
    return this.isModern ? this.context.disconnected : this.cancellation?.() ?? new AbortController().signal;
  }

  checkRequest(request: JsonRpcRequest, version: string): void {
    const { method, params } = request;
    if (META.version in metaOf(request)) checkHeader("MCP-Protocol-Version", this.version ?? null, version);
    this.isWellFormed = true;
    this.isModern = IS_MODERN.get(version) === true;
    if (!this.isModern) return;
    checkHeader("Mcp-Method", this.context.header("mcp-method"), method);
    const isNamed = method === "tools/call" || method === "prompts/get";
    const isOfTask = method === "tasks/get" || method === "tasks/update" || method === "tasks/cancel";
    const name = isNamed ? params!.name : method === "resources/read" ? params!.uri : isOfTask && params!.taskId;
    if (typeof name === "string") checkHeader("Mcp-Name", decoded("Mcp-Name", this.context.header("mcp-name")), name);
  }

  checkArguments(tool: Tool, args: JsonObject, isListed: boolean): void {
    for (const { name, path } of tool.paramHeaders) {
      const header = `Mcp-Param-${name}`;
      const sent = decoded(header, this.context.header(header.toLowerCase()));
      const value = path.reduce((at: unknown, key) => isObject(at) && Object.hasOwn(at, key) ? at[key] : null, args);
      // A client knows to send the header only if it has seen the tool in the list.
      if (sent === null && (value === null || !isListed)) continue;
      if (value === null) throw headerError(`The ${header} header repeats an argument that was not sent`);
      if (!sent || Number(sent) !== value) checkHeader(header, sent, String(value));
    }
  }
}

function checkHeader(header: string, sent: string | null, wanted: string): void {
  if (sent === wanted) return;
  const found = sent === null ? "it is missing" : `it is ${quoted(sent)}`;
  throw headerError(`Expected the ${header} header to be ${quoted(wanted)}, as in the body, but ${found}`);
}

/** A value that is not plain ASCII comes as `=?base64?…?=`. */
function decoded(header: string, text: string | null): string | null {
  const base64 = text?.startsWith("=?") ? /^=\?base64\?(.*)\?=$/.exec(text)?.[1] : undefined;
  if (base64 === undefined) return text;
  try {
    if (!PADDED_BASE64.test(base64)) throw new SyntaxError("Not base64");
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(Uint8Array.fromBase64(base64));
  } catch {
    throw headerError(`Expected the ${header} header to hold UTF-8 in padded base64`);
  }
}

function headerError(message: string): JsonRpcError {
  return new JsonRpcError(ERROR.headerMismatch, message);
}
