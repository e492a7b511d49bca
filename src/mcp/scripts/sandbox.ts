import loadQuickJs from "@jitl/quickjs-singlefile-mjs-release-sync/emscripten-module";
import { checkOptions, is, type Rules } from "../../util/mod.ts";
import type { Sandbox } from "../config/sandbox.ts";
import { childCommand, sourceOf } from "./command.ts";
import { createEngine } from "./engine.ts";
import { guest } from "./guest.ts";
import { Busy, Pool } from "./pool.ts";
import { type Limits, Run } from "./run.ts";

/** The options of {@linkcode sandbox}. */
export interface SandboxOptions {
  /** The milliseconds that a script may take, its calls included. The default is 10 seconds. */
  readonly timeout?: number;
  /** The memory that a script may use, from 16 MiB. The default is 64 MiB. */
  readonly memoryBytes?: number;
  /** The tool calls that a script may make. The default is 200. */
  readonly maxCalls?: number;
  /** Adds `run_script`, which may call tools that change things. */
  readonly writes?: boolean;
  /** The scripts that run at once, each in a process of its own. The default is 4. */
  readonly processes?: number;
  /** The scripts that may wait for a process, each for up to `timeout`. The default is 32. */
  readonly maxQueued?: number;
}

const MIB = 1024 * 1024;
const RULES: Rules<SandboxOptions> = {
  // A timer with a longer delay fires at once.
  timeout: is.wholeNumber(1, 2 ** 31 - 1),
  // The least and the most that this build of QuickJS takes.
  memoryBytes: is.wholeNumber(16 * MIB, 2048 * MIB),
  maxCalls: is.wholeNumber(0),
  writes: is.flag,
  processes: is.wholeNumber(1),
  maxQueued: is.wholeNumber(0),
};

/**
 * Makes the `scripts` option of `mountMcp`. Each script gets a new QuickJS, in WebAssembly, in a child process that can
 * be killed. It has no network, files or environment, and reaches the app only through tools, as its caller.
 */
export function sandbox(options: SandboxOptions = {}): Sandbox {
  checkOptions("sandbox", options, RULES);
  const { timeout = 10_000, memoryBytes = 64 * MIB, maxCalls = 200, writes = false } = options;
  const limits: Limits = {
    engine: sourceOf(createEngine),
    guest: sourceOf(guest),
    quickJs: sourceOf(loadQuickJs as never),
    timeout,
    memoryBytes,
    maxCalls,
    maxMessageBytes: 4 * MIB,
    maxLogLength: 8000,
  };
  const pool = new Pool(childCommand(), limits, options.processes ?? 4, options.maxQueued ?? 32);
  return {
    writes,
    timeout,
    maxCalls,
    run: (script) =>
      pool.lend(script.signal, (child) => new Run(child, script, limits).outcome).catch((error) => {
        if (!(error instanceof Busy)) throw error;
        return { error: "The script did not start, as too many others are running: try again in a moment", logs: [] };
      }),
    close: () => pool.close(),
  };
}
