import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { child } from "./child.ts";

declare const Deno: { readonly build: { readonly standalone: boolean } };

/** How to start a child. Its environment has nothing of the server's. */
export interface Command {
  readonly file: string;
  readonly args: string[];
  readonly env: Record<string, string>;
}

export function childCommand(): Command {
  const program = `/* Oribi's script sandbox */ await ${sourceOf(child)}()`;
  if ("Bun" in globalThis) {
    // Bun would read `.env` and `bunfig.toml` by itself. The variable makes a compiled app act as plain Bun.
    const args = ["--no-env-file", `--config=${devNull}`, "--no-install", "--eval", program];
    return { file: process.execPath, args, env: { TZ: "UTC", BUN_BE_BUN: "1" } };
  }
  // Not `deno eval`, which has every permission.
  const flags = ["--no-prompt", "--no-config", "--no-lock", "--no-npm", "--no-remote", "--no-code-cache"];
  const args = ["run", ...flags, `data:text/javascript;base64,${new TextEncoder().encode(program).toBase64()}`];
  const file = Deno.build.standalone ? installedDeno() : process.execPath;
  return { file, args, env: { TZ: "UTC", DENO_NO_UPDATE_CHECK: "1" } };
}

/** A function as an expression that works in another process. */
export function sourceOf(code: (...values: never[]) => unknown): string {
  // A bundler that keeps names wraps functions in a helper of its own, which the other process lacks.
  const helper = /(?<![\w$])([\w$]+)\(\s*\(\)\s*=>/.exec(String(() => ({ named: () => {} })))?.[1];
  return helper ? `((${helper}) => ${code})((named) => named)` : `(${code})`;
}

/** A compiled app can run only itself, with the permissions that it was built with. */
function installedDeno(): string {
  const name = process.platform === "win32" ? "deno.exe" : "deno";
  const found = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute).map((it) => join(it, name)).find((it) =>
    existsSync(it)
  );
  if (found) return found;
  throw new Error('Cannot run scripts from a "deno compile" binary alone: put deno on the PATH, for their sandbox');
}
