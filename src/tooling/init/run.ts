import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { projectFiles } from "./project-files.ts";
import { sourceFiles } from "./source-files.ts";

const USAGE = `Usage: init [FOLDER] [--from SOURCE]

Writes a new Oribi project into FOLDER, or here. Files that exist are kept.

  --from SOURCE  Where package.json gets Oribi: file:oribi.tgz, a git URL or a version.
                 The default is the copy that this program is part of.
  -h, --help     Show this help`;

/** Gives the exit status. */
export function runInit(args: string[]): number {
  try {
    const { values, positionals } = parseArgs({
      args,
      allowPositionals: true,
      options: { from: { type: "string" }, help: { type: "boolean", short: "h" } },
    });
    if (positionals.length > 1) throw new Error("give one folder, and quote a name that has spaces");
    if (values.help) console.log(USAGE);
    else writeProject(positionals[0] ?? ".", values.from ?? ownSource());
    return 0;
  } catch (error) {
    console.error("%s", `Cannot write the project: ${(error as Error).message}`);
    return 1;
  }
}

function writeProject(folder: string, source: string): void {
  const name = packageName(basename(resolve(folder)));
  const files = Object.entries({ ...projectFiles(name, source), ...sourceFiles(name) });
  for (const [path, text] of files) {
    console.log(
      "%s",
      createFile(join(folder, path), text) ? `Wrote ${path}` : `Kept  ${path}, which was already there`,
    );
  }
  console.log("%s", `\nNext, in ${resolve(folder)}:\n  deno install (or npm install, for a tarball)\n  deno task dev`);
}

function createFile(path: string, text: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, text, { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as { code?: string }).code === "EEXIST") return false;
    throw error;
  }
}

/** The dependency specifier for the copy of Oribi that is running: its version on JSR, or its folder on disk. */
function ownSource(): string {
  const { url } = import.meta;
  if (url.startsWith("file:")) {
    for (let folder = dirname(fileURLToPath(url)); folder !== dirname(folder); folder = dirname(folder)) {
      const manifest = join(folder, "package.json");
      if (existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).name === "@oribi/oribi") {
        return `file:${folder}`;
      }
    }
  } else {
    const version = /\/@oribi\/oribi\/(\d[^/]*)\//.exec(url)?.[1];
    if (version) return `jsr:^${version}`;
  }
  throw new Error(`${url} is in no package of Oribi, so name one with --from`);
}

function packageName(folderName: string): string {
  return folderName.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z\d]+/g)?.join("-") ?? "api";
}
