import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { encode } from "gpt-tokenizer";
import { assert } from "../assert.ts";
import { mcp, succeed } from "../package/support.ts";
import { startCommand, tempDir } from "../support/processes.ts";
import { denoPath, entryPath, root, runCommand, runtime } from "../support/runtimes.ts";
import { readPage, tokensOf } from "./pages.ts";

const page = readPage("docs/agents.md");

test("the page for coding agents is under 3,000 tokens", () => {
  assert.ok(encode(page.text).length < 3000, `It has ${encode(page.text).length}`);
});

test("the starter gets that page, whose app passes --check and answers programs and agents", async (t) => {
  const project = join(tempDir(t), "todos");
  await succeed(runCommand(runtime, entryPath("./init"), project), root);
  assert.ok(readFileSync(join(project, "AGENTS.md"), "utf8") === page.text, "Run deno task agents");
  await succeed([denoPath, "install"], project);
  writeFileSync(join(project, "main.ts"), tokensOf(page).find(({ type }) => type === "fence").content);
  assert.match(await succeed(runCommand(runtime, "main.ts", "--mcp", "--check"), project), /No problems/);

  const { url, stop } = await startCommand(runCommand(runtime, "main.ts"), { cwd: project, env: { API_KEY: "a key" } });
  t.after(stop);
  const call = { name: "todos_create", arguments: { body: { title: "Read" } } };
  const { body } = (await mcp(url, "tools/call", call, { "x-api-key": "a key" })).structuredContent;
  assert.deepEqual(await (await fetch(`${url}/todos?search=Re`)).json(), [{
    id: body.id,
    title: "Read",
    owner: "ann",
  }]);
  const refused = await fetch(`${url}/todos/${body.id}`, { method: "DELETE" });
  assert.equal((await refused.json()).status, 401);
});
