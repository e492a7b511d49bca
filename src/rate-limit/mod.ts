// Rate limits: counted in memory, or in the app's backend.

export { createLimiter, type Limiter } from "./limiter.ts";
export type { LimitOptions, RateLimitClient, RateLimitKey } from "./options.ts";
