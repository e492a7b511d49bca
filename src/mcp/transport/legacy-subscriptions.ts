import type { Peer } from "../calls/peer.ts";
import {
  invalidParams,
  type JsonObject,
  JsonRpcError,
  type JsonRpcNotification,
  quoted,
} from "../protocol/json-rpc.ts";
import { META, MODERN_VERSIONS } from "../protocol/versions.ts";
import type { McpServer } from "../server/server.ts";

/** Makes a peer whose notifications go through `translate`, and stop at the signal. */
export type MakePeer = (
  signal: AbortSignal,
  translate: (notification: JsonRpcNotification) => JsonRpcNotification | undefined,
) => Peer;

/** The `resources/subscribe` of the versions before 2026-07-28. Each is a `subscriptions/listen` made for the client. */
export class LegacySubscriptions {
  readonly #subscriptions = new Map<string, { readonly abort: AbortController; readonly opened: Promise<void> }>();

  constructor(private readonly server: McpServer, private readonly makePeer: MakePeer) {}

  /** Ends all but these. */
  keepOnly(uris: readonly string[]): void {
    for (const uri of this.#subscriptions.keys()) if (!uris.includes(uri)) this.unsubscribe(uri);
  }

  subscribe(uri: string): Promise<void> {
    const known = this.#subscriptions.get(uri);
    if (known) return known.opened;
    const limit = this.server.mount.settings.maxSubscriptions;
    if (this.#subscriptions.size >= limit) throw tooManySubscriptions(limit);
    const abort = new AbortController();
    const { promise: opened, resolve, reject } = Promise.withResolvers<void>();
    this.#subscriptions.set(uri, { abort, opened });
    this.#listen(uri, abort, resolve).then((error) => {
      if (this.#subscriptions.get(uri)?.abort === abort) this.unsubscribe(uri);
      if (error) reject(error);
      else resolve();
    }, reject);
    return opened;
  }

  unsubscribe(uri: string): void {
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

export function tooManySubscriptions(limit: number): JsonRpcError {
  return invalidParams(`One client cannot watch more than the limit of ${limit} resources (maxSubscriptions)`);
}
