import type { Logger } from "../util/mod.ts";

/** Holds what the instances of an app share. `redisBackend` makes one. */
export interface Backend {
  /** @internal Opens a set of counters. */
  counters(spec: CountersSpec): Counters;
}

/** @internal Says which counters are meant, in the same words on every instance. */
export interface CountersSpec {
  /** The app's name. */
  readonly app: string;
  /** Unique in the app. */
  readonly name: string;
  /** The milliseconds from a key's first count until it is back at zero. */
  readonly window: number;
  /** Told of an outage. */
  readonly logger: Logger;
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
