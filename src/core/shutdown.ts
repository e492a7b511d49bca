import type { Pipeline } from "./pipeline.ts";

/** Gives the milliseconds for which a closing server goes on serving. A worker sees only some of the requests. */
export type ShutdownDelay = (isWorker: boolean) => number;

const DELAYS = Symbol.for("oribi.shutdownDelays");

/** Has the app's server go on serving for a while after it is told to close, so that a balancer can move on. */
export function delayShutdown({ mounted }: Pipeline, delay: ShutdownDelay): void {
  mounted.set(DELAYS, [...mounted.get(DELAYS) ?? [], delay]);
}

export function shutdownDelayOf({ mounted }: Pipeline, isWorker: boolean): number {
  return Math.max(0, ...(mounted.get(DELAYS) as ShutdownDelay[] ?? []).map((delay) => delay(isWorker)));
}

/** How a process is used: as the only server, as one of several workers, or for jobs alone. */
export type Role = "server" | "workers" | "jobs";

/** What an app does apart from its requests, which starts and stops with its server. */
export interface Service {
  /** Throws if the app cannot be served in this way. */
  check(role: Role): void;
  start?(role: Role): Promise<void>;
  /** The server has begun to close, and its last requests may still need the service. */
  closing?(): void;
  /** Lets the work that is running go on for up to `timeout` milliseconds. */
  stop?(timeout: number): Promise<void>;
}

/** By an app's settings, which is all that a policy has of it. */
const services = new WeakMap<object, Service[]>();

export function addService(settings: object, service: Service): void {
  services.set(settings, [...servicesOf(settings), service]);
}

export function servicesOf(settings: object): readonly Service[] {
  return services.get(settings) ?? [];
}
