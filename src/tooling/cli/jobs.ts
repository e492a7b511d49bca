import { type App, pipelineOf, servicesOf } from "../../core/mod.ts";
import { exitOnSignal, exitOnUncaught, type Server, startServices, stopServices } from "../../runtime/mod.ts";
import { CliError, failedTo } from "./errors.ts";

/** Runs an app's background jobs and opens no port. It ends the process at a signal. */
export async function runJobs(app: App, timeout: number, onClose: (() => unknown) | undefined): Promise<Server> {
  const pipeline = pipelineOf(app);
  if (!servicesOf(pipeline.settings).some(({ start }) => start)) {
    throw new CliError("Cannot run jobs: the app has no @Background route", 1);
  }
  await pipeline.assertDescribed().catch(failedTo("run jobs"));
  const close = () => stopServices(pipeline, Math.min(timeout, 2 ** 31 - 1));
  const exit = exitOnSignal(() => close().then(onClose));
  await startServices(pipeline, "jobs");
  exitOnUncaught(exit, pipeline.settings.logger);
  console.log("%s", `${app.name} ${app.version} is running jobs`);
  return { url: "jobs:", close };
}
