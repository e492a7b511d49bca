import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { run } from "../support/processes.ts";
import { denoPath, root, runCommand, runtime } from "../support/runtimes.ts";
import { manual, type Page, tokensOf } from "./pages.ts";

/** A block marked `ts ignore` is left out. One marked as in `json file=data.json` can be imported within its page. */
function writeSamples(page: Page, folder: string): string[] {
  const write = (name: string, content: string) => {
    const file = join(folder, page.path, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  };
  return tokensOf(page).filter(({ type }) => type === "fence").flatMap(({ info, content, map }) => {
    const fence = map![0] + 1;
    // The padding gives each line its number in the page.
    const padded = "\n".repeat(fence) + content;
    const name = /file=(\S+)/.exec(info)?.[1];
    if (name) write(name, padded);
    if (!/^(ts|typescript)\b(?!.*\signore\b)/.test(info)) return [];
    return write(join(dirname(name ?? ""), `sample-${fence}.ts`), `${padded}export {};\n`);
  });
}

/** The compiler's complaints about the samples of these pages, by page and line. */
async function complaintsAbout(pages: readonly Page[]): Promise<string> {
  // Inside the package, so that its name resolves to the source and the samples see its dependencies.
  const folder = mkdtempSync(join(root, "tests/docs/.samples-"));
  try {
    writeFileSync(join(folder, ".gitignore"), "*\n");
    const files = pages.flatMap((page) => writeSamples(page, folder));
    if (files.length === 0) return "";
    const { code, stderr } = await run([denoPath, "check", "--quiet", ...files]);
    return code === 0 ? "" : stderr.replace(/\S*\/\.samples-\w+\/(\S+?\.(?:md|txt))\/\S*?\.ts(?=:\d)/g, "$1") ||
      `deno check ended with ${code}`;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

test("the manual's TypeScript samples compile against the package", async () => {
  const complaints = await complaintsAbout(manual());
  assert.ok(complaints === "", `\n${complaints}`);
});

// These would reach a server or a fixed port, or use a value that they only declare.
const NEEDS_MORE =
  /^(declare|export default) |\b(serve|listen|connect|createClient|fetch)\(|fromOpenApi\("|node:test|from "\.\//m;

test("the samples that stand alone also run", { timeout: 240_000 }, async (t) => {
  const folder = mkdtempSync(join(root, "tests/docs/.samples-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  writeFileSync(join(folder, ".gitignore"), "*\n");
  const files = manual().flatMap((page) => writeSamples(page, folder))
    .filter((file) => !NEEDS_MORE.test(readFileSync(file, "utf8")));
  const failures = [];
  for (const file of files) {
    // With this flag, an app that would serve lists its routes and ends.
    const env = { SESSION_SECRET: "s".repeat(40), JWT_SECRET: "s".repeat(40) };
    const { code, stderr } = await run(runCommand(runtime, file, "--routes"), { cwd: dirname(file), env });
    if (code !== 0) failures.push(`${file.slice(folder.length)}: ${stderr.slice(-400)}`);
  }
  assert.ok(process.env.PAGES || files.length > 40, `Only ${files.length} ran`);
  assert.deepEqual(failures, []);
});

test("a sample that does not compile is reported by page and line", { skip: Boolean(process.env.PAGES) }, async () => {
  const lines = [
    "```ts file=count.ts",
    "export const count = 1;",
    "```",
    "```ts ignore",
    "a fragment",
    "```",
    "```ts",
    'import { count } from "./count.ts";',
    "const text: string = count;",
    "```",
  ];
  const complaints = await complaintsAbout([{ path: "docs/wrong.md", text: lines.join("\n") }]);
  assert.deepEqual(complaints.match(/(?<=at )docs\/\S+/g), ["docs/wrong.md:9:7"]);
});
