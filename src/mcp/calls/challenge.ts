import { type Challenge, formatChallenges, parseChallenges } from "../../auth/mod.ts";
import type { Context } from "../../core/mod.ts";
import { HttpError } from "../../http/mod.ts";
import type { ServerAccess } from "../catalogue/access.ts";
import type { McpSettings } from "../config/options.ts";
import { IS_MODERN } from "../protocol/versions.ts";
import type { Peer } from "./peer.ts";

/** How a route, a scheme, the probe or the authenticator answered. */
export interface Verdict {
  readonly status: number;
  readonly headers?: Headers | undefined;
  /** What to tell the client, in place of the usual words. */
  readonly reason?: string | undefined;
}

export const WELL_KNOWN = "/.well-known/oauth-protected-resource";

/** The refusal that tells a client how to sign in. It keeps what the route's own challenges, in `headers`, say. */
export async function challenge(
  peer: Peer,
  settings: McpSettings,
  { status, headers, reason }: Verdict,
  access?: ServerAccess,
): Promise<HttpError> {
  const { context } = peer;
  const given = parseChallenges(headers?.get("www-authenticate"));
  const declared = given.filter((it) =>
    !isOAuth(it) && access?.entry.schemes.some((own) => own.challenge === it.scheme)
  );
  // Clients look at the first challenge alone, and more of them know `Bearer`.
  const bearers = given.filter(isBearer).map(({ params }) => ({ scheme: "Bearer", params }));
  const oauth = [...bearers, ...given.filter((it) => isOAuth(it) && !isBearer(it))];
  if (oauth.length === 0 && (declared.length === 0 || settings.resourceMetadata)) {
    oauth.push({ scheme: "Bearer", params: new Map() });
  }
  const sent = /^(\S+)\s+\S/.exec(context.header("authorization") ?? "")?.[1].toLowerCase();
  const refused = oauth.find(({ scheme }) => scheme.toLowerCase() === sent);
  if (refused && !oauth.some(({ params }) => params.has("error"))) refused.params.set("error", "invalid_token");

  const isStepUp = status === 403 && wantsMoreScope(headers);
  if (oauth.length > 0) {
    const [{ params }] = oauth;
    const usual = (await settings.resourceMetadata?.(context.request))?.scopes_supported ?? access?.firstScopes;
    const scope = oauth.map(({ params }) => params.get("scope")).find(Boolean) ?? usual?.join(" ");
    if (scope) params.set("scope", isStepUp && access ? withHeld(scope, peer, access) : scope);
    if (settings.resourceMetadata || access?.issuers.length) params.set("resource_metadata", documentUrl(context));
  }
  const nonce = headers?.get("dpop-nonce");
  const options = {
    headers: { "www-authenticate": formatChallenges([...oauth, ...declared]), ...nonce && { "dpop-nonce": nonce } },
  };
  if (isStepUp) return new HttpError(403, "The token lacks a scope that this call needs", options);
  return new HttpError(401, reason ?? "This server needs valid credentials", options);
}

/** True if a refusal has a challenge on which an OAuth client acts. */
export function asksForToken(headers: Headers | undefined): boolean {
  return parseChallenges(headers?.get("www-authenticate")).some(isOAuth);
}

/** True if a refusal says that the token is good but lacks a scope. */
export function wantsMoreScope(headers: Headers | undefined): boolean {
  return parseChallenges(headers?.get("www-authenticate"))
    .some((it) => isOAuth(it) && it.params.get("error") === "insufficient_scope");
}

/** A request's public URL, as the app's base and the path below it. Both are ASCII, and so fit for a header. */
export function publicAddress({ url, settings: { publicPath } }: Context): [base: string, path: string] {
  return [url.origin + publicPath, url.pathname.slice(publicPath.length)];
}

function documentUrl(context: Context): string {
  const [base, path] = publicAddress(context);
  return base + WELL_KNOWN + (path === "/" ? "" : path);
}

/** A legacy client asks for just the scopes that it is told, and would lose those it has. A modern one adds them up. */
function withHeld(needed: string, { context, version = "" }: Peer, { scopes }: ServerAccess): string {
  const held = IS_MODERN.get(version) ? [] : scopes.filter((scope) => context.caller?.scopes?.includes(scope));
  return [...new Set([...needed.split(" "), ...held])].join(" ");
}

function isBearer({ scheme }: Challenge): boolean {
  return scheme.toLowerCase() === "bearer";
}

function isOAuth(challenge: Challenge): boolean {
  return isBearer(challenge) || challenge.scheme.toLowerCase() === "dpop";
}
