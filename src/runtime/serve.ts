import { type App, hasSharedState, type Pipeline, pipelineOf } from "../core/mod.ts";
import { listen } from "./listen.ts";
import { resolveServeOptions, ServeError, type ServeOptions, type Server, type ServeSettings } from "./options.ts";
import { type Exit, exitOnSignal } from "./process.ts";
import { checkServices, startServices } from "./services.ts";
import { assignedPort, work } from "./worker.ts";

/** Starts to serve an app, and resolves once it accepts connections. It installs no signal handlers: `runCli` does. */
export function serve(app: App, options: ServeOptions = {}): Promise<Server> {
  return startServer(app, options);
}

/** A worker ends its own process: through `exit`, if the caller has one. */
export async function startServer(app: App, options: ServeOptions, exit?: Exit): Promise<Server> {
  const pipeline = pipelineOf(app);
  const settings = resolveServeOptions(options);
  if (pipeline.settings.strict) {
    await pipeline.assertDescribed().catch((cause) => {
      throw new ServeError(cause.message, { cause });
    });
  }
  checkServices(pipeline, settings.workers === 1 ? "server" : "workers");
  if (settings.workers === 1) return await listenAndStart(pipeline, settings);

  const port = assignedPort();
  if (port !== undefined) {
    const server = await listenAndStart(pipeline, { ...settings, port }, "worker");
    work(exit ?? exitOnSignal(server.close));
    return server;
  }
  const { logger, backend } = pipeline.settings;
  if (process.platform !== "linux") {
    logger.warn("Serving from one process: only Linux spreads a port's connections over workers");
    return await listenAndStart(pipeline, settings);
  }
  if (!backend && hasSharedState(pipeline.settings)) {
    logger.warn(
      `Each of the ${settings.workers} workers counts rate limits by itself, so a client gets up to ` +
        `${settings.workers} times its limit: share them with createApp({ backend: redisBackend(client) })`,
    );
  }
  return await (await import("./supervisor.ts")).supervise(pipeline, settings);
}

/** The port comes first, so that a process which cannot have it takes no job. */
async function listenAndStart(pipeline: Pipeline, settings: ServeSettings, role?: "worker"): Promise<Server> {
  const server = listen(pipeline, settings, role);
  await startServices(pipeline, "server").catch(async (error) => {
    await server.close().catch(() => {});
    throw error;
  });
  return server;
}
