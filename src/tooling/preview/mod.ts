/**
 * A console for trying an MCP server's tools, prompts, resources and cards in a browser. Mount it in development only.
 *
 * ```ts
 * import type { App } from "@oribi/oribi";
 * import { mountMcp } from "@oribi/oribi/mcp";
 * import { mountCardPreviewer } from "@oribi/oribi/mcp/preview";
 *
 * declare const app: App;
 *
 * mountMcp(app, { uiBase: "cards" });
 * mountCardPreviewer(app); // Open /mcp/card/preview
 * ```
 *
 * @module
 */

export { type CardPreviewerOptions, mountCardPreviewer } from "./mount.ts";
