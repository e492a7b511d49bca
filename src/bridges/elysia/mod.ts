/**
 * A bridge to Elysia, both ways: serve an Oribi app inside an Elysia one, and offer an Elysia app's routes as MCP tools.
 *
 * ```ts
 * import { fromElysia, oribi } from "@oribi/oribi/elysia";
 * import { mountMcp } from "@oribi/oribi/mcp";
 * import { Elysia } from "elysia";
 *
 * const api = new Elysia().get("/rooms", () => ["Acacia"], { detail: { summary: "Lists the rooms" } });
 * const tools = fromElysia(api, { name: "rooms" });
 * mountMcp(tools);
 * api.use(oribi(tools)).listen(3000);
 * ```
 *
 * @module
 */
export { fromElysia, type FromElysiaOptions } from "./from-elysia.ts";
export { oribi } from "./plugin.ts";
