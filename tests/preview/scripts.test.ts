import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createApp } from "@oribi/oribi";
import { mountCardPreviewer } from "@oribi/oribi/mcp/preview";
import { assert } from "../assert.ts";
import { run, startServer, tempDir } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { bunPath, denoPath, root } from "../support/runtimes.ts";
import { inCard, probeCard, sharedBrowser, stageIs } from "./support.ts";

const newPage = sharedBrowser();
const BROWSER = join(root, "src/tooling/preview/browser");

test("the served scripts define every name that they use, once", async (t) => {
  const app = createApp({ name: "a", version: "1", controllers: [] });
  mountCardPreviewer(app);
  const folder = tempDir(t);
  for (const path of ["", "/sandbox"]) {
    const html = await (await app.fetch(new Request(`http://localhost/mcp/card/preview${path}`))).text();
    writeFileSync(join(folder, `script${path.length}.js`), /<script[^>]*>(.*?)<\/script>/s.exec(html)![1]);
  }
  const rules = ["--rules-tags=", "--rules-include=no-undef,no-redeclare"];
  const { code, stderr } = await run([denoPath, "lint", "--no-config", ...rules], { cwd: folder });
  assert.equal(code, 0, stderr);
  assert.match(stderr, /Checked 2 files/);
});

test("the browser's modules export only functions, since only those are served", async () => {
  for (const name of readdirSync(BROWSER)) {
    for (const [key, value] of Object.entries(await import(join(BROWSER, name)))) {
      assert.match(String(value), /^(async )?function /, `${key} in ${name}`);
    }
  }
});

test("the real DOM fits the page's own types for it", async (t) => {
  const folder = tempDir(t);
  writeFileSync(join(folder, "deno.json"), JSON.stringify({ compilerOptions: { lib: ["dom", "esnext"] } }));
  writeFileSync(
    join(folder, "fits.ts"),
    `import type * as Ours from ${JSON.stringify(join(BROWSER, "dom.ts"))};
    self satisfies Ours.Window;
    for (const tag of ["input", "select", "textarea"] as const) document.createElement(tag) satisfies Ours.Control;
    document.createElement("iframe") satisfies Ours.Frame;`,
  );
  const { code, stderr } = await run([denoPath, "check", "fits.ts"], { cwd: folder });
  assert.equal(code, 0, stderr);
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
