import { accessOf, hasScopes, ownerOf } from "../auth/mod.ts";
import {
  asyncContext,
  type Context,
  type JobQueue,
  openRecords,
  type Pipeline,
  States,
  StoreFull,
} from "../core/mod.ts";
import { HttpError, toExactJson } from "../http/mod.ts";
import { Inputs } from "./input.ts";
import type { Lane, MountedTasks, TaskClient } from "./lanes.ts";
import type { TasksSettings } from "./options.ts";
import { openQueue } from "./queues.ts";
import { Run } from "./run.ts";
import { ended, hasEnded, jobOf, moved, responseOf, type Task } from "./task.ts";

// How long a task may take to reach its end, beyond its own timeout.
const LONGEST_WAIT = 86_400_000;
const QUESTION_TIMEOUT = 15 * 60_000;
const MAX_ANSWERS_LENGTH = 1024 * 1024;
// How long the jobs that were stopped have to record that.
const GRACE = 400;
const ID = /^[\w-]{32}$/;

/** An app's tasks: it stores them, queues their jobs, and runs those that this process takes. */
export class Engine implements MountedTasks {
  readonly path: string;
  readonly inputs: Inputs;
  readonly #states: States<Task>;
  readonly #queues = new Map<Lane, Promise<JobQueue>>();
  /** The jobs that are being added, which a queue does not count yet. */
  readonly #adding = new Map<Lane, number>();
  /** A job must not inherit the async context of the request that happened to start the work. */
  readonly #inRootContext = asyncContext.capture();
  #stopping = new AbortController();
  #takesJobs: boolean;

  constructor(
    private readonly pipeline: Pipeline,
    private readonly options: TasksSettings,
    private readonly lanes: ReadonlyMap<string, Lane>,
  ) {
    this.path = options.path;
    this.inputs = new Inputs(pipeline.settings, options, [...lanes.values()]);
    this.#states = new States(openRecords(pipeline.settings, "tasks", options.maxTasks));
    this.#takesJobs = options.jobs;
  }

  async start(isAlone: boolean): Promise<void> {
    this.#takesJobs ||= isAlone;
    await Promise.all(this.lanes.values().map((lane) => this.#queueOf(lane)));
  }

  leaveJobsToOthers(): void {
    for (const opening of this.#queues.values()) opening.then((queue) => queue.drain()).catch(() => {});
  }

  /** Lets the running jobs finish, and at the timeout stops them. */
  async stop(timeout: number): Promise<void> {
    const opened = await Promise.allSettled(this.#queues.values());
    const queues = opened.flatMap((it) => it.status === "fulfilled" ? [it.value] : []);
    const drained = Promise.allSettled(queues.map((queue) => queue.drain()));
    await atMost(timeout, drained);
    this.#stopping.abort();
    await atMost(GRACE, drained);
    await Promise.all(queues.map((queue) => queue.close()));
    this.#queues.clear();
    this.#stopping = new AbortController();
  }

  /** Resolves once the task is stored and its job is queued. */
  async create(lane: Lane, context: Context, input: string, client: TaskClient | undefined): Promise<Task> {
    const id = crypto.getRandomValues(new Uint8Array(24)).toBase64({ alphabet: "base64url" });
    const owner = await ownerOf(context, id);
    const { keep, timeout, name } = lane;
    const { origin, answers = [] } = client ?? {};
    const times = { createdAt: Date.now(), updatedAt: Date.now(), keep };
    const task: Task = {
      version: 1,
      id,
      lane: name,
      owner,
      state: "queued",
      ...times,
      attempt: 0,
      round: 0,
      answers,
      origin,
    };
    const queue = await this.#queueOf(lane);
    const ahead = this.#adding.get(lane) ?? 0;
    this.#adding.set(lane, ahead + 1);
    try {
      const { maxQueued } = this.options;
      if (await queue.length() + ahead >= maxQueued) {
        throw unavailable(`The queue is full, at ${maxQueued} jobs (maxQueued)`, 5);
      }
      await this.#states.add(id, { state: task, fields: { input }, ttl: LONGEST_WAIT + timeout + keep });
      await queue.add(jobOf(task));
      return task;
    } catch (error) {
      // A job that reaches the queue after all then finds nothing to run.
      if (!(error instanceof HttpError)) this.forget(id);
      throw error instanceof StoreFull ? unavailable("There is no room for another task", 5) : outage(error);
    } finally {
      this.#adding.set(lane, this.#adding.get(lane)! - 1);
    }
  }

  async find(id: string, context: Context): Promise<Task | undefined> {
    const task = ID.test(id) ? await this.#states.get(id).catch(rethrow) : undefined;
    const lane = task && this.lanes.get(task.lane);
    if (!lane) return undefined;
    const access = accessOf(lane.actions[0]);
    // The id of an anonymous task is its only key.
    if (task.owner !== "" && task.owner !== await ownerOf(context, id, access !== undefined)) return undefined;
    if (!hasScopes(context.caller, access?.scopes ?? [])) return undefined;
    if (task.state === "queued" && task.round > 0) await this.#requeue(task);
    if (!isUnanswered(task)) return task;
    const failure = { status: 408, message: "Nobody answered the task's question in time" };
    return await this.#states.change(
      id,
      (task) => isUnanswered(task) ? ended(task, { state: "failed", failure }) : undefined,
    ).catch(rethrow);
  }

  follow(id: string, signal: AbortSignal): AsyncGenerator<Task> {
    return this.#states.follow(id, signal);
  }

  async resultOf({ id }: Task): Promise<{ response: Response; skipped: boolean } | undefined> {
    const text = await this.#states.records.read(id, "result").catch(rethrow);
    const result = text && JSON.parse(text);
    return result && { response: responseOf(result), skipped: result.skipped };
  }

  async answer({ id }: Task, given: Task["answers"]): Promise<void> {
    const task = await this.#states.change(id, (task) => {
      const fresh = given.filter(([key]) => task.state === "input_required" && Object.hasOwn(task.questions!, key));
      if (fresh.length === 0) return undefined;
      const answers = [...task.answers, ...fresh];
      if (toExactJson(answers).length > MAX_ANSWERS_LENGTH) {
        throw new HttpError(413, `The task's answers are longer than the limit of ${MAX_ANSWERS_LENGTH} characters`);
      }
      const open = Object.entries(task.questions!).filter(([key]) => !fresh.some(([answered]) => answered === key));
      if (open.length > 0) return moved(task, { answers, questions: Object.fromEntries(open) });
      return moved(task, { answers, questions: undefined, state: "queued", round: task.round + 1 });
    }).catch(rethrow);
    if (task?.state === "queued") await this.#requeue(task);
  }

  cancel({ id }: Task): Promise<Task | undefined> {
    return this.#states.change(id, (task) => hasEnded(task) ? undefined : ended(task, { state: "cancelled" })).catch(
      rethrow,
    );
  }

  /** Deletes a task whose id nobody has. That stops its job too. */
  forget(id: string): Promise<void> {
    return this.#states.records.delete(id).catch(() => {});
  }

  /** Safe to repeat, which mends a crash between an answer and its job. */
  async #requeue(task: Task): Promise<void> {
    await (await this.#queueOf(this.lanes.get(task.lane)!)).add(jobOf(task)).catch(rethrow);
  }

  #queueOf(lane: Lane): Promise<JobQueue> {
    if (!this.#queues.has(lane)) this.#queues.set(lane, this.#inRootContext(() => this.#open(lane)));
    return this.#queues.get(lane)!;
  }

  async #open(lane: Lane): Promise<JobQueue> {
    const { pipeline, inputs, options: { maxResultBytes } } = this;
    const queue = await openQueue(pipeline.settings, lane.name);
    const shop = { pipeline, states: this.#states, inputs, maxResultBytes, stopping: this.#stopping.signal };
    if (this.#takesJobs) {
      queue.work((job) => this.#inRootContext(() => new Run(shop, lane, job).perform()), lane.concurrency);
    }
    return queue;
  }
}

function isUnanswered({ state, updatedAt }: Task): boolean {
  return state === "input_required" && Date.now() - updatedAt > QUESTION_TIMEOUT;
}

function unavailable(reason: string, seconds: number, cause?: unknown): HttpError {
  const detail = `${reason}. Try again in ${seconds} second${seconds === 1 ? "" : "s"}.`;
  return new HttpError(503, detail, { headers: { "retry-after": String(seconds) }, cause });
}

/** The backend has logged the cause. */
function outage(error: unknown): HttpError {
  return error instanceof HttpError ? error : unavailable("The tasks cannot be reached now", 1, error);
}

function rethrow(error: unknown): never {
  throw outage(error);
}

async function atMost(milliseconds: number, work: Promise<unknown>): Promise<void> {
  let timer;
  await Promise.race([work, new Promise((resolve) => timer = setTimeout(resolve, milliseconds))]);
  clearTimeout(timer);
}
