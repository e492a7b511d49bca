import { discardBody, HttpError } from "../http/mod.ts";
import type { Rule } from "../util/mod.ts";

// A timer takes a longer delay for none at all.
const MAX_DELAY = 2 ** 31 - 1;

export const TIMEOUT_RULE: Rule = {
  wanted: `a number of milliseconds from 1 to ${MAX_DELAY}, or Infinity for no limit`,
  test: (value) => typeof value === "number" && value >= 1 && (value <= MAX_DELAY || value === Infinity),
};

/** The time that one run of a route has to start its answer. It costs a timer only if the route has to wait. */
export class Deadline {
  readonly #milliseconds: number;
  readonly #start = performance.now();
  #abort: AbortController | undefined;
  #signal: AbortSignal | undefined;
  #isLifted = false;
  /** Set once the time is up. */
  reason: DOMException | undefined;

  constructor(milliseconds: number) {
    this.#milliseconds = milliseconds;
  }

  /** Ends the limit, for a request that now waits for work with a limit of its own. */
  lift(): void {
    this.#isLifted = true;
  }

  /** A signal that fires with `other`, or when the time is up. */
  joinedWith(other: AbortSignal): AbortSignal {
    if (this.#signal) return this.#signal;
    const own = this.reason ? AbortSignal.abort(this.reason) : (this.#abort = new AbortController()).signal;
    return this.#signal = AbortSignal.any([other, own]);
  }

  /** Settles as `work` does, or rejects with a 503 when the time is up. `report` gets a failure that comes too late. */
  race<Result>(work: Promise<Result>, report: (error: unknown) => void): Promise<Result> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        if (this.#isLifted) return;
        const detail = `The request took longer than its limit of ${this.#milliseconds} ms, and may have run in part`;
        this.reason = new DOMException(detail, "TimeoutError");
        // A client whose body has stalled must not keep the connection.
        reject(new HttpError(503, detail, { cause: this.reason, headers: { connection: "close" } }));
        this.#abort?.abort(this.reason);
      }, Math.max(0, this.#start + this.#milliseconds - performance.now()));
      work.then((result) => {
        clearTimeout(timer);
        if (this.reason) discardBody(result);
        resolve(result);
      }, (error) => {
        clearTimeout(timer);
        if (this.reason && !this.#isExpected(error)) report(error);
        reject(error);
      });
    });
  }

  /** Work that stops because it was told to has not failed, and nobody is left to read a refusal. */
  #isExpected(error: unknown): boolean {
    return error === this.reason || error instanceof HttpError || (error as Error)?.name === "AbortError";
  }
}
