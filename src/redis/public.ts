/**
 * Keeps what the instances of an app share, such as rate limits, in Redis or Valkey.
 *
 * ```ts
 * import { createClient } from "redis";
 * import { createApp } from "@oribi/oribi";
 * import { redisBackend } from "@oribi/oribi/redis";
 *
 * const client = await createClient().on("error", console.error).connect();
 * export const app = createApp({ name: "rooms", version: "1.0.0", controllers: [], backend: redisBackend(client) });
 * ```
 *
 * @module
 */

export type { Backend } from "../core/mod.ts";
export { redisBackend, type RedisBackendClient, type RedisBackendOptions } from "./backend.ts";
