import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { assert } from "../assert.ts";
import { run, until } from "../support/processes.ts";
import { bunPath, denoPath, runCommand, runtime } from "../support/runtimes.ts";
import { PATIENCE, project, startLoop } from "./support.ts";

const MAIN = `import { env } from "node:process";
import { createApp } from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";
import { mountOpenApi } from "@oribi/oribi/openapi";
import { Users } from "./users.ts";

const app = createApp({ name: "users", version: "1.0.0", strict: true, controllers: [Users] });
mountOpenApi(app);
app.handle("GET", "/setting", () => new Response(env.SETTING));
app.handle("GET", "/flag", () => Response.json("Deno" in globalThis ? Deno.permissions.querySync({ name: "ffi" }).state : process.execArgv));
await runCli(app, { workers: 2, onClose: () => console.log("Closed") });
`;

const users = ({ doc = "Shows a user.", type = "{ name: string }", top = "" } = {}) =>
  `import { Base, Controller, Get } from "@oribi/oribi";
${top}
const row = { name: "Ada", age: 36, hash: "secret" };

@Base("/users")
export class Users extends Controller {
  /** ${doc} */
  @Get("/me")
  show(): ${type} {
    return row;
  }
}
`;

// The tests share one loop, since it is the first compile that takes long. Each leaves the project working.
const cleanUps = [];
after(() => cleanUps.reverse().forEach((cleanUp) => cleanUp()));
let shared;

function running() {
  return shared ??= (async () => {
    const scope = { after: (cleanUp) => cleanUps.push(cleanUp) };
    const { folder, write } = project(scope, { "main.ts": MAIN, "users.ts": users(), ".env": "SETTING=first\n" });
    const start = runtime === "deno"
      ? [denoPath, "run", "-RWNES", "--allow-run", "--deny-ffi", "--env-file"]
      : [bunPath, "--smol"];
    const loop = startLoop(scope, [...start, "main.ts", "--dev", "--docs", "--file", "openapi.yml"], folder);
    const url = await loop.serving();
    const get = async (path) => await (await fetch(url + path, { headers: { connection: "close" } })).text();
    return {
      ...loop,
      folder,
      url,
      write,
      get,
      save: (files) => loop.serving(() => write(files)),
      user: async () => JSON.parse(await get("/users/me")),
      summary: async () => JSON.parse(await get("/openapi.json")).paths["/users/me"].get.summary,
      read: (path) => readFileSync(join(folder, path), "utf8"),
    };
  })();
}

const linuxOnly = { skip: process.platform !== "linux" };

test("a strict app without a description is served, with the runtime's own flags", linuxOnly, async () => {
  const { user, get, read } = await running();
  assert.deepEqual(await user(), { name: "Ada" });
  assert.deepEqual(JSON.parse(await get("/flag")), runtime === "deno" ? "denied" : ["--smol"]);
  assert.match(read("mcp.yml"), /Shows a user/);
});

test("a save brings the new comment and return type, on the same port and in the files", linuxOnly, async () => {
  const { save, url, user, summary, read } = await running();
  assert.equal(await save({ "users.ts": users({ doc: "Who I am.", type: "{ name: string; age: number }" }) }), url);
  assert.deepEqual(await user(), { name: "Ada", age: 36 });
  assert.match(await summary(), /^Who I am/);
  for (const file of ["mcp.yml", "openapi.yml"]) assert.match(read(file), /Who I am/);
});

test("an editor may save by renaming, again and again", linuxOnly, async () => {
  const { serving, write, folder, summary } = await running();
  for (const doc of ["Renamed once", "Renamed twice"]) {
    await serving(() => {
      write({ "users.ts.new": users({ doc }) });
      renameSync(join(folder, "users.ts"), join(folder, "users.ts~"));
      renameSync(join(folder, "users.ts.new"), join(folder, "users.ts"));
    });
    assert.equal(await summary(), doc);
  }
});

test("through a burst of saves, the code and the description that are served belong together", linuxOnly, async () => {
  const { printed, write, get } = await running();
  const version = (count) =>
    users({
      doc: `Version ${count}`,
      top: `process.env.SETTING = "Version ${count}"; console.log("Loaded ${count}");`,
    });
  const main = MAIN.replace(
    "await runCli",
    `app.handle("GET", "/both", async () =>
      Response.json([env.SETTING, (await app.getDescription()).controllers.users.methods.show.doc]));\n$&`,
  );
  const seen = new Set();
  const look = async () => {
    const text = await get("/both").catch(() => "");
    if (text.startsWith("[")) seen.add(text);
  };
  // Each save comes when the server has loaded the one before, and waits for its description.
  for (let count = 1; count <= 3; count++) {
    await printed(new RegExp(`Loaded ${count}`), () => write({ "main.ts": main, "users.ts": version(count) }));
    await look();
  }
  for (let count = 4; count <= 9; count++) write({ "users.ts": version(count) });
  await until(async () => (await look(), seen.has('["Version 9","Version 9"]')), PATIENCE);
  for (const [code, description] of [...seen].map(JSON.parse)) assert.equal(description, code);
  await (await running()).save({ "main.ts": MAIN, "users.ts": users() });
});

test("a type error shows its place, and the app is served all the same", linuxOnly, async () => {
  const { printed, write, user } = await running();
  const [shown] = await printed(
    /[^]*type errors?\n/,
    () => write({ "users.ts": users({ top: `const n: number = "1";` }) }),
  );
  // The use of the global Deno, in main.ts, is no error.
  assert.match(shown, /\nusers\.ts:2:7: Type 'string' is not assignable to type 'number'. \[TS2322\]\n1 type error\n$/);
  assert.deepEqual(await user(), { name: "Ada" });
  await printed(/No type errors/, () => write({ "users.ts": users() }));
});

test(
  "a syntax error and a crash show their place, serve nothing, and the next save mends them",
  linuxOnly,
  async () => {
    const { printed, write, get, save, user } = await running();
    for (const top of ["const = 1;", `if (Date.now()) throw new Error("No database");`]) {
      const [shown] = await printed(/[^]*Waiting for a change/, () => write({ "users.ts": users({ top }) }));
      assert.match(shown, /users\.ts:2:\d+/);
      await assert.rejects(get("/users/me"));
    }
    await save({ "users.ts": users() });
    assert.deepEqual(await user(), { name: "Ada" });
  },
);

test("a file may come after its import, in a new folder, and be edited, deleted and put back", linuxOnly, async () => {
  const { printed, write, save, user, folder } = await running();
  const top = `import { type User, unused } from "./models/user.ts"; unused();`;
  const model = (fields) => ({ "models/user.ts": `export interface User { ${fields} }\nexport function unused() {}` });
  await printed(/Waiting for a change/, () => write({ "users.ts": users({ top, type: "User" }) }));
  await save(model("age: number"));
  assert.deepEqual(await user(), { age: 36 });
  await printed(/Waiting for a change/, () => rmSync(join(folder, "models"), { recursive: true }));
  await save(model("name: string"));
  await save(model("name: string; age: number"));
  assert.deepEqual(await user(), { name: "Ada", age: 36 });
  await save({ "users.ts": users() });
});

test("an edit to .env reaches the server", linuxOnly, async () => {
  const { save, get } = await running();
  assert.equal(await get("/setting"), "first");
  await save({ ".env": "SETTING=second\n" });
  assert.equal(await get("/setting"), "second");
});

test("a new, a broken and a changed tsconfig.json are followed", linuxOnly, async () => {
  const { printed, write, save, user } = await running();
  const tsconfig = (file) => ({ "tsconfig.json": JSON.stringify({ compilerOptions: { paths: { "@user": [file] } } }) });
  await save({
    ...tsconfig("./named.ts"),
    "named.ts": "export interface User { name: string }",
    "aged.ts": "export interface User { age: number }",
    "users.ts": users({ top: `import type { User } from "@user";`, type: "User" }),
  });
  assert.deepEqual(await user(), { name: "Ada" });
  await printed(/Cannot read ".*tsconfig\.json"/, () => write({ "tsconfig.json": "{ nonsense" }));
  await save(tsconfig("./aged.ts"));
  assert.deepEqual(await user(), { age: 36 });
});

test("SIGTERM closes the server, and ends every process with status 0", linuxOnly, async () => {
  const { pid, printed, exited, processes } = await running();
  await printed(/Closed/, () => process.kill(pid, "SIGTERM"));
  assert.equal(await exited, 0);
  await until(() => processes().length === 0);
});

const SMALL = `import { createApp } from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";
await runCli(createApp({ name: "small", version: "1.0.0", controllers: [], description: { version: 1, controllers: {} } }));
console.log("Past runCli");
`;

test("Ctrl-C ends every process, and a description that is given as a value is not saved", linuxOnly, async (t) => {
  const { folder } = project(t, { "main.ts": SMALL });
  const { pid, printed, exited, processes, output } = startLoop(t, runCommand(runtime, "main.ts", "--dev"), folder);
  await printed(/Past runCli/);
  process.kill(-pid, "SIGINT");
  assert.equal(await exited, 0);
  await until(() => processes().length === 0);
  assert.match(output(), /^small 1.0.0 is listening on \S+\nPast runCli\n$/);
  assert.ok(!existsSync(join(folder, "mcp.yml")));
});

test("a server that is stuck does not outlive a loop that is killed", linuxOnly, async (t) => {
  const stuck = `if (process.send) { process.on("SIGTERM", () => {}); console.log("Stuck"); for (;;); }\n`;
  const { folder } = project(t, { "main.ts": stuck + SMALL });
  const { pid, printed, processes } = startLoop(t, runCommand(runtime, "main.ts", "--dev"), folder);
  await printed(/Stuck/);
  assert.ok(processes().length > 1);
  process.kill(pid, "SIGKILL");
  await until(() => processes().length === 0, 30_000);
});

test("--dev refuses the flags that do not go with it", async () => {
  for (const [flag, ...rest] of [["--check"], ["--docs"], ["--workers", "2"]]) {
    const { code, stderr } = await run(runCommand(runtime, "tests/runtime/lab-main.ts", "--dev", flag, ...rest));
    assert.match(stderr, new RegExp(`^Cannot use "${flag}" with --dev: .+\n$`));
    assert.equal(code, 2);
  }
});
