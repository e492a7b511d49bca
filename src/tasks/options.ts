import { is, type Rules } from "../util/mod.ts";

/** The options of {@linkcode Background}. Durations are in milliseconds. */
export interface BackgroundOptions {
  /** How long one run may take. The default is 15 minutes. */
  readonly timeout?: number;
  /** How often it may start, if its process dies. The default is 3 for a route that is read-only or idempotent, or else 1. */
  readonly attempts?: number;
  /** The jobs of this method that one process runs at once. The default is 4. */
  readonly concurrency?: number;
  /** How long a task and its result are kept after it has ended. The default is one hour. */
  readonly keep?: number;
  /** False lets no caller wait: a request gets 202, and an MCP client needs the tasks extension. */
  readonly wait?: boolean;
}

/** The options of {@linkcode mountTasks}. */
export interface TasksOptions {
  /** The prefix of the tasks' routes. The default is `/tasks`. */
  readonly path?: string;
  /** False has a server only queue jobs, for processes that are started with `--jobs`. It needs a `backend`. */
  readonly jobs?: boolean;
  /** Seal the headers that travel with a job through a `backend`. The first seals, and any of them opens. */
  readonly secrets?: readonly string[];
  /** More headers that filters or middleware need when the job runs. */
  readonly forwardHeaders?: readonly string[];
  /** The jobs that may wait for one method. The default is 10,000. */
  readonly maxQueued?: number;
  /** The tasks that are kept, ended ones included. The default is 100,000. */
  readonly maxTasks?: number;
  /** The size of a task's body or arguments. The default is 10 MiB. */
  readonly maxInputBytes?: number;
  /** The size of a task's result. The default is 10 MiB. */
  readonly maxResultBytes?: number;
}

// A timer with a longer delay fires at once.
const DURATION = is.wholeNumber(1, 2 ** 31 - 1);
const MIB = 1024 * 1024;

export const BACKGROUND_RULES: Rules<BackgroundOptions> = {
  timeout: DURATION,
  attempts: is.wholeNumber(1),
  concurrency: is.wholeNumber(1),
  keep: DURATION,
  wait: is.flag,
};

export const TASKS_RULES: Rules<TasksOptions> = {
  path: is.text,
  jobs: is.flag,
  secrets: is.anything,
  forwardHeaders: is.texts,
  maxQueued: is.wholeNumber(1),
  maxTasks: is.wholeNumber(1),
  // As base64, a larger one would not fit in a string.
  maxInputBytes: is.wholeNumber(1, 256 * MIB),
  maxResultBytes: is.wholeNumber(1, 256 * MIB),
};

export type TasksSettings = Required<Omit<TasksOptions, "secrets">> & Pick<TasksOptions, "secrets">;

export function resolveTasksOptions(options: TasksOptions): TasksSettings {
  const { path = "/tasks", jobs = true, secrets, forwardHeaders = [] } = options;
  const { maxQueued = 10_000, maxTasks = 100_000, maxInputBytes = 10 * MIB, maxResultBytes = 10 * MIB } = options;
  return {
    path: path.replace(/\/$/, ""),
    jobs,
    secrets,
    forwardHeaders: forwardHeaders.map((name) => name.toLowerCase()),
    maxQueued,
    maxTasks,
    maxInputBytes,
    maxResultBytes,
  };
}
