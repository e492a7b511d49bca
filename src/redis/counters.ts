import { createHash } from "node:crypto";
import type { RateLimiterRedis } from "rate-limiter-flexible";
import type { Count, Counters, CountersSpec } from "../core/mod.ts";
import type { Connection } from "./connection.ts";

// In place of the library's script, which cuts a window to whole seconds, and would let a correction that comes after
// the window's end open the next one below zero. ARGV[1] is the amount, and ARGV[4] the window in seconds.
const ADD = `
local value = redis.call('incrby', KEYS[1], ARGV[1])
if value < 0 then value = redis.call('incrby', KEYS[1], -value) end
local left = redis.call('pttl', KEYS[1])
if left < 0 then
  left = math.floor(ARGV[4] * 1000 + 0.5)
  redis.call('pexpire', KEYS[1], left)
end
return {value, left}`;

/** Counters in Redis. A key is stored as its digest, since it may be an address or an API key. */
export class RedisCounters implements Counters {
  readonly #connection: Connection;
  readonly #keyPrefix: string;
  readonly #spec: CountersSpec;
  #store: RateLimiterRedis | undefined;

  constructor(connection: Connection, keyPrefix: string, spec: CountersSpec) {
    this.#connection = connection;
    this.#keyPrefix = keyPrefix;
    this.#spec = spec;
  }

  async take(wanted: string): Promise<Count> {
    const store = this.#store ?? await this.#load();
    const key = createHash("sha256").update(wanted).digest("hex").slice(0, 32);
    const reply = await this.#connection.ask(() => store.penalty(key), this.#spec.logger, () => store.reward(key));
    return { key, value: reply.consumedPoints, expiresIn: reply.msBeforeNext };
  }

  adjust(key: string, amount: number): Promise<void> {
    return this.#connection.waitFor(this.#store!.penalty(key, amount));
  }

  /** The package's main file would load its code for a dozen databases. */
  async #load(): Promise<RateLimiterRedis> {
    // @ts-ignore: only the main file has types.
    const Store: typeof RateLimiterRedis = (await import("rate-limiter-flexible/lib/RateLimiterRedis.js")).default;
    return this.#store ??= new Store({
      storeClient: this.#connection.client,
      useRedisPackage: true,
      customIncrTtlLuaScript: ADD,
      keyPrefix: this.#keyPrefix,
      points: 0,
      duration: this.#spec.window / 1000,
    });
  }
}
