import { codecFor, type Codecs, type ResponderEntry, withCharset } from "./codecs.ts";
import { pickMediaType } from "./negotiate.ts";

const REMEMBERED_HEADERS = 64;

/** Chooses among the media types that one route offers. */
export class Responders {
  readonly default: ResponderEntry;
  /** True if there is a choice, so that caches must tell the answers apart. */
  readonly varies: boolean;
  readonly #codecs: Codecs["responders"];
  readonly #entries: Codecs["responders"];
  // Clients send few distinct `Accept` headers, and negotiating one costs more than the rest of a request.
  readonly #picked = new Map<string, ResponderEntry | null>();

  constructor({ responders }: Codecs, readonly types: readonly string[]) {
    this.#codecs = responders;
    this.#entries = new Map(types.map((type) => [type, responders.get(type) ?? this.fixed(type)]));
    this.default = this.#entries.values().next().value ?? responders.values().next().value!;
    this.varies = types.length > 1;
  }

  /** The responder that `Accept` picks, or `null` if it picks none. */
  pick(accept: string | null): ResponderEntry | null {
    if (accept === null || accept === "*/*") return this.default;
    let entry = this.#picked.get(accept);
    if (entry === undefined) {
      entry = this.#entries.get(pickMediaType(accept, this.types) ?? "") ?? null;
      if (this.#picked.size === REMEMBERED_HEADERS) this.#picked.clear();
      this.#picked.set(accept, entry);
    }
    return entry;
  }

  /** The responder for a type that the route chose. Text needs none. */
  fixed(contentType: string): ResponderEntry {
    const write = codecFor(this.#codecs, contentType)?.write ?? ((value: unknown) => {
      if (typeof value === "string") return value;
      throw new TypeError(`Cannot send the result as "${contentType}": return text or bytes, or add a @Responder`);
    });
    return { type: withCharset(contentType), write };
  }
}
