import type { Caller } from "../core/mod.ts";
import { is, type Rules } from "../util/mod.ts";

/** What a `by` function can tell clients apart by. */
export interface RateLimitClient {
  /** Who `@Authenticate` admitted. Absent for an anonymous request, and where failures are counted. */
  readonly caller: Caller | undefined;
  /** The client's address, through the proxies that `trustProxy` names. */
  readonly clientIp: string | undefined;
  /** The text of the path's params. */
  readonly params: Readonly<Record<string, string | undefined>>;
  /** The request's headers. A tool call has only those that are forwarded to it. */
  readonly headers: Pick<Headers, "get">;
}

/** Names a budget. Without one, the request counts by its caller, or else by its address. */
export type RateLimitKey = string | number | null | undefined;

/** How many requests each client may make. */
export interface LimitOptions {
  /** The number of requests in one window. */
  readonly limit: number;
  /** The window's length in milliseconds, up to 24 days. It starts at a client's first request. */
  readonly per: number;
  /** Who has a budget of their own. The default, `"caller"`, counts anonymous requests by their address. */
  readonly by?: "caller" | "address" | ((client: RateLimitClient) => RateLimitKey | PromiseLike<RateLimitKey>);
  /** Counts in this process while the backend is out of reach. Without it, requests then get 503. */
  readonly fallback?: "memory";
}

/** The options of {@linkcode RateLimit}. */
export interface RateLimitOptions extends LimitOptions {
  /** What spends the budget. The default is `"requests"`. `"failures"` are those answered with 401, as in a sign-in. */
  readonly count?: "requests" | "failures";
}

export const LIMIT_RULES: Rules<LimitOptions> = {
  limit: is.required(is.wholeNumber(1, 1_000_000_000)),
  // A counter in memory ends with a timer, which fires at once if its delay is any longer.
  per: is.required({ ...is.wholeNumber(1, 2 ** 31 - 1), wanted: "whole milliseconds, from 1 up to 24 days" }),
  by: is.either(is.oneOf("caller", "address"), is.callback),
  fallback: is.oneOf("memory"),
};

export const RATE_LIMIT_RULES: Rules<RateLimitOptions> = {
  ...LIMIT_RULES,
  count: is.oneOf("requests", "failures"),
};

export function checkFailuresBy({ by }: LimitOptions): void {
  if (by !== "caller") return;
  throw new TypeError('Cannot count failures by "caller", since one who fails is not known: leave "by" out');
}
