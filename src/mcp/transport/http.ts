import { type AnyResponse, type Context, Deadline } from "../../core/mod.ts";
import { essenceOf, HttpError, isOwnOrigin, JSON_TYPE, OriginList, readText } from "../../http/mod.ts";
import type { MaybePromise } from "../../util/mod.ts";
import { errorResponse, JsonRpcError, quoted } from "../protocol/json-rpc.ts";
import type { McpServer } from "../server/server.ts";
import { answerBatch } from "./batch.ts";
import { withCors } from "./cors.ts";
import { HttpPeer } from "./http-peer.ts";
import { parseMessage } from "./parse.ts";
import type { Answer } from "./response.ts";
import { answerInSession } from "./session-messages.ts";
import { openSessionStream } from "./session-stream.ts";
import { SESSION_HEADER, type Sessions } from "./sessions.ts";

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d{1,3}){3}|\[::1\])$/;

/** Streamable HTTP: one POST in, and one JSON response or event stream out. Sessions are for the versions before 2026. */
export class HttpTransport {
  readonly #origins: OriginList;
  readonly #hosts: readonly string[] | undefined;
  // Nearly every request names the same host as the last.
  #lastAllowedHost: string | undefined;

  constructor(readonly server: McpServer, private readonly sessions: Sessions | undefined) {
    const { allowedOrigins = [], allowedHosts } = server.mount.settings;
    this.#origins = new OriginList(allowedOrigins, "allowedOrigins");
    this.#hosts = allowedHosts === undefined ? undefined : [allowedHosts].flat().map(normalHost);
  }

  /** Answers a request at the server's path, unless it comes from a web page that is not allowed. */
  answer(context: Context): MaybePromise<AnyResponse> {
    if (this.#hosts || context.adapter.loopback) this.#checkHost(context);
    const origin = context.header("origin");
    if (origin !== null && this.#origins.has(origin)) {
      return withCors(context, origin, this.sessions !== undefined, () => this.#authenticate(context));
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
    const isOfSession = this.sessions && ["GET", "DELETE"].includes(context.method) && context.header(SESSION_HEADER);
    if (context.method !== "POST" && !isOfSession) {
      throw new HttpError(405, "This MCP server takes JSON-RPC messages by POST", { headers: { allow: "POST" } });
    }
    const { settings, authentication } = this.server.mount;
    const peer = new HttpPeer(context, settings.keepAlive);
    const admitting = authentication?.admit(peer);
    if (isOfSession) return this.#manage(peer, isOfSession, admitting);
    return admitting?.then(() => this.#read(peer)) ?? this.#read(peer);
  }

  /** Opens a session's stream, or ends the session. */
  async #manage({ context }: HttpPeer, id: string, admitting: Promise<void> | undefined): Promise<AnyResponse> {
    await admitting;
    const session = await this.sessions!.open(context, id);
    if (context.method === "GET") return await openSessionStream(this.server, session, context);
    await session.end();
    return new Response(null, { status: 204 });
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
    const inSession = this.sessions && answerInSession(this.server, this.sessions, message, peer);
    if (inSession) return inSession;
    return Array.isArray(message) ? answerBatch(this.server, message, peer) : this.server.handle(message, peer);
  }
}

function normalHost(text: string): string {
  if (/^(\*|([\w.-]+|\[[\da-f:.]+\])(:\d+)?)$/i.test(text)) return text.toLowerCase();
  throw new TypeError(`Cannot use "${text}" in allowedHosts: give a host such as "example.com" or "example.com:8443"`);
}
