import { createHash } from "node:crypto";
import type { Context, Pipeline } from "../../core/mod.ts";
import { discardBody, HttpError } from "../../http/mod.ts";
import type { McpSettings } from "../config/options.ts";
import { isSuccess } from "./output.ts";
import type { Peer } from "./peer.ts";

/** How a route, the probe or the authenticator answered. */
interface Verdict {
  readonly status: number;
  readonly headers?: Headers | undefined;
}

export const WELL_KNOWN = "/.well-known/oauth-protected-resource";

const MAX_CACHED_CALLERS = 10_000;
// These change from one request of a caller to the next, and prove nothing about who that is.
const TRACING_HEADER =
  /^(trace(parent|state)|baggage|b3|x-b3-.*|x-(request|correlation|amzn-trace)-id|x-cloud-trace-context|sentry-trace|cf-ray)$/;

/** Decides who may talk to the server at all. Routes still judge each call. */
export class Authentication {
  readonly #pipeline: Pipeline;
  readonly #settings: McpSettings;
  /** When each admitted caller must be checked again, oldest first. The keys are hashes, and hold no credentials. */
  readonly #expiries = new Map<string, number>();
  readonly #admitted = new WeakSet<Peer>();
  #hasWarned = false;

  constructor(pipeline: Pipeline, settings: McpSettings) {
    this.#pipeline = pipeline;
    this.#settings = settings;
  }

  /** Gives `undefined` if the peer is admitted at once, and rejects with an `HttpError` if it is refused. */
  admit(peer: Peer): Promise<void> | undefined {
    const { authProbe, authenticator, forwardHeaders } = this.#settings;
    if (!authProbe && !authenticator) {
      return forwardHeaders.some((name) => peer.context.header(name)) ? undefined : this.#refuse(peer, { status: 401 });
    }
    // A transport may ask before it reads a message, and the server then asks again.
    if (this.#admitted.has(peer)) return undefined;
    const key = this.#cacheKey(peer);
    return (this.#expiries.get(key) ?? 0) > Date.now() ? void this.#admitted.add(peer) : this.#check(peer, key);
  }

  /** Rejects with a challenge if signing in would overcome a route's refusal, and the client can still be told so. */
  async reviewRefusal(peer: Peer, { status, headers }: Verdict): Promise<void> {
    if (status === 401) this.#expiries.delete(this.#cacheKey(peer));
    if (!peer.canRefuse || !(status === 401 || (status === 403 && wantsMoreScope(headers)))) return;
    const refusal = await challenge(peer, this.#settings, { status, headers });
    if (peer.canRefuse) throw refusal;
  }

  /** Two peers have one key only if all that the probe and the authenticator can see of them agrees. */
  #cacheKey(peer: Peer): string {
    const { authenticator, forwardHeaders } = this.#settings;
    const forwarded = forwardHeaders.map((name) => peer.context.header(name));
    const { rawUrl, url, clientIp } = peer.context;
    const facts = [rawUrl, url.origin, clientIp, forwarded, authenticator && callerHeaders(peer)];
    return createHash("sha256").update(JSON.stringify(facts)).digest("base64");
  }

  async #check(peer: Peer, key: string): Promise<void> {
    const first = await this.#runAuthenticator(peer);
    const verdict = first && !isSuccess(first) ? first : await this.#probe(peer.context);
    if (verdict && !isSuccess(verdict)) await this.#refuse(peer, verdict);
    this.#admitted.add(peer);
    if (this.#settings.authCacheTtl === 0) return;
    this.#expiries.delete(key);
    if (this.#expiries.size >= MAX_CACHED_CALLERS) this.#expiries.delete(this.#expiries.keys().next().value!);
    this.#expiries.set(key, Date.now() + this.#settings.authCacheTtl);
  }

  async #runAuthenticator(peer: Peer): Promise<Verdict | undefined> {
    const { authenticator } = this.#settings;
    if (!authenticator) return undefined;
    try {
      const request = new Request(peer.context.rawUrl, { method: peer.context.method, headers: callerHeaders(peer) });
      return { status: await authenticator(request) === true ? 200 : 401 };
    } catch (error) {
      if (error instanceof HttpError && (error.status === 401 || wantsMoreScope(error.headers))) return error;
      throw error;
    }
  }

  async #probe(context: Context): Promise<Verdict | undefined> {
    const { authProbe, forwardHeaders } = this.#settings;
    if (!authProbe) return undefined;
    const call = {
      parent: context,
      label: { kind: "probe", name: authProbe },
      target: authProbe,
      value: () => undefined,
      body: undefined,
      forwardHeaders,
      signal: () => context.signal,
      // With no route at its path, middleware is what the probe asks.
      skipped: this.#pipeline.hasRouteAt(authProbe.split("?")[0]),
    };
    const outcome = await this.#pipeline.call(call);
    discardBody(outcome);
    // A filter or middleware may answer with a sign-in page.
    if (call.skipped && isSuccess(outcome)) return { status: 401 };
    // A mistyped path refuses everyone, and would look like bad credentials.
    if ((outcome.status === 404 || outcome.status === 405) && !this.#hasWarned) {
      this.#hasWarned = true;
      const fix = "check that it is the path of a GET route";
      this.#pipeline.settings.logger.warn(`The authProbe "${authProbe}" answered ${outcome.status}: ${fix}`);
    }
    return outcome;
  }

  async #refuse(peer: Peer, { status, headers }: Verdict): Promise<never> {
    // A challenge would make the client throw away a token that may be good.
    if (status >= 500 || status === 429) {
      const wait = headers?.get("retry-after");
      const options = wait ? { headers: { "retry-after": wait } } : undefined;
      throw new HttpError(503, "Cannot check the credentials now: try again later", options);
    }
    throw await challenge(peer, this.#settings, { status, headers });
  }
}

/** The refusal that tells a client how to sign in. It keeps what the route's own challenge, in `headers`, says. */
export async function challenge(peer: Peer, settings: McpSettings, { status, headers }: Verdict): Promise<HttpError> {
  const { context } = peer;
  const params = bearerParams(headers);
  const hasToken = /^bearer\s+\S/i.test(context.header("authorization") ?? "");
  if (hasToken && !params.has("error")) params.set("error", "invalid_token");
  if (settings.resourceMetadata) {
    const scopes = (await settings.resourceMetadata(context.request)).scopes_supported;
    if (scopes?.length && !params.has("scope")) params.set("scope", scopes.join(" "));
    const [base, path] = publicAddress(context);
    params.set("resource_metadata", base + WELL_KNOWN + (path === "/" ? "" : path));
  }
  const list = [...params].map(([name, value]) => `${name}="${value.replace(/["\\]/g, "\\$&")}"`).join(", ");
  const options = { headers: { "www-authenticate": `Bearer ${list}`.trim() } };
  if (status !== 403 || !wantsMoreScope(headers)) {
    return new HttpError(401, "This server needs valid credentials", options);
  }
  return new HttpError(403, "The token lacks a scope that this call needs", options);
}

/** A request's public URL, as the app's base and the path below it. Both are ASCII, and so fit for a header. */
export function publicAddress({ url, settings: { publicPath } }: Context): [base: string, path: string] {
  return [url.origin + publicPath, url.pathname.slice(publicPath.length)];
}

/** What an authenticator is shown. Its answer is reused for other messages, so it must not depend on this one. */
function callerHeaders({ context, messageHeaders }: Peer): [string, string][] {
  return [...context.request.headers].filter(([name]) => !messageHeaders?.test(name) && !TRACING_HEADER.test(name));
}

/** True if a refusal says that the token is good but lacks a scope. */
function wantsMoreScope(headers: Headers | undefined): boolean {
  return bearerParams(headers).get("error") === "insufficient_scope";
}

function bearerParams(headers: Headers | undefined): Map<string, string> {
  const text = /(?:^|,)\s*bearer\s+(\S.*)/i.exec(headers?.get("www-authenticate") ?? "")?.[1] ?? "";
  const pairs = text.matchAll(/([\w-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]+))\s*,?\s*/gy);
  return new Map(pairs.map(([, name, text, token]) => [name.toLowerCase(), token ?? text.replace(/\\(.)/g, "$1")]));
}
