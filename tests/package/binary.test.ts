import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { run, startCommand, tempDir } from "../support/processes.ts";
import { bunPath, denoPath, root, runCommand, runtime } from "../support/runtimes.ts";
import { COMPILER_TEXT, mcp, pack, scriptOverStdio, succeed } from "./support.ts";

/** Builds a binary, and gives the command that runs the app in it. */
async function compile(project, binary) {
  if (runtime === "bun") {
    await succeed([bunPath, "build", "--compile", "--minify", "main.ts", "--outfile", binary], project);
    return [binary];
  }
  // `deno compile` downloads its runtime unless DENORT_BIN names a copy. On any other program it still lays out the
  // same content, but the result cannot run, so the bundle that it holds is run instead.
  const { DENORT_BIN = denoPath } = process.env;
  const command = [denoPath, "compile", "-A", "--bundle", "--output", binary, "main.ts"];
  await succeed(command, project, { DENORT_BIN });
  if (DENORT_BIN !== denoPath) return [binary];
  await succeed([denoPath, "bundle", "--output", `${binary}.js`, "main.ts"], project);
  return runCommand("deno", `${binary}.js`);
}

// Text that survives minifying, from the TypeScript compiler and from the previewer.
const LEFT_OUT = {
  "node_modules/typescript/lib/typescript.js": COMPILER_TEXT,
  "src/tooling/preview/mod.ts": "/mcp/card/preview",
};

function count(bytes, text, from = 0) {
  const at = bytes.indexOf(text, from);
  return at < 0 ? 0 : 1 + count(bytes, text, at + 1);
}

const SCRIPT = "return `floor ${(await tools.hot_desks_find_desk({ id: 7 })).floor}`";

async function faces(command, cwd) {
  const { url, stop, output } = await startCommand(command, { cwd });
  try {
    const call = (name, args) => mcp(url, "tools/call", { name, arguments: args });
    return {
      openApi: await (await fetch(`${url}/openapi.json`)).json(),
      yaml: await (await fetch(`${url}/openapi.yaml`)).text(),
      tools: await mcp(url, "tools/list"),
      prompts: await mcp(url, "prompts/list"),
      toolbox: await call("open_toolbox", { name: "hot_desks" }),
      found: await call("search_tools", { query: "add" }),
      result: await call("hot_desks_find_desk", { id: 7 }),
      script: await call("run_read_only_script", { code: SCRIPT }),
      stdio: await scriptOverStdio(command, cwd, SCRIPT),
      output: output().replace(url, ""),
    };
  } finally {
    await stop();
  }
}

test("a binary serves what development does, without the compiler or the previewer", async (t) => {
  const folder = tempDir(t);
  const [project, empty] = [join(folder, "project"), join(folder, "empty")];
  cpSync(join(root, "tests/package/fixture"), project, { recursive: true });
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await succeed([bunPath, "add", await pack(folder)], project);
  await succeed(runCommand(runtime, "main.ts", "--mcp", "description.json"), project);

  const development = await faces(runCommand(runtime, "main.ts"), project);
  assert.equal(development.openApi.paths["/desks/{id}"].get.summary, "Finds one desk.");
  assert.deepEqual(development.result.structuredContent.body, { id: 7, floor: 1 });

  for (const text of [development.script.content[0].text, development.stdio]) assert.match(text, /floor 1/);

  mkdirSync(empty);
  const binary = join(empty, "desks");
  const command = await compile(project, binary);
  rmSync(project, { recursive: true });
  assert.deepEqual(await faces(command, empty), development);

  const bytes = readFileSync(binary);
  const base = readFileSync(runtime === "bun" ? bunPath : process.env.DENORT_BIN ?? denoPath);
  assert.ok(bytes.includes("Find me a quiet desk"));
  for (const [source, text] of Object.entries(LEFT_OUT)) {
    assert.ok(readFileSync(join(root, source)).includes(text), `${source} no longer has the text that is looked for`);
    // Deno has a compiler of its own, which is not what is looked for.
    assert.equal(count(bytes, text), count(base, text), `The binary holds ${source}`);
  }
  assert.match((await run([...command, "--mcp"], { cwd: empty })).stderr, /^Cannot run --mcp from a binary/);
});
