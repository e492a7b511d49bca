import type { Context, Count } from "../core/mod.ts";
import type { Budget } from "./budget.ts";

/** Says how an attempt went. It never rejects. */
export type EndAttempt = (failed: boolean) => Promise<void>;

// One counter holds two numbers, so that both change in one step: failures times this, plus attempts under way.
const FAILURE = 2 ** 20;
const LONGEST_WAIT = 5000;
// Nothing tells this process that an attempt has ended in another.
const POLL_INTERVAL = 25;

/** The attempts of one key that wait in this process. Only the first asks the counter. */
interface Line {
  last: Promise<unknown>;
  length: number;
  wake?(): void;
}

/**
 * Limits the attempts that fail. Each holds a place in the budget from its start, or guesses sent together would all
 * begin before the first had failed. One that finds the places held waits, since those ahead of it may yet succeed.
 */
export class Attempts {
  readonly budget: Budget;
  readonly #lines = new Map<string, Line>();

  constructor(budget: Budget) {
    this.budget = budget;
  }

  /** Resolves when the attempt may go ahead, and rejects if it may not. */
  async start(context: Context): Promise<EndAttempt> {
    const key = await this.budget.keyOf(context);
    return !this.#lines.has(key) && await this.#tryToStart(context, key) || await this.#wait(context, key);
  }

  async #tryToStart(context: Context, key: string): Promise<EndAttempt | undefined> {
    const { counters, limit } = this.budget;
    const count = await counters.take(key);
    const failures = Math.floor(count.value / FAILURE);
    const end = this.#ending(key, count);
    if (failures + count.value % FAILURE <= limit) return (failed) => end(failed).then(() => this.#wake(key));
    await end(false);
    if (failures >= limit) throw this.budget.refusal(context, key, count.expiresIn);
  }

  #ending(key: string, count: Count): EndAttempt {
    const { counters } = this.budget;
    const windowEnd = Date.now() + count.expiresIn;
    return async (failed) => {
      if (Date.now() < windowEnd) return await counters.adjust(count.key, failed ? FAILURE - 1 : -1);
      // Its place went with its window, so a failure counts in the next.
      if (failed) await counters.take(key).then((next) => counters.adjust(next.key, FAILURE - 1), () => {});
    };
  }

  #wait(context: Context, key: string): Promise<EndAttempt> {
    const deadline = Date.now() + LONGEST_WAIT;
    const line = this.#lines.get(key) ?? { last: Promise.resolve(), length: 0 };
    this.#lines.set(key, line);
    line.length++;
    const turn = line.last.then(async () => {
      while (Date.now() < deadline) {
        const woken = new Promise<void>((resolve) => line.wake = resolve);
        const end = await this.#tryToStart(context, key);
        if (end) return end;
        const timer = setTimeout(line.wake!, POLL_INTERVAL);
        await woken;
        clearTimeout(timer);
      }
      throw this.budget.refusal(context, key, 0);
    });
    line.last = turn.catch(() => {}).then(() => --line.length === 0 && this.#lines.delete(key));
    return turn;
  }

  #wake(key: string): void {
    this.#lines.get(key)?.wake?.();
  }
}
