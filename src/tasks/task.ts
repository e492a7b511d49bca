// A task as it is stored. Its record has the fields `state` (a `Task`), `input` (an `Input`) and `result` (a `Result`).
import type { Change } from "../core/mod.ts";

type Json = Readonly<Record<string, unknown>>;

export const TASK_STATES = ["queued", "working", "input_required", "completed", "failed", "cancelled"] as const;

export interface Progress {
  readonly done: number;
  readonly total?: number | undefined;
  readonly message?: string | undefined;
}

/** Why a task failed. */
export interface Failure {
  readonly status: number;
  readonly message: string;
  /** Set if an MCP client is to get a JSON-RPC error of its own kind. */
  readonly code?: number;
  readonly data?: unknown;
}

export interface Task {
  /** Of the whole record's format. */
  readonly version: 1;
  readonly id: string;
  /** The controller and the method, such as `reports.create`. */
  readonly lane: string;
  readonly owner: string;
  readonly state: typeof TASK_STATES[number];
  readonly createdAt: number;
  readonly updatedAt: number;
  /** The milliseconds for which it is kept after its end. */
  readonly keep: number;
  /** The runs that began and were neither handed back nor ended by a question. */
  readonly attempt: number;
  /** Counts the rounds of questions. Each has a job of its own. */
  readonly round: number;
  /** Names the one run that may change the task while it is `working`. */
  readonly run?: string | undefined;
  readonly progress?: Progress | undefined;
  readonly questions?: Json | undefined;
  readonly answers: readonly [key: string, answer: Json][];
  readonly failure?: Failure | undefined;
  /** What the MCP server needs to know of the call. Absent for a request. */
  readonly origin?: Json | undefined;
}

/** The route's response. */
export interface Result {
  readonly status: number;
  readonly headers: [string, string][];
  /** In base64. */
  readonly body: string;
  /** True if a filter or middleware answered in the action's place. */
  readonly skipped: boolean;
}

export const MAY_HAVE_RUN = "It may have run, in whole or in part";

export function hasEnded({ state }: Task): boolean {
  return state === "completed" || state === "failed" || state === "cancelled";
}

export function jobOf({ id, round }: Task): string {
  return `${id}.${round}`;
}

export function moved(task: Task, changes: Partial<Task>): Change<Task> {
  return { state: { ...task, ...changes, updatedAt: Date.now() } };
}

/** From here the task is kept only for its outcome, so its input and its answers go. */
export function ended(task: Task, changes: Partial<Task>, result?: Result): Change<Task> {
  const last = moved(task, { ...changes, questions: undefined, answers: [] });
  return { ...last, fields: { input: null, result: result ? JSON.stringify(result) : null }, ttl: task.keep };
}

export function responseOf({ status, headers, body }: Result): Response {
  return new Response(body === "" ? null : Uint8Array.fromBase64(body), { status, headers });
}
