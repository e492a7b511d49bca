import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { parseEnv } from "node:util";

/** How to run this program again. */
export interface Command {
  /** The arguments of the runtime: its own flags, such as permissions, then the main file and the app's flags. */
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The files from which the runtime fills the environment, whether or not they exist. */
  readonly envFiles: readonly string[];
}

export function ownCommand(): Command {
  const [, main, ...forApp] = process.argv;
  const isBun = "Bun" in globalThis;
  const forRuntime = isBun ? [...process.execArgv, main] : denoArguments(forApp);
  const named = forRuntime.flatMap((flag, at) => {
    const [, isFlag, file] = /^(--env(?:-file)?)(?:=(.+))?$/.exec(flag) ?? [];
    return isFlag ? file ?? (isBun ? forRuntime[at + 1] : ".env") : [];
  });
  const mode = process.env.NODE_ENV || "development";
  const usual = isBun ? [".env", `.env.${mode}`, ".env.local", `.env.${mode}.local`] : [];
  const envFiles = (named.length > 0 ? named : usual).map((file) => resolve(file));
  return {
    // The loop does the restarting.
    args: [...forRuntime.filter((flag) => !/^--(watch|hot)\b/.test(flag)), ...forApp],
    env: without(envFiles),
    envFiles,
  };
}

/** The environment without what came from these files. An inherited value would hide an edit to one. */
function without(envFiles: readonly string[]): Command["env"] {
  const env = { ...process.env };
  for (const file of envFiles) {
    let text = "";
    try {
      text = readFileSync(file, "utf8");
    } catch {
      // The runtime could not read it either.
    }
    for (const [name, value] of Object.entries(parseEnv(text))) if (env[name] === value) delete env[name];
  }
  return env;
}

/** All before the app's own flags. Deno does not tell a program of these, so the system is asked. */
function denoArguments(forApp: readonly string[]): string[] {
  const ask = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: "utf8" });
  if (process.platform === "linux") {
    // Deno itself opens /proc only for a program that has every permission.
    return ask("cat", `/proc/${process.pid}/cmdline`).split("\0").slice(1, -1 - forApp.length);
  }
  if (process.platform === "win32") {
    const query = `(Get-CimInstance Win32_Process -Filter "ProcessId=${process.pid}").CommandLine`;
    const words = ask("powershell", "-NoProfile", "-Command", query).match(/(?:"[^"]*"|[^\s"])+/g)!;
    return words.slice(1, words.length - forApp.length).map((word) => word.replaceAll('"', ""));
  }
  // `ps` joins the arguments with spaces, so the pieces of a path that has some are put together again.
  const line = ask("ps", "-ww", "-o", "args=", "-p", String(process.pid)).trim();
  const words = line.slice(0, line.length - forApp.join(" ").length).trim().replace(process.execPath, "deno").split(
    " ",
  );
  const main = words.findIndex((_, at) => resolve(words.slice(at).join(" ")) === process.argv[1]);
  return main < 0 ? words.slice(1) : [...words.slice(1, main), process.argv[1]];
}
