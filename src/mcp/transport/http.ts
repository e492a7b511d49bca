import { type AnyResponse, type Context, Deadline } from "../../core/mod.ts";
import { essenceOf, HttpError, isOwnOrigin, JSON_TYPE, OriginList, readText } from "../../http/mod.ts";
import type { MaybePromise } from "../../util/mod.ts";
import type { Peer } from "../calls/peer.ts";
import type { Tool } from "../catalogue/catalogue.ts";
import {
  ERROR,
  errorResponse,
  isObject,
  type JsonObject,
  JsonRpcError,
  type JsonRpcRequest,
  metaOf,
  quoted,
} from "../protocol/json-rpc.ts";
import { IS_MODERN, META } from "../protocol/versions.ts";
import type { McpServer } from "../server/server.ts";
import { answerBatch } from "./batch.ts";
import { withCors } from "./cors.ts";
import { parseMessage } from "./parse.ts";
import { type Answer, ResponseWriter } from "./response.ts";

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d{1,3}){3}|\[::1\])$/;
const MESSAGE_HEADERS =
  /^(accept|content-(length|type)|transfer-encoding|mcp-(method|name|param-.*|protocol-version))$/;
const PADDED_BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

/** Streamable HTTP without sessions: one POST in, and one JSON response or event stream out. */
export class HttpTransport {
  readonly #origins: OriginList;
  readonly #hosts: readonly string[] | undefined;
  // Nearly every request names the same host as the last.
  #lastAllowedHost: string | undefined;

  constructor(readonly server: McpServer) {
    const { allowedOrigins = [], allowedHosts } = server.mount.settings;
    this.#origins = new OriginList(allowedOrigins, "allowedOrigins");
    this.#hosts = allowedHosts === undefined ? undefined : [allowedHosts].flat().map(normalHost);
  }

  /** Answers a request at the server's path, unless it comes from a web page that is not allowed. */
  answer(context: Context): MaybePromise<AnyResponse> {
    if (this.#hosts || context.adapter.loopback) this.#checkHost(context);
    const origin = context.header("origin");
    if (origin !== null && this.#origins.has(origin)) {
      return withCors(context, origin, () => this.#authenticate(context));
    }
    if (origin === null || isOwnOrigin(origin, context)) return this.#authenticate(context);
    throw new HttpError(403, `The origin ${quoted(origin)} is not this server's, and allowedOrigins does not list it`);
  }

  /** Stops DNS rebinding, in which a page points its own name at this machine. */
  #checkHost(context: Context): void {
    const sent = context.hostHeader ?? new URL(context.rawUrl).host;
    if (sent === this.#lastAllowedHost) return;
    const host = sent.toLowerCase();
    const name = host.replace(/:\d+$/, "");
    const isAllowed = this.#hosts
      ? this.#hosts.some((allowed) => allowed === "*" || allowed === name || allowed === host)
      : LOOPBACK.test(name) || name === context.settings.publicUrl?.hostname;
    if (isAllowed) return void (this.#lastAllowedHost = sent);
    const fix = "list it in allowedHosts, or leave that out and set publicUrl";
    throw new HttpError(403, `Cannot answer for the host ${quoted(sent)}: ${fix}`);
  }

  /** The server would authenticate the peer anyway. Asking first means that a stranger's body is never read. */
  #authenticate(context: Context): MaybePromise<AnyResponse> {
    if (context.method !== "POST") {
      throw new HttpError(405, "This MCP server takes JSON-RPC messages by POST", { headers: { allow: "POST" } });
    }
    const { settings, authentication } = this.server.mount;
    const peer = new HttpPeer(context, settings.keepAlive);
    return authentication?.admit(peer)?.then(() => this.#read(peer)) ?? this.#read(peer);
  }

  #read(peer: HttpPeer): MaybePromise<AnyResponse> {
    const { context } = peer;
    const type = context.header("content-type");
    if (type !== JSON_TYPE && type !== null && essenceOf(type) !== JSON_TYPE) {
      const detail = `Cannot read a body of type ${quoted(essenceOf(type))}: send ${JSON_TYPE}`;
      throw new HttpError(415, detail, { headers: { accept: JSON_TYPE } });
    }
    const { limits, timeout } = context.settings;
    const answer = (text: string) => peer.send(this.#handle(text, peer));
    if (timeout === Infinity) return readText(context, type, limits.bodyBytes, answer);
    // The app's timeout covers only the wait for the message, since each call then has that of its route.
    const text = readText(context, type, limits.bodyBytes, (text) => text);
    return new Deadline(timeout).race(text, (error) => context.report(error)).then(answer);
  }

  #handle(text: string, peer: HttpPeer): MaybePromise<Answer> {
    const message = parseMessage(text, "body", peer.context.settings.limits.jsonDepth);
    if (message instanceof JsonRpcError) return errorResponse(undefined, message);
    return Array.isArray(message) ? answerBatch(this.server, message, peer) : this.server.handle(message, peer);
  }
}

/** The client of one POST. Gateways route and authorise by its `Mcp-*` headers, so those must agree with the body. */
class HttpPeer extends ResponseWriter implements Peer {
  readonly version = this.context.header("mcp-protocol-version") ?? undefined;
  readonly messageHeaders = MESSAGE_HEADERS;

  /** Before the modern protocol, a lost connection does not mean that the client has cancelled. */
  get signal(): AbortSignal {
    return this.isModern ? this.context.disconnected : new AbortController().signal;
  }

  checkRequest(request: JsonRpcRequest, version: string): void {
    const { method, params } = request;
    if (META.version in metaOf(request)) checkHeader("MCP-Protocol-Version", this.version ?? null, version);
    this.isWellFormed = true;
    this.isModern = IS_MODERN.get(version) === true;
    if (!this.isModern) return;
    checkHeader("Mcp-Method", this.context.header("mcp-method"), method);
    const isNamed = method === "tools/call" || method === "prompts/get";
    const name = isNamed ? params!.name : method === "resources/read" ? params!.uri : undefined;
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

function normalHost(text: string): string {
  if (/^(\*|([\w.-]+|\[[\da-f:.]+\])(:\d+)?)$/i.test(text)) return text.toLowerCase();
  throw new TypeError(`Cannot use "${text}" in allowedHosts: give a host such as "example.com" or "example.com:8443"`);
}
