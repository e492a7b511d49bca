import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { staticFiles } from "@oribi/oribi/middleware";
import { assert } from "../assert.ts";
import { tempDir } from "../support/processes.ts";
import { appOf } from "../support/requests.ts";

test("a static file's preconditions are judged in the order of RFC 9110", async (t) => {
  const folder = tempDir(t);
  const changed = new Date("2020-06-15T12:00:00.500Z");
  writeFileSync(join(folder, "a.txt"), "0123456789");
  utimesSync(join(folder, "a.txt"), changed, changed);
  const { send } = appOf([], { middleware: [staticFiles(folder)] });
  const etag = (await send("/a.txt", { method: "HEAD" })).headers.get("etag");
  const [before, then] = ["Mon, 15 Jun 2020 11:59:59 GMT", changed.toUTCString()];

  const cases = [
    [{ "if-match": etag }, 200],
    [{ "if-match": `"other", ${etag}` }, 200],
    [{ "if-match": "*" }, 200],
    [{ "if-match": '"other"' }, 412],
    [{ "if-match": `W/${etag}` }, 412],
    [{ "if-unmodified-since": then }, 200],
    [{ "if-unmodified-since": before }, 412],
    [{ "if-unmodified-since": "Monday, 15-Jun-20 11:59:59 GMT" }, 412],
    [{ "if-unmodified-since": "Mon Jun  1 11:59:59 2020" }, 412],
    [{ "if-unmodified-since": "0" }, 200],
    [{ "if-match": etag, "if-unmodified-since": before }, 200],
    [{ "if-match": '"other"', "if-none-match": etag }, 412],
    [{ "if-match": etag, "if-none-match": etag }, 304],
    [{ "if-match": '"other"', range: "bytes=99-" }, 412],
  ];
  for (const [headers, status] of cases) {
    for (const method of ["GET", "HEAD"]) {
      const response = await send("/a.txt", { method, headers });
      await response.arrayBuffer();
      assert.equal(response.status, status, JSON.stringify(headers));
    }
  }
  assert.equal(await (await send("/a.txt", { headers: { "if-match": etag, range: "bytes=8-" } })).text(), "89");
});
