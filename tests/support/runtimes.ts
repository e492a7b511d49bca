import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export type Runtime = "deno" | "bun";

export const root: string = fileURLToPath(new URL("../..", import.meta.url));
export const runtime: Runtime = "bun" in process.versions ? "bun" : "deno";

// The test task names its own Deno, which need not be on the PATH.
export const denoPath: string = runtime === "deno" ? process.execPath : process.env.ORIBI_TEST_DENO ?? "deno";
export const bunPath: string = runtime === "bun" ? process.execPath : join(root, "node_modules/bun/bin/bun.exe");

/** The command that runs a script on one of the runtimes. */
export function runCommand(which: Runtime, script: string, ...args: string[]): [string, ...string[]] {
  return which === "deno" ? [denoPath, "run", "-A", script, ...args] : [bunPath, "run", script, ...args];
}

/** The file behind one of the package's entries, such as `./cli`. */
export function entryPath(entry: string): string {
  return join(root, JSON.parse(readFileSync(join(root, "package.json"), "utf8")).exports[entry]);
}
