import { claimSharedState, type Context, type Count, type Counters, type Refusal, type Settings } from "../core/mod.ts";
import { HttpError } from "../http/mod.ts";
import { andThen } from "../util/mod.ts";
import { isAddressKey, keyFunction, type KeyOf } from "./keys.ts";
import { MemoryCounters } from "./memory.ts";
import type { LimitOptions } from "./options.ts";

const RETRY_AFTER = { "Retry-After": { description: "The seconds to wait", type: "integer" } } as const;

/** One declared limit in one app: where it counts, by what, and how it refuses. */
export class Budget {
  readonly limit: number;
  readonly keyOf: KeyOf;
  readonly counters: Counters;
  /** What the documents say of it. */
  readonly refusals: readonly Refusal[];
  /** Such as "5 requests per minute". */
  readonly #rate: string;
  #hasWarned = false;

  /** `things` is what is counted, in the plural. */
  constructor(name: string, { limit, per, by, fallback }: LimitOptions, things: string, settings: Settings) {
    const { backend, name: app, logger } = settings;
    // With the window in the name, a release that changes it starts afresh.
    const unique = claimSharedState(settings, `${name}:${per}`);
    const shared = backend?.counters({ app, name: unique, window: per, logger });
    this.limit = limit;
    this.keyOf = keyFunction(by);
    this.counters = shared ? withOutages(shared, fallback && new MemoryCounters(per)) : new MemoryCounters(per);
    this.#rate = `${limit} ${limit === 1 ? things.slice(0, -1) : things} per ${spanOf(per)}`;
    const outage = { status: 503, description: "The rate limit cannot be checked now", headers: RETRY_AFTER };
    this.refusals = [
      { status: 429, description: `Over the limit of ${this.#rate}`, headers: RETRY_AFTER },
      ...shared && !fallback ? [outage] : [],
    ];
  }

  /** Counts a request, and rejects if that is one too many. */
  spend(context: Context): Promise<undefined> {
    return andThen(this.keyOf(context), (key) =>
      this.counters.take(key).then(({ value, expiresIn }) => {
        if (value > this.limit) throw this.refusal(context, key, expiresIn);
      })) as Promise<undefined>;
  }

  /** The wait is in the text too, which is what a model reads. */
  refusal(context: Context, key: string, wait: number): HttpError {
    if (isAddressKey(key)) this.#warnOfProxy(context);
    const seconds = Math.max(1, Math.ceil(wait / 1000));
    const detail = `The limit is ${this.#rate}. Try again in ${seconds} second${seconds === 1 ? "" : "s"}.`;
    return new HttpError(429, detail, { headers: { "retry-after": String(seconds) } });
  }

  #warnOfProxy({ settings, received }: Context): void {
    if (this.#hasWarned || settings.trustsProxy) return;
    if (!received?.headers.has("x-forwarded-for") && !received?.headers.has("forwarded")) return;
    this.#hasWarned = true;
    settings.logger.warn(
      "A rate limit refused a forwarded request. Behind a proxy, set trustProxy, or all clients share one budget",
    );
  }
}

const IN_MEMORY = "memory:";

/** While the backend is out of reach, counts in `memory`, or refuses. The backend logs the cause. */
function withOutages(shared: Counters, memory: Counters | undefined): Counters {
  const takeInstead = async (key: string, cause: unknown): Promise<Count> => {
    if (!memory) {
      const detail = "The rate limit cannot be checked. Try again in 1 second.";
      throw new HttpError(503, detail, { headers: { "retry-after": "1" }, cause });
    }
    const count = await memory.take(key);
    return { ...count, key: IN_MEMORY + count.key };
  };
  return {
    take: (key) => shared.take(key).catch((cause) => takeInstead(key, cause)),
    adjust: (key, amount) =>
      key.startsWith(IN_MEMORY)
        ? memory!.adjust(key.slice(IN_MEMORY.length), amount)
        : shared.adjust(key, amount).catch(() => {}),
  };
}

const UNITS = [["day", 86_400_000], ["hour", 3_600_000], ["minute", 60_000], ["second", 1000]] as const;

function spanOf(milliseconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => milliseconds % size === 0) ?? ["millisecond", 1];
  return milliseconds === size ? unit : `${milliseconds / size} ${unit}s`;
}
