import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import ts from "typescript";
import { assert } from "../assert.ts";
import { root } from "../support/runtimes.ts";

/** A folder may import those of lower levels. */
const LEVELS = [
  ["util", "yaml"],
  ["http", "schema"],
  ["core"],
  ["controller"],
  ["auth"],
  ["rate-limit", "tasks"],
  ["middleware", "openapi", "mcp", "runtime", "telemetry"],
  ["bridges/common"],
  ["bridges/elysia", "bridges/openapi", "redis"],
  ["tooling/outline"],
  [
    "tooling/check",
    "tooling/cli",
    "tooling/describe",
    "tooling/dev",
    "tooling/init",
    "tooling/preview",
    "tooling/testing",
  ],
  ["tooling/gateway"],
];

/** The only imports between folders of one level. */
const ARROWS = ["schema -> http", "tooling/check -> tooling/describe", "tooling/dev -> tooling/describe"];

const files = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" }).filter((it) => it.endsWith(".ts"));
const folderOf = (file) => LEVELS.flat().find((folder) => file.startsWith(`${folder}/`));
const levelOf = (file) => LEVELS.findIndex((folders) => folders.includes(folderOf(file)));

// The compiler's scanner finds `import type`, `export from` and `import()` too.
const specifiers = new Map(files.map((file) => [
  file,
  ts.preProcessFile(readFileSync(join(root, "src", file), "utf8")).importedFiles.map(({ fileName }) => fileName),
]));
const importsOf = (file) =>
  specifiers.get(file).filter((name) => name.startsWith(".")).map((name) => posix.join(posix.dirname(file), name));
const crossings = files.flatMap((from) =>
  importsOf(from).filter((to) => folderOf(to) !== folderOf(from)).map((to) => ({ from, to }))
);
const importersOf = (pattern) => files.filter((file) => specifiers.get(file).some((name) => pattern.test(name))).sort();

test("every file is in a folder that has a level", () => {
  assert.ok(crossings.length > 100);
  assert.deepEqual(files.filter((file) => !folderOf(file)), []);
});

test("imports go down, or along an arrow that is named", () => {
  assert.deepEqual(crossings.filter(({ from, to }) => levelOf(to) > levelOf(from)), []);
  // A public.ts is an entry of the package, and nothing in src/ imports one.
  const sideways = crossings.filter(({ from, to }) => levelOf(to) === levelOf(from) && !from.endsWith("/public.ts"));
  const arrows = sideways.map(({ from, to }) => `${folderOf(from)} -> ${folderOf(to)}`);
  assert.deepEqual(arrows.filter((arrow) => !ARROWS.includes(arrow)), []);
});

test("a folder is entered by its mod.ts", () => {
  // The gateway's command is an app, and uses the package's entries as any app does.
  const inner = crossings.filter(({ from, to }) => from !== "tooling/gateway/command.ts" || !to.endsWith("/public.ts"));
  assert.deepEqual(inner.filter(({ to }) => to !== `${folderOf(to)}/mod.ts`), []);
});

test("no files import each other in a circle", () => {
  const cleared = new Set();
  const visit = (file, path) => {
    assert.ok(!path.includes(file), `A circle: ${[...path.slice(path.indexOf(file)), file].join(" -> ")}`);
    if (cleared.has(file)) return;
    for (const next of importsOf(file)) visit(next, [...path, file]);
    cleared.add(file);
  };
  for (const file of files) visit(file, []);
});

test("the core and what it stands on use Web APIs, except to read the description's file", () => {
  const isCore = (file) => levelOf(file) <= levelOf("core/") || folderOf(file) === "controller";
  assert.deepEqual(importersOf(/^node:/).filter(isCore), ["util/files.ts"]);
});

test("only its adapter and the Elysia bridge know TypeBox, and only the validator compiles schemas", () => {
  assert.deepEqual(importersOf(/^@sinclair\/typebox/), [
    "bridges/elysia/schemas.ts",
    "schema/declared.ts",
    "schema/mod.ts",
    "schema/t.ts",
    "schema/typebox.ts",
  ]);
  assert.deepEqual(importersOf(/^typebox/), ["schema/declared.ts", "schema/formats.ts", "schema/validator.ts"]);
});
