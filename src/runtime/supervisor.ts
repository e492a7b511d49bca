import { type ChildProcess, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { type Pipeline, shutdownDelayOf } from "../core/mod.ts";
import type { Logger } from "../util/mod.ts";
import { listen } from "./listen.ts";
import { ServeError, type Server, type ServeSettings } from "./options.ts";
import { isCompiled } from "./process.ts";
import { WORKER_PORT } from "./worker.ts";

const RESTART_DELAY = 100;
const LONGEST_RESTART_DELAY = 10_000;
// How long past its own deadline a worker has before it is killed.
const EXIT_ALLOWANCE = 1000;

/** Runs this program again in each worker, and resolves once they all listen. */
export async function supervise(pipeline: Pipeline, settings: ServeSettings): Promise<Server> {
  // Workers would share a port with another program's workers unnoticed, so it is first taken outright.
  const trial = listen(pipeline, settings, "trial");
  await trial.close();

  const pool = new Pool(trial.port, pipeline.settings.logger);
  let closed: Promise<void> | undefined;
  const close = () => closed ??= pool.close(shutdownDelayOf(pipeline, true) + settings.shutdownTimeout);
  try {
    await Promise.all(Array.from({ length: settings.workers }, () => pool.start()));
  } catch (error) {
    await close();
    throw error;
  }
  return { url: trial.url, close };
}

class Pool {
  readonly #port: number;
  readonly #logger: Logger;
  readonly #arguments = ownArguments();
  readonly #workers = new Map<ChildProcess, Promise<string>>();
  readonly #restarts = new Set<ReturnType<typeof setTimeout>>();
  #closing = false;

  constructor(port: number, logger: Logger) {
    this.#port = port;
    this.#logger = logger;
  }

  /** Resolves when the new worker listens. From then on it is replaced if it ends. */
  async start(): Promise<void> {
    const worker = spawn(process.execPath, this.#arguments, {
      env: { ...process.env, [WORKER_PORT]: String(this.#port) },
      stdio: ["ignore", "inherit", "inherit", "ipc"],
    });
    const ended = new Promise<string>((resolve) => {
      worker.on("exit", (status, signal) => resolve(signal ?? `status ${status}`));
      worker.on("error", (error) => resolve(error.message));
    }).finally(() => this.#workers.delete(worker));
    this.#workers.set(worker, ended);

    const listening = new Promise<void>((resolve) => worker.once("message", () => resolve()));
    const failure = await Promise.race([listening, ended]);
    if (failure) throw new ServeError(`Cannot start a worker: it ended with ${failure}`);
    ended.then((cause) => this.#replace(`Worker ${worker.pid} ended with ${cause}`, RESTART_DELAY));
  }

  async close(timeout: number): Promise<void> {
    this.#closing = true;
    this.#restarts.forEach(clearTimeout);
    const signal = (name: "SIGTERM" | "SIGKILL") => this.#workers.forEach((_, worker) => sendSignal(worker, name));
    signal("SIGTERM");
    const timer = setTimeout(signal, Math.min(timeout + EXIT_ALLOWANCE, 2 ** 31 - 1), "SIGKILL");
    await Promise.all(this.#workers.values());
    clearTimeout(timer);
  }

  #replace(reason: string, delay: number): void {
    if (this.#closing) return;
    const timer = setTimeout(() => {
      this.#restarts.delete(timer);
      this.#logger.warn(`${reason}; starting another`);
      this.start().catch((error) => this.#replace(error.message, Math.min(delay * 2, LONGEST_RESTART_DELAY)));
    }, delay);
    this.#restarts.add(timer);
  }
}

/** Not `worker.kill`, which on Deno sends only its first signal. */
function sendSignal({ pid }: ChildProcess, name: "SIGTERM" | "SIGKILL"): void {
  try {
    if (pid) process.kill(pid, name);
  } catch {
    // It has just ended.
  }
}

/** The whole command line: `process.argv` lacks the runtime's own flags, such as permissions and the config file. */
function ownArguments(): string[] {
  const all = readFileSync("/proc/self/cmdline", "utf8").split("\0").slice(1, -1);
  const forApp = process.argv.slice(2);
  // A watching supervisor restarts its workers itself.
  const forRuntime = all.slice(0, all.length - forApp.length).filter((flag) => !/^--(watch|hot)\b/.test(flag));
  // Deno shares a port only with this flag. A compiled binary takes no flags, and has it from its build.
  if ("Deno" in globalThis && !isCompiled()) {
    forRuntime.splice(0, forRuntime[0] === "run" ? 1 : 0, "run", "--unstable-net");
  }
  return [...forRuntime, ...forApp];
}
