import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { project } from "../dev/support.ts";
import { run } from "../support/processes.ts";
import { runCommand, runtime } from "../support/runtimes.ts";

const tsconfig = JSON.stringify({ compilerOptions: { paths: { "@/*": ["./src/*"] } }, include: ["src"] });

const FILES = {
  "deno.json": JSON.stringify({ compilerOptions: { types: ["./ambient.d.ts"] } }),
  "ambient.d.ts": "interface Stamp { by: string }",

  "api/tsconfig.json": tsconfig,
  "api/src/models.ts": "export interface Row { fromApi: string }",
  "api/src/globals.ts": "export {}; declare global { interface Invoice { total: number } }",
  "api/src/main.ts": `import { Base, Controller, createApp, Get } from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";
import type { Row } from "@/models.ts";
import type { Stored } from "../../store/src/mod.ts";

@Base("/rows")
class Rows extends Controller {
  @Get("/") index(): { row: Row; stored: Stored; invoice: Invoice; stamp: Stamp }[] { return []; }
}
await runCli(createApp({ name: "rows", version: "1.0.0", controllers: [Rows] }));`,

  "store/tsconfig.json": tsconfig,
  "store/src/models.ts": "export interface Row { fromStore: string }",
  "store/src/audit.d.ts": "interface Audit { at: string }",
  "store/src/mod.ts": `import type { Row } from "@/models.ts";\nexport interface Stored { row: Row; audit: Audit }`,
};

test("each package of a workspace has its own aliases and global declarations", async (t) => {
  const { folder } = project(t, FILES);
  const { stderr } = await run(runCommand(runtime, "api/src/main.ts", "--mcp", "out.json"), { cwd: folder });
  assert.equal(stderr, "Wrote out.json\n");
  const { controllers, types } = JSON.parse(readFileSync(join(folder, "out.json"), "utf8"));
  const typeOf = ({ $ref }) => types[$ref.split("/").at(-1)].properties;
  const { row, stored, invoice, stamp } = controllers.rows.methods.index.returns[0].schema.items.properties;
  assert.deepEqual(
    [row, typeOf(stored).row, invoice, typeOf(stored).audit, stamp].flatMap((it) => Object.keys(typeOf(it))),
    ["fromApi", "fromStore", "total", "at", "by"],
  );
});
