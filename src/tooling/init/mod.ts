/**
 * Writes a new project, and never overwrites a file.
 *
 * ```sh
 * deno run -A jsr:@oribi/oribi/init my-api
 * ```
 *
 * @module
 */

import process from "node:process";
import { runInit } from "./run.ts";

if (import.meta.main) process.exitCode = runInit(process.argv.slice(2));
