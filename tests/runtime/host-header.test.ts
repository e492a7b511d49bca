import { test } from "node:test";
import { Elysia } from "elysia";
import { oribi } from "@oribi/oribi/elysia";
import { assert } from "../assert.ts";
import { freePort, startCommand } from "../support/processes.ts";
import { bunPath, denoPath, runtime } from "../support/runtimes.ts";
import { listen } from "../support/serving.ts";
import { createLab } from "./lab.ts";
import { rawRequest } from "./raw.ts";

async function assertHostCannotRoute(url: string, refusals = [400]) {
  assert.equal((await rawRequest(url, "GET /users/1")).status, 200);
  for (const host of ["localhost/users/1?", "localhost/users/1#", "localhost/users", "localhost\\users"]) {
    const { status } = await rawRequest(url, "GET /1", { host });
    assert.ok(refusals.includes(status), `${host}: ${status}`);
  }
  // Without a host, a URL parser takes the path's first segment for one.
  assert.notEqual((await rawRequest(url, "GET /a/users/./1", { host: "" })).status, 200);
}

test("the Host header cannot choose the route under serve", async (t) => {
  await assertHostCannotRoute(await listen(t, createLab()));
});

test("the Host header cannot choose the route under export default app", async (t) => {
  const port = String(await freePort());
  const script = "tests/runtime/lab-default.ts";
  const command = runtime === "deno"
    ? [denoPath, "serve", "-A", "--host", "127.0.0.1", "--port", port, script]
    : [bunPath, "run", script];
  const server = await startCommand(command, { env: { PORT: port } });
  t.after(server.stop);
  await assertHostCannotRoute(server.url);
  assert.equal((await rawRequest(server.url, "GET /1", { host: "a/pid?" })).status, 400);
});

test("the Host header cannot choose the route behind the Elysia plugin", async (t) => {
  const { fetch } = new Elysia().use(oribi(createLab()));
  const options = { hostname: "127.0.0.1", port: 0, onListen() {} };
  const server = runtime === "deno"
    ? Reflect.get(globalThis, "Deno").serve(options, fetch)
    : Reflect.get(globalThis, "Bun").serve({ ...options, fetch });
  t.after(() => runtime === "deno" ? server.shutdown() : server.stop(true));
  // Elysia routes first, and may find nothing to hand to the app.
  await assertHostCannotRoute(`http://127.0.0.1:${server.port ?? server.addr.port}`, [400, 404]);
});
