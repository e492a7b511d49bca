import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { root, runCommand, type Runtime } from "./runtimes.ts";

interface Options {
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** Gives the URL of a server that does not print it, once its output shows that it listens. */
  ready?(output: string): string | false;
}

function launch([program, ...args]: readonly string[], { cwd = root, env }: Options) {
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, NO_COLOR: "1", SCARF_ANALYTICS: "false", ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const printed = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => printed.stdout += text);
  child.stderr.setEncoding("utf8").on("data", (text) => printed.stderr += text);
  const exited = new Promise<number | null>((resolve, reject) => child.on("close", resolve).on("error", reject));
  return { child, printed, exited };
}

/** Runs a command to its end. */
export async function run(command: readonly string[], options: Options = {}) {
  const { printed, exited } = launch(command, options);
  return { code: await exited, ...printed };
}

/** Starts a command with `PORT=0`, and waits until it prints its URL. */
export async function startCommand(command: readonly string[], options: Options = {}) {
  const { child, printed, exited } = launch(command, { ...options, env: { PORT: "0", ...options.env } });
  const output = () => printed.stdout + printed.stderr;
  const stop = () => {
    // Deno's `child.kill` reports the signal in place of the exit status.
    if (child.exitCode === null && child.signalCode === null) process.kill(child.pid!, "SIGTERM");
    return exited;
  };
  const printedUrl = () => options.ready?.(output()) || output().match(/https?:\/\/127\.0\.0\.1:\d+/)?.[0];
  await until(() => printedUrl() || child.exitCode !== null, 90_000).catch(stop);
  const url = printedUrl();
  if (!url) throw new Error(`${command.join(" ")} printed no URL:\n${output()}`);
  return { url, output, child, exited, stop };
}

/** Starts a script that serves an app. */
export function startServer(which: Runtime, script: string, options: Options & { args?: string[] } = {}) {
  return startCommand(runCommand(which, script, ...options.args ?? []), options);
}

/** Waits for a condition, and gives its value. */
export async function until<Value>(condition: () => Value | Promise<Value>, patience = 10_000): Promise<Value> {
  const deadline = Date.now() + patience;
  for (;;) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${condition}`);
    await sleep(10);
  }
}

export function freePort(): Promise<number> {
  return new Promise((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => resolve(port));
    });
  });
}

/** A new folder outside the checkout, removed after the test. */
export function tempDir(test: { after(hook: () => unknown): void }): string {
  const folder = mkdtempSync(join(tmpdir(), "oribi-test-"));
  test.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
