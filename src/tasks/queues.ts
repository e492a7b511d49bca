import type { JobQueue, Settings } from "../core/mod.ts";

/** Loads the optional peer. Bun bundles an import in `try` only if it is there. */
async function loadBullMq(): Promise<unknown> {
  try {
    // deno-lint-ignore ban-ts-comment
    // @ts-ignore
    return await import("bullmq");
  } catch (cause) {
    throw new TypeError('Cannot queue jobs in a backend: install the package "bullmq"', { cause });
  }
}

/** The queue of one background method: in the app's backend, or else in memory. */
export async function openQueue({ backend, name: app, logger }: Settings, name: string): Promise<JobQueue> {
  return backend ? backend.queue({ app, name, logger }, await loadBullMq()) : new MemoryQueue();
}

class MemoryQueue implements JobQueue {
  readonly #waiting = new Set<string>();
  readonly #running = new Map<string, Promise<unknown>>();
  #worker: { run(job: string): Promise<boolean>; concurrency: number } | undefined;

  add(job: string): Promise<void> {
    if (!this.#running.has(job)) this.#waiting.add(job);
    return Promise.resolve(this.#startJobs());
  }

  length(): Promise<number> {
    return Promise.resolve(this.#waiting.size);
  }

  work(run: (job: string) => Promise<boolean>, concurrency: number): void {
    this.#worker = { run, concurrency };
    this.#startJobs();
  }

  /** No other process could take the jobs that wait, so they are run too. */
  async drain(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running.values());
  }

  close(): Promise<void> {
    return Promise.resolve(this.#worker = undefined);
  }

  #startJobs(): void {
    for (const job of this.#waiting) {
      if (!this.#worker || this.#running.size >= this.#worker.concurrency) return;
      this.#waiting.delete(job);
      this.#running.set(job, this.#worker.run(job).then(() => (this.#running.delete(job), this.#startJobs())));
    }
  }
}
