import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { assert } from "../assert.ts";
import { run } from "../support/processes.ts";
import { denoPath, root } from "../support/runtimes.ts";

test("right uses of the API compile, and each marked mistake does not", async () => {
  const files = ["application", "decorators", "app", "libraries", "auth"].map((name) => `tests/types/${name}.ts`);
  const { code, stderr } = await run([denoPath, "check", ...files]);
  assert.equal(code, 0, stderr);
});

const MISMATCHES = [
  [
    '@Get("/", { params: { id: t.Integer(), q: t.String() } }) a(_: { id: string; q: string })',
    "id does not take a number",
  ],
  ['@Get("/", { params: { q: z.string().optional() } }) b(_: { q: string })', "q does not take undefined"],
  [
    '@Post("/", { body: z.object({ room: z.object({ at: z.date() }) }) }) c(_: { body: { room: { at: string } } })',
    "body.room.at does not take a Date",
  ],
  ['@Post("/", { body: t.Object({ a: t.String() }) }) d(_: { body: { b: string } })', "body.b is not in the schema"],
  ['@Get("/:id") e(_: { idd: string })', "idd is not declared"],
  ["@Before({ params: { key: z.string() } }) f(_: { key: number })", "key does not take a string"],
  [
    "@Rescue(Error, { status: 500, params: { n: z.int() } }) g(_e: Error, _: { n: string })",
    "n does not take a number",
  ],
];

test("a mismatch between a schema and its method gives a short error that names the argument", async () => {
  const folder = mkdtempSync(join(root, "tests/types/mismatches-"));
  try {
    writeFileSync(
      join(folder, "main.ts"),
      `import { Before, Controller, Get, Post, Rescue, t } from "@oribi/oribi";
      import { z } from "zod";
      export class Rooms extends Controller {\n${MISMATCHES.map(([method]) => `${method} {}`).join("\n")}\n}`,
    );
    const { stderr } = await run([denoPath, "check", join(folder, "main.ts")]);
    // Each error is its message, and then the line of source.
    const messages = stripVTControlCharacters(stderr).split(/^TS\d+ /m).slice(1).map((it) => it.split("\n@")[0]);
    assert.equal(messages.length, MISMATCHES.length, stderr);
    messages.forEach((message, at) => {
      assert.ok(message.includes(`The argument ${MISMATCHES[at][1]}`), message);
      assert.ok(message.length < 300, message);
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
});
