import { asyncContext, Context, type ServerAdapter } from "../../core/mod.ts";
import { toExactJson } from "../../http/mod.ts";
import { logError } from "../../util/mod.ts";
import type { Peer } from "../calls/peer.ts";
import { chunksOf, discard, type JsonText, serialize } from "../protocol/json.ts";
import {
  errorResponse,
  invalidRequest,
  isId,
  isObject,
  JsonRpcError,
  type JsonRpcNotification,
  type JsonRpcResponse,
} from "../protocol/json-rpc.ts";
import type { McpServer } from "../server/server.ts";
import { Backlog } from "./backlog.ts";
import { answerBatch } from "./batch.ts";
import { credentialAdvice, headersFrom } from "./environment.ts";
import { handleInSession } from "./legacy-session.ts";
import { type BadLine, linesOf } from "./lines.ts";
import { parseMessage } from "./parse.ts";
import { StdioSession } from "./stdio-session.ts";

/** The two ends of a connection that carries one JSON-RPC message on each line. */
export interface StdioOptions {
  readonly input: AsyncIterable<Uint8Array>;
  /** Resolves once the text is written, and rejects if nobody reads any more. */
  write(text: string): Promise<void>;
  /** Its `MCP_HEADER_*` variables are the caller's headers. */
  readonly environment: Readonly<Record<string, string | undefined>>;
  /** Picks the server by its path over HTTP, such as `/rooms/7/mcp`. The default is the global one. */
  readonly path?: string | undefined;
  /** The milliseconds that closing waits for the calls that are running. */
  readonly shutdownTimeout: number;
}

const MAX_RUNNING = 1000;
// No network is involved, so a route with `forceTls` runs.
const ORIGIN = "https://localhost";

/** Serves one of an app's MCP servers to one client. It starts to read at once, and throws for a mistake in `options`. */
export class StdioTransport {
  /** Resolves when the input has ended, or the output has no reader. Then call `close`. */
  readonly ended: Promise<void>;
  readonly #server: McpServer;
  readonly #options: StdioOptions;
  readonly #url: string;
  readonly #routed: Context;
  readonly #headers: Headers;
  readonly #adapter = new PipeAdapter();
  readonly #session: StdioSession;
  /** The requests that can still be cancelled, by id. */
  readonly #running = new Map<unknown, AbortController>();
  /** The lines whose answers are not yet written. */
  readonly #unanswered = new Set<Promise<void>>();
  readonly #broken = Promise.withResolvers<void>();
  #written: Promise<void> = Promise.resolve();
  #closed: Promise<void> | undefined;

  constructor(servers: readonly McpServer[], options: StdioOptions) {
    [this.#server, this.#routed] = serverAt(servers, options.path);
    this.#options = options;
    this.#url = this.#routed.rawUrl;
    this.#headers = headersFrom(options.environment, this.#server);
    this.#session = new StdioSession(this.#server, (signal, translate) => this.#peer(signal, translate));
    const reading = this.#read().catch((error) => logError(this.#routed.settings.logger, "Cannot read input", error));
    this.ended = Promise.race([reading, this.#broken.promise]);
  }

  /** Ends the subscriptions, answers the calls that are running, and cancels those that outlast `shutdownTimeout`. */
  close(): Promise<void> {
    return this.#closed ??= this.#close();
  }

  async #close(): Promise<void> {
    this.#session.keepOnly([]);
    this.#adapter.close();
    const late = Promise.withResolvers<void>();
    const timer = setTimeout(late.resolve, this.#options.shutdownTimeout);
    await Promise.race([Promise.all(this.#unanswered), late.promise, this.#broken.promise]);
    clearTimeout(timer);
    for (const abort of this.#running.values()) abort.abort();
  }

  async #read(): Promise<void> {
    const { bodyBytes, jsonDepth } = this.#routed.settings.limits;
    for await (const line of linesOf(this.#options.input, bodyBytes)) {
      // A client that does not read its answers is not read from either.
      if (this.#unanswered.size >= MAX_RUNNING) await this.#written;
      if (this.#adapter.closing) return;
      const message = typeof line === "string" ? parseMessage(line, "line", jsonDepth) : line.error;
      const answered = message instanceof JsonRpcError
        ? this.#send(serialize(errorResponse((line as BadLine).id, message)))
        : this.#answer(message).catch((error) => this.#routed.report(error));
      this.#unanswered.add(answered);
      answered.then(() => this.#unanswered.delete(answered));
      // The handshake decides the version of the lines after it.
      if (isObject(message) && message.method === "initialize") await answered;
    }
  }

  async #answer(message: unknown): Promise<void> {
    if (Array.isArray(message)) {
      const peer = this.#peer(new AbortController().signal);
      const answer = await answerBatch(this.#server, message, peer, (member) => this.#handle(member));
      return answer && await this.#send("batch" in answer ? answer.batch : serialize(answer));
    }
    const response = await this.#handle(message);
    if (!response) return;
    const sent = this.#send(serialize(response));
    if (!response.result || Object(message).method !== "subscriptions/listen") return await sent;
    // No stream closes here, so the protocol has the server say that it has ended a subscription.
    const params = { requestId: response.id };
    await this.#send(toExactJson({ jsonrpc: "2.0", method: "notifications/cancelled", params }));
  }

  /** Gives nothing for a notification, or for a request that was cancelled. */
  async #handle(message: unknown): Promise<JsonRpcResponse | undefined> {
    const { id, method, params } = Object(message);
    if (method === "notifications/cancelled") this.#running.get(params?.requestId)?.abort();
    this.#session.hear(message);
    const abort = new AbortController();
    let isAnswered = false;
    const peer = this.#peer(abort.signal, (notification) => isAnswered ? undefined : notification);
    if (!isId(id) || method === undefined) return await this.#server.handle(message, peer);
    const fault = this.#faultIn(id);
    if (fault) return this.#server.refuse(Object(message), peer, invalidRequest(fault));

    this.#running.set(id, abort);
    const response = await asyncContext.capture()(() => handleInSession(this.#server, this.#session, message, peer))
      .finally(() => this.#running.delete(id));
    isAnswered = true;
    if (abort.signal.aborted) return response && void discard(serialize(response));
    if (Object(response?.error?.data).status !== 401) return response;
    const error = response!.error!;
    return { ...response!, error: { ...error, message: `${error.message} (${credentialAdvice(this.#server)})` } };
  }

  #faultIn(id: unknown): string | undefined {
    if (this.#running.has(id)) return 'A request with this "id" is still running';
    if (this.#running.size >= MAX_RUNNING) return `Cannot run more than the limit of ${MAX_RUNNING} requests at once`;
  }

  #peer(signal: AbortSignal, translate?: (notification: JsonRpcNotification) => JsonRpcNotification | undefined): Peer {
    const request = new Request(this.#url, { method: "POST", headers: this.#headers });
    const context = new Context(this.#routed.settings, this.#adapter as ServerAdapter, signal, request);
    context.captures = this.#routed.captures;
    context.captureNames = this.#routed.captureNames;
    const backlog = new Backlog();
    const flush = async () => signal.aborted ? undefined : await this.#options.write(backlog.take());
    const notify = (given: JsonRpcNotification): void => {
      const notification = translate?.(given);
      if (!notification || signal.aborted) return;
      const wasEmpty = backlog.isEmpty;
      backlog.add(notification, `${toExactJson(notification)}\n`);
      if (wasEmpty) this.#inTurn(flush);
    };
    const { version, logLevel, capabilities } = this.#session;
    const { questionTimeout } = this.#server.mount.settings;
    const ask: Peer["ask"] = capabilities && ((question) => this.#session.ask(question, peer, questionTimeout));
    const peer: Peer = { context, signal, notify, version, logLevel, capabilities, ask };
    return peer;
  }

  #send(json: JsonText): Promise<void> {
    const { write } = this.#options;
    return this.#inTurn(async () => {
      if (typeof json === "string") return await write(`${json}\n`);
      for await (const chunk of chunksOf([...json, "\n"])) await write(chunk);
    }).then(() => discard(json));
  }

  /** Writes after all that came before, so that no message lands inside a long one. It never rejects. */
  #inTurn(write: () => Promise<void>): Promise<void> {
    return this.#written = this.#written.then(write).catch((error) => {
      if (error?.code !== "EPIPE") this.#routed.report(error);
      this.#broken.resolve();
    });
  }
}

/** The client is on this machine, and it leaves a request by cancelling it. */
class PipeAdapter implements ServerAdapter<AbortSignal> {
  readonly loopback = true;
  readonly asyncContext = asyncContext;
  closing = false;
  readonly #endings = new Set<() => void>();

  peerAddress(): string {
    return "127.0.0.1";
  }

  disconnectSignal(_request: Request, cancelled: AbortSignal): AbortSignal {
    return cancelled;
  }

  onClose(end: () => void): () => void {
    if (this.closing) end();
    else this.#endings.add(end);
    return () => void this.#endings.delete(end);
  }

  close(): void {
    this.closing = true;
    for (const end of this.#endings) end();
  }
}

/** Gives the server, and a context that holds the params of its path. */
function serverAt(servers: readonly McpServer[], path: string | undefined): [McpServer, Context] {
  if (servers.length === 0) throw new TypeError("Cannot serve MCP on stdio: the app does not call mountMcp");
  const wanted = path ?? servers.find(({ catalogue }) => !catalogue.controller)?.catalogue.path ?? "";
  const request = new Request(`${ORIGIN}/${wanted.replace(/^\/|\/$/g, "")}`, { method: "POST" });
  const context = servers[0].mount.pipeline.contextFor(request);
  const filled = (pattern: string) => pattern.replace(/:(\w+)/g, (whole, name) => context.capture(name) ?? whole);
  const server = servers.find(({ catalogue }) => filled(catalogue.path) === context.path);
  if (server && !context.path.includes("/:")) return [server, context];
  const paths = servers.map(({ catalogue }) => catalogue.path).join(", ");
  throw new TypeError(
    `Cannot serve ${path ? `"${path}"` : "MCP"} on stdio: give one of ${paths}, with params filled in`,
  );
}
