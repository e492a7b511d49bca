import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { succeed } from "../package/support.ts";
import { assert } from "../assert.ts";
import { run, startCommand, tempDir } from "../support/processes.ts";
import { denoPath, root, runCommand, runtime } from "../support/runtimes.ts";
import { readPage, tokensOf } from "./pages.ts";

const blocks = tokensOf(readPage("docs/tutorial.md")).filter(({ type }) => type === "fence");

/** Each `$ command` of the tutorial, with what it is shown to print. */
const steps = blocks
  .filter(({ info }) => info === "console")
  .flatMap(({ content }) => [...content.matchAll(/^\$ (.+)\n((?:(?!\$ ).*\n)*)/gm)])
  .map(([, command, output]) => ({ command, output }));

function replaceIn(file: string, old: string | RegExp, replacement: string): void {
  const text = readFileSync(file, "utf8");
  const edited = text.replace(old, () => replacement);
  assert.notEqual(edited, text, `${file} lacks ${old}`);
  writeFileSync(file, edited);
}

function saveFiles(project: string): void {
  for (const { info, content } of blocks) {
    const name = /file=(\S+)/.exec(info)?.[1];
    if (!name) continue;
    const without = (lines: RegExp) => content.replace(lines, "").replace(/^./gm, "");
    if (info.startsWith("diff")) replaceIn(join(project, name), without(/^\+.*\n/gm), without(/^-.*\n/gm));
    else writeFileSync(join(project, name), content);
  }
}

async function sendAsCurl(command: string, url: string, key: string): Promise<string> {
  const [, path, withKey, body] =
    /^curl '?127\.0\.0\.1:3000([^\s']+)'?( -H "X-API-Key: \$API_KEY")?(?: --json '(.+)')?$/
      .exec(command)!;
  const headers = { ...withKey && { "x-api-key": key }, ...body && { "content-type": "application/json" } };
  return await (await fetch(url + path, { method: body ? "POST" : "GET", headers, body })).text();
}

test("the tutorial's files, added to the starter, give the answers and the report that it shows", async (t) => {
  const project = join(tempDir(t), "my-api");
  await succeed(runCommand(runtime, join(root, "src/tooling/init/mod.ts"), project), root);
  await succeed([denoPath, "install"], project);
  saveFiles(project);
  assert.match(await succeed([denoPath, "task", "test"], project), /5 passed/);

  const env = { API_KEY: "a key" };
  const { url, stop } = await startCommand(runCommand(runtime, "main.ts"), { cwd: project, env });
  t.after(stop);
  const requests = steps.filter(({ command }) => command.startsWith("curl"));
  assert.notEqual(requests.length, 0);
  for (const { command, output } of requests) assert.equal(await sendAsCurl(command, url, env.API_KEY), output.trim());

  replaceIn(join(project, "controllers/stock.ts"), /.*Takes some of.*\n/, "");
  const { stdout, stderr } = await run(runCommand(runtime, "main.ts", "--mcp", "--check"), { cwd: project });
  assert.equal(stderr + stdout, steps.find(({ command }) => command.endsWith("--check"))!.output);
});
