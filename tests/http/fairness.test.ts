import { test } from "node:test";
import { assert } from "../assert.ts";
import { startServer } from "../support/processes.ts";
import { runtime } from "../support/runtimes.ts";

test("other requests are served while a producer that waits for nothing is read", async (t) => {
  const { url, stop } = await startServer(runtime, "tests/http/busy-server.ts");
  t.after(stop);
  const endings = {};
  const ending = async (response) => (await response.text()).match(/shared|starved/)?.[0];
  for (const path of ["/generator", "/stream", "/events", "/generator?gzip", "/response?gzip"]) {
    endings[path] = await ending(await fetch(url + path));
  }
  for (const name of ["busy_generator", "busy_long", "busy_own"]) {
    endings[name] = await ending(
      await fetch(`${url}/mcp`, {
        method: "POST",
        headers: { "content-type": "application/json", "accept": "application/json, text/event-stream" },
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name } }),
      }),
    );
  }
  assert.deepEqual(Object.entries(endings).filter(([, word]) => word !== "shared"), []);
});
