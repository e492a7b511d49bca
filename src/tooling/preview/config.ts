/** What the server tells the page, as JSON in its `#config` element. */
export interface Config {
  readonly name: string;
  readonly version: string;
  /** The previewer's own path, relative to the page. */
  readonly home: string;
  /** The MCP server's path, relative to the page. */
  readonly mcp: string;
  /** Absent on the index. */
  readonly tool?: string;
}
