/**
 * Serves an app's routes to agents, as the tools, prompts and resources of a stateless MCP server.
 *
 * ```ts
 * import type { App } from "@oribi/oribi";
 * import { mountMcp } from "@oribi/oribi/mcp";
 *
 * declare const app: App;
 * mountMcp(app);
 * ```
 *
 * @module
 */

export { type McpEndpoints, type MountedServer as McpServer, mountMcp, mountMcpEndpoints } from "./mount.ts";
export type { McpEndpointOptions, McpItem, McpOptions, ResourceMetadata } from "./config/options.ts";
export { Icon, Instructions, Mcp, Prompt } from "./config/decorators.ts";
export type { Behaviour, IconSpec, McpDecorator, McpSpec, Returning } from "./config/decorators.ts";
export type { UiMeta } from "./config/cards.ts";
export { type LogLevel, type McpCall, mcpCall } from "./calls/mcp-call.ts";
export type { InputRequest, InputResponse } from "./calls/questions.ts";
export { type ChangeFeed, memoryChanges, type Watcher } from "./catalogue/subscriptions.ts";
export { content, type ContentBlock, type PromptMessage } from "./protocol/content.ts";
export { LEGACY_VERSIONS, MODERN_VERSIONS, PROTOCOL_VERSIONS } from "./protocol/versions.ts";
export type { LimitOptions, RateLimitClient, RateLimitKey } from "../rate-limit/mod.ts";
