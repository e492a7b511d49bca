import { type Call, contextOf, type Controller } from "../core/mod.ts";
import type { Failure, Task } from "./task.ts";

/** What a background route can do because it runs as a job. */
export interface RunningTask {
  /** The task's id. It is the same in every attempt, so it can keep a second run from repeating a change. */
  readonly id: string;
  /** Counts from 1. */
  readonly attempt: number;
  /** Reports how far the work is, to any kind of caller. */
  progress(done: number, total?: number, message?: string): void;
}

/** One run of a task. */
export interface Job extends RunningTask, Pick<Task, "origin" | "answers"> {
  readonly signal: AbortSignal;
  /** Has the run end with questions, or with a failure, whatever the route then answers. */
  interrupt(outcome: { questions: NonNullable<Task["questions"]> } | { failure: Failure }): void;
}

// Registered, so that another copy of this package still finds it.
export const JOB = Symbol.for("oribi.job");

export interface JobCall extends Call {
  readonly [JOB]?: Job;
}

/** The task that a controller is running for. It is `undefined` in the first run of a before filter, ahead of the queue. */
export function taskOf(controller: Controller): RunningTask | undefined {
  return (contextOf(controller).call as JobCall | undefined)?.[JOB];
}
