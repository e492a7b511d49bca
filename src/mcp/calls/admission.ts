import { createHash } from "node:crypto";
import type { Context, Credentials, Pipeline } from "../../core/mod.ts";
import { discardBody, HttpError } from "../../http/mod.ts";
import type { MaybePromise } from "../../util/mod.ts";
import type { McpSettings } from "../config/options.ts";
import { type Verdict, wantsMoreScope } from "./challenge.ts";
import { isSuccess } from "./output.ts";
import type { Peer } from "./peer.ts";

const MAX_CACHED_CALLERS = 10_000;
// These change from one request of a caller to the next, and prove nothing about who that is.
const TRACING_HEADER =
  /^(trace(parent|state)|baggage|b3|x-b3-.*|x-(request|correlation|amzn-trace)-id|x-cloud-trace-context|sentry-trace|cf-ray)$/;

/** The check that `authProbe`, `authenticator` and `resourceMetadata` ask for, shared by the servers of one mount. */
export class Admission {
  readonly #pipeline: Pipeline;
  readonly #settings: McpSettings;
  /** When each admitted caller must be checked again, oldest first. The keys are hashes, and hold no credentials. */
  readonly #expiries = new Map<string, number>();
  #hasWarned = false;

  constructor(pipeline: Pipeline, settings: McpSettings) {
    this.#pipeline = pipeline;
    this.#settings = settings;
  }

  /** Gives the refusal, or `undefined` if the peer is admitted. */
  check(peer: Peer, credentials: Credentials | undefined): MaybePromise<Verdict | undefined> {
    const { authProbe, authenticator, forwardHeaders } = this.#settings;
    if (!authProbe && !authenticator) {
      return forwardHeaders.some((name) => peer.context.header(name)) ? undefined : { status: 401 };
    }
    const key = this.#cacheKey(peer);
    return (this.#expiries.get(key) ?? 0) > Date.now() ? undefined : this.#ask(peer, key, credentials);
  }

  /** Has the peer's next request checked again. */
  forget(peer: Peer): void {
    this.#expiries.delete(this.#cacheKey(peer));
  }

  /** Two peers have one key only if all that the probe and the authenticator can see of them agrees. */
  #cacheKey(peer: Peer): string {
    const { authenticator, forwardHeaders } = this.#settings;
    const forwarded = forwardHeaders.map((name) => peer.context.header(name));
    const { rawUrl, url, clientIp } = peer.context;
    const facts = [rawUrl, url.origin, clientIp, forwarded, authenticator && callerHeaders(peer)];
    return createHash("sha256").update(JSON.stringify(facts)).digest("base64");
  }

  async #ask(peer: Peer, key: string, credentials: Credentials | undefined): Promise<Verdict | undefined> {
    const first = await this.#runAuthenticator(peer);
    const verdict = first && !isSuccess(first) ? first : await this.#probe(peer.context, credentials);
    if (verdict && !isSuccess(verdict)) return verdict;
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

  async #probe(context: Context, credentials: Credentials | undefined): Promise<Verdict | undefined> {
    const { authProbe, forwardHeaders } = this.#settings;
    if (!authProbe) return undefined;
    const call = {
      parent: context,
      label: { kind: "probe", name: authProbe },
      target: authProbe,
      value: () => undefined,
      body: undefined,
      forwardHeaders,
      credentials,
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
}

/** What an authenticator is shown. Its answer is reused for other messages, so it must not depend on this one. */
function callerHeaders({ context, messageHeaders }: Peer): [string, string][] {
  return [...context.request.headers].filter(([name]) => !messageHeaders?.test(name) && !TRACING_HEADER.test(name));
}
