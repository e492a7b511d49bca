import { type Access, accessOf } from "../auth/mod.ts";
import type { ActionInfo, Call, Context, Settings } from "../core/mod.ts";
import type { BackgroundOptions } from "./options.ts";
import type { Failure, Progress, Task } from "./task.ts";

/** One background method, which has a queue of its own. */
export interface Lane extends Required<Omit<BackgroundOptions, "attempts">>, Pick<BackgroundOptions, "attempts"> {
  /** Such as `reports.create`. */
  readonly name: string;
  /** One for each of its routes. */
  readonly actions: ActionInfo[];
}

/** The maker of an in-process call, where that can do more than wait. */
export interface TaskClient {
  /** True to be given the task, and false to wait for its result. */
  readonly wantsTask: boolean;
  readonly origin: NonNullable<Task["origin"]>;
  /** What the client has answered already, as to the questions of a filter. */
  readonly answers: Task["answers"];
  created(task: Task): void;
  progress(progress: Progress): void;
  /** These three give the error that ends the call. */
  cannotWait(): Error;
  asked(task: Task): Error | Promise<Error>;
  failed(failure: Failure): Error;
}

export interface ClientCall extends Call {
  taskClient?(): TaskClient;
}

/** What the MCP server and the OpenAPI document use of `mountTasks`. */
export interface MountedTasks {
  readonly path: string;
  /** The task, if there is one and it is this caller's. */
  find(id: string, context: Context): Promise<Task | undefined>;
  /** The task now and after each change, until it is gone or the signal fires. */
  follow(id: string, signal: AbortSignal): AsyncGenerator<Task>;
  /** The route's response, if the task has one. */
  resultOf(task: Task): Promise<{ response: Response; skipped: boolean } | undefined>;
  /** Takes the answers to open questions, and ignores any other. */
  answer(task: Task, answers: Task["answers"]): Promise<void>;
  cancel(task: Task): Promise<unknown>;
}

/** An app's background methods, and what `mountTasks` has set up for them. */
export interface Registry {
  readonly lanes: Map<string, Lane>;
  tasks?: MountedTasks;
}

// By an app's settings, which is all that a policy has of it.
export const registries = new WeakMap<Settings, Registry>();

export function tasksOf(settings: Settings): MountedTasks | undefined {
  return registries.get(settings)?.tasks;
}

export function lanesOf(settings: Settings): Lane[] {
  return [...registries.get(settings)?.lanes.values() ?? []];
}

export function laneName({ controller, name }: ActionInfo): string {
  return `${controller.name}.${name}`;
}

export function laneOf(action: ActionInfo, settings: Settings): Lane | undefined {
  return registries.get(settings)?.lanes.get(laneName(action));
}

/** Who may ask after a task at all: a caller of any background route. Absent if none has `@Authenticate`. */
export function accessToTasks(settings: Settings): Access | undefined {
  const accesses = lanesOf(settings).map(({ actions }) => accessOf(actions[0]));
  const schemes = [...new Set(accesses.flatMap((access) => access?.schemes ?? []))];
  return schemes.length > 0
    ? { schemes, isPublic: accesses.some((access) => access?.isPublic ?? true), scopes: [] }
    : undefined;
}
