import { openAsBlob, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { reply } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { tempDir } from "../support/processes.ts";
import { actionOf } from "../support/requests.ts";
import { listen } from "../support/serving.ts";

const DIGITS = "0123456789";
const bytes = () => new TextEncoder().encode(`--${DIGITS}`).subarray(2);

async function answer(action, headers, init) {
  const response = await actionOf(action).send("/", { headers, ...init });
  return [response.status, response.headers.get("content-range"), await response.text()];
}

test("a range of a returned blob, file or bytes is sent alone", async (context) => {
  const path = join(tempDir(context), "digits");
  writeFileSync(path, DIGITS);
  const onDisk = () => globalThis.Bun?.file(path) ?? openAsBlob(path);
  const kinds = [
    () => new Blob([DIGITS]),
    () => new File([DIGITS], "a.mp4"),
    bytes,
    () => bytes().slice().buffer,
    onDisk,
  ];
  for (const content of kinds) {
    const url = await listen(context, actionOf(content).app);
    for (const [range, start, text] of [["2-4", 2, "234"], ["7-", 7, "789"], ["-2", 8, "89"], ["8-99", 8, "89"]]) {
      const response = await fetch(url, { headers: { range: `bytes=${range}` } });
      assert.deepEqual(
        [response.status, response.headers.get("content-range"), await response.text()],
        [206, `bytes ${start}-${start + text.length - 1}/10`, text],
      );
    }
    const whole = await fetch(url);
    assert.deepEqual([whole.status, whole.headers.get("accept-ranges"), await whole.text()], [200, "bytes", DIGITS]);
  }
});

test("a range past the end is a 416, and one that need not be served gets everything", async () => {
  assert.deepEqual((await answer(bytes, { range: "bytes=10-" })).slice(0, 2), [416, "bytes */10"]);
  for (const range of ["bytes=0-1,5-6", "items=0-1", "bytes=x"]) {
    assert.deepEqual(await answer(bytes, { range }), [200, null, DIGITS]);
  }
  assert.deepEqual(await answer(bytes, { range: "bytes=0-1" }, { method: "POST" }), [200, null, DIGITS]);
  assert.deepEqual(await answer(() => reply(202, bytes()), { range: "bytes=0-1" }), [202, null, DIGITS]);
});

test("If-Range gets a range only of the version that it names", async () => {
  const lastModified = new Date(0);
  const statusFor = async (etag, condition) =>
    (await answer((it) => (it.stale({ etag, lastModified }), bytes()), { range: "bytes=0-1", "if-range": condition }))[
      0
    ];
  assert.equal(await statusFor("v1", '"v1"'), 206);
  assert.equal(await statusFor("v1", lastModified.toUTCString()), 206);
  assert.equal(await statusFor("v2", '"v1"'), 200);
  assert.equal(await statusFor('W/"v1"', 'W/"v1"'), 200);
});

test("an action that serves ranges itself is left to it", async () => {
  const own = (
    { response },
  ) => (response.headers.set("content-range", "bytes 2-4/10"), reply(206, bytes().slice(2, 5)));
  assert.deepEqual(await answer(own, { range: "bytes=2-4" }), [206, "bytes 2-4/10", "234"]);
});
