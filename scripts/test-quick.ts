// Runs the tests that stay in one process, under Bun. It finds them by their imports, so there is no list to keep.
// Arguments name the files or folders to choose from.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import process from "node:process";
import { run } from "../tests/support/processes.ts";
import { bunPath, root } from "../tests/support/runtimes.ts";

/** Imports that start a child process, a browser or the compiler. They count in a test and in the helpers it imports. */
const SLOW_IMPORT =
  /\b(run|startCommand|startServer|launchBrowser)\b.* from "\..*support\/|"(typescript|@oribi\/oribi\/describe)"/s;
/** These count only in the test itself, since a helper that can start Redis also serves tests that do not. */
const SLOW_IN_TEST = /"node:child_process"|support\/programs\.ts"/;

const importsOf = (file: string): string[] => readFileSync(file, "utf8").match(/^import [^;]*;/gm) ?? [];

function isQuick(test: string): boolean {
  if (importsOf(test).some((statement) => SLOW_IN_TEST.test(statement))) return false;
  const files = new Set([test]);
  for (const file of files) {
    for (const statement of importsOf(file)) {
      if (SLOW_IMPORT.test(statement)) return false;
      const specifier = /"(\.[^"]+\.ts)"/.exec(statement)?.[1];
      const helper = specifier && join(dirname(file), specifier);
      if (helper && existsSync(helper)) files.add(helper);
    }
  }
  return true;
}

const chosen = process.argv.slice(2).map((path) => resolve(root, path));
const tests = readdirSync(join(root, "tests"), { recursive: true, encoding: "utf8" })
  .map((path) => join(root, "tests", path))
  .filter((path) => path.endsWith(".test.ts") && (chosen.length === 0 || chosen.some((one) => path.startsWith(one))))
  .filter(isQuick);
if (tests.length === 0) throw new Error(`Cannot find an in-process test in ${chosen.join(", ")}`);

// A process for each folder, the largest first. One for each file would spend most of its time on imports, and one for
// all would let the formats that Elysia registers with TypeBox into the other tests.
const folders = [...Map.groupBy(tests, dirname).values()].sort((one, other) => other.length - one.length);

async function work(): Promise<void> {
  for (let files; (files = folders.shift());) {
    const { code, stderr } = await run([bunPath, "test", "--timeout=60000", "--only-failures", ...files]);
    const passed = /^ *(\d+) pass$/m.exec(stderr)?.[1];
    console.log("%s", code === 0 ? `${relative(root, dirname(files[0]))}: ${passed} passed` : stderr);
    if (code !== 0) process.exitCode = 1;
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, work));
console.log(process.exitCode ? "\nSome tests failed" : `\nAll ${tests.length} files passed`);
