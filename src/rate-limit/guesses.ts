import { type Scheme, type SchemeDefinition, usesCookie } from "../auth/mod.ts";
import type { Caller, Settings } from "../core/mod.ts";
import { HttpError } from "../http/mod.ts";
import { checkOptions } from "../util/mod.ts";
import { Attempts } from "./attempts.ts";
import { Budget } from "./budget.ts";
import { checkFailuresBy, LIMIT_RULES, type LimitOptions } from "./options.ts";

/**
 * Gives a scheme that answers 429, and checks nothing, once a client has sent `limit` wrong credentials. The count is
 * the scheme's and not a route's, so it holds wherever the scheme is asked, at the MCP endpoint too.
 */
export function limitGuesses<Who extends Caller>(scheme: Scheme<Who>, options: LimitOptions): Scheme<Who> {
  const inner = scheme as Scheme as SchemeDefinition;
  if (typeof inner?.verify !== "function") {
    throw new TypeError("limitGuesses needs a scheme: give what apiKey, httpAuth or bearerJwt returns");
  }
  if (usesCookie(inner)) {
    throw new TypeError(
      "Cannot limit the guesses of a cookie, since a browser keeps sending one that has expired: " +
        'put @RateLimit with count: "failures" on the route that signs in',
    );
  }
  checkOptions("limitGuesses", options, LIMIT_RULES);
  checkFailuresBy(options);

  const byApp = new WeakMap<Settings, Attempts>();
  const attemptsIn = (settings: Settings): Attempts => {
    if (!byApp.has(settings)) {
      byApp.set(settings, new Attempts(new Budget(`${inner.name}:guesses`, options, "wrong credentials", settings)));
    }
    return byApp.get(settings)!;
  };
  const limited: SchemeDefinition = {
    ...inner,
    refusals: (settings) => [...inner.refusals?.(settings) ?? [], ...attemptsIn(settings).budget.refusals],
    async verify(credential, context, resource) {
      const end = await attemptsIn(context.settings).start(context);
      let failed = false;
      try {
        const found = await inner.verify(credential, context, resource);
        failed = !found;
        return found;
      } catch (error) {
        // An issuer or a database that is down says nothing about the credential.
        failed = error instanceof HttpError && error.status === 401;
        throw error;
      } finally {
        await end(failed);
      }
    },
  };
  return Object.freeze(limited) as Scheme as Scheme<Who>;
}
