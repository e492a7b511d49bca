import { type App, pipelineOf } from "../../core/mod.ts";
import type { ServeOptions } from "../../runtime/mod.ts";
import { type Go, outlineOf, type Report } from "../outline/mod.ts";

/** Tells a process that the loop behind `--dev` has started it. */
export const DEV_SERVER = "ORIBI_DEV_SERVER";

/** A restart waits no longer for requests. */
const SHUTDOWN_MS = 500;

/** Programs that the server runs inherit the variable, but not its channel. */
export function isDevServer(): boolean {
  return process.send !== undefined && process.env[DEV_SERVER] !== undefined;
}

/** Has the loop describe the app, and gives the options to serve it with. `file` is where to save the description. */
export async function joinLoop(app: App, file: string | undefined, options: ServeOptions): Promise<ServeOptions> {
  const source = pipelineOf(app).settings.descriptionSource;
  const isFile = (typeof source === "string" || source instanceof URL) && !/^https?:/.test(String(source));
  // Routes from `fromElysia` have no controller source to read, and come with their own description.
  const isBridged = app.table.routes.some(({ meta }) => meta.elysia);
  const { description, port } = await new Promise<Go>((resolve) => {
    process.once("message", resolve);
    report({
      dev: "made",
      outline: isBridged ? undefined : outlineOf(app),
      file: file || (isFile ? String(source) : undefined),
    });
  });
  if (description) app.setDescription(description);
  return {
    ...options,
    // A free port is chosen once, and then kept.
    port: options.port === 0 ? port ?? 0 : options.port,
    workers: 1,
    shutdownTimeout: Math.min(options.shutdownTimeout ?? Infinity, SHUTDOWN_MS),
  };
}

export function reportListening(url: string): void {
  report({ dev: "listening", port: Number(url.split(":").at(-1)) });
}

function report(message: Report): void {
  process.send!(message, (error: Error | null) => error && process.exit(1));
}
