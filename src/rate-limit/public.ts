/**
 * Limits how often a client may call a route. HTTP requests and tool calls spend one budget.
 *
 * ```ts
 * import { Controller, Get } from "@oribi/oribi";
 * import { RateLimit } from "@oribi/oribi/rate-limit";
 *
 * @RateLimit({ limit: 100, per: 60_000 })
 * export class Rooms extends Controller {
 *   @Get("/") index(): string[] { return ["Kilimanjaro"]; }
 * }
 * ```
 *
 * @module
 */

export { RateLimit, type RateLimitDecorator } from "./decorator.ts";
export { limitGuesses } from "./guesses.ts";
export type { LimitOptions, RateLimitClient, RateLimitKey, RateLimitOptions } from "./options.ts";
