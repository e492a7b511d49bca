import { HttpError } from "../../http/errors.ts";
import type { Engine } from "../../pipeline/engine.ts";
import type { Exchange } from "../../pipeline/exchange.ts";
import { discardBody } from "../../pipeline/finish.ts";
import { isSuccess } from "../calls/output.ts";
import type { Rpc } from "../rpc.ts";
import type { McpSettings } from "../settings.ts";
import { Admissions, callerRequest } from "./admissions.ts";
import { challenge, wantsMoreScope } from "./challenge.ts";

/** How a route, a probe or an authenticator answered. */
interface Verdict {
  readonly status: number;
  readonly headers?: Headers | undefined;
}

/** Decides who may talk to the server at all. Routes still judge each call. */
export class Authentication {
  readonly #engine: Engine;
  readonly #settings: McpSettings;
  readonly #admissions: Admissions;
  #hasWarned = false;

  private constructor(engine: Engine, settings: McpSettings) {
    this.#engine = engine;
    this.#settings = settings;
    this.#admissions = new Admissions(settings);
  }

  /** Gives `undefined` if no option turns it on. */
  static from(engine: Engine, settings: McpSettings): Authentication | undefined {
    const { authProbe, authenticator, resourceMetadata } = settings;
    if (authProbe !== undefined && !authProbe.startsWith("/")) {
      throw new TypeError(`Cannot use "${authProbe}" as authProbe: give the path of a GET route, such as "/me"`);
    }
    return authProbe || authenticator || resourceMetadata ? new Authentication(engine, settings) : undefined;
  }

  /** Rejects with the refusal. Gives `undefined` if the caller is admitted at once. */
  admit(exchange: Exchange): Promise<void> | undefined {
    const { authProbe, authenticator, forwardHeaders } = this.#settings;
    if (!authProbe && !authenticator) {
      return forwardHeaders.some((name) => exchange.header(name)) ? undefined : this.#refuse(exchange, { status: 401 });
    }
    const key = this.#admissions.keyOf(exchange);
    return this.#admissions.has(key) ? undefined : this.#examine(exchange).then(() => this.#admissions.add(key));
  }

  /** Rejects if a route's refusal is one that the client can overcome by signing in, and it can still be told so. */
  async reviewRefusal({ exchange, reply }: Rpc, verdict: Verdict): Promise<void> {
    if (verdict.status === 401) this.#admissions.delete(this.#admissions.keyOf(exchange));
    const isChallenge = verdict.status === 401 || (verdict.status === 403 && wantsMoreScope(verdict.headers));
    // A challenged client sends the whole batch again, which would repeat the calls that have run.
    if (!isChallenge || reply.hasBegun || reply.isMidBatch) return;
    const refusal = await challenge(exchange, this.#settings, verdict.status as 401 | 403, verdict.headers);
    if (!reply.hasBegun) throw refusal;
  }

  async #examine(exchange: Exchange): Promise<void> {
    const first = await this.#authenticate(exchange);
    const verdict = first && !isSuccess(first) ? first : await this.#probe(exchange);
    if (verdict && !isSuccess(verdict)) await this.#refuse(exchange, verdict);
  }

  async #authenticate(exchange: Exchange): Promise<Verdict | undefined> {
    const { authenticator } = this.#settings;
    try {
      return authenticator && { status: await authenticator(callerRequest(exchange)) === true ? 200 : 401 };
    } catch (error) {
      if (error instanceof HttpError && (error.status === 401 || wantsMoreScope(error.headers))) return error;
      throw error;
    }
  }

  async #probe(exchange: Exchange): Promise<Verdict | undefined> {
    const { authProbe, forwardHeaders } = this.#settings;
    if (!authProbe) return undefined;
    const call = {
      parent: exchange,
      label: { kind: "probe", name: authProbe },
      target: authProbe,
      value: () => undefined,
      body: undefined,
      forwardHeaders,
      signal: () => exchange.signal,
      data: undefined,
      skipped: false,
    };
    const outcome = await this.#engine.call(call);
    discardBody(outcome);
    // A filter may answer with a sign-in page.
    if (call.skipped && isSuccess(outcome)) return { status: 401 };
    // A mistyped path refuses everyone, and would look like bad credentials.
    if ((outcome.status === 404 || outcome.status === 405) && !this.#hasWarned) {
      this.#hasWarned = true;
      const message =
        `The authProbe "${authProbe}" answered ${outcome.status}: check that it is the path of a GET route`;
      this.#engine.settings.logger.warn(message);
    }
    return outcome;
  }

  async #refuse(exchange: Exchange, { status, headers }: Verdict): Promise<never> {
    // A challenge would make the client throw away a token that may be good.
    if (status >= 500 || status === 429) {
      const wait = headers?.get("retry-after");
      throw new HttpError(503, "Cannot check the credentials now: try again later", {
        headers: wait ? { "retry-after": wait } : undefined,
      });
    }
    throw await challenge(exchange, this.#settings, status === 403 && wantsMoreScope(headers) ? 403 : 401, headers);
  }
}
