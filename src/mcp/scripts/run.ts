import type { Script, ScriptOutcome } from "../config/sandbox.ts";
import type { Ending, Setup } from "./child.ts";
import type { SandboxProcess } from "./process.ts";

const CALLS_AT_ONCE = 8;
// How long past the timeout a child has to say where its script was, before it is killed.
const GRACE = 250;
// A process whose script took more is replaced, which gives the memory back at once.
const KEPT_MEMORY = 32 * 1024 * 1024;
const MAX_ERROR_LENGTH = 2000;

export interface Limits extends Setup {
  readonly maxCalls: number;
}

/** One script in one child: it makes the script's calls, and enforces its limits. Nothing the child says is trusted. */
export class Run {
  readonly outcome: Promise<ScriptOutcome>;
  readonly #settle = Promise.withResolvers<ScriptOutcome>();
  /** Fires when the script is stopped from outside, for the calls in flight. */
  readonly #stopping = new AbortController();
  readonly #queued: [id: string, name: string, args: string][] = [];
  readonly #logs: string[] = [];
  #calls = 0;
  #inFlight = 0;
  #returned: { json: string | undefined } | undefined;
  #failure: { error: string; line?: number } | undefined;
  #isChildDone = false;

  constructor(readonly child: SandboxProcess, readonly script: Script, readonly limits: Limits) {
    const cancel = () => this.#stop("The script was cancelled");
    let timer = setTimeout(() => {
      this.#stopping.abort(new DOMException("The script ran out of time", "TimeoutError"));
      timer = setTimeout(() => this.#stop(this.#messageFor("timeout")), GRACE);
    }, limits.timeout);
    script.signal.addEventListener("abort", cancel);
    this.outcome = this.#settle.promise.finally(() => {
      clearTimeout(timer);
      script.signal.removeEventListener("abort", cancel);
    });
    child.onMessage = (fields) => {
      try {
        if (!this.#isChildDone) this.#receive(fields ?? []);
      } catch {
        this.#stop(this.#messageFor("crash"));
      }
    };
    if (script.signal.aborted) cancel();
    else if (!child.isAlive) this.#stop(this.#messageFor("crash"));
    else child.send("run", JSON.stringify(script.code));
  }

  #receive([kind, ...fields]: string[]): void {
    const text = (at: number) => String(JSON.parse(fields[at]));
    switch (kind) {
      case "log":
        return void this.#logs.push(text(0));
      case "return":
        return void (this.#returned = { json: fields[0] });
      case "throw":
        return this.#fail(text(0), text(1));
      case "call":
        if (++this.#calls > this.limits.maxCalls) {
          this.#fail(`The script made more than ${this.limits.maxCalls} tool calls: ask for more in each, or split it`);
          this.child.kill();
          return this.#childDone();
        }
        this.#queued.push([fields[0], text(1), fields[2]]);
        return this.#startCalls();
      case "end":
        if (fields[0] !== "done" || !this.#returned) this.#fail(this.#messageFor(fields[0] as Ending), text(2));
        if (fields[0] === "crash" || Number(fields[1]) > KEPT_MEMORY) this.child.kill();
        return this.#childDone();
      default:
        throw new TypeError("The child has ended, or sent no message that is known");
    }
  }

  #startCalls(): void {
    const { signal } = this.#stopping;
    while (this.#inFlight < CALLS_AT_ONCE && this.#queued.length > 0 && !this.#failure && !signal.aborted) {
      const [id, name, args] = this.#queued.shift()!;
      this.#inFlight++;
      this.script.call(name, args, signal).then((reply) => {
        this.#inFlight--;
        if (this.#isChildDone) return this.#childDone();
        if (!signal.aborted) this.child.send("reply", id, reply.replaceAll("\t", " "));
        this.#startCalls();
      }, (error) => {
        this.#settle.reject(error);
        this.#stop("A call failed");
      });
    }
  }

  #fail(error: string, stack = ""): void {
    const line = /\bscript:(\d+)/.exec(stack)?.[1];
    const cut = error.length > MAX_ERROR_LENGTH ? `${error.slice(0, MAX_ERROR_LENGTH).toWellFormed()}…` : error;
    this.#failure ??= { error: cut, line: line === undefined ? undefined : Number(line) };
  }

  /** A script that has failed waits for its calls in flight, so that it is known which of them took effect. */
  #childDone(): void {
    this.#isChildDone = true;
    if (this.#inFlight === 0) this.#finish();
  }

  #stop(error: string): void {
    this.#fail(error);
    // A child that is done may have another script by now.
    if (!this.#isChildDone) this.child.kill();
    this.#isChildDone = true;
    this.#stopping.abort(this.script.signal.reason);
    this.#finish();
  }

  #finish(): void {
    this.#settle.resolve({ ...this.#failure ?? this.#returned, logs: this.#logs });
  }

  #messageFor(ending: Ending): string {
    const { timeout, memoryBytes, maxMessageBytes } = this.limits;
    return {
      done: "The script waits for a promise that nothing can settle",
      timeout: `The script ran for longer than the limit of ${timeout} ms`,
      memory: `The script used more than the limit of ${memoryBytes} bytes of memory`,
      stack: "The script's calls or data are nested too deeply",
      size: `A value that leaves the script is larger than the limit of ${maxMessageBytes} bytes`,
      crash: "The script's process ended unexpectedly",
    }[ending];
  }
}
