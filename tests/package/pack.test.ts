import { join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { writeFiles } from "../describe/projects.ts";
import { run, tempDir } from "../support/processes.ts";
import { root, runCommand } from "../support/runtimes.ts";

/** Runs the pack task on a package whose entry has this text. */
function packWith(t, entry) {
  const folder = tempDir(t);
  writeFiles(folder, {
    "jsr.json": { name: "@test/small", version: "1.0.0", license: "MIT", exports: { ".": "./mod.ts" } },
    "mod.ts": `import { twice } from "./private.ts";\n${entry}`,
    "private.ts": "export const twice = (count: number): number => count * 2;",
  });
  return run(runCommand("deno", join(root, "scripts/pack.ts")), { cwd: folder });
}

test("packing says nothing of a private module without declarations", async (t) => {
  const { code, stdout, stderr } = await packWith(t, "export const four: number = twice(2);");
  assert.equal(code, 0, stderr);
  assert.doesNotMatch(stdout + stderr, /Could not|private\.ts/);
});

test("packing fails when the public API has no declarations", async (t) => {
  const { code, stderr } = await packWith(t, "export const four = twice(2);");
  assert.equal(code, 1);
  assert.match(stderr, /Could not generate types for mod\.ts/);
});

test("packing passes on Deno's errors", async (t) => {
  const { code, stderr } = await packWith(t, 'export * from "./absent.ts";');
  assert.equal(code, 1);
  assert.match(stderr, /absent\.ts/);
});
