import type { Setup } from "./child.ts";
import type { Command } from "./command.ts";
import { SandboxProcess } from "./process.ts";

// How long a process beyond the first is kept for another script.
const SPARE_LIFETIME = 60_000;

/** Why a script got no process. */
export class Busy extends Error {}

/** Lends out child processes, one for each script. They start when first needed, and are kept for the next. */
export class Pool {
  readonly #idle: SandboxProcess[] = [];
  readonly #lent = new Set<SandboxProcess>();
  /** Those that were lent when the pool closed. */
  readonly #retired = new WeakSet<SandboxProcess>();
  readonly #queue = new Set<() => void>();
  #running = 0;
  #trimmer: NodeJS.Timeout | undefined;

  constructor(readonly command: Command, readonly setup: Setup, readonly size: number, readonly maxQueued: number) {}

  /** Throws `Busy` if the queue is full, or if `signal` fires or the timeout passes while it waits there. */
  async lend<Result>(signal: AbortSignal, use: (child: SandboxProcess) => Promise<Result>): Promise<Result> {
    if (this.#running < this.size) this.#running++;
    else await this.#turn(signal);
    let child: SandboxProcess | undefined;
    try {
      do child = this.#idle.pop(); while (child && !child.isAlive);
      this.#lent.add(child ??= new SandboxProcess(this.command, this.setup));
      child.keepsParentAlive(true);
      await child.ready;
      return await use(child);
    } finally {
      if (child) this.#takeBack(child);
      const [next] = this.#queue;
      if (next) next();
      else this.#running--;
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#trimmer);
    const idle = this.#idle.splice(0);
    for (const child of idle) child.kill();
    for (const child of this.#lent) this.#retired.add(child);
    await Promise.all([...idle, ...this.#lent].map(({ ended }) => ended));
  }

  #turn(signal: AbortSignal): Promise<void> {
    if (this.#queue.size >= this.maxQueued || signal.aborted) throw new Busy();
    return new Promise((resolve, reject) => {
      const leave = (then: () => void) => {
        this.#queue.delete(start);
        clearTimeout(timer);
        signal.removeEventListener("abort", giveUp);
        then();
      };
      const start = () => leave(resolve);
      const giveUp = () => leave(() => reject(new Busy()));
      const timer = setTimeout(giveUp, this.setup.timeout);
      signal.addEventListener("abort", giveUp);
      this.#queue.add(start);
    });
  }

  #takeBack(child: SandboxProcess): void {
    this.#lent.delete(child);
    child.onMessage = undefined;
    if (this.#retired.has(child)) child.kill();
    if (!child.isAlive) return;
    child.keepsParentAlive(false);
    if (this.#idle.push(child) === 1) return;
    clearTimeout(this.#trimmer);
    this.#trimmer = setTimeout(
      () => this.#idle.splice(0, this.#idle.length - 1).forEach((it) => it.kill()),
      SPARE_LIFETIME,
    );
    this.#trimmer.unref();
  }
}
