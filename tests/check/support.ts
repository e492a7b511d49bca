import { run, tempDir } from "../support/processes.ts";
import { entryPath, runCommand, runtime } from "../support/runtimes.ts";
import { linkDependencies, writeFiles } from "../describe/projects.ts";

/** A project whose imports of the package lead to this checkout. */
export function project(t) {
  const folder = tempDir(t);
  linkDependencies(folder);
  const located = (text) =>
    text.replace(/"@oribi\/oribi([\w/]*)"/g, (_whole, entry) => JSON.stringify(entryPath(`.${entry}`)));
  return {
    folder,
    write: (main) => writeFiles(folder, { "main.ts": located(main) }),
    cli: (...args) => run(runCommand(runtime, "main.ts", ...args), { cwd: folder }),
  };
}

/** Each finding as the line of source that it points to, its rule and its message. */
export function findingsOf(stdout, source) {
  return [...stdout.matchAll(/^(?:main\.ts:(\d+): )?(.*) \[([a-z-]+)\]$/gm)]
    .map(([, line, message, rule]) => ({ at: line && source.split("\n")[line - 1].trim(), rule, message }));
}
