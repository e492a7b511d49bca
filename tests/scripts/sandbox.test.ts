import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { rawClient } from "../mcp/support.ts";
import { startServer, until } from "../support/processes.ts";
import { runtime } from "../support/runtimes.ts";
import { scripted } from "./support.ts";

const PATIENCE = 20_000;
// No interrupt handler is called inside a built-in.
const STUCK = "Array.prototype.includes.call({ length: 2 ** 53 - 1 }, 1)";

test("a script has no way out but its tools, and no state from another", async (t) => {
  const { read } = scripted(t, { processes: 1 });
  const names = ["fetch", "process", "Deno", "Bun", "require", "WebAssembly", "setTimeout", "std", "os"];
  const outside = `const global = tools.notes_show.constructor("return globalThis")();
    return ${JSON.stringify(names)}.filter((name) => name in global)`;
  assert.deepEqual((await read(outside)).result, []);
  assert.ok((await read('await import("node:fs")')).error);
  await read("globalThis.left = 1; Object.prototype.left = 1; return 1");
  assert.deepEqual((await read("return [typeof left, typeof {}.left]")).result, ["undefined", "undefined"]);
});

test("an endless loop ends at the timeout, also inside a built-in, and the next script runs", async (t) => {
  const { read } = scripted(t, { timeout: 1500, processes: 1 });
  for (const code of ["for (;;);", "for (;;) await null", "for (;;) try { for (;;); } catch {}", STUCK]) {
    assert.equal((await read(code)).error, "The script ran for longer than the limit of 1500 ms", code);
  }
  assert.equal((await read("return 1")).result, 1);
});

test("each other limit ends a script with its own message", async (t) => {
  const { read } = scripted(t, { maxCalls: 3, memoryBytes: 32 * 1024 * 1024 });
  const cases = {
    "const all = []; for (;;) all.push(new Uint8Array(1e6))": /limit of 33554432 bytes of memory/,
    'const all = []; for (;;) all.push({ text: "x".repeat(500) + all.length })': /bytes of memory/,
    "const down = () => down() + 1; down()": /stack overflow|nested too deeply/,
    'JSON.parse("[".repeat(1e6))': /stack overflow|nested too deeply/,
    "await new Promise(() => {})": /nothing can settle/,
    'return "x".repeat(5e6)': /larger than the limit of 4194304 bytes/,
    "for (;;) await tools.notes_index()": /more than 3 tool calls/,
    "let value = []; for (let at = 0; at < 200; at++) value = [value]; return value": /up to 128 levels/,
    "return [tools.notes_index()]": /await it/,
  };
  for (const [code, message] of Object.entries(cases)) assert.match((await read(code)).error, message, code);
  const { logs } = await read('for (let at = 0; at < 1e4; at++) console.log("line", at); return 1');
  assert.ok(logs.join("").length < 8100 && /log is full/.test(logs.at(-1)));
});

test("a client that leaves stops its script, and the calls that are under way", async (t) => {
  const { client, events, read } = scripted(t, { processes: 1 });
  const leaving = new AbortController();
  const code = "await Promise.all(Array.from({ length: 20 }, () => tools.notes_wait()))";
  const params = { name: "run_read_only_script", arguments: { code } };
  const answered = client.open("tools/call", params, { signal: leaving.signal });
  await until(() => events.length === 8, PATIENCE);
  leaving.abort();
  await answered;
  assert.equal((await read("return 1")).result, 1);
  assert.deepEqual(events, [...Array(8).fill("waiting"), ...Array(8).fill("aborted")]);
});

test("while a script is stuck other requests are answered, and the queue is bounded", async (t) => {
  const { client, read, events } = scripted(t, { processes: 1, maxQueued: 1 });
  const leaving = new AbortController();
  const params = { name: "run_read_only_script", arguments: { code: `tools.notes_wait(); ${STUCK}` } };
  const stuck = client.open("tools/call", params, { signal: leaving.signal });
  await until(() => events.length === 1, PATIENCE);
  assert.deepEqual((await client.data("notes_show", { id: 0 })).body, { text: "a" });
  const waiting = [read("return 1"), read("return 1")];
  assert.match((await Promise.race(waiting)).error, /too many others are running/);
  leaving.abort();
  await stuck;
  assert.deepEqual((await Promise.all(waiting)).map(({ result }) => result).sort(), [1, undefined]);
});

function statOf(pid) {
  try {
    const [state, parent] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
    return { isAlive: state !== "Z", isRunning: state === "R", parent: Number(parent) };
  } catch {
    return {};
  }
}

for (const signal of ["SIGTERM", "SIGKILL"]) {
  const linux = { skip: process.platform !== "linux" };
  test(`a child has none of the server's environment, and even a stuck one ends at its ${signal}`, linux, async (t) => {
    const server = await startServer(runtime, "tests/scripts/server.ts", { env: { SERVER_SECRET: "hush" } });
    t.after(server.stop);
    const client = rawClient(server.url);
    await client.data("run_read_only_script", { code: "return 1" });
    const [child, ...others] = readdirSync("/proc").filter((pid) => statOf(pid).parent === server.child.pid);
    assert.deepEqual(others, []);
    assert.doesNotMatch(readFileSync(`/proc/${child}/environ`, "utf8"), /hush|PATH|HOME/);

    await until(() => !statOf(child).isRunning, PATIENCE);
    const stuck = client.data("run_read_only_script", { code: STUCK }).catch(() => {});
    await until(() => statOf(child).isRunning, PATIENCE);
    process.kill(server.child.pid, signal);
    await Promise.all([stuck, server.exited, until(() => !statOf(child).isAlive, PATIENCE)]);
  });
}
