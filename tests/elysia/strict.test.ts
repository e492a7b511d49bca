import { test } from "node:test";
import { Elysia } from "elysia";
import { fromElysia } from "@oribi/oribi/elysia";
import { mountMcp } from "@oribi/oribi/mcp";
import { mcpClient } from "@oribi/oribi/testing";
import { assert } from "../assert.ts";
import { listen } from "../support/serving.ts";

test("a strict app of Elysia's routes starts without return types, and leaves their results alone", async (t) => {
  const elysia = new Elysia().get("/rooms", () => ({ name: "Acacia" }), { detail: { operationId: "list" } });
  const app = fromElysia(elysia, { name: "rooms", version: "1.0.0", strict: true });
  mountMcp(app);
  await listen(t, app);
  const { structuredContent } = await mcpClient(app).callTool("rooms_list", {});
  assert.deepEqual(structuredContent.body, { name: "Acacia" });
});
