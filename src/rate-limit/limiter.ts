import type { Context, Settings } from "../core/mod.ts";
import { checkOptions } from "../util/mod.ts";
import { Budget } from "./budget.ts";
import { LIMIT_RULES, type LimitOptions } from "./options.ts";

/** Counts one request. It rejects with an `HttpError` whose detail and `Retry-After` say when to try again. */
export type Limiter = (context: Context) => Promise<undefined>;

/** How a limit that no decorator declares is spoken of. */
export interface LimiterNames {
  /** In the backend's keys, such as `mcp`. */
  readonly name: string;
  /** In set-up errors, such as `rateLimit of mountMcp`. */
  readonly owner: string;
  /** In refusals, such as `tool calls`. */
  readonly things: string;
}

/** Checks the options, and makes a limiter with a budget of its own. */
export function createLimiter(options: LimitOptions, settings: Settings, names: LimiterNames): Limiter {
  checkOptions(names.owner, options, LIMIT_RULES);
  const budget = new Budget(names.name, options, names.things, settings);
  return async (context) => await budget.spend(context);
}
