import { type ChildProcess, spawn } from "node:child_process";
import process from "node:process";
import type { Go, Report } from "../outline/mod.ts";
import type { Command } from "./command.ts";

/** How long a server has to end before it is killed. */
const GRACE_SECONDS = 2;

/** One run of the app, in a process of its own. */
export class ServerProcess {
  readonly #child: ChildProcess;
  #isRunning = true;
  #stopping: Promise<unknown> | undefined;
  /** Resolves to how it ended, such as "status 1". */
  readonly ended: Promise<string>;

  constructor({ args, env }: Command, onReport: (report: Report) => void) {
    const child = this.#child = spawn(process.execPath, args, { env, stdio: ["inherit", "inherit", "inherit", "ipc"] });
    child.on("message", (message) => onReport(message as Report));
    const release = guard(child);
    this.ended = new Promise<string>((resolve) => {
      child.on("exit", (status, signal) => resolve(signal ?? `status ${status}`));
      child.on("error", (error) => resolve(error.message));
    }).finally(() => {
      this.#isRunning = false;
      release();
    });
  }

  /** True once it has been asked to end. */
  get wasStopped(): boolean {
    return this.#stopping !== undefined;
  }

  send(message: Go): void {
    // It may have ended, which `ended` tells.
    this.#child.send(message, () => {});
  }

  stop(): Promise<unknown> {
    if (this.#stopping) return this.#stopping;
    this.#signal("SIGTERM");
    const timer = setTimeout(() => this.#signal("SIGKILL"), GRACE_SECONDS * 1000);
    return this.#stopping = this.ended.finally(() => clearTimeout(timer));
  }

  /** Not `child.kill`, which on Deno sends only its first signal. */
  #signal(name: "SIGTERM" | "SIGKILL"): void {
    try {
      if (this.#isRunning && this.#child.pid) process.kill(this.#child.pid, name);
    } catch {
      // It has just ended.
    }
  }
}

/**
 * Ends the child if this process dies, even one that is stuck in a loop or has not reached `runCli`. A shell waits on
 * a pipe, which the system closes at our death. Windows ends the children itself. The result calls the guard off.
 */
function guard({ pid }: ChildProcess): () => void {
  if (!pid || process.platform === "win32") return () => {};
  const script = `trap "" INT TERM HUP; read _ && exit; kill $1 || exit
    for _ in $2; do sleep 1; kill -0 $1 || exit; done; kill -9 $1`;
  const { stdin } = spawn("sh", ["-c", script, "oribi-dev-guard", String(pid), ". ".repeat(GRACE_SECONDS)], {
    stdio: ["pipe", "ignore", "ignore"],
  });
  stdin.on("error", () => {});
  return () => void stdin.end("\n");
}
