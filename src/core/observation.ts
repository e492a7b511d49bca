import { isThenable, logError, type Logger } from "../util/mod.ts";
import type { Caller } from "./caller.ts";
import type { CallOutcome, EndedCall, ObservedCall, ObservedMessage, Observer } from "./observer-types.ts";
import type { ActionInfo } from "./table.ts";

/** What a call is for. */
export type Subject =
  & Pick<ObservedCall, "kind" | "method" | "target">
  & Partial<Pick<ObservedCall, "operation" | "route" | "action" | "message">>;

/** What an observation reads of a `Context`. */
interface RequestState {
  readonly settings: { readonly observers: readonly Observer[]; readonly logger: Logger };
  readonly request: Request;
  readonly url: URL;
  readonly clientIp: string | undefined;
  readonly requestId: string | undefined;
  readonly caller: Caller | undefined;
  readonly scheme: string | undefined;
  readonly error: unknown;
}

// As nginx logs it. No response was sent, and a 500 would count as the server's fault.
const CLIENT_CLOSED_REQUEST = 499;

/** One call, and the telling of it to the app's observers. It is made only in an app that has some. */
export class Observation implements EndedCall {
  readonly kind: string;
  readonly method: string;
  readonly target: string;
  operation: string | undefined;
  route: string | undefined;
  action: ActionInfo | undefined;
  readonly message: ObservedMessage | undefined;
  readonly parent: Observation | undefined;
  readonly clientIp: string | undefined;
  readonly startTime: number = Date.now();
  traceId: string | undefined;
  traceparent: string | undefined;

  outcome!: CallOutcome;
  status!: number;
  reason: string | undefined;
  error: unknown;
  duration!: number;
  clientLeft = false;
  messages = 0;

  readonly #origin: RequestState;
  readonly #request: Request;
  readonly #url: URL | undefined;
  readonly #started = performance.now();
  /** The request that runs the route: the origin itself, or an in-process one. */
  #work: RequestState | undefined;
  #unhandled: unknown;
  #isAnswered = false;
  #hasBrokenOff = false;
  #hasArguments = false;

  /** `origin` is the context of the request that brought the call. */
  constructor(subject: Subject, origin: RequestState, parent: Observation | undefined) {
    this.kind = subject.kind;
    this.method = subject.method;
    this.target = subject.target;
    this.operation = subject.operation;
    this.route = subject.route;
    this.action = subject.action;
    this.message = subject.message;
    this.parent = parent;
    this.#origin = origin;
    // Read now, since a runtime forgets them when the client leaves.
    this.#request = parent?.request ?? origin.request;
    this.#url = parent ? parent.url : unlessMalformed(() => origin.url);
    this.clientIp = unlessMalformed(() => origin.clientIp);
    if (parent?.kind === "http" && subject.message) parent.messages++;
  }

  // These are getters so that an observer which logs or serialises the whole call writes no credential.

  get request(): Request {
    return this.#request;
  }

  get url(): URL | undefined {
    return this.#url;
  }

  get caller(): Caller | undefined {
    return this.#work?.caller ?? this.#origin.caller;
  }

  get scheme(): string | undefined {
    return this.#work?.caller ? this.#work.scheme : this.#origin.scheme;
  }

  get requestId(): string | undefined {
    return this.#work?.requestId ?? this.#origin.requestId;
  }

  /** Starts the call, and does its work exactly once, inside every observer's `around`. */
  run<Result>(work: () => Result): Result {
    this.#tell((observer) => observer.start?.(this));
    let result: Result;
    let thrown: { error: unknown } | undefined;
    this.#enter(0, () => {
      // Kept from the observers, which could swallow it.
      try {
        result = work();
      } catch (error) {
        thrown = { error };
      }
    });
    if (thrown) throw thrown.error;
    return result!;
  }

  /** Names the request that runs the call's route. */
  runsIn(context: RequestState): void {
    this.#work = context;
  }

  /** Tells of the arguments, the first time that they are given. */
  noteArguments(args: Readonly<Record<string, unknown>>, headerKeys: readonly string[] = this.#headerKeys()): void {
    if (this.#hasArguments || !this.#origin.settings.observers.some((observer) => observer.arguments)) return;
    this.#hasArguments = true;
    const shown = Object.fromEntries(Object.entries(args).filter(([key]) => !headerKeys.includes(key)));
    this.#tell((observer) => observer.arguments?.(this, shown));
  }

  /** The route has given its status. An unhandled error from now on is its stream's. */
  noteAnswer(status: number): void {
    this.status = status;
    this.#isAnswered = true;
  }

  noteClientLeft(): void {
    if (!this.outcome) this.clientLeft = true;
  }

  noteUnhandled(error: unknown): void {
    this.#unhandled = error;
    this.#hasBrokenOff = this.#isAnswered;
    this.#tell((observer) => observer.error?.(this, error));
  }

  /** Ends the call, unless it is over already. The outcome follows from the status and the error, if it is not given. */
  end(outcome?: CallOutcome): void {
    if (this.outcome) return;
    this.duration = performance.now() - this.#started;
    const hasFailed = this.status >= 500 || this.#hasBrokenOff;
    if (outcome !== "asked") this.error = this.#work?.error ?? (hasFailed ? this.#unhandled : undefined) ?? this.error;
    const isCancelled = this.clientLeft && (this.error as Error | undefined)?.name === "AbortError";
    if (isCancelled && this.status >= 500) this.status = CLIENT_CLOSED_REQUEST;
    const isRefused = this.status >= 400 || this.reason !== undefined;
    this.outcome = outcome ?? (isCancelled ? "cancelled" : hasFailed ? "failed" : isRefused ? "refused" : "ok");
    this.#tell((observer) => observer.end?.(this));
  }

  #enter(depth: number, work: () => void): void {
    const observer = this.#origin.settings.observers[depth];
    if (!observer) return work();
    let hasRun = false;
    const run = (): void => {
      if (hasRun) return;
      hasRun = true;
      this.#enter(depth + 1, work);
    };
    const hasReturned = observer.around && this.#guard(depth, () => observer.around!(this, run));
    if (hasReturned && !hasRun) this.#blame(depth, new TypeError("Expected around to call run before it returns"));
    run();
  }

  #tell(hook: (observer: Observer) => unknown): void {
    this.#origin.settings.observers.forEach((observer, at) => this.#guard(at, () => hook(observer)));
  }

  /** False if the hook threw. */
  #guard(at: number, hook: () => unknown): boolean {
    try {
      const result = hook();
      if (isThenable(result)) result.then(undefined, (error) => this.#blame(at, error));
      return true;
    } catch (error) {
      this.#blame(at, error);
      return false;
    }
  }

  #blame(at: number, error: unknown): void {
    try {
      logError(this.#origin.settings.logger, `The observer at index ${at} failed`, error);
    } catch {
      // An observer that writes to the logger fails when that does, and the request must still go on.
    }
  }

  #headerKeys(): string[] {
    return this.action?.params.filter((param) => param.in === "header").map(({ key }) => key) ?? [];
  }
}

/** The pipeline refuses such a request itself, and that is observed. */
export function unlessMalformed<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
