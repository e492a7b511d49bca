import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { createApp } from "@oribi/oribi";
import { writeDescription } from "@oribi/oribi/describe";
import { assert } from "../assert.ts";
import { run, tempDir } from "../support/processes.ts";
import { root, runCommand, runtime } from "../support/runtimes.ts";
import { linkDependencies, writeFiles } from "./projects.ts";

const ORIBI = JSON.stringify(join(root, "mod.ts"));
const controller = (name, body, head = "") =>
  `import { Base, Controller, Get } from ${ORIBI};\n${head}\nexport class ${name} extends Controller {\n${body}\n}\n`;

async function generate(folder, files, classes) {
  writeFiles(folder, {
    ...files,
    "main.ts": `import { createApp } from ${ORIBI};
      import { writeDescription } from ${JSON.stringify(join(root, "src/tooling/describe/public.ts"))};
      ${classes.map(([file, name], index) => `const { ${name}: C${index} } = await import(${file});`).join("\n")}
      const controllers = [${classes.map((_, index) => `C${index}`)}];
      await writeDescription(createApp({ name: "a", version: "1", controllers }));`,
  });
  const { code, stderr } = await run(runCommand(runtime, "main.ts"), { cwd: folder });
  assert.equal(code, 0, stderr);
  return { text: readFileSync(join(folder, "mcp.yml"), "utf8"), warnings: stderr.trim().split("\n") };
}

test("editing one comment changes one line of mcp.yml, whatever else was moved", async (t) => {
  const folder = tempDir(t);
  linkDependencies(folder);
  const rooms = (comment, head) => ({
    "rooms.ts": controller(
      "Rooms",
      `/** ${comment} */\n@Get("/") index() { return {} as Omit<{ a: "free" | "taken"; b: 1; c: 1 }, "c">; }`,
      head,
    ),
  });
  const classes = [['"./rooms.ts"', "Rooms"]];
  const before = await generate(folder, rooms("Lists: rooms # all", ""), classes);
  const after = await generate(folder, rooms("Finds: rooms # all", 'type Unrelated = "taken" | "b";'), classes);
  assert.equal(parse(before.text).controllers.rooms.methods.index.doc, "Lists: rooms # all");
  assert.equal(after.text, before.text.replace("Lists", "Finds"));
});

test("scoped imports are followed, and what cannot be found is a warning", async (t) => {
  const folder = tempDir(t);
  linkDependencies(folder);
  const twin = controller("Twin", '/** One of two. */\n@Get("/") index() {}');
  const { text, warnings } = await generate(folder, {
    "deno.json": { importMap: "./maps/imports.json" },
    "maps/imports.json": { imports: { row: "../new.ts" }, scopes: { "../old/": { row: "../old/row.ts" } } },
    "new.ts": "export type Row = string;",
    "old/row.ts": "export type Row = number;",
    "old/rows.ts": controller("Rows", '@Get("/") index(): Row { return 1; }', 'import type { Row } from "row";'),
    "lost.ts": controller(
      "Lost",
      `@Get("/a") declared(): Missing[] { return []; }
      @Get("/b") computed(): Omit<Missing, "id"> { return {}; }
      @Get("/c") inferred() { return { row: (this as unknown as Missing).row }; }
      @Get("/d") extended(): Heir { return { id: 1 }; }`,
      'import type { Missing } from "./missing.ts"; interface Heir extends Missing { id: number }',
    ),
    "hidden.ts": controller("Hidden", '@Get("/") index() {}'),
    "twin.ts": `import "./other-twin.ts";\n${twin}`,
    "other-twin.ts": twin,
  }, [['"./old/rows.ts"', "Rows"], ['"./lost.ts"', "Lost"], ['"./hid" + "den.ts"', "Hidden"], ['"./twin.ts"', "Twin"]]);

  const { rows, hidden, twin: ambiguous } = parse(text).controllers;
  assert.deepEqual(rows.methods.index.returns, [{ kind: "value", schema: { type: "number" } }]);
  assert.deepEqual([hidden, ambiguous], [{ methods: { index: {} } }, { methods: { index: {} } }]);
  const unresolved = "Cannot describe a type that the compiler cannot resolve: check its imports, or declare it";
  assert.deepEqual(warnings, [
    ...[4, 5, 6].map((line) => `lost.ts:${line}: ${unresolved}`),
    'Cannot find the source of Hidden: set "entry" to a file whose imports lead to it',
    'other-twin.ts:3: Cannot tell whether "twin" is the class at other-twin.ts:3 or twin.ts:4: rename one',
    `lost.ts:2: ${unresolved}`,
  ]);
});

test("a description that is no file needs a path to be written to", async () => {
  const appWith = (description) => createApp({ name: "a", version: "1", controllers: [], description });
  await assert.rejects(writeDescription(appWith({ version: 1, controllers: {} })), /given it as a value: pass a path/);
  await assert.rejects(writeDescription(appWith("https://example.com/mcp.yml")), /give the path of a file/);
});
