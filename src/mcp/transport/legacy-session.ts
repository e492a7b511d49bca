import { checkLogLevel } from "../calls/mcp-call.ts";
import type { Peer } from "../calls/peer.ts";
import {
  invalidParams,
  isId,
  isObject,
  type JsonObject,
  JsonRpcError,
  type JsonRpcNotification,
  type JsonRpcResponse,
  quoted,
  stringParam,
} from "../protocol/json-rpc.ts";
import { META, MODERN_VERSIONS } from "../protocol/versions.ts";
import type { McpServer } from "../server/server.ts";

/** Makes a peer whose notifications go through `translate`, and stop at the signal. */
export type MakePeer = (
  signal: AbortSignal,
  translate: (notification: JsonRpcNotification) => JsonRpcNotification | undefined,
) => Peer;

/**
 * What the versions before 2026-07-28 expect a connection to remember: the version, the log level and the
 * subscriptions. The server itself keeps nothing, so each subscription is a `subscriptions/listen` made for the client.
 */
export class LegacySession {
  version: string | undefined;
  logLevel: unknown;
  readonly #subscriptions = new Map<string, { readonly abort: AbortController; readonly opened: Promise<void> }>();

  constructor(private readonly server: McpServer, private readonly makePeer: MakePeer) {}

  /** Answers any message as `McpServer.handle` does. */
  async handle(message: unknown, peer: Peer): Promise<JsonRpcResponse | undefined> {
    if (!isLegacyRequest(message)) return await this.server.handle(message, peer);
    const { id, method } = message;
    const params = isObject(message.params) ? message.params : {};
    try {
      if (method === "resources/subscribe") await this.#subscribe(stringParam(params, "uri"));
      else if (method === "resources/unsubscribe") this.#unsubscribe(stringParam(params, "uri"));
      else {
        // It holds from the next line on, which may be read before this is answered.
        if (method === "logging/setLevel") this.#setLogLevel(params.level);
        const response = await this.server.handle(message, peer);
        if (method === "initialize" && response?.result) this.#initialize(response.result);
        return response;
      }
      return { jsonrpc: "2.0", id: id as JsonRpcResponse["id"], result: {} };
    } catch (error) {
      if (!(error instanceof JsonRpcError)) throw error;
      return this.server.refuse(message, peer, error);
    }
  }

  close(): void {
    for (const uri of this.#subscriptions.keys()) this.#unsubscribe(uri);
  }

  #initialize(result: Record<string, unknown>): void {
    this.version = result.protocolVersion as string;
    if (!this.server.catalogue.resources.some(({ spec }) => spec.subscribe)) return;
    result.capabilities = { ...result.capabilities as object, resources: { subscribe: true } };
  }

  #setLogLevel(level: unknown): void {
    checkLogLevel(level);
    this.logLevel = level;
  }

  #subscribe(uri: string): Promise<void> {
    const known = this.#subscriptions.get(uri);
    if (known) return known.opened;
    const limit = this.server.mount.settings.maxSubscriptions;
    if (this.#subscriptions.size >= limit) {
      throw invalidParams(`One client cannot watch more than the limit of ${limit} resources (maxSubscriptions)`);
    }
    const abort = new AbortController();
    const { promise: opened, resolve, reject } = Promise.withResolvers<void>();
    this.#subscriptions.set(uri, { abort, opened });
    this.#listen(uri, abort, resolve).then((error) => {
      if (this.#subscriptions.get(uri)?.abort === abort) this.#unsubscribe(uri);
      if (error) reject(error);
      else resolve();
    }, reject);
    return opened;
  }

  #unsubscribe(uri: string): void {
    this.#subscriptions.get(uri)?.abort.abort();
    this.#subscriptions.delete(uri);
  }

  /** Listens until the abort, or gives the refusal. A legacy client cannot be told of an end, so it starts again. */
  async #listen(uri: string, abort: AbortController, onOpen: () => void): Promise<JsonRpcError | undefined> {
    let refusal: JsonRpcError | undefined;
    const translate = ({ method, params }: JsonRpcNotification): JsonRpcNotification | undefined => {
      if (method === "notifications/resources/updated") return { jsonrpc: "2.0", method, params: { uri } };
      if ((params.notifications as JsonObject).resourceSubscriptions) return void onOpen();
      refusal = invalidParams(`Cannot subscribe to ${quoted(uri)}: it cannot be read, or cannot be watched`);
      abort.abort();
    };
    const _meta = { [META.version]: MODERN_VERSIONS[0], [META.capabilities]: {} };
    const params = { notifications: { resourceSubscriptions: [uri] }, _meta };
    while (!abort.signal.aborted) {
      const message = { jsonrpc: "2.0", id: 0, method: "subscriptions/listen", params };
      const { error } = (await this.server.handle(message, this.makePeer(abort.signal, translate)))!;
      if (error) return new JsonRpcError(error.code, error.message, error.data);
    }
    return refusal;
  }
}

function isLegacyRequest(message: unknown): message is JsonObject {
  if (!isObject(message) || message.jsonrpc !== "2.0" || !isId(message.id)) return false;
  return !(META.version in Object(Object(message.params)._meta));
}
