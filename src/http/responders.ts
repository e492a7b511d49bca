import { BUILT_IN_CODECS, codecFor, type Codecs, type ResponderEntry, withCharset } from "./codecs.ts";
import { HttpError } from "./errors.ts";
import { pickMediaType } from "./negotiate.ts";

const REMEMBERED_HEADERS = 64;

/** Chooses among one controller's responders. */
export class Responders {
  readonly default: ResponderEntry;
  /** True if the controller has responders of its own, so that caches must tell its answers apart. */
  readonly varies: boolean;
  readonly #entries: Codecs["responders"];
  // Clients send few distinct `Accept` headers, and negotiating one costs more than the rest of a request.
  readonly #picked = new Map<string, ResponderEntry | null>();

  constructor({ responders }: Codecs) {
    this.#entries = responders;
    this.default = responders.values().next().value!;
    this.varies = responders !== BUILT_IN_CODECS.responders;
  }

  /** The responder that `Accept` picks, or `null` if it picks none. */
  pick(accept: string | null): ResponderEntry | null {
    if (accept === null || accept === "*/*") return this.default;
    let entry = this.#picked.get(accept);
    if (entry === undefined) {
      entry = this.#entries.get(pickMediaType(accept, [...this.#entries.keys()]) ?? "") ?? null;
      if (this.#picked.size === REMEMBERED_HEADERS) this.#picked.clear();
      this.#picked.set(accept, entry);
    }
    return entry;
  }

  /** The responder for a type that the route chose. Text needs none. */
  fixed(contentType: string): ResponderEntry {
    const write = codecFor(this.#entries, contentType)?.write ?? ((value: unknown) => {
      if (typeof value === "string") return value;
      throw new TypeError(`Cannot send the result as "${contentType}": return text or bytes, or add a @Responder`);
    });
    return { type: withCharset(contentType), write };
  }

  notAcceptable(): HttpError {
    return new HttpError(406, `Accept allows none of the types on offer: ${[...this.#entries.keys()].join(", ")}`);
  }
}
