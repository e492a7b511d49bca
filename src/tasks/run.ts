import { type Change, isRepeatable, type Pipeline, type States, StoreFull, toResponse } from "../core/mod.ts";
import { HttpError, toBytes } from "../http/mod.ts";
import { clip, logError } from "../util/mod.ts";
import type { Inputs } from "./input.ts";
import { JOB, type Job, type JobCall } from "./job.ts";
import type { Lane } from "./lanes.ts";
import {
  ended,
  type Failure,
  hasEnded,
  jobOf,
  MAY_HAVE_RUN,
  moved,
  type Progress,
  type Result,
  type Task,
} from "./task.ts";

/** What the runs of one app share. */
export interface Workshop {
  readonly pipeline: Pipeline;
  readonly states: States<Task>;
  readonly inputs: Inputs;
  readonly maxResultBytes: number;
  /** Fires when the process can wait no longer for its jobs. */
  readonly stopping: AbortSignal;
}

type Ending = (task: Task) => Change<Task> | undefined;

const PROGRESS_INTERVAL = 100;
const RETRY_DELAY = 250;
const MAX_MESSAGE = 1000;

const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const failing = (status: number, message: string): Ending => (task) =>
  ended(task, { state: "failed", failure: { status, message } });

/**
 * One delivery of a job. The queue may deliver a job twice, so the task's record decides: a run begins only by writing
 * its own name there, and nothing that it writes counts once that name is gone.
 */
export class Run {
  readonly #id: string;
  readonly #name = crypto.randomUUID();
  readonly #abort = new AbortController();
  #interruption: Ending | undefined;
  #progress: Progress | undefined;
  #isReporting = false;
  #hasAnswered = false;

  constructor(private readonly shop: Workshop, private readonly lane: Lane, private readonly job: string) {
    [this.#id] = job.split(".");
  }

  /** Never rejects. Gives true if another process is to take the job. */
  async perform(): Promise<boolean> {
    const { states, stopping, pipeline } = this.shop;
    const over = new AbortController();
    try {
      const task = await this.#persist(() => states.change(this.#id, (task) => this.#claim(task)));
      if (!task || !this.#owns(task)) return task?.state === "queued" && stopping.aborted;
      const ending = await Promise.race([this.#stopped(over.signal), this.#work(task)]);
      const last = await this.#end(ending).catch((error) => {
        if (error instanceof StoreFull) {
          return this.#end(failing(503, "The task ran, but there is no room to keep its result"));
        }
        throw error;
      });
      return last?.state === "queued" && jobOf(last) === this.job;
    } catch (error) {
      logError(pipeline.settings.logger, `Cannot record the state of a job of ${this.lane.name}`, error);
      return true;
    } finally {
      over.abort();
    }
  }

  get #attempts(): number {
    return this.lane.attempts ?? (this.lane.actions.every(isRepeatable) ? 3 : 1);
  }

  #owns({ state, run }: Task): boolean {
    return state === "working" && run === this.#name;
  }

  #claim(task: Task): Change<Task> | undefined {
    if (jobOf(task) !== this.job || hasEnded(task) || task.state === "input_required" || this.#owns(task)) {
      return undefined;
    }
    if (task.state === "working" && task.attempt >= this.#attempts) {
      return failing(503, `The task's process stopped. ${MAY_HAVE_RUN}`)(task);
    }
    if (!this.shop.stopping.aborted) {
      return moved(task, { state: "working", run: this.#name, attempt: task.attempt + 1 });
    }
    // Without a backend, no other process will ever run it.
    return this.shop.pipeline.settings.backend
      ? moved(task, { state: "queued" })
      : failing(503, "The server closed before the task began")(task);
  }

  #end(ending: Ending): Promise<Task | undefined> {
    const edit: Ending = (task) => this.#owns(task) ? ending({ ...task, progress: this.#progress }) : undefined;
    return this.#persist(() => this.shop.states.change(this.#id, edit));
  }

  /** Tries until the backend is back, since giving up would lose a result. */
  async #persist<Value>(step: () => Promise<Value>): Promise<Value> {
    while (true) {
      try {
        return await step();
      } catch (error) {
        if (error instanceof StoreFull || this.shop.stopping.aborted) throw error;
        await sleep(RETRY_DELAY);
      }
    }
  }

  /** Resolves at a cancellation, the timeout or the end of the process, and then fires the route's signal. */
  #stopped(over: AbortSignal): Promise<Ending> {
    const { states, stopping, pipeline } = this.shop;
    return new Promise((resolve) => {
      const stop = (ending: Ending, reason?: unknown): void => {
        resolve(ending);
        this.#abort.abort(reason);
      };
      const late = `The task took longer than its limit of ${this.lane.timeout} ms. ${MAY_HAVE_RUN}`;
      const timer = setTimeout(
        () => stop(failing(503, late), new DOMException(late, "TimeoutError")),
        this.lane.timeout,
      );
      const handBack: Ending = (task) => moved(task, { state: "queued", attempt: task.attempt - 1 });
      const mayRepeat = this.#attempts > 1 && pipeline.settings.backend;
      const close = () => stop(mayRepeat ? handBack : failing(503, `The task's process closed. ${MAY_HAVE_RUN}`));
      if (stopping.aborted) close();
      stopping.addEventListener("abort", close);
      over.addEventListener("abort", () => (clearTimeout(timer), stopping.removeEventListener("abort", close)));
      (async () => {
        for await (const task of states.follow(this.#id, over)) if (!this.#owns(task)) break;
        if (!over.aborted && !this.#hasAnswered) stop(() => undefined);
      })();
    });
  }

  async #work(task: Task): Promise<Ending> {
    const { pipeline, states, inputs } = this.shop;
    try {
      const text = await this.#persist(() => states.records.read(this.#id, "input"));
      if (text === undefined) return () => undefined;
      const { signal } = this.#abort;
      const call: JobCall = {
        ...await inputs.restore(text, this.lane),
        signal: () => signal,
        skipped: true,
        [JOB]: this.#jobFor(task),
      };
      const result = await this.#read(toResponse(await pipeline.call(call)), call);
      const failure: Failure | undefined = result.status === 500
        ? { status: 500, message: "The task failed with an error" }
        : undefined;
      return this.#interruption ??
        ((task) => ended(task, { state: failure ? "failed" : "completed", failure }, result));
    } catch (error) {
      if (error instanceof HttpError) return this.#interruption ?? failing(error.status, error.message);
      if (!this.#abort.signal.aborted) {
        logError(pipeline.settings.logger, `Unhandled error in a job of ${this.lane.name}`, error);
      }
      return failing(500, `The task failed with an error. ${MAY_HAVE_RUN}`);
    } finally {
      this.#hasAnswered = true;
    }
  }

  async #read(response: Response, { skipped }: JobCall): Promise<Result> {
    const { maxResultBytes: limit, pipeline: { settings: { logger } } } = this.shop;
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let size = 0;
    const sink = new WritableStream<Uint8Array<ArrayBuffer> | string>({
      write(chunk): void {
        const bytes = toBytes(chunk) as Uint8Array<ArrayBuffer>;
        if ((size += bytes.length) <= limit) return void chunks.push(bytes);
        throw new HttpError(
          500,
          `The task ran, but its result is larger than the limit of ${limit} bytes (maxResultBytes)`,
        );
      },
    });
    await response.body?.pipeTo(sink, { signal: this.#abort.signal });
    if (response.headers.has("set-cookie")) {
      logger.warn(`Dropped a cookie that ${this.lane.name} set: a task stores no credential`);
    }
    const headers = [...response.headers].filter(([name]) => name !== "set-cookie");
    return { status: response.status, headers, body: (await new Blob(chunks).bytes()).toBase64(), skipped };
  }

  #jobFor({ id, attempt, origin, answers }: Task): Job {
    return {
      id,
      attempt,
      origin,
      answers,
      signal: this.#abort.signal,
      progress: (done, total, message) => {
        if (!Number.isFinite(done)) return;
        this.#progress = {
          done,
          total: Number.isFinite(total) ? total : undefined,
          message: message && clip(message, MAX_MESSAGE),
        };
        if (!this.#isReporting) this.#report();
      },
      interrupt: (outcome) => {
        this.#interruption ??= (task) =>
          "failure" in outcome
            ? ended(task, { state: "failed", ...outcome })
            : moved(task, { state: "input_required", ...outcome, attempt: task.attempt - 1 });
      },
    };
  }

  /** Writes the latest progress, at most once in an interval. One that is lost in an outage does no harm. */
  async #report(): Promise<void> {
    this.#isReporting = true;
    for (let written; written !== this.#progress && !this.#hasAnswered; await sleep(PROGRESS_INTERVAL)) {
      const progress = written = this.#progress;
      await this.shop.states.change(this.#id, (task) => this.#owns(task) ? moved(task, { progress }) : undefined).catch(
        () => {},
      );
    }
    this.#isReporting = false;
  }
}
