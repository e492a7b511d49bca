/**
 * Clients that test an app in-process, with no port, and with any test runner.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import type { App } from "@oribi/oribi";
 * import { testClient } from "@oribi/oribi/testing";
 *
 * declare const app: App;
 *
 * const response = await testClient(app).get("/rooms");
 * assert.equal(response.status, 200);
 * ```
 *
 * @module
 */

export { type TestClient, testClient, type TestClientOptions } from "./client.ts";
export { testInstance } from "./instance.ts";
export { type McpClient, mcpClient, type McpClientOptions, type ToolResult } from "./mcp-client.ts";
export { type JsonObject, McpError } from "./mcp-transport.ts";
export type { TestRequestInit } from "./request.ts";
export { ResponseError } from "./response-error.ts";
export type { TestSocket } from "./test-socket.ts";
export type { TypedCalls } from "./typed-calls.ts";
