import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assert } from "../assert.ts";
import { launchBrowser } from "../support/browser.ts";
import { startCommand, tempDir } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { bunPath, denoPath, root, runCommand, runtime } from "../support/runtimes.ts";
import { mcp, pack, scriptOverStdio, succeed } from "./support.ts";

/** Installs Oribi from a source into a new folder, and has the installed starter write a project there. */
async function install(folder, source) {
  const project = join(folder, "my api");
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await succeed([bunPath, "add", source, "swagger-ui-dist", "@types/node"], project);
  const init = runtime === "deno" ? "npm:@oribi/oribi/init" : Bun.resolveSync("@oribi/oribi/init", project);
  await succeed(runCommand(runtime, init), project);
  return project;
}

async function checkProject(t, project) {
  const generated = await succeed(runCommand(runtime, "main.ts", "--mcp", "--check"), project);
  assert.doesNotMatch(generated, /warning|cannot/i);
  assert.match(readFileSync(join(project, "mcp.yml"), "utf8"), /Something to remember/);

  const app = readFileSync(join(project, "app.ts"), "utf8").replace(
    "mountMcp(app)",
    "mountMcp(app, { scripts: sandbox() })",
  );
  writeFileSync(join(project, "app.ts"), `import { sandbox } from "@oribi/oribi/mcp/scripts";\n${app}`);
  writeFileSync(
    join(project, "main.ts"),
    `import { runCli } from "@oribi/oribi/cli";
    import { mountCardPreviewer } from "@oribi/oribi/mcp/preview";
    import { buildApp } from "./app.ts";
    const app = buildApp({ apiKey: "a key" });
    mountCardPreviewer(app);
    await runCli(app);`,
  );
  const { url, stop } = await startCommand(runCommand(runtime, "main.ts"), { cwd: project });
  t.after(stop);

  const call = { name: "notes_create", arguments: { body: { text: "Installed" } } };
  const { structuredContent } = await mcp(url, "tools/call", call, { "x-api-key": "a key" });
  assert.deepEqual(await (await fetch(`${url}/notes`)).json(), [structuredContent.body]);
  const toolbox = await mcp(url, "tools/call", { name: "open_toolbox", arguments: { name: "notes" } });
  assert.match(toolbox.content[0].text, /Adds a note/);

  const code = "return `${(await tools.notes_index()).length} notes`";
  const script = await mcp(url, "tools/call", { name: "run_read_only_script", arguments: { code } });
  assert.match(script.content[0].text, /1 notes/);
  assert.match(await scriptOverStdio(runCommand(runtime, "main.ts"), project, code), /0 notes/);

  if (!needs("chromium").skip) await checkPages(t, url);
}

/** Both pages show what only their scripts can fetch. */
async function checkPages(t, url) {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  for (const path of ["/docs", "/mcp/card/preview/tools/notes_create"]) {
    await page.goto(url + path);
    await page.getByText("Adds a note.").first().waitFor({ state: "attached", timeout: 60_000 });
  }
}

test("the tarball installs, describes, serves and answers a tool call", async (t) => {
  const folder = tempDir(t);
  const project = await install(folder, await pack(folder));
  if (runtime === "deno") await succeed([denoPath, "task", "test"], project);
  await checkProject(t, project);
});

// Deno does not run TypeScript from node_modules.
if (runtime === "bun") {
  test("a git URL installs, describes, serves and answers a tool call", async (t) => {
    const folder = tempDir(t);
    const repository = join(folder, "oribi");
    for (const path of ["package.json", "mod.ts", "src"]) {
      cpSync(join(root, path), join(repository, path), { recursive: true });
    }
    const git = (...args) =>
      succeed(["git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args], repository);
    await git("init");
    await git("add", ".");
    await git("commit", "--no-gpg-sign", "-m", "Copy the package");
    await checkProject(t, await install(folder, `git+${pathToFileURL(repository)}`));
  });
}
