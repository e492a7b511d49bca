import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assert } from "../assert.ts";
import { freePort, startCommand, startServer, tempDir, until } from "../support/processes.ts";
import { bunPath, denoPath, root, runtime } from "../support/runtimes.ts";
import { listen, recordingLogger } from "../support/serving.ts";
import { createLab } from "./lab.ts";
import { openRaw, rawRequest } from "./raw.ts";

async function startLab(t: Parameters<typeof listen>[0]) {
  const notes: string[] = [];
  const logger = recordingLogger();
  const url = await listen(t, createLab((note) => notes.push(note), { logger }));
  return { url, notes, errors: logger.lines.error };
}

test("a stream that is quiet for 35 s and a handler that takes 15 s both survive", async (t) => {
  const { url } = await startLab(t);
  const read = async (path: string) => await (await fetch(url + path)).text();
  assert.deepEqual(await Promise.all([read("/quiet?ms=35000"), read("/slow?ms=15000")]), ["before,after", '"done"']);
});

test("HEAD on an async route has GET's status and headers, and no body", async (t) => {
  const { url } = await startLab(t);
  const [head, get] = await Promise.all(["HEAD", "GET"].map((verb) => rawRequest(url, `${verb} /slow?ms=1`)));
  const fields = (text: string) => text.toLowerCase().split("\r\n").filter((line) => !line.startsWith("date")).sort();
  assert.deepEqual(fields(head.head), fields(get.head));
  assert.deepEqual([head.body, get.body], ["", '"done"']);
});

test("HEAD on an endless event stream returns, and leaves no producer running", async (t) => {
  const { url, notes } = await startLab(t);
  const { status, head, body } = await rawRequest(url, "HEAD /ticks");
  assert.deepEqual([status, body, notes], [200, "", []]);
  assert.match(head, /content-type: text\/event-stream/i);
});

test("the signal stays quiet after a normal 200", async (t) => {
  const { url, notes } = await startLab(t);
  for (const path of ["/watched?ms=0", "/watched?ms=20", "/watched-stream"]) {
    await (await fetch(url + path)).text();
    assert.equal((await rawRequest(url, `GET ${path}`)).status, 200);
  }
  await sleep(100);
  assert.deepEqual(notes, []);
});

test("the signal fires once when the client leaves mid-handler, and nothing is logged", async (t) => {
  const { url, notes, errors } = await startLab(t);
  const raw = await openRaw(url);
  raw.request("GET /abandoned?ms=0");
  await until(() => notes.includes("waiting"));
  raw.socket.destroy();
  await until(() => notes.includes("left"));
  await sleep(50);
  assert.deepEqual([notes, errors], [["waiting", "aborted", "left"], []]);
});

test("a signal that is first read after the client has left fires too", async (t) => {
  const { url, notes } = await startLab(t);
  const raw = await openRaw(url);
  raw.request("GET /abandoned?ms=300");
  await until(() => notes.includes("waiting"));
  raw.socket.destroy();
  assert.ok(await until(() => notes.includes("left")));
});

test("a process prints no warning about the signal", async (t) => {
  const server = await startServer(runtime, "tests/runtime/lab-main.ts");
  t.after(server.stop);
  await (await fetch(`${server.url}/watched?ms=5`)).text();
  await server.stop();
  assert.doesNotMatch(server.output(), /abort/);
});

if (runtime === "deno") {
  test("the signal behaves the same without Deno's no-legacy-abort", async (t) => {
    const config = join(tempDir(t), "deno.json");
    const entries = { "": "mod.ts", "/cli": "src/tooling/cli/mod.ts", "/openapi": "src/openapi/public.ts" };
    const imports = Object.entries(entries).map(([entry, file]) => [`@oribi/oribi${entry}`, join(root, file)]);
    await Deno.writeTextFile(config, JSON.stringify({ imports: Object.fromEntries(imports), lock: false }));
    const command = [denoPath, "run", "-A", "-c", config, "--node-modules-dir=manual", "tests/runtime/lab-main.ts"];
    const server = await startCommand(command);
    t.after(server.stop);

    for (const path of ["/watched?ms=0", "/watched?ms=20", "/watched-stream"]) {
      await (await fetch(server.url + path)).text();
    }
    await until(() => server.output().includes("legacy behavior"));
    const raw = await openRaw(server.url);
    raw.request("GET /abandoned?ms=0");
    await until(() => server.output().includes("note: waiting"));
    raw.socket.destroy();
    await until(() => server.output().includes("note: left"));
    assert.deepEqual(server.output().match(/(?<=note: ).*/g), ["waiting", "aborted", "left"]);
  });
}

test("a producer stops when its client leaves after a garbage collection", async (t) => {
  const { url, notes, errors } = await startLab(t);
  const raw = await openRaw(url);
  raw.request("GET /ticks");
  await raw.waitFor("data: tick");
  await collectGarbage();
  raw.socket.destroy();
  await until(() => notes.includes("stopped"));
  assert.deepEqual([notes, errors], [["started", "stopped"], []]);
});

test("a waiting handler hears that its client left after a garbage collection", async (t) => {
  const { url, notes } = await startLab(t);
  const raw = await openRaw(url);
  raw.request("GET /abandoned?ms=0");
  await until(() => notes.includes("waiting"));
  await collectGarbage();
  raw.socket.destroy();
  assert.ok(await until(() => notes.includes("left")));
});

test("export default app is served by the runtime itself", async (t) => {
  const port = String(await freePort());
  const script = "tests/runtime/lab-default.ts";
  const command = runtime === "deno"
    ? [denoPath, "serve", "-A", "--host", "127.0.0.1", "--port", port, script]
    : [bunPath, "run", script];
  const server = await startCommand(command, { env: { PORT: port } });
  t.after(server.stop);
  assert.deepEqual(await (await fetch(`${server.url}/users/7?q=a`)).json(), { id: "7", q: "a" });
  assert.equal(await (await fetch(`${server.url}/ip`)).json(), "127.0.0.1");
  assert.equal((await rawRequest(server.url, "GET /echo", { upgrade: "websocket" })).status, 501);
});

async function collectGarbage() {
  if (runtime === "bun") return Reflect.get(globalThis, "Bun").gc(true);
  const [v8, vm] = await Promise.all([import("node:v8"), import("node:vm")]);
  v8.setFlagsFromString("--expose-gc");
  vm.runInNewContext("gc")();
}
