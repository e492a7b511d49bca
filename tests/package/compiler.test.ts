import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { run, tempDir } from "../support/processes.ts";
import { bunPath, denoPath, entryPath, root, runtime } from "../support/runtimes.ts";
import { COMPILER_TEXT, succeed } from "./support.ts";

const ENTRIES = Object.keys(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).exports);
const SERVER_ENTRIES = ENTRIES.filter((entry) => entry !== "./describe");
const TOOL = runtime === "deno"
  ? { path: denoPath, run: ["run", "-A", "--config=deno.json"], bundle: ["bundle", "--config=deno.json", "--output"] }
  : { path: bunPath, run: ["run"], bundle: ["build", "--target=bun", "--outfile"] };

/** Writes a program that keeps every export of these entries, and prints whether that loaded the compiler. */
function programWith(t, entries) {
  const file = join(tempDir(t), "main.ts");
  const lines = [
    ...entries.map((entry, index) => `export * as entry${index} from ${JSON.stringify(entryPath(entry))};`),
    `import { createRequire } from "node:module";`,
    `console.log(Object.keys(createRequire(import.meta.url).cache).some((file) => file.endsWith("typescript.js")));`,
  ];
  writeFileSync(file, lines.join("\n"));
  return file;
}

async function loadsCompiler(program) {
  return JSON.parse(await succeed([TOOL.path, ...TOOL.run, program], root));
}

async function bundlesCompiler(program) {
  // The compiler has an optional import that Deno's bundler cannot resolve.
  await succeed([TOOL.path, ...TOOL.bundle, `${program}.js`, "--external=source-map-support", program], root);
  return readFileSync(`${program}.js`).includes(COMPILER_TEXT);
}

test("no entry but describe loads the TypeScript compiler", async (t) => {
  assert.equal(await loadsCompiler(programWith(t, SERVER_ENTRIES)), false);
  assert.equal(await loadsCompiler(programWith(t, ["./describe"])), true);
});

test("no entry but describe takes the TypeScript compiler into a bundle", async (t) => {
  assert.equal(await bundlesCompiler(programWith(t, SERVER_ENTRIES)), false);
  assert.equal(await bundlesCompiler(programWith(t, ["./describe"])), true);
});

test("a bundle says that it cannot run the flags that need the compiler", async (t) => {
  const bundle = join(tempDir(t), "main.js");
  await succeed([TOOL.path, ...TOOL.bundle, bundle, "tests/package/fixture/main.ts"], root);
  for (const flag of ["--mcp", "--check"]) {
    const { code, stderr } = await run([TOOL.path, ...TOOL.run, bundle, flag]);
    assert.equal(code, 1);
    assert.match(stderr, new RegExp(`^Cannot run ${flag} from a binary or a bundle`));
  }
});
