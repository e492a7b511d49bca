/** The protocol versions in which each request carries its own version and capabilities, newest first. */
export const MODERN_VERSIONS: readonly string[] = Object.freeze(["2026-07-28"]);

/** The protocol versions that begin with `initialize`, newest first. */
export const LEGACY_VERSIONS: readonly string[] = Object.freeze(["2025-11-25", "2025-06-18", "2025-03-26"]);

/** Every protocol version that the server speaks, newest first. */
export const PROTOCOL_VERSIONS: readonly string[] = Object.freeze([...MODERN_VERSIONS, ...LEGACY_VERSIONS]);

/** Whether each version is modern. Every request asks several times, and searching a frozen list is slow. */
export const IS_MODERN: ReadonlyMap<string, boolean> = new Map(
  PROTOCOL_VERSIONS.map((version) => [version, MODERN_VERSIONS.includes(version)]),
);

/** Assumed when a request names no version. It alone has batches, and it lacks structured results and links. */
export const OLDEST_VERSION = "2025-03-26";

/** The protocol's own keys in `_meta`. */
export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  logLevel: "io.modelcontextprotocol/logLevel",
  serverInfo: "io.modelcontextprotocol/serverInfo",
  subscriptionId: "io.modelcontextprotocol/subscriptionId",
} as const;

export const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";
