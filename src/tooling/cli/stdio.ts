import { Console } from "node:console";
import { type App, pipelineOf } from "../../core/mod.ts";
import { exitOnSignal, exitOnUncaught, type Server, startServices, stopServices } from "../../runtime/mod.ts";
import { failedTo } from "./errors.ts";

export interface StdioCommand {
  /** The path of the MCP server, if it is not the global one. */
  readonly path?: string | undefined;
  readonly shutdownTimeout?: number;
  readonly onClose?: (() => unknown) | undefined;
}

export type Write = (text: string) => Promise<void>;

const PRINTING = ["log", "info", "debug", "dir", "dirxml", "table", "group", "groupCollapsed", "groupEnd"] as const;
const MEASURING = ["count", "countReset", "time", "timeLog", "timeEnd", "trace"] as const;
// A timer fires at once if its delay is any longer.
const LONGEST_DELAY = 2 ** 31 - 1;

/** Sends what `console` prints to standard error, and gives the function that undoes that. */
export function divertConsole(): () => void {
  const diverted = new Console(process.stderr);
  const undos = [...PRINTING, ...MEASURING].map((name) => {
    const usual = console[name];
    const replacement = diverted[name].bind(diverted);
    Object.assign(console, { [name]: replacement });
    return () => console[name] === replacement && Object.assign(console, { [name]: usual });
  });
  return () => undos.forEach((undo) => undo());
}

/** Sends all that the program prints to standard error from now on, and gives the one way left to standard output. */
export function takeStandardOutput(): Write {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  divertConsole();
  stdout.write = stderr.write.bind(stderr);
  // The write that failed is told of the error. A client that does not read the logs may close their pipe.
  for (const stream of [stdout, stderr]) stream.on("error", () => {});
  return (text) => new Promise((resolve, reject) => write(text, (error) => error ? reject(error) : resolve()));
}

/** Serves an app's MCP server on standard input and output, and ends the process with the input or at a signal. */
export async function serveStdio(app: App, write: Write, command: StdioCommand = {}): Promise<Server> {
  const { path, shutdownTimeout = 8000, onClose } = command;
  const pipeline = pipelineOf(app);
  const { mountedServers, StdioTransport } = await import("../../mcp/mod.ts");
  const timeout = Math.min(shutdownTimeout, LONGEST_DELAY);
  const transport = await pipeline.assertDescribed().then(() => startServices(pipeline, "server")).then(() =>
    new StdioTransport(mountedServers(app), {
      input: process.stdin,
      write,
      environment: process.env,
      path,
      shutdownTimeout: timeout,
    })
  ).catch(failedTo("serve MCP on stdio"));
  const close = () => transport.close().then(() => stopServices(pipeline, timeout));
  const exit = exitOnSignal(() => close().then(onClose));
  exitOnUncaught(exit, pipeline.settings.logger);
  transport.ended.then(() => exit());
  console.error("%s", `${app.name} ${app.version} is serving MCP on standard input and output`);
  return { url: "stdio:", close };
}
