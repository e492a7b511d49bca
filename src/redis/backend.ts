import type { Backend, SharedSpec } from "../core/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";
import { Connection } from "./connection.ts";
import { RedisCounters } from "./counters.ts";
import { type BullMq, RedisQueue } from "./queue.ts";
import { type RecordsClient, RedisRecords } from "./records.ts";

/** What the backend needs of a client from `createClient` of the `redis` package. */
export interface RedisBackendClient {
  /** True from `connect` until it is closed. */
  readonly isOpen: boolean;
  /** True while it has a connection. */
  readonly isReady: boolean;
  /** Runs a script. */
  eval(script: string, options: { keys: string[]; arguments: string[] }): Promise<unknown>;
}

/** The options of {@linkcode redisBackend}. */
export interface RedisBackendOptions {
  /** Starts each key, to keep apart two deployments of one app. The default is `oribi`. */
  readonly prefix?: string;
  /** How long a request waits for Redis, in milliseconds. The default is 1,000. */
  readonly timeout?: number;
  /** How long a job's process may be silent before it counts as dead, in milliseconds. The default is 30,000. */
  readonly lockDuration?: number;
}

const RULES: Rules<RedisBackendOptions> = {
  prefix: is.text,
  // A timer with a longer delay fires at once.
  timeout: is.wholeNumber(1, 2 ** 31 - 1),
  lockDuration: is.wholeNumber(500, 2 ** 31 - 1),
};

/** Shares an app's state among all its instances that use the same Redis. The client stays yours to connect and close. */
export function redisBackend(client: RedisBackendClient, options: RedisBackendOptions = {}): Backend {
  checkOptions("redisBackend", options, RULES);
  checkClient(client);
  const { prefix = "oribi", timeout = 1000, lockDuration = 30_000 } = options;
  const whole = client as unknown as RecordsClient;
  const forCounters = new Connection(client, timeout, "count rate limits");
  const forJobs = new Connection(client, timeout, "queue jobs");
  // `v1` is the version of the keys and of what they hold.
  const keysOf = ({ app }: SharedSpec) => `${prefix}:v1:${encodeURIComponent(app.toWellFormed())}`;
  return {
    counters: (spec) => new RedisCounters(forCounters, `${keysOf(spec)}:limit:${spec.name}`, spec),
    records(spec, limit) {
      const connection = new Connection(client, timeout, `keep ${spec.name}`);
      return new RedisRecords(whole, connection, `${keysOf(spec)}:${spec.name}`, limit, spec.logger);
    },
    queue: (spec, bullmq) =>
      new RedisQueue(bullmq as BullMq, whole, forJobs, { ...spec, prefix: `${keysOf(spec)}:jobs`, lockDuration }),
  };
}

function checkClient(client: unknown): void {
  if (client instanceof Promise) throw new TypeError("Cannot use a promise for redisBackend: await the client first");
  const given = Object(client);
  const kind = "masters" in given ? "a cluster client" : "totalClients" in given ? "a pool" : undefined;
  if (!kind && typeof given.eval === "function" && typeof given.isReady === "boolean") return;
  throw new TypeError(
    `Cannot use ${kind ?? `this ${typeof client}`} for redisBackend: give it a client from createClient of "redis"`,
  );
}
