/**
 * A change feed over Redis or Valkey, so that a subscriber on one instance hears of a write on another.
 *
 * ```ts
 * import { createClient } from "redis";
 * import type { McpServer } from "@oribi/oribi/mcp";
 * import { redisChanges } from "@oribi/oribi/mcp/redis";
 *
 * declare const mcp: McpServer;
 * const changes = redisChanges(await createClient().on("error", console.error).connect());
 * mcp.watch("app://rooms/{id}", changes);
 * await changes.publish("app://rooms/1");
 * ```
 *
 * @module
 */

export { type RedisChangeFeed, redisChanges, type RedisChangesOptions, type RedisClient } from "./changes.ts";
