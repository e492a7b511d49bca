import type { Logger } from "../util/mod.ts";
import { MemoryRecords } from "./memory-records.ts";
import type { Records } from "./records.ts";

/** Holds what the instances of an app share. `redisBackend` makes one. */
export interface Backend {
  /** @internal Opens a set of counters. */
  counters(spec: CountersSpec): Counters;
  /** @internal Opens a set of up to `limit` records. */
  records(spec: SharedSpec, limit: number): Records;
  /** @internal Opens a queue. The caller gives the package `bullmq`, so that an app without jobs does not bundle it. */
  queue(spec: SharedSpec, bullmq: unknown): JobQueue;
}

/** @internal Jobs that wait for a process. A job is only a name: what it must do is in a record. */
export interface JobQueue {
  /** Adds a job, unless one of that name is waiting or running. It settles in a bounded time. */
  add(job: string): Promise<void>;
  /** The number of jobs that wait. */
  length(): Promise<number>;
  /**
   * Takes jobs in this process from now on. `run` never rejects, and gives true to hand its job back. A job whose
   * process dies is given out again.
   */
  work(run: (job: string) => Promise<boolean>, concurrency: number): void;
  /** Takes no more jobs that another process could take. Resolves when none is running here. */
  drain(): Promise<void>;
  /** Closes its connections. */
  close(): Promise<void>;
}

/** @internal Says which shared state is meant, in the same words on every instance. */
export interface SharedSpec {
  /** The app's name. */
  readonly app: string;
  /** Unique in the app. */
  readonly name: string;
  /** Told of an outage. */
  readonly logger: Logger;
}

/** @internal Says which counters are meant. */
export interface CountersSpec extends SharedSpec {
  /** The milliseconds from a key's first count until it is back at zero. */
  readonly window: number;
}

/** @internal A counter for each key. Both methods settle in a bounded time, and reject if the store is out of reach. */
export interface Counters {
  /** Adds one. If the store answers too late, the one is taken back. */
  take(key: string): Promise<Count>;
  /** Corrects a counter, never to below zero. If the store is slow, the correction still stands. */
  adjust(key: Count["key"], amount: number): Promise<void>;
}

/** @internal A counter, just after it was added to. */
export interface Count {
  /** Names the counter for `adjust`. */
  readonly key: string;
  /** What it holds. */
  readonly value: number;
  /** The milliseconds until its window ends. */
  readonly expiresIn: number;
}

export function resolveBackend(backend: Backend | undefined): Backend | undefined {
  if (backend === undefined || typeof backend.counters === "function") return backend;
  const slip = backend instanceof Promise ? "await it" : "give redisBackend(client), not the client itself";
  throw new TypeError(`Cannot use this object as backend of createApp: ${slip}`);
}

/** An app's records of one kind: in its backend, or else in memory. */
export function openRecords(
  { backend, name: app, logger }: {
    readonly backend: Backend | undefined;
    readonly name: string;
    readonly logger: Logger;
  },
  name: string,
  limit: number,
): Records {
  return backend?.records({ app, name, logger }, limit) ?? new MemoryRecords(limit);
}

/** The names of what each app would keep in a backend, by its settings. */
const sharedStates = new WeakMap<object, Set<string>>();

/** Records that an app has state that its instances should share. Gives the name, with a number if it is taken. */
export function claimSharedState(settings: object, name: string): string {
  const names = sharedStates.get(settings) ?? new Set();
  let free = name;
  for (let number = 2; names.has(free); number++) free = `${name}.${number}`;
  sharedStates.set(settings, names.add(free));
  return free;
}

export function hasSharedState(settings: object): boolean {
  return sharedStates.has(settings);
}
