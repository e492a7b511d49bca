/**
 * An app's command line: it serves, lists routes, checks health, and writes the description and the OpenAPI document.
 *
 * ```ts
 * import type { App } from "@oribi/oribi";
 * import { runCli } from "@oribi/oribi/cli";
 *
 * declare const app: App;
 *
 * await runCli(app);
 * ```
 *
 * @module
 */

export { type CliOptions, runCli } from "./run.ts";
