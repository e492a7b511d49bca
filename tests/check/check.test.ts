import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { assert } from "../assert.ts";
import { run, startServer } from "../support/processes.ts";
import { runCommand, runtime } from "../support/runtimes.ts";
import { findingsOf, project } from "./support.ts";

const FLAWED = readFileSync(new URL("./fixtures/flawed.ts", import.meta.url), "utf8")
  .replace("LONG_TEXT", "a".repeat(2049)).replace("FITTING_TEXT", "a".repeat(2048));

const CLEAN = `import { Base, Controller, createApp, Get } from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";
import { mountMcp } from "@oribi/oribi/mcp";

interface Room { name: string }

/** Meeting rooms, größer als €. */
@Base("/rooms")
class Rooms extends Controller {
  /** Lists rooms. */
  @Get("/") index(): Room[] { return []; }
  /** Counts rooms. */
  @Get("/count") count(): number { return 0; }
}

const app = createApp({ name: "rooms", version: "1.0.0", controllers: [Rooms] });
mountMcp(app);
await runCli(app);
`;

test("--check reports each flaw at its line, passes what only comes close, and exits with 1", async (t) => {
  const { folder, write, cli } = project(t);
  write(FLAWED);
  const { code, stdout, stderr } = await cli("--mcp", "--check");
  const expected = [
    ["undocumented(): string {", "doc", /"flawed_undocumented" has no doc comment/],
    ["anything(): unknown {", "return-type", /"flawed_anything" has no known return type/],
    ["opaque(): Response {", "return-type", /"flawed_opaque"/],
    ["map(): { counts: Map<string, number> } {", "source", /Cannot describe the type "Map<string, number>"/],
    ["wordy(): void {}", "long-description", /2049 characters.* 2048/],
    ["a23456789_123456789_123456789_123456789_123(): void {}", "long-name", /"flawed-app:flawed_a2.* 61 characters/],
    ["odd(): void {}", "schema", /"body.code" has the pattern/],
    ["odd(): void {}", "schema", /"body.inner" requires "title"/],
    ["odd(): void {}", "schema", /"body.size" has a "maximum" that is not a number/],
    ["odd(): void {}", "schema", /"body.tags" allows no JSON value/],
    ["deleteAll(): void {}", "behaviour", /"flawed_delete_all" sounds as if it writes/],
    ["cacheReset(): void {}", "behaviour", /"flawed_cache_reset"/],
    ["unwatched(): void {}", "watcher", /"app:\/\/unwatched"/],
    ["class Nameless extends Controller {", "minify", /add @Base\("\/nameless"\)/],
    ["open(): void {}", "doc", /The tool "open"/],
    ["instructions(): string {", "instructions", /Doors\.instructions: give the method @Instructions/],
  ] as const;
  const findings = findingsOf(stdout, FLAWED);
  assert.deepEqual(
    findings.map(({ at, rule }) => [at, rule]),
    expected.map(([at, rule]) => [at, rule]),
    stdout + stderr,
  );
  expected.forEach(([, , message], index) => assert.match(findings[index].message, message));
  assert.match(stdout, /^doors at \/doors\/:id\/mcp\n {2}tools\/list +1 tool +\d+ bytes$/m);
  assert.match(stdout, /\n16 problems\n$/);
  assert.equal(code, 1);

  const { plan } = parse(readFileSync(join(folder, "mcp.yml"), "utf8")).controllers.proper.methods;
  assert.deepEqual(plan, { doc: "Plans a meeting.", params: { topic: "What it is about" } });
});

test("--check passes a sound app with its true sizes, and fails while the description is missing or stale", async (t) => {
  const { folder, write, cli } = project(t);
  write(CLEAN);
  const missing = await cli("--check");
  assert.deepEqual(findingsOf(missing.stdout, CLEAN), [
    { at: undefined, rule: "stale", message: "The description is missing or empty: run gen-description" },
  ]);
  assert.equal(missing.code, 1);

  const { code, stdout } = await cli("--mcp", "--check");
  assert.match(stdout, /\nNo problems\n$/);
  assert.equal(code, 0);
  const { url, stop } = await startServer(runtime, "main.ts", { cwd: folder });
  t.after(stop);
  const list = await call(url, "tools/list", {});
  const toolbox = await call(url, "tools/call", { name: "open_toolbox", arguments: { name: "rooms" } });
  const bytes = (value) => Buffer.byteLength(JSON.stringify(value)).toLocaleString("en");
  assert.match(stdout, new RegExp(`^ {2}tools/list +4 tools +${bytes({ tools: list.tools })} bytes$`, "m"));
  assert.match(stdout, new RegExp(`^ {2}toolbox rooms +2 tools +${bytes(toolbox.structuredContent)} bytes$`, "m"));

  const edited = CLEAN.replace("Lists rooms", "Finds rooms").replace("Meeting", "All").replace("count()", "total()")
    .replace("name: string", "name: number");
  write(edited);
  const stale = await cli("--check");
  assert.deepEqual(
    findingsOf(stale.stdout, edited).map(({ at, message }) => [at?.slice(0, 17), message.split(":")[0]]),
    [
      ["class Rooms exten", "The description of Rooms is out of date"],
      ['@Get("/") index()', "The description of Rooms.index is out of date"],
      ['@Get("/count") to', "The description lacks Rooms.total"],
      [undefined, 'The description of the type "Room" is out of date'],
      [undefined, "The description still has Rooms.count"],
    ],
  );
  assert.equal(stale.code, 1);
});

test("--check judges an Elysia app by its routes' details", async () => {
  const { code, stdout, stderr } = await run(runCommand(runtime, "tests/check/fixtures/bridged.ts", "--check"));
  assert.deepEqual(findingsOf(stdout, "").map(({ rule }) => rule), ["doc", "return-type"], stdout + stderr);
  assert.equal(code, 1);
});

async function call(url, method, params) {
  const response = await fetch(`${url}/mcp`, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json", "mcp-protocol-version": "2025-11-25" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  return (await response.json()).result;
}
