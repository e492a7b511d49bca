import type { Context } from "../core/mod.ts";
import { HttpError } from "../http/mod.ts";
import type { Access } from "./access.ts";
import { type Challenge, formatChallenges } from "./challenges.ts";
import { isBearer, type SchemeDefinition, usesCookie } from "./scheme.ts";

/** The 401 for a request that no scheme admits. `reason` is what a scheme said of its credential. */
export function unauthorized(context: Context, { schemes, scopes }: Access, reason?: string): HttpError {
  // MCP clients read only the first challenge, and look for `Bearer`.
  const ordered = schemes.toSorted((one, other) => Number(isBearer(other)) - Number(isBearer(one)));
  const challenges = ordered.map((scheme) => challengeOf(scheme, context, scopes));
  const sent = schemes.find((scheme) => scheme.read(context) !== undefined);
  const places = [...new Set(schemes.map((scheme) => placeOf(scheme, context)))];
  const detail = sent
    ? reason ?? `The credential in ${placeOf(sent, context)} is not valid`
    : `Credentials are needed: send ${places.join(", or ")}`;
  return new HttpError(401, detail, { headers: { "www-authenticate": formatChallenges(challenges) } });
}

/** The 403 for a caller who lacks a scope. Its challenge names all that are needed, so that the user is asked once. */
export function lacksScopes(scheme: SchemeDefinition, needed: readonly string[], held: readonly string[]): HttpError {
  const missing = needed.filter((scope) => !held.includes(scope)).map((scope) => `"${scope}"`);
  const detail = `The caller lacks the ${missing.length > 1 ? "scopes" : "scope"} ${missing.join(", ")}`;
  if (!isBearer(scheme)) return new HttpError(403, detail);
  const params = new Map([["error", "insufficient_scope"], ["scope", needed.join(" ")]]);
  const headers = { "www-authenticate": formatChallenges([{ scheme: "Bearer", params }]) };
  return new HttpError(403, detail, { headers });
}

function challengeOf(scheme: SchemeDefinition, context: Context, scopes: readonly string[]): Challenge {
  const params = new Map<string, string>();
  const described = scheme.describe(context.settings);
  if (described.type === "apiKey") params.set(usesCookie(scheme) ? "name" : "header", described.name);
  else if (described.scheme === "basic") params.set("realm", context.settings.name.replace(/[^ -~]/g, "?"));
  else if (isBearer(scheme)) {
    if (scheme.read(context) !== undefined) params.set("error", "invalid_token");
    if (scopes.length > 0) params.set("scope", scopes.join(" "));
  }
  return { scheme: scheme.challenge, params };
}

function placeOf(scheme: SchemeDefinition, { settings }: Context): string {
  const described = scheme.describe(settings);
  if (described.type === "http") return `the header "Authorization: ${scheme.challenge}"`;
  return `the ${described.in} "${described.name}"`;
}
