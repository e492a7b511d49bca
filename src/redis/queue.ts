import type { JobQueue, SharedSpec } from "../core/mod.ts";
import { logError } from "../util/mod.ts";
import type { Connection } from "./connection.ts";
import { onEnd } from "./endings.ts";
import type { RecordsClient } from "./records.ts";
import { within } from "./within.ts";

/** What is used of the package `bullmq`, which may not be installed where this is type-checked. */
export interface BullMq {
  createNodeRedisClient(client: unknown): Emitter & { disconnect(): void };
  Queue: new (name: string, options: object) => Emitter & {
    add(name: string, data: object, options: object): Promise<object>;
    getWaitingCount(): Promise<number>;
    close(): Promise<void>;
  };
  Worker: new (name: string, run: (job: Job, token: string) => Promise<void>, options: object) => Emitter & {
    close(): Promise<void>;
    disconnect(): Promise<void>;
  };
  WaitingError: new () => Error;
}

interface Emitter {
  on(event: "error", listener: (error: unknown) => void): unknown;
}

interface Job {
  readonly id: string;
  moveToWait(token: string): Promise<unknown>;
}

// BullMQ reports each attempt to reconnect.
const LOG_INTERVAL = 10_000;
const CLOSE_TIMEOUT = 500;

/** A BullMQ queue, on connections of its own. They close with the app's client, if not before. */
export class RedisQueue implements JobQueue {
  readonly #name: string;
  readonly #own: ReturnType<BullMq["createNodeRedisClient"]>;
  readonly #queue: InstanceType<BullMq["Queue"]>;
  readonly #ignoreEnd: () => void;
  #worker: InstanceType<BullMq["Worker"]> | undefined;
  #quietUntil = 0;

  constructor(
    private readonly bullmq: BullMq,
    client: RecordsClient,
    private readonly connection: Connection,
    private readonly spec: SharedSpec & { readonly prefix: string; readonly lockDuration: number },
  ) {
    this.#name = encodeURIComponent(spec.name);
    // `socketTimeout` would close a connection that waits for a job.
    this.#own = bullmq.createNodeRedisClient(
      client.duplicate({ socket: { ...client.options?.socket, socketTimeout: undefined } }),
    );
    this.#queue = new bullmq.Queue(this.#name, { connection: this.#own, prefix: spec.prefix });
    for (const emitter of [this.#own, this.#queue]) emitter.on("error", (error) => this.#report(error));
    this.#ignoreEnd = onEnd(client, () => void this.close());
  }

  async add(job: string): Promise<void> {
    const options = { jobId: job, removeOnComplete: true, removeOnFail: true };
    await this.connection.ask(() => this.#queue.add("run", {}, options), this.spec.logger);
  }

  async length(): Promise<number> {
    return (await this.connection.ask(async () => [await this.#queue.getWaitingCount()], this.spec.logger))[0];
  }

  work(run: (job: string) => Promise<boolean>, concurrency: number): void {
    const { prefix, lockDuration } = this.spec;
    const process = async (job: Job, token: string): Promise<void> => {
      if (!await run(job.id)) return;
      // If this fails, the job stays marked as running, and is given out again when its lock has expired.
      await job.moveToWait(token).catch(() => {});
      throw new this.bullmq.WaitingError();
    };
    this.#worker = new this.bullmq.Worker(this.#name, process, {
      connection: this.#own,
      prefix,
      concurrency,
      lockDuration,
      stalledInterval: lockDuration,
      runRetryDelay: 1000,
      // The task's own record decides whether it may run again.
      maxStalledCount: Number.MAX_SAFE_INTEGER,
    });
    this.#worker.on("error", (error) => this.#report(error));
  }

  async drain(): Promise<void> {
    await this.#worker?.close();
  }

  /** Without Redis a graceful close would never end. */
  async close(): Promise<void> {
    this.#ignoreEnd();
    this.#quietUntil = Infinity;
    await within(CLOSE_TIMEOUT, Promise.allSettled([this.drain(), this.#queue.close()]));
    this.#worker?.disconnect().catch(() => {});
    this.#own.disconnect();
  }

  #report(error: unknown): void {
    if (Date.now() < this.#quietUntil) return;
    this.#quietUntil = Date.now() + LOG_INTERVAL;
    logError(this.spec.logger, `The queue of ${this.spec.name} has an error`, error);
  }
}
