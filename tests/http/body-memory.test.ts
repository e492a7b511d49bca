import { test } from "node:test";
import { t } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { openRaw } from "../runtime/raw.ts";
import { startServer, until } from "../support/processes.ts";
import { routeWith } from "../support/requests.ts";
import { runtime } from "../support/runtimes.ts";

const bodiesOf = (text) => ({
  "application/json": JSON.stringify({ text }),
  "application/x-www-form-urlencoded": `text=${text}`,
  "multipart/form-data; boundary=cut":
    `--cut\r\nContent-Disposition: form-data; name="text"\r\n\r\n${text}\r\n--cut--\r\n`,
});

async function measuredServer(test) {
  const { url, child } = await startServer(runtime, "tests/http/memory-server.ts");
  test.after(() => child.kill("SIGKILL"));
  const usage = async () => await (await fetch(`${url}/usage`)).json();
  const before = (await usage()).peakMib;
  return { url, usage, addedMib: async () => (await usage()).peakMib - before };
}

test("no chunk of a body is kept as a view of a much larger buffer", async () => {
  const text = "0123456789".repeat(4000);
  for (const [type, content] of Object.entries(bodiesOf(text))) {
    // Every chunk is a view of the same buffer, so one that is kept changes.
    const buffer = new Uint8Array(64 * 1024);
    const encoder = new TextEncoder();
    let at = 0;
    const body = new ReadableStream({
      pull(controller) {
        if (at >= content.length) return controller.close();
        controller.enqueue(buffer.subarray(0, encoder.encodeInto(content.slice(at, at += 101), buffer).written));
      },
    }, { highWaterMark: 0 });
    const { args } = routeWith({ body: t.Object({ text: t.String() }) });
    assert.ok((await args("/", { body, headers: { "content-type": type } })).body.text === text, type);
  }
});

test("a body in one-byte chunks takes memory in proportion to its bytes", async (test) => {
  const { url, addedMib } = await measuredServer(test);
  const bodies = Object.entries(bodiesOf("x".repeat(15_000)));
  const ping = JSON.stringify({ jsonrpc: "2.0", id: 15_000, method: "ping" }).padEnd(15_000);
  const requests = [...bodies.map((it) => ["/parsed", ...it]), ["/own", ...bodies[0]], ["/mcp", bodies[0][0], ping]];
  for (const [path, type, content] of requests) {
    const raw = await openRaw(url);
    const headers = { "content-type": type, "transfer-encoding": "chunked", "accept": "application/json" };
    raw.request(`POST ${path}`, headers, `${content.replace(/./gs, "1\r\n$&\r\n")}0\r\n\r\n`);
    await until(() => /^HTTP\/1.1 200.*15000/s.test(raw.text()), 60_000);
    raw.socket.destroy();
    // With 64 KiB for each chunk, it would be over 600.
    assert.ok(await addedMib() < 300, `${path} ${type}: ${await addedMib()} MiB`);
  }
});

test("a body that is promised takes no memory until it comes", async (test) => {
  const { url, usage, addedMib } = await measuredServer(test);
  for (let count = 0; count < 60; count++) {
    const raw = await openRaw(url);
    test.after(() => raw.socket.destroy());
    raw.request(`POST ${count % 2 ? "/mcp" : "/parsed"}`, {
      "content-type": "application/json",
      "content-length": 10_000_000,
    }, "{");
  }
  await until(async () => (await usage()).started === 60);
  // With the stated lengths, it would be at least 600.
  assert.ok(await addedMib() < 150, `${await addedMib()} MiB`);
});

test("a large body arrives whole, and one that is cut short is refused", async (test) => {
  const { url } = await measuredServer(test);
  for (const [type, body] of Object.entries(bodiesOf("x".repeat(1_000_001)))) {
    const response = await fetch(`${url}/parsed`, { method: "POST", body, headers: { "content-type": type } });
    assert.equal(await response.text(), "1000001");
  }
  const raw = await openRaw(url);
  const headers = { "content-type": "application/x-www-form-urlencoded", "content-length": 1_000_000 };
  raw.request("POST /parsed", headers, "text=half");
  raw.socket.end();
  await until(() => raw.socket.destroyed || raw.text());
  raw.socket.destroy();
  assert.doesNotMatch(raw.text(), /^HTTP\/1.1 200/);
});
