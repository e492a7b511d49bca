import { type ChangeFeed, Listeners, type Watcher } from "../mcp/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";
import { within } from "./within.ts";

/** What the feed needs of a client from `createClient` of the `redis` package. */
export interface RedisClient {
  /** True from `connect` until it is closed. */
  readonly isOpen: boolean;
  /** True while it has a connection. */
  readonly isReady: boolean;
  /** The settings that it was made with. */
  readonly options?: { readonly socket?: object };
  /** Adds a listener for each new connection. */
  on(event: "ready", listener: () => void): unknown;
  /** Removes that listener. */
  off(event: "ready", listener: () => void): unknown;
  /** Sends a message to a channel. */
  publish(channel: string, message: string): Promise<unknown>;
  /** Makes a client with the same settings but for these, which is not connected yet. */
  duplicate(overrides?: object): {
    connect(): Promise<unknown>;
    subscribe(channel: string, listener: (message: string) => void): Promise<unknown>;
    on(event: "error" | "ready", listener: (error: unknown) => void): unknown;
    destroy(): void;
    readonly isOpen: boolean;
  };
}

/** The options of {@linkcode redisChanges}. */
export interface RedisChangesOptions {
  /** The channel that all instances of the app share. The default is `oribi:changes`. */
  readonly channel?: string;
  /** How long a publication or a new subscriber waits for Redis, in milliseconds. The default is 1,000. */
  readonly timeout?: number;
  /** Told of lost connections, timeouts and failed publications. The default is `console.error`. */
  readonly onError?: (error: unknown) => void;
}

/** A change feed that has a connection of its own. */
export interface RedisChangeFeed extends ChangeFeed {
  /** Closes that connection. The client that the feed was given stays open. */
  close(): void;
}

// Published in place of all that could not be, so that an outage needs no queue.
const EVERYTHING = "*";
const RULES: Rules<RedisChangesOptions> = {
  channel: is.text,
  // A timer with a longer delay fires at once.
  timeout: is.wholeNumber(1, 2 ** 31 - 1),
  onError: is.callback,
};

/**
 * Publishes through `client`, and listens on one more connection, opened at the first subscription. Redis does not keep
 * what is published while that is down, so every watched resource counts as changed when it is back.
 */
export function redisChanges(client: RedisClient, options: RedisChangesOptions = {}): RedisChangeFeed {
  checkOptions("redisChanges", options, RULES);
  checkClient(client);
  const { channel = "oribi:changes", timeout = 1000, onError = console.error } = options;
  const listeners = new Listeners();
  let subscriber: ReturnType<RedisClient["duplicate"]> | undefined;
  let attempted: Promise<void> | undefined;
  let hasMissed = false;
  let hasUnsent = false;
  // Publications that have timed out, and that Redis has still not answered.
  let overdue = 0;

  const hear = (uri: string): void => uri === EVERYTHING ? listeners.tellAll() : listeners.tell(uri);

  async function publish(uri: string): Promise<void> {
    try {
      // While it reconnects or Redis is silent, the client would queue the message and make the caller wait.
      const canSend = overdue === 0 && (client.isReady || !client.isOpen);
      // Redis can refuse for a while and keep the connection, so that no "ready" follows.
      if (canSend && await sendInTime(uri)) return publishUnsent();
    } catch (error) {
      onError(error);
    }
    hasUnsent = true;
    hear(uri);
  }

  /** Gives false at the timeout. The client's own timeout ends once a command is written, so it would not do. */
  async function sendInTime(uri: string): Promise<boolean> {
    const sending = client.publish(channel, uri).then(() => true);
    if (await within(timeout, sending)) return true;
    sending.catch(() => {}).then(() => {
      overdue--;
      if (client.isOpen) publishUnsent();
    });
    if (overdue++ === 0) onError(new Error(`Redis did not answer a publication within ${timeout} ms (timeout)`));
    return false;
  }

  function publishUnsent(): void {
    if (!hasUnsent || overdue > 0) return;
    hasUnsent = false;
    publish(EVERYTHING);
  }

  /** Resolves once it listens, fails or times out: a subscriber need not wait for Redis to come back. */
  async function connect(): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    // `socketTimeout` closes a connection that is quiet, as this one is between changes.
    const socket = { ...client.options?.socket, socketTimeout: undefined };
    const connection = subscriber = client.duplicate({ socket });
    let isSubscribed = false;
    let isDown = false;
    const fail = (error: unknown): void => {
      // Once for each outage, and not for each attempt to reconnect.
      if (!isDown && subscriber === connection) onError(error);
      isDown = hasMissed = true;
      resolve();
    };
    const catchUp = async (): Promise<void> => {
      // The client renews a subscription by itself, before it says that it is ready.
      if (!isSubscribed) await connection.subscribe(channel, hear);
      isSubscribed = true;
      if (hasMissed) listeners.tellAll();
      isDown = hasMissed = false;
      resolve();
    };
    connection.on("error", fail);
    connection.on("ready", () => void catchUp().catch(fail));
    connection.connect().catch(fail);
    if (await within(timeout, promise.then(() => true))) return;
    fail(new Error(`Redis did not confirm the subscription within ${timeout} ms (timeout)`));
  }

  const watcher: Watcher = async (_variables, _request, changed, uri) => {
    // The client's `reconnectStrategy` may have given up.
    if (!subscriber?.isOpen) attempted = connect();
    await attempted;
    return listeners.add(uri, changed);
  };
  client.on("ready", publishUnsent);
  return Object.assign(watcher, {
    publish,
    close(): void {
      client.off("ready", publishUnsent);
      hasUnsent = false;
      const connection = subscriber;
      subscriber = undefined;
      if (connection?.isOpen) connection.destroy();
    },
  });
}

/** A cluster client never says that it is ready, and a pool cannot subscribe. */
function checkClient(client: RedisClient): void {
  const kind = "masters" in client ? "cluster" : "totalClients" in client && "pool";
  if (kind) throw new TypeError(`Cannot use a ${kind} client for redisChanges: give it a client from createClient`);
}
