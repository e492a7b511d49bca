import { parseArgs } from "node:util";
import type { ServeOptions } from "../../runtime/mod.ts";
import { CliError, UsageError } from "./errors.ts";

const FLAGS = {
  bind: { type: "string", short: "b" },
  port: { type: "string", short: "p" },
  workers: { type: "string", short: "w" },
  routes: { type: "boolean", short: "r" },
  health: { type: "string", short: "c" },
  docs: { type: "boolean" },
  file: { type: "string" },
  mcp: { type: "string" },
  "server-json": { type: "string" },
  stdio: { type: "string" },
  jobs: { type: "boolean" },
  check: { type: "boolean" },
  serve: { type: "boolean" },
  dev: { type: "boolean" },
  version: { type: "boolean", short: "v" },
  help: { type: "boolean", short: "h" },
} as const;

/** These are empty when they are given without a value. */
const VALUE_IS_OPTIONAL = ["--mcp", "--server-json", "--stdio"];

export type Flags = {
  readonly [Name in keyof typeof FLAGS]?: (typeof FLAGS)[Name]["type"] extends "string" ? string : boolean;
};

export function parseFlags(given: readonly string[]): Flags {
  // Some task runners pass on the `--` that separates their own flags, and `parseArgs` has no optional values.
  const args = given.filter((arg) => arg !== "--")
    .map((arg, at, all) => VALUE_IS_OPTIONAL.includes(arg) && (all[at + 1] ?? "-").startsWith("-") ? `${arg}=` : arg);
  const { values, tokens } = parseArgs({ args, options: FLAGS, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind === "positional") throw new UsageError(`Cannot use "${token.value}": it belongs to no flag`);
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue } = token;
    if (!Object.hasOwn(FLAGS, name)) throw new UsageError(`Cannot use "${rawName}": there is no such flag`);
    if (FLAGS[name as keyof Flags].type === "boolean") {
      if (value !== undefined) throw new UsageError(`Cannot use "${rawName}": it takes no value`);
    } else if (!VALUE_IS_OPTIONAL.includes(rawName) && (!value || (!inlineValue && value.startsWith("-")))) {
      throw new UsageError(`Cannot use "${rawName}": it needs a value`);
    }
  }
  if (values.file && !values.docs) throw new UsageError(`Cannot use "--file": it goes with --docs`);
  if (values.serve && values.check) throw new UsageError(`Cannot use "--serve": it goes with --mcp or --docs`);
  if (values.dev) checkDevFlags(values as Flags);
  if (values.stdio !== undefined) checkStdioFlags(values as Flags);
  const besideJobs = values.jobs && Object.keys(values).find((name) => !["jobs", "help", "version"].includes(name));
  if (besideJobs) {
    throw new UsageError(`Cannot use "--${besideJobs}" with --jobs: it opens no port, and only runs jobs`);
  }
  return values as Flags;
}

function checkDevFlags(flags: Flags): void {
  const command = (["routes", "health", "check", "server-json"] as const).find((name) => name in flags);
  if (command) throw new UsageError(`Cannot use "--${command}" with --dev: run it on its own`);
  if (flags.docs && !flags.file) throw new UsageError(`Cannot use "--docs" with --dev: it needs --file there`);
  if (Number(flags.workers) > 1) throw new UsageError(`Cannot use "--workers" with --dev: it serves from one process`);
}

function checkStdioFlags(flags: Flags): void {
  const other = Object.keys(flags).find((name) => !["stdio", "mcp", "help", "version"].includes(name));
  if (other) throw new UsageError(`Cannot use "--${other}" with --stdio: only --mcp goes with it`);
}

/** Flags override environment variables, which override the options given to `runCli`. */
export function serveOptionsFor(flags: Flags, defaults: ServeOptions): ServeOptions {
  const fromEnvironment = (name: string) => process.env[name]?.trim() || undefined;
  const port = wholeNumber(flags.port ?? fromEnvironment("PORT"), flags.port ? "--port" : "PORT", 0, 65535);
  return {
    ...defaults,
    hostname: flags.bind ?? fromEnvironment("HOST") ?? defaults.hostname,
    port: port ?? defaults.port,
    workers: wholeNumber(flags.workers, "--workers", 1) ?? defaults.workers,
  };
}

function wholeNumber(text: string | undefined, source: string, min: number, max = Infinity): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  const range = `from ${min}${max === Infinity ? "" : ` to ${max}`}`;
  throw new CliError(`Cannot use ${JSON.stringify(text)} as ${source}: give a whole number ${range}`, 2);
}
