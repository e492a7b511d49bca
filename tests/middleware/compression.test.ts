import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { brotliDecompressSync, gunzipSync } from "node:zlib";
import { compression } from "@oribi/oribi/middleware";
import { testClient } from "@oribi/oribi/testing";
import { assert } from "../assert.ts";
import { until } from "../support/processes.ts";
import { listen } from "../support/serving.ts";
import { appWith } from "./support.ts";

const LONG = "a fairly long line, ünïcode included\n".repeat(200);

function send(response: () => Response, accepted = "gzip", method = "GET") {
  const client = testClient(appWith([compression()], { "/": response }));
  return client.fetch("/", { method, headers: { "accept-encoding": accepted } });
}

function text(body: BodyInit, headers: Record<string, string> = {}) {
  return new Response(body, { headers: { "content-type": "text/plain", ...headers } });
}

test("text is compressed in the coding that the client likes best", async () => {
  for (const [accepted, coding] of [["gzip", "gzip"], ["br", "br"], ["br;q=0.5, gzip", "gzip"], ["gzip, br", "br"]]) {
    const response = await send(() => text(LONG, { etag: '"1"', "content-length": "7800" }), accepted);
    assert.deepEqual(
      ["content-encoding", "vary", "etag", "content-length"].map((name) => response.headers.get(name)),
      [coding, "Accept-Encoding", 'W/"1"', null],
    );
    assert.equal(String((coding === "br" ? brotliDecompressSync : gunzipSync)(await response.bytes())), LONG);
  }
});

test("a client that takes neither coding, and a short body, get the text as it is", async () => {
  for (const [body, accepted] of [[LONG, ""], [LONG, "zstd"], [LONG, "gzip;q=0"], ["short", "gzip"], ["", "gzip"]]) {
    const response = await send(() => text(body), accepted);
    assert.equal(response.headers.get("content-encoding"), null);
    assert.equal(response.headers.get("vary"), "Accept-Encoding");
    assert.equal(await response.text(), body);
  }
});

test("event streams, images, ranges and what is coded already are left alone", async () => {
  const kinds: Record<string, string>[] = [
    { "content-type": "text/event-stream" },
    { "content-type": "image/png" },
    { "content-range": "bytes 0-1/9" },
    { "content-encoding": "custom" },
    { "cache-control": "no-transform" },
  ];
  for (const headers of kinds) assert.equal(await (await send(() => text(LONG, headers))).text(), LONG);
});

test("HEAD has the coding that GET would", async () => {
  const response = await send(() => text(LONG), "gzip", "HEAD");
  assert.deepEqual([response.headers.get("content-encoding"), await response.text()], ["gzip", ""]);
});

test("megabytes in many chunks arrive whole over a socket", async (t) => {
  const chunks = Array.from({ length: 40 }, (_, at) => randomBytes(at % 3 ? 50_000 : at).toString("hex"));
  const body = () =>
    new Blob([]).stream().pipeThrough(
      new TransformStream({
        flush: (controller) => chunks.forEach((chunk) => controller.enqueue(new TextEncoder().encode(chunk))),
      }),
    );
  const url = await listen(t, appWith([compression()], { "/": () => text(body()) }));
  for (const coding of ["gzip", "br"]) {
    const response = await fetch(url, { headers: { "accept-encoding": coding } });
    assert.ok(await response.text() === chunks.join(""));
  }
});

test("a slow stream's chunks arrive as they are made, and a client that leaves stops it", async () => {
  let cancelled = false;
  const body = new ReadableStream({
    start: (controller) => controller.enqueue(new TextEncoder().encode("first\n")),
    cancel: () => void (cancelled = true),
  });
  const response = await send(() => text(body, { "content-type": "application/x-ndjson" }));
  const reader = response.body!.getReader();
  assert.equal(String(gunzipSync((await reader.read()).value!, { finishFlush: 2 })), "first\n");
  const pending = reader.read();
  await reader.cancel();
  assert.ok((await pending).done && await until(() => cancelled));
});

test("a stream that fails does not look complete", async () => {
  let pulls = 0;
  const body = new ReadableStream({
    pull: (stream) => pulls++ ? stream.error(new Error("failed")) : stream.enqueue(new TextEncoder().encode(LONG)),
  }, { highWaterMark: 0 });
  await assert.rejects((await send(() => text(body))).bytes(), /failed/);
});

test("a stream of strings is text, whether it is short or long", async () => {
  const streamed = (...parts: string[]) => send(() => text(ReadableStream.from(parts) as BodyInit));
  assert.equal(await (await streamed("caf", "é")).text(), "café");
  assert.equal(String(gunzipSync(await (await streamed("é", LONG)).bytes())), `é${LONG}`);
});
