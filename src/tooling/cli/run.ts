import { type App, pipelineOf } from "../../core/mod.ts";
import {
  assignedPort,
  exitOnSignal,
  exitOnUncaught,
  SERVE_RULES,
  ServeError,
  type ServeOptions,
  type Server,
  startServer,
} from "../../runtime/mod.ts";
import { checkOptions, is, type Rules } from "../../util/mod.ts";
import { DEV_SERVER, isDevServer, joinLoop, reportListening } from "./dev-server.ts";
import { CliError, failedTo } from "./errors.ts";
import { type Flags, parseFlags, serveOptionsFor } from "./flags.ts";
import { checkHealth } from "./health.ts";
import { helpText } from "./help.ts";
import { runJobs } from "./jobs.ts";
import { listRoutes } from "./route-list.ts";
import { loadSourceTool } from "./source-tools.ts";
import { divertConsole, serveStdio, takeStandardOutput } from "./stdio.ts";

/** The options of `serve`, which flags and the environment override, and hooks around serving. */
export interface CliOptions extends ServeOptions {
  /** The default is the process's own arguments. */
  readonly args?: readonly string[];
  /** Runs once the app listens, after its URL is printed. Workers do not run it, nor does `--stdio`. */
  readonly onListen?: (url: string) => unknown;
  /** Runs in each process after the last request and before it exits: the place to close a database. */
  readonly onClose?: () => unknown;
}

const RULES: Rules<CliOptions> = { ...SERVE_RULES, args: is.texts, onListen: is.callback, onClose: is.callback };

// An app logs while it sets itself up, before it calls `runCli`, and that would be the first thing its client reads.
const restoreConsole = process.argv.some((arg) => /^--stdio(=|$)/.test(arg)) ? divertConsole() : () => {};

/**
 * Does what the command line says. Without a command it serves, resolves once the app listens, and on SIGINT or SIGTERM
 * closes and exits with status 0. After an error that nothing caught, it logs that, closes and exits with status 1.
 * A command, such as `--routes`, ends the process when it is done. With `--dev` the program is run again in a child
 * process, and `runCli` resolves only there. With `--stdio` it serves MCP on standard input and output, and the URL that
 * it resolves to is `stdio:`. With `--jobs` that is `jobs:`.
 */
export async function runCli(app: App, options: CliOptions = {}): Promise<Server> {
  restoreConsole();
  checkOptions("runCli", options, RULES);
  const { args = process.argv.slice(2), onListen, onClose, ...defaults } = options;
  try {
    const flags = parseFlags(args);
    if (flags.dev && !flags.help && !flags.version) {
      return await develop(app, flags, serveOptionsFor(flags, defaults), { onListen, onClose });
    }
    if (flags.stdio !== undefined && !flags.help && !flags.version) {
      const write = takeStandardOutput();
      if (flags.mcp !== undefined) await describe(app, flags.mcp);
      return await serveStdio(app, write, { path: flags.stdio || undefined, onClose, ...defaults });
    }
    if (flags.jobs && !flags.help && !flags.version) {
      return await runJobs(app, defaults.shutdownTimeout ?? 8000, onClose);
    }
    const status = await runCommands(app, flags, defaults);
    // The app may hold connections open that would keep the process alive.
    if (status !== undefined) process.exit(status);
    return await serveUntilSignal(app, serveOptionsFor(flags, defaults), { onListen, onClose });
  } catch (error) {
    if (!(error instanceof CliError || error instanceof ServeError)) throw error;
    console.error("%s", error.message);
    process.exit(error instanceof CliError ? error.exitStatus : 1);
  }
}

/** Gives the exit status, or nothing if the flags name no command. */
async function runCommands(app: App, flags: Flags, defaults: ServeOptions): Promise<number | undefined> {
  // A worker has the command line of its supervisor, which has written the files.
  if (flags.serve && assignedPort() !== undefined) return undefined;
  if (flags.help) return await print(helpText(app, defaults));
  if (flags.version) return await print(`${app.name} ${app.version}`);
  if (flags.routes) return await print(listRoutes(app.table));
  if (flags.health) return await print(await checkHealth(flags.health));

  if (flags.mcp !== undefined) await describe(app, flags.mcp);
  if (flags.docs) await writeDocs(app, flags.file);
  if ("server-json" in flags) {
    const file = flags["server-json"] || "server.json";
    await (await import("./server-json.ts")).writeServerJson(app, file).catch(failedTo(`write "${file}"`));
    console.error("%s", `Wrote ${file}`);
  }
  if (flags.check) return await (await loadSourceTool("check", "--check", import.meta.url)).runCheck(app);
  return !flags.serve && (flags.docs || "mcp" in flags || "server-json" in flags) ? 0 : undefined;
}

async function describe(app: App, file: string): Promise<void> {
  const { writeDescription } = await loadSourceTool("describe", "--mcp", import.meta.url);
  app.setDescription(await writeDescription(app, file || undefined).catch(failedTo("write the description")));
  // On standard error, since standard output may carry the document.
  console.error("%s", `Wrote ${file || "the description"}`);
}

async function writeDocs(app: App, file: string | undefined): Promise<void> {
  const { openApiYaml, writeOpenApi } = await import("./documents.ts");
  if (!file) return void await print((await openApiYaml(app)).trimEnd());
  await writeOpenApi(app, file).catch(failedTo(`write "${file}"`));
  if (!isDevServer()) console.error("%s", `Wrote ${file}`);
}

/** The first process becomes the loop, and each that it starts serves. */
async function develop(app: App, flags: Flags, options: ServeOptions, hooks: CliOptions): Promise<Server> {
  if (!isDevServer()) {
    const { runDevLoop } = await loadSourceTool("dev", "--dev", import.meta.url);
    // This process never serves, and must not hold what the servers need, such as a database's lock.
    await hooks.onClose?.();
    return await runDevLoop({ [DEV_SERVER]: "1" }).catch(failedTo("run --dev"));
  }
  const serving = await joinLoop(app, flags.mcp, options);
  if (flags.docs) await writeDocs(app, flags.file);
  const server = await serveUntilSignal(app, serving, hooks);
  reportListening(server.url);
  return server;
}

async function serveUntilSignal(app: App, options: ServeOptions, { onListen, onClose }: CliOptions): Promise<Server> {
  const exit = exitOnSignal(() => starting.then((server) => server.close()).then(onClose));
  const starting = startServer(app, options, exit);
  const server = await starting;
  exitOnUncaught(exit, pipelineOf(app).settings.logger);
  if (assignedPort() !== undefined) return server;

  console.log("%s", `${app.name} ${app.version} is listening on ${server.url}`);
  await onListen?.(server.url);
  return server;
}

/** Resolves to exit status 0 once stdout is flushed, since exiting sooner would truncate piped output. */
function print(text: string): Promise<0> {
  // A pipe that is closed early, as by `head`, is not an error.
  return new Promise((resolve) => process.stdout.on("error", () => resolve(0)).write(`${text}\n`, () => resolve(0)));
}
