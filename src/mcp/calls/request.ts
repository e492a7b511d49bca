import type { Observation, ParamInfo, Pipeline } from "../../core/mod.ts";
import type { Sealer } from "../../http/mod.ts";
import type { Limiter } from "../../rate-limit/mod.ts";
import { andThen, type MaybePromise } from "../../util/mod.ts";
import type { Catalogue, Item } from "../catalogue/catalogue.ts";
import type { Audience, Definitions } from "../catalogue/definitions.ts";
import { fromText } from "../catalogue/inputs.ts";
import type { Subscriptions } from "../catalogue/subscriptions.ts";
import { CARD_EXTENSION, type CardFolder } from "../config/cards.ts";
import type { McpSettings } from "../config/options.ts";
import { EMPTY, type JsonObject, type JsonRpcRequest, metaOf, type Result } from "../protocol/json-rpc.ts";
import { IS_MODERN, META, TASKS_EXTENSION } from "../protocol/versions.ts";
import type { Authentication } from "./authentication.ts";
import type { Peer } from "./peer.ts";

/** What `mountMcp` sets up for a server. The global one and each controller's endpoint share all but `authentication`. */
export interface Mount {
  readonly pipeline: Pipeline;
  readonly settings: McpSettings;
  readonly subscriptions: Subscriptions;
  readonly authentication: Authentication | undefined;
  readonly cards: CardFolder | undefined;
  readonly sealer: Sealer | undefined;
  /** Counts tool calls, for the option `rateLimit`. */
  readonly limiter: Limiter | undefined;
  /** What clients are told about items, by the app's present description. */
  definitions(): Promise<Definitions>;
}

const METHODS_THAT_MAY_ASK = ["tools/call", "prompts/get", "resources/read"];

/** One JSON-RPC request, with all that a method needs to answer it. */
export class McpRequest implements Audience {
  readonly params: JsonObject;
  readonly meta: JsonObject;
  readonly settings: McpSettings;
  readonly isModern: boolean;
  /** This request as the app's observers see it, if there are any. */
  observation: Observation | undefined;
  /** Set for a call that a script makes: the request that sent the script, whose peer has been admitted. */
  script: McpRequest | undefined;
  /** The last progress that was sent. */
  furthest = -Infinity;
  /** How a tool's result is to be shaped, which a task must remember. */
  shaping: {
    readonly select: readonly string[] | undefined;
    readonly ignored: string | undefined;
    readonly isProxied: boolean;
  } | undefined;
  #signal: AbortSignal | undefined;

  constructor(
    readonly mount: Mount,
    readonly catalogue: Catalogue,
    readonly peer: Peer,
    readonly message: JsonRpcRequest,
    readonly version: string,
  ) {
    this.params = message.params ?? EMPTY;
    this.meta = metaOf(message);
    this.settings = mount.settings;
    this.isModern = IS_MODERN.get(version)!;
  }

  get limits(): Pipeline["settings"]["limits"] {
    return this.mount.pipeline.settings.limits;
  }

  get isStrict(): boolean {
    return this.mount.pipeline.settings.strict;
  }

  /** Before the modern protocol, only a session knows them. */
  get capabilities(): JsonObject {
    return (this.isModern ? this.meta[META.capabilities] as JsonObject : this.peer.capabilities) ?? EMPTY;
  }

  get canBeAsked(): boolean {
    return (this.isModern || this.peer.ask !== undefined) && METHODS_THAT_MAY_ASK.includes(this.message.method);
  }

  get takesTasks(): boolean {
    return this.isModern && Boolean(Object(this.capabilities.extensions)[TASKS_EXTENSION]);
  }

  /** True if the client says that it shows no cards. Before the modern protocol, only `initialize` could say so. */
  get lacksCards(): boolean {
    return this.isModern && !Object(this.meta[META.capabilities]).extensions?.[CARD_EXTENSION];
  }

  get host(): string {
    return this.peer.context.url.host;
  }

  /** Fires when the client cancels. In the modern protocol, so does a signal from middleware, such as a timeout. */
  get signal(): AbortSignal {
    if (this.#signal) return this.#signal;
    const { signal, context } = this.peer;
    const isAlone = !this.isModern || context.signal === signal;
    return this.#signal = isAlone ? signal : AbortSignal.any([signal, context.signal]);
  }

  /** The caller's `Request`, for the app's own callbacks. */
  get httpRequest(): Request {
    return this.peer.context.request;
  }

  /** The params in the URL of a controller's endpoint. */
  get pathParams(): Record<string, string | undefined> {
    return this.peer.context.params;
  }

  fromText(input: ParamInfo, text: string, decode: (text: string) => string): unknown {
    return fromText(input, text, decode);
  }

  /** Logs an error that the client is not told of. */
  report(error: unknown): void {
    this.peer.context.report(error, this.observation);
  }

  /** Calls `end` when the app's server starts to close. Gives the function that withdraws it. */
  onShutdown(end: () => void): () => void {
    return this.peer.context.adapter.onClose(end);
  }

  notify(method: string, params: JsonObject): void {
    this.peer.notify({ jsonrpc: "2.0", method, params });
  }

  /** The item, if there is one and this caller may see it. */
  ifVisible<Entry extends Item>(item: Entry | undefined): MaybePromise<Entry | undefined> {
    const { visible } = this.settings;
    if (!visible || !item) return item;
    const { kind, name, toolbox, action } = item;
    const answer = visible({ kind, name, toolbox, action }, this.httpRequest, this.peer.context.caller);
    return andThen(answer, (isVisible) => isVisible === true ? item : undefined);
  }

  async visibleAmong<Entry extends Item>(items: Iterable<Entry>): Promise<Entry[]> {
    if (!this.settings.visible) return [...items];
    const answers = await Promise.all([...items].map(async (item) => await this.ifVisible(item)));
    return answers.filter((item) => item !== undefined);
  }

  /** Adds the modern protocol's cache hints. A result is private if it can differ between callers. */
  cacheable(result: Result, ttlMs: number = this.settings.cacheTtl, isPersonal = false): Result {
    const isPrivate = isPersonal || this.mount.authentication || this.settings.visible;
    return this.isModern ? { ...result, ttlMs, cacheScope: isPrivate ? "private" : "public" } : result;
  }
}
