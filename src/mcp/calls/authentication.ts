import { identify } from "../../auth/mod.ts";
import { type Credentials, formatPattern, parsePattern } from "../../core/mod.ts";
import { HttpError } from "../../http/mod.ts";
import { andThen, type MaybePromise } from "../../util/mod.ts";
import type { Catalogue } from "../catalogue/catalogue.ts";
import type { McpSettings } from "../config/options.ts";
import type { Admission } from "./admission.ts";
import { asksForToken, challenge, publicAddress, type Verdict, wantsMoreScope } from "./challenge.ts";
import type { Peer } from "./peer.ts";

/**
 * Decides who may talk to one server at all: by the schemes of its actions, and then by the options of `mountMcp`.
 * Routes still judge each call.
 */
export class Authentication {
  readonly #settings: McpSettings;
  readonly #catalogue: Catalogue;
  readonly #admission: Admission | undefined;
  /** The peers that have been admitted. A transport may ask before it reads a message, and the server then asks again. */
  readonly #admitted = new WeakMap<Peer, Credentials | undefined>();

  constructor(settings: McpSettings, catalogue: Catalogue, admission: Admission | undefined) {
    this.#settings = settings;
    this.#catalogue = catalogue;
    this.#admission = admission;
  }

  /**
   * Sets the caller of the peer's context. Gives `undefined` if the peer is admitted at once, and rejects with an
   * `HttpError` if it is refused.
   */
  admit(peer: Peer): Promise<void> | undefined {
    if (this.#admitted.has(peer)) return undefined;
    try {
      const credentials = this.#catalogue.access && { verdicts: new Map(), resource: this.#resourceOf(peer) };
      const identified = credentials && this.#identify(peer, credentials);
      const checked = andThen(identified, (refusal) => refusal ?? this.#admission?.check(peer, credentials));
      return andThen<Verdict | undefined, void>(checked, (refusal) => {
        return refusal ? this.#refuse(peer, refusal) : void this.#admitted.set(peer, credentials);
      }) as Promise<void> | undefined;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** What the schemes have found out about an admitted peer, for its calls to reuse. */
  credentialsOf(peer: Peer): Credentials | undefined {
    return this.#admitted.get(peer);
  }

  /** Rejects with a challenge if signing in would overcome a route's refusal, and the client can still be told so. */
  async reviewRefusal(peer: Peer, { status, headers }: Verdict): Promise<void> {
    if (status === 401) this.#admission?.forget(peer);
    // A client cannot sign in for a key, so the route's own words, which say what to send, are of more use.
    const needsSignIn = status === 401 && (this.#admission !== undefined || asksForToken(headers));
    if (!peer.canRefuse || !(needsSignIn || (status === 403 && wantsMoreScope(headers)))) return;
    const refusal = await challenge(peer, this.#settings, { status, headers }, this.#catalogue.access);
    if (peer.canRefuse) throw refusal;
  }

  #identify({ context }: Peer, credentials: Credentials): MaybePromise<Verdict | undefined> {
    try {
      const identified = identify(context, this.#catalogue.access!.entry, credentials);
      return identified instanceof Promise ? identified.catch(asRefusal) : identified;
    } catch (error) {
      return asRefusal(error);
    }
  }

  /** OAuth clients get a token for the very URL that they connect to, so each endpoint is a resource of its own. */
  #resourceOf({ context }: Peer): Credentials["resource"] {
    if (!this.#catalogue.controller || this.#catalogue.access!.issuers.length === 0) return undefined;
    const [base, path] = publicAddress(context);
    return { url: base + path, main: base + formatPattern(parsePattern(this.#settings.path)) };
  }

  async #refuse(peer: Peer, { status, headers, reason }: Verdict): Promise<never> {
    // A challenge would make the client throw away a token that may be good.
    if (status >= 500 || status === 429) {
      const wait = headers?.get("retry-after");
      const options = wait ? { headers: { "retry-after": wait } } : undefined;
      throw new HttpError(503, "Cannot check the credentials now: try again later", options);
    }
    throw await challenge(peer, this.#settings, { status, headers, reason }, this.#catalogue.access);
  }
}

/** A scheme's 401 gets the server's challenge. Any other error is answered as it is. */
function asRefusal(error: unknown): Verdict {
  if (!(error instanceof HttpError && error.status === 401)) throw error;
  return { status: 401, headers: error.headers, reason: error.detail };
}
