import type { RateLimiterMemory } from "rate-limiter-flexible";
import type { Count, Counters } from "../core/mod.ts";
import { networkOf } from "./keys.ts";

const OWN_COUNTERS = 100_000;
const SHARED_COUNTERS = 65_536;

/**
 * Counters in this process, of a bounded number. None is dropped before its window ends, or a flood of new keys would
 * clear an abuser's. Nor are new keys refused, or that flood would shut everyone out. Past the bound they share.
 */
export class MemoryCounters implements Counters {
  readonly #window: number;
  /** Keeps a client from choosing whose counter it shares. */
  readonly #seed = Math.random() * 2 ** 32;
  /** When each of the latest counters ends, as a ring. All windows are as long, so the next slot has the oldest. */
  readonly #ends: number[] = [];
  #next = 0;
  #sharedUntil = 0;
  #store: RateLimiterMemory | undefined;

  constructor(window: number) {
    this.#window = window;
  }

  async take(wanted: string): Promise<Count> {
    const store = this.#store ?? await this.#load();
    const now = Date.now();
    const isFull = (this.#ends[this.#next] ?? 0) > now;
    const key = isFull || now < this.#sharedUntil ? await this.#keyWhenCrowded(wanted, isFull) : wanted;
    const { consumedPoints: value, msBeforeNext: expiresIn, isFirstInDuration } = await store.penalty(key);
    if (isFirstInDuration && key !== wanted) this.#sharedUntil = now + this.#window;
    else if (isFirstInDuration) {
      this.#ends[this.#next] = now + this.#window;
      this.#next = (this.#next + 1) % OWN_COUNTERS;
    }
    return { key, value, expiresIn };
  }

  async adjust(key: string, amount: number): Promise<void> {
    const { consumedPoints } = await this.#store!.penalty(key, amount);
    if (consumedPoints < 0) await this.#store!.penalty(key, Math.min(-consumedPoints, -amount));
  }

  /** A key stays with the counter that it has, even a shared one when there is room again. */
  async #keyWhenCrowded(key: string, isFull: boolean): Promise<string> {
    if (await this.#isRunning(key)) return key;
    const shared = `shared:${hash(networkOf(key), this.#seed) % SHARED_COUNTERS}`;
    return isFull || await this.#isRunning(shared) ? shared : key;
  }

  async #isRunning(key: string): Promise<boolean> {
    return ((await this.#store!.get(key))?.msBeforeNext ?? 0) > 0;
  }

  /** The package's main file would load its code for a dozen databases. */
  async #load(): Promise<RateLimiterMemory> {
    // @ts-ignore: only the main file has types.
    const Store: typeof RateLimiterMemory = (await import("rate-limiter-flexible/lib/RateLimiterMemory.js")).default;
    return this.#store ??= new Store({ points: 0, duration: this.#window / 1000, keyPrefix: "" });
  }
}

function hash(text: string, seed: number): number {
  let state = seed;
  for (let at = 0; at < text.length; at++) {
    state = Math.imul(state ^ text.charCodeAt(at), 0x9e3779b1);
    state ^= state >>> 15;
  }
  return state >>> 0;
}
