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
