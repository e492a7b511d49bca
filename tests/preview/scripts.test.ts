import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { run, startServer, tempDir } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { bunPath, root, runCommand, runtime } from "../support/runtimes.ts";
import { inCard, probeCard, sharedBrowser, stageIs } from "./support.ts";

const newPage = sharedBrowser();

test("the checked-in bundle is what the previewer's sources give", async (t) => {
  const fresh = join(tempDir(t), "bundle.ts");
  const { code, stderr } = await run(runCommand(runtime, "scripts/previewer.ts", fresh));
  assert.equal(code, 0, stderr);
  const checkedIn = readFileSync(join(root, "src/tooling/preview/bundle.generated.ts"), "utf8");
  assert.ok(checkedIn === readFileSync(fresh, "utf8"), "The bundle is stale: run `deno task previewer`");
});

test("the previewer works from a minified bundle, with none of its files on disk", needs("chromium"), async (t) => {
  const page = await newPage(t);
  const folder = tempDir(t);
  writeFileSync(join(folder, "card.html"), probeCard());
  const built = await run([
    bunPath,
    "build",
    "--target=bun",
    "--minify",
    `--outdir=${folder}`,
    "tests/preview/bundled.ts",
  ]);
  assert.equal(built.code, 0, built.stderr);
  const server = await startServer("bun", "bundled.js", { cwd: folder });
  t.after(() => server.stop());
  await page.goto(`${server.url}/mcp/card/preview/tools/greetings_show?name=you`);
  await stageIs(page, "ready");
  assert.equal(await inCard(page, "#body").textContent(), '"Hello, you"');
});
