// What the rest of src/ may import from this folder. The package's entry is public.ts.

export type { Peer } from "./calls/peer.ts";
export { type ChangeFeed, Listeners, type Watcher } from "./catalogue/subscriptions.ts";
export { Mcp, mcpAnnotation, type McpSpec, toolOnly } from "./config/decorators.ts";
export { type InspectedServer, type InspectedTool, inspectMcp } from "./inspection.ts";
export { mountedServers } from "./mount.ts";
export { chunksOf, discard, type JsonText, serialize } from "./protocol/json.ts";
export type { McpServer } from "./server/server.ts";
export { variableFor } from "./transport/environment.ts";
export { type StdioOptions, StdioTransport } from "./transport/stdio.ts";
