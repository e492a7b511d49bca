/**
 * Runs a route as a job that outlives its request, for HTTP and MCP callers alike.
 *
 * ```ts
 * import { Controller, createApp, Post } from "@oribi/oribi";
 * import { Background, mountTasks } from "@oribi/oribi/tasks";
 *
 * class Reports extends Controller {
 *   @Post("/") @Background() create(): string { return "Done"; }
 * }
 *
 * mountTasks(createApp({ name: "reports", version: "1.0.0", controllers: [Reports] }));
 * ```
 *
 * @module
 */

export { Background, type BackgroundDecorator, mountTasks } from "./background.ts";
export { type RunningTask, taskOf } from "./job.ts";
export type { BackgroundOptions, TasksOptions } from "./options.ts";
