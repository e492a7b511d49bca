import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { linkDependencies, writeFiles } from "../describe/projects.ts";
import { tempDir, until } from "../support/processes.ts";
import { entryPath } from "../support/runtimes.ts";

export const PATIENCE = 40_000;

/** A project whose imports of the package lead to this checkout. */
export function project(t, files) {
  const folder = tempDir(t);
  linkDependencies(folder);
  const located = (text) =>
    text.replace(/"@oribi\/oribi([\w/]*)"/g, (_whole, entry) => JSON.stringify(entryPath(`.${entry}`)));
  const write = (files) =>
    writeFiles(folder, Object.fromEntries(Object.entries(files).map(([path, text]) => [path, located(text)])));
  write(files);
  return { folder, write };
}

/** Starts a loop in a process group of its own, as a shell does. */
export function startLoop(t, [program, ...args], cwd, env = {}) {
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, NO_COLOR: "1", PORT: "0", ...env },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => output += text);
  const exited = new Promise((resolve) => child.on("exit", (code, signal) => resolve(signal ?? code)));
  const processes = () => groupOf(child.pid);
  t.after(() => processes().length > 0 && process.kill(-child.pid, "SIGKILL"));

  /** Makes a change, and waits until what is printed from then on matches. */
  async function printed(pattern, change = undefined) {
    const from = change ? output.length : 0;
    await change?.();
    return await until(() => pattern.exec(output.slice(from)), PATIENCE).catch(() => {
      throw new Error(`The loop did not print ${pattern}:\n${output.slice(from)}`);
    });
  }
  const serving = async (change = undefined) => (await printed(/listening on (\S+)\n/, change))[1];
  return { pid: child.pid, output: () => output, exited, processes, printed, serving };
}

/** The processes of a group that have not ended. */
function groupOf(leader) {
  return readdirSync("/proc").filter((name) => /^\d+$/.test(name)).filter((pid) => {
    try {
      const [state, _parent, group] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
      return state !== "Z" && Number(group) === leader;
    } catch {
      return false;
    }
  });
}
