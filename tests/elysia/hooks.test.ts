import { test } from "node:test";
import { fromElysia, oribi } from "@oribi/oribi/elysia";
import { mountMcp } from "@oribi/oribi/mcp";
import { Elysia } from "elysia";
import { assert } from "../assert.ts";
import { rawClient } from "../mcp/support.ts";
import { runtime } from "../support/runtimes.ts";
import { recordingLogger } from "../support/serving.ts";
import { bridge } from "./support.ts";

test(
  "a hook sees the address of a tool's caller",
  { skip: runtime !== "bun" && "Elysia listens only on Bun" },
  async (t) => {
    const seen = [];
    const api = new Elysia()
      .onBeforeHandle(({ server, request, path }) => void seen.push([path, server.requestIP(request)?.address]))
      .get("/rooms", ({ server }) => server.port);
    const tools = fromElysia(api, { trustProxy: 1 });
    mountMcp(tools, { toolProxy: false });
    api.use(oribi(tools)).listen({ port: 0, hostname: "127.0.0.1" });
    t.after(() => api.stop(true));
    const client = rawClient(`http://127.0.0.1:${api.server.port}`);
    assert.equal(Number((await client.data("rooms_get")).body), api.server.port);
    await client.with({ headers: { "x-forwarded-for": "192.0.2.7" } }).call("rooms_get");
    assert.deepEqual(seen.filter(([path]) => path === "/rooms").map(([, address]) => address), [
      "127.0.0.1",
      "192.0.2.7",
    ]);
  },
);

test("a route that answers a tool with HTML or a redirect is warned of once", async (t) => {
  const api = new Elysia()
    .get("/page", () => new Response("<p>Hi", { headers: { "content-type": "text/html" } }))
    .get("/away", ({ redirect }) => redirect("http://localhost/page"))
    .get("/data", () => ({ ok: true }));
  const logger = recordingLogger();
  const { call } = await bridge(t, api, { logger });
  for (const name of ["page", "page", "away", "data"]) await call(`${name}_get`);
  assert.deepEqual(logger.lines.warn.map((line) => line.split(",")[0]), [
    "GET /page answered a tool call with HTML",
    "GET /away answered a tool call with a redirect",
  ]);
});
