/** Runs the scripts that models write. `sandbox()` of `@oribi/oribi/mcp/scripts` makes one. */
export interface Sandbox {
  /** True if the server offers `run_script`, which may call tools that change things. */
  readonly writes: boolean;
  /** The milliseconds that one script may take. */
  readonly timeout: number;
  /** The tool calls that one script may make. */
  readonly maxCalls: number;
  /** Runs a script to its end. It rejects only if the sandbox itself cannot work. */
  run(script: Script): Promise<ScriptOutcome>;
  /** Ends the processes that wait for a script, and the others once theirs is done. A later script starts a new one. */
  readonly close: () => Promise<void>;
}

/** A script, with its only way to the outside. */
export interface Script {
  /** The body of an async function. */
  readonly code: string;
  /** Stops the script. */
  readonly signal: AbortSignal;
  /**
   * Calls a tool with arguments in JSON. It gives the JSON of `{ status, headers, body }`, where `error` is a message to
   * throw. `signal` fires if the script is stopped. A rejection stops the script, and `run` rejects with it.
   */
  call(name: string, args: string, signal: AbortSignal): Promise<string>;
}

/** How a script ended. */
export interface ScriptOutcome {
  /** What it returned, as JSON. */
  readonly json?: string;
  /** Why it failed, if it did. */
  readonly error?: string;
  /** The line of its code where it failed, from 1. */
  readonly line?: number;
  /** What it wrote with `console.log`. */
  readonly logs: readonly string[];
}
