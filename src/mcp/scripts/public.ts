/**
 * Lets a model join, filter and total the results of many tools in one call, by writing a script.
 *
 * ```ts ignore
 * mountMcp(app, { scripts: sandbox({ timeout: 10_000 }) });
 * ```
 *
 * @module
 */

export type { Sandbox, Script, ScriptOutcome } from "../config/sandbox.ts";
export { sandbox, type SandboxOptions } from "./sandbox.ts";
