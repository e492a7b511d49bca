import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { Setup } from "./child.ts";
import type { Command } from "./command.ts";

const START_TIMEOUT = 30_000;
const MAX_STDERR = 2000;

/** The server's end of one child process. */
export class SandboxProcess {
  /** Resolves once it can take a script, and rejects if it cannot start. */
  readonly ready: Promise<void>;
  /** Resolves once it has ended. */
  readonly ended: Promise<void>;
  /** False once it has ended, or been told to. */
  isAlive = true;
  /** Gets the fields of each message, and `undefined` if the process ends. */
  onMessage: ((fields: string[] | undefined) => void) | undefined;
  readonly #child: ChildProcess;

  constructor({ file, args, env }: Command, setup: Setup) {
    // In a group of its own, so that Ctrl-C leaves a closing server time to finish its scripts.
    const child = this.#child = spawn(file, args, { env, cwd: "/", detached: process.platform !== "win32" });
    let stderr = "";
    child.stderr.setEncoding("utf8").on("data", (text) => stderr = (stderr + text).slice(-MAX_STDERR));
    // Writing to a process that has ended fails, and its end is reported below.
    child.stdin.on("error", () => {});
    this.ended = new Promise<void>((resolve) => {
      child.on("close", () => resolve()).on("error", (error) => resolve(void (stderr = error.message)));
    }).then(() => {
      this.isAlive = false;
      this.onMessage?.(undefined);
    });

    let partial = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop()!;
      if (partial.length > setup.maxMessageBytes) this.kill();
      for (const line of lines) this.onMessage?.(line.split("\t"));
    });

    const timer = setTimeout(() => this.kill(), START_TIMEOUT);
    this.ready = new Promise<void>((resolve, reject) => {
      this.onMessage = (fields) =>
        fields ? resolve() : reject(new Error(`Cannot start the process for scripts: ${stderr.trim() || "it ended"}`));
    }).finally(() => clearTimeout(timer));
    this.send(JSON.stringify(setup));
  }

  send(...fields: string[]): void {
    if (this.isAlive) this.#child.stdin!.write(`${fields.join("\t")}\n`);
  }

  /** An idle child must not keep the server's process from ending. */
  keepsParentAlive(does: boolean): void {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, ...[stdin, stdout, stderr] as Socket[]]) handle[does ? "ref" : "unref"]?.();
  }

  kill(): void {
    if (!this.isAlive) return;
    this.isAlive = false;
    this.keepsParentAlive(true);
    this.#child.kill("SIGKILL");
  }
}
