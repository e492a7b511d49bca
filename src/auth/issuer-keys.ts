import { createLocalJWKSet, type CryptoKey, errors, type JSONWebKeySet, type JWSHeaderParameters } from "jose";
import type { Refusal } from "../core/mod.ts";
import { HttpError } from "../http/mod.ts";
import type { Logger } from "../util/mod.ts";

type KeySet = ReturnType<typeof createLocalJWKSet>;

const MINUTE = 60_000;
/** Older keys are read again in the background. */
const FRESH_FOR = 10 * MINUTE;
/** Older keys are not used, so one that was withdrawn stops working even while its issuer is down. */
const USABLE_FOR = 60 * MINUTE;
/** Anyone can make up a key's id, so this is the least time between two reads on that account. */
const MISS_PAUSE = 5000;
const FAILURE_PAUSE = 1000;

export const OUTAGE: Refusal = {
  status: 503,
  description: "The token cannot be checked now, since its issuer is down",
  headers: { "Retry-After": { description: "The seconds to wait", type: "integer" } },
};

/**
 * The public keys of an issuer, read at first use. jose's own remote set has no discovery, asks a failing issuer again
 * for every request, and drops good keys when it cannot renew them.
 */
export class IssuerKeys {
  #keys: KeySet | undefined;
  #reading: Promise<KeySet> | undefined;
  #readAt = -Infinity;
  #missedAt = -Infinity;
  #failedAt = -Infinity;

  /** Without `url`, the issuer's metadata says where the keys are. */
  constructor(readonly issuer: string, readonly url: string | undefined, readonly timeout: number) {}

  /** Rejects with a 503 if the keys cannot be read, and with jose's error if none of them fits. */
  async keyFor(header: JWSHeaderParameters, logger: Logger): Promise<CryptoKey> {
    const age = Date.now() - this.#readAt;
    if (age > USABLE_FOR) return await (await this.#read(logger))(header);
    if (age > FRESH_FOR) this.#read(logger).catch(() => {});
    try {
      return await this.#keys!(header);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      // The issuer may have a new key. While it is down, nobody can tell.
      const isUpToDate = !this.#reading && this.#failedAt < this.#readAt && Date.now() - this.#missedAt < MISS_PAUSE;
      if (isUpToDate) throw error;
      this.#missedAt = Date.now();
      return await (await this.#read(logger))(header);
    }
  }

  /** All who wait share one read. */
  #read(logger: Logger): Promise<KeySet> {
    if (Date.now() - this.#failedAt < FAILURE_PAUSE) return Promise.reject(outage());
    return this.#reading ??= this.#fetchKeys().then((keys) => {
      this.#readAt = Date.now();
      return this.#keys = keys;
    }, (cause) => {
      this.#failedAt = Date.now();
      logger.warn(`Cannot read the keys of the issuer "${this.issuer}": ${cause.message}`);
      throw outage(cause);
    }).finally(() => this.#reading = undefined);
  }

  async #fetchKeys(): Promise<KeySet> {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(new Error(`no answer in ${this.timeout} ms`)), this.timeout);
    try {
      const url = this.url ?? await this.#discover(abort.signal);
      return createLocalJWKSet(await getJson(url, abort.signal) as JSONWebKeySet);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Tries OpenID Connect's address for the metadata, and then that of RFC 8414. */
  async #discover(signal: AbortSignal): Promise<string> {
    const { origin, pathname, protocol } = new URL(this.issuer);
    const path = pathname.replace(/\/$/, "");
    const faults = [];
    for (
      const place of [`${path}/.well-known/openid-configuration`, `/.well-known/oauth-authorization-server${path}`]
    ) {
      try {
        const { issuer, jwks_uri } = Object(await getJson(origin + place, signal));
        if (issuer !== this.issuer) throw new Error(`its metadata names the issuer ${JSON.stringify(issuer)}`);
        if (["https:", protocol].includes(URL.parse(jwks_uri)?.protocol ?? "")) return jwks_uri;
        throw new Error('its metadata has no HTTPS URL in "jwks_uri"');
      } catch (error) {
        signal.throwIfAborted();
        faults.push((error as Error).message);
      }
    }
    throw new Error([...new Set(faults)].join(", and "));
  }
}

/** A redirect could lead from HTTPS to an address that anyone on the way can answer for. */
async function getJson(url: string, signal: AbortSignal): Promise<unknown> {
  const headers = { accept: "application/json, application/jwk-set+json" };
  const response = await fetch(url, { headers, signal, redirect: "manual" });
  if (response.status === 200) return await response.json();
  await response.body?.cancel();
  throw new Error(`${url} answered ${response.status}`);
}

function outage(cause?: unknown): HttpError {
  const headers = { "retry-after": String(FAILURE_PAUSE / 1000) };
  return new HttpError(503, "Cannot check the token now: try again later", { headers, cause });
}
