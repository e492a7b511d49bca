/** What the server tells the page, as JSON in its `#config` element. */
export interface Config {
  readonly name: string;
  readonly version: string;
  /** The previewer's own path, relative to the page. */
  readonly home: string;
  /** The MCP server's path, relative to the page. */
  readonly mcp: string;
  /** The way from the page to the app's root. */
  readonly root: string;
  /** The controllers' own servers. A path may have params, as in `/rooms/:room_id/mcp`. */
  readonly endpoints: readonly { readonly name: string; readonly path: string }[];
  /** What the page is about. Absent on the index. */
  readonly item?: { readonly kind: "tool" | "prompt" | "resource"; readonly name: string };
}
