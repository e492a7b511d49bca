import { test } from "node:test";
import { assert } from "../assert.ts";
import { startServer, until } from "../support/processes.ts";
import { runtime } from "../support/runtimes.ts";
import { rawRequest } from "./raw.ts";

const MAIN = "tests/runtime/faulty-main.ts";
const LOGGED = "logged: Closing after an uncaught error: Stray\n";
const linux = process.platform === "linux" ? {} : { skip: "Workers need Linux" };

for (const fault of ["rejection", "timer", "listener"]) {
  test(`an uncaught error from a ${fault} is logged, and the server drains and exits with 1`, async (t) => {
    const server = await startServer(runtime, MAIN);
    t.after(server.stop);
    const { status, body: pid } = await rawRequest(server.url, `GET /${fault}`);
    assert.deepEqual([status, await server.exited], [200, 1]);
    assert.ok(server.output().endsWith(`${LOGGED}onClose: ${pid}\n`), server.output());
  });
}

test("a logger that throws does not stop the drain", async (t) => {
  const server = await startServer(runtime, MAIN, { env: { BROKEN_LOGGER: "1" } });
  t.after(server.stop);
  assert.deepEqual([(await rawRequest(server.url, "GET /timer")).status, await server.exited], [200, 1]);
  assert.match(server.output(), /onClose.*Stray/s);
});

test("a worker drains after an uncaught error, and is replaced", linux, async (t) => {
  const server = await startServer(runtime, MAIN, { args: ["-w", "2"] });
  t.after(server.stop);
  const { status, body: pid } = await rawRequest(server.url, "GET /rejection");
  assert.equal(status, 200);
  await until(() => server.output().includes(`Worker ${pid} ended with status 1; starting another`));
  assert.ok(server.output().includes(`${LOGGED}onClose: ${pid}\n`), server.output());
  assert.equal(await server.stop(), 0);
});

const ownListeners = [["unhandledRejection", "rejection"], ["uncaughtException", "timer"]];
if (runtime === "deno") ownListeners.push(["uncaughtException", "rejection"], ["error", "listener"]);

for (const [event, fault] of ownListeners) {
  test(`a program that listens for ${event} keeps serving after a failed ${fault}`, async (t) => {
    const server = await startServer(runtime, MAIN, { env: { OWN_LISTENER: event } });
    t.after(server.stop);
    assert.equal((await rawRequest(server.url, `GET /${fault}`)).status, 200);
    assert.equal(await server.stop(), 0);
    assert.ok(!server.output().includes(LOGGED));
  });
}
