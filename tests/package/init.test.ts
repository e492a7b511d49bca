import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { run, startCommand, tempDir } from "../support/processes.ts";
import { bunPath, denoPath, root, runCommand, runtime } from "../support/runtimes.ts";
import { succeed } from "./support.ts";

const init = (...args) => runCommand(runtime, join(root, "src/tooling/init/mod.ts"), ...args);

test("a new project passes its specs and Deno's checks, serves under bun run, and has a typed client", async (t) => {
  const project = join(tempDir(t), "Café Notes");
  await succeed(init(project), root);
  assert.equal(JSON.parse(readFileSync(join(project, "package.json"), "utf8")).name, "cafe-notes");

  // Every task must see the settings in .env.
  const settings = join(project, "settings.ts");
  appendFileSync(settings, 'if (!settings.apiKey) throw new Error("No API_KEY");\n');

  await succeed([runtime === "deno" ? denoPath : bunPath, "install"], project);
  await succeed(runtime === "deno" ? [denoPath, "task", "gen-client"] : [bunPath, "run", "gen-client"], project);
  if (runtime === "deno") {
    assert.match(await succeed([denoPath, "task", "test"], project), /3 passed/);
    await succeed([denoPath, "lint"], project);
    await succeed([denoPath, "fmt", "--check", "--ignore=README.md,AGENTS.md,client,mcp.yml,openapi.yml"], project);
    await succeed([denoPath, "check", "main.ts"], project);
  } else {
    assert.match(await succeed([bunPath, "run", "test"], project), /3 pass/);
  }

  const { url, stop } = await startCommand([bunPath, "run", "main.ts"], { cwd: project, env: { API_KEY: undefined } });
  t.after(stop);
  const key = readFileSync(join(project, ".env"), "utf8").trim().split("=")[1];
  const headers = { "content-type": "application/json", "x-api-key": key };
  const response = await fetch(`${url}/notes`, { method: "POST", headers, body: '{"text":"Hello"}' });
  assert.equal((await response.json()).text, "Hello");

  const use = `import { notesIndex } from "./client/index.ts";
    console.log((await notesIndex({ baseUrl: "${url}", throwOnError: true })).data[0].text);`;
  writeFileSync(join(project, "use.ts"), use);
  assert.equal(await succeed(runCommand(runtime, "use.ts"), project), "Hello\n");
});

test("the starter keeps every file that exists, and says so", async (t) => {
  const project = tempDir(t);
  mkdirSync(join(project, "controllers"));
  writeFileSync(join(project, "controllers/notes.ts"), "mine");
  assert.match(await succeed(init("--from", "file:oribi.tgz"), project), /Kept +controllers\/notes\.ts/);
  assert.equal(readFileSync(join(project, "controllers/notes.ts"), "utf8"), "mine");
  assert.match(readFileSync(join(project, "package.json"), "utf8"), /"@oribi\/oribi": "file:oribi.tgz"/);

  const settings = readFileSync(join(project, ".env"), "utf8");
  assert.doesNotMatch(await succeed(init(), project), /Wrote/);
  assert.equal(readFileSync(join(project, ".env"), "utf8"), settings);
});

test("the starter refuses bad arguments in one line, and writes nothing", async (t) => {
  const folder = tempDir(t);
  writeFileSync(join(folder, "taken"), "");
  for (const args of [["my", "api"], ["--form", "x"], ["taken"]]) {
    const { code, stderr } = await run(init(...args), { cwd: folder });
    assert.equal(code, 1);
    assert.match(stderr, /^Cannot write the project: .+\n$/);
  }
  assert.match(await succeed(init("--help"), folder), /Usage/);
  assert.deepEqual(readdirSync(folder), ["taken"]);
  assert.ok(!existsSync(join(folder, "my")));
});
