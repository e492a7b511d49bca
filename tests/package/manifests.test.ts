import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import ts from "typescript";
import { assert } from "../assert.ts";
import { run } from "../support/processes.ts";
import { denoPath, root } from "../support/runtimes.ts";

const read = (path) => readFileSync(join(root, path), "utf8");
const npm = JSON.parse(read("package.json"));
const jsr = JSON.parse(read("jsr.json"));
const shipped = { ...npm.dependencies, ...npm.peerDependencies };
const sources = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".ts")).map((path) => `src/${path}`);

const importsOf = (path) => ts.preProcessFile(read(path)).importedFiles.map(({ fileName }) => fileName);
const packagesOf = (path) => importsOf(path).flatMap((name) => /^(?!node:)(@[\w-]+\/)?\w[\w.-]*/.exec(name)?.[0] ?? []);

test("package.json and jsr.json agree on name, version, licence and entries", () => {
  for (const key of ["name", "version", "license", "exports"]) assert.deepEqual(jsr[key], npm[key], key);
});

test("package.json and jsr.json agree on the dependencies and their versions", () => {
  const types = Object.entries(npm.devDependencies).filter(([name]) => name.replace("@types/", "") in npm.dependencies);
  const expected = [...Object.entries(shipped), ...types].map(([name, range]) => [name, `npm:${name}@${range}`]);
  assert.deepEqual(jsr.imports, Object.fromEntries(expected));
});

test("the peers are tested, and written into a new project, at the versions that are declared", () => {
  for (const [name, range] of Object.entries(npm.peerDependencies)) {
    assert.equal(npm.devDependencies[name], range, name);
  }
  for (const name of ["swagger-ui-dist", "@hey-api/openapi-ts", "@types/node", "typescript"]) {
    const range = npm.devDependencies[name] ?? npm.dependencies[name];
    assert.ok(read("src/tooling/init/project-files.ts").includes(`"${name}": "${range}"`), name);
  }
});

test("the source imports every dependency, and nothing that is not declared", () => {
  const imported = new Set(sources.flatMap(packagesOf));
  assert.deepEqual([...imported].filter((name) => !(name in shipped)), []);
  assert.deepEqual(Object.keys(npm.dependencies).filter((name) => !imported.has(name)), []);
});

test("each stand-in for @std is imported by one module", () => {
  const importers = (name) => sources.filter((path) => packagesOf(path).includes(name));
  assert.deepEqual(importers("cookie"), ["src/http/cookies.ts"]);
  assert.deepEqual(importers("negotiator"), ["src/http/negotiate.ts"]);
  assert.deepEqual(importers("yaml"), ["src/yaml/mod.ts"]);
});

test("every export of every entry has a doc comment, and the types that it mentions are exported", async () => {
  const { stderr } = await run([denoPath, "doc", "--lint", "--no-lock", ...Object.values(npm.exports) as string[]]);
  const findings = stderr.split(/^(?=error)/m).filter((text) => /^error(?!: Found \d+ documentation)/.test(text));
  // The types of TypeBox and Elysia are theirs to export and to document.
  const theirs = /--> \S*node_modules|private type '(SchemaOptions|Kind|Type|AnyElysia|Elysia)'/;
  assert.deepEqual(findings.filter((text) => !theirs.test(text)), []);
});
