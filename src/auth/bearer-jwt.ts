import {
  createLocalJWKSet,
  type CryptoKey as JoseKey,
  decodeJwt,
  errors,
  exportJWK,
  importSPKI,
  type JSONWebKeySet,
  type JWSHeaderParameters,
  type JWTPayload,
  jwtVerify,
  type JWTVerifyOptions,
} from "jose";
import type { Caller } from "../core/mod.ts";
import { HttpError } from "../http/mod.ts";
import { checkOptions, is, type Logger, type Rules } from "../util/mod.ts";
import { IssuerKeys, OUTAGE } from "./issuer-keys.ts";
import { audiencesAt } from "./resources.ts";
import {
  authorizationReader,
  naming,
  type Scheme,
  SCHEME_RULES,
  type SchemeOptions,
  type Verify,
  verifyContext,
} from "./scheme.ts";
import { defined, isWebUrl } from "./schemes.ts";

/** The caller that a JWT names. Its `id` is the token's `sub`. */
export interface JwtCaller extends Caller {
  /** From the claim `scope` or `scp`. */
  readonly scopes: readonly string[];
  /** All that the token says. */
  readonly claims: Readonly<Record<string, unknown>>;
}

/** Whose tokens to take. Durations are in milliseconds. */
export interface BearerJwtOptions<Who extends Caller = JwtCaller, Services = unknown> extends SchemeOptions {
  /** The token's `iss`, exactly. If it is a URL, MCP clients sign in there. */
  readonly issuer: string;
  /** The token's `aud` must hold one of these. For MCP clients, that is the URL of the MCP server. */
  readonly audience: string | readonly string[];
  /** The public keys: a JWK set, its URL, a PEM text or a `CryptoKey`. By default the issuer's metadata names them. */
  readonly keys?: string | URL | CryptoKey | { readonly keys: readonly object[] };
  /** A shared secret of at least 32 bytes, in place of `keys`. */
  readonly secret?: string | Uint8Array;
  /** The signature algorithms to allow, such as `["ES256"]`. The default is all that fit the keys or the secret. */
  readonly algorithms?: readonly string[];
  /** How far the issuer's clock may differ. The default is 0. */
  readonly clockTolerance?: number;
  /** How long to wait for the issuer's keys. The default is 5 seconds. */
  readonly timeout?: number;
  /** Gets the caller of a token that has passed the checks, to refuse it or to give a caller of your own. */
  readonly verify?: Verify<JwtCaller, Who, Services>;
}

type KeyFinder = (header: JWSHeaderParameters, logger: Logger) => JoseKey | Uint8Array | Promise<JoseKey>;

const MIN_SECRET_BYTES = 32;
const PEM = /^-----BEGIN PUBLIC KEY-----[\s\dA-Za-z+/=]+-----END PUBLIC KEY-----$/;
const WITH_SECRET = ["HS256", "HS384", "HS512"];
const WITH_KEYS = [
  ...["RS", "PS", "ES"].flatMap((family) => [256, 384, 512].map((bits) => family + bits)),
  "EdDSA",
  "Ed25519",
];

const isFilled = (value: unknown): boolean => typeof value === "string" && value !== "";
const RULES: Rules<BearerJwtOptions> = {
  ...SCHEME_RULES,
  issuer: { wanted: 'the "iss" of its tokens', required: true, test: isFilled },
  audience: {
    wanted: 'the "aud" of its tokens, or a list of them',
    required: true,
    test: (value) => [value].flat().length > 0 && [value].flat().every(isFilled),
  },
  keys: is.anything,
  secret: is.anything,
  algorithms: is.texts,
  clockTolerance: is.wholeNumber(0),
  timeout: is.wholeNumber(1, 2 ** 31 - 1),
  verify: is.callback,
};

/** Admits callers by `Authorization: Bearer <JWT>`, and checks the token's signature, issuer, audience and expiry. */
export function bearerJwt<Who extends Caller = JwtCaller, Services = unknown>(
  options: BearerJwtOptions<Who, Services>,
): Scheme<NoInfer<Who>> {
  checkOptions("bearerJwt", options, RULES);
  const { issuer, description, verify, clockTolerance = 0 } = options;
  const audiences = [options.audience].flat();
  const findKey = keyFinder(options);
  const checks = { issuer, algorithms: algorithmsOf(options), clockTolerance: clockTolerance / 1000 };
  return defined({
    ...naming(options, issuer.replace(/^https?:\/\/|\/$/g, "")),
    header: "Authorization",
    challenge: "Bearer",
    oauth: isWebUrl(issuer) ? { issuer, audiences } : undefined,
    describe: () => ({ type: "http", scheme: "bearer", bearerFormat: "JWT", description }),
    refusals: () => isRemote(options) ? [OUTAGE] : [],
    read: authorizationReader("Bearer"),
    async verify(token, context, resource) {
      // Another issuer's token is refused without this one's keys, which may be out of reach.
      if (issuerOf(token) !== issuer) return undefined;
      const claims = await claimsOf(token, (header) => findKey(header, context.settings.logger), {
        ...checks,
        audience: audiencesAt(audiences, resource),
        requiredClaims: ["exp", "sub"],
      });
      const caller = callerFrom(claims);
      return verify ? verify(caller, verifyContext(context)) : caller;
    },
  });
}

function issuerOf(token: string): string | undefined {
  try {
    return decodeJwt(token).iss;
  } catch {
    return undefined;
  }
}

async function claimsOf(
  token: string,
  findKey: (header: JWSHeaderParameters) => ReturnType<KeyFinder>,
  checks: JWTVerifyOptions,
): Promise<JWTPayload> {
  try {
    return (await jwtVerify(token, findKey, checks)).payload;
  } catch (error) {
    // A token need not name its key, and during a rotation several fit.
    if (error instanceof errors.JWKSMultipleMatchingKeys) {
      for await (const key of error) {
        const claims = await claimsOf(token, () => key, checks).catch((refusal) => {
          if (!(refusal.cause instanceof errors.JWSSignatureVerificationFailed)) throw refusal;
        });
        if (claims) return claims;
      }
    }
    // A set that holds a private key is the app's mistake, and no fault of the token.
    if (!(error instanceof errors.JOSEError) || error instanceof errors.JWKSInvalid) throw error;
    throw new HttpError(401, reasonFor(error), { cause: error });
  }
}

function reasonFor(error: errors.JOSEError): string {
  if (error instanceof errors.JWTExpired) return "The token has expired";
  if (!(error instanceof errors.JWTClaimValidationFailed)) return "The token's signature is not valid";
  if (error.reason === "missing") return `The token lacks the claim "${error.claim}"`;
  return error.claim === "aud" ? "The token is for another audience" : `The token's "${error.claim}" is not valid`;
}

function callerFrom(claims: JWTPayload): JwtCaller {
  // The issuer has bound such a token to a key, so that a thief cannot use it (RFC 9449, section 7.2).
  if (claims.cnf !== undefined) throw new HttpError(401, "The token is bound to a key, and is no bearer token");
  const { sub, scope, scp } = claims;
  if (!isFilled(sub) && !Number.isSafeInteger(sub)) throw new HttpError(401, `The token's "sub" is not valid`);
  const scopes = [scope ?? scp].flat().flatMap((text) => typeof text === "string" ? text.split(" ") : []);
  return { id: String(sub), scopes: scopes.filter(Boolean), claims };
}

/** The kind of key decides, and never the token: else a public key could be used as a shared secret. */
function algorithmsOf({ secret, algorithms }: Pick<BearerJwtOptions, "secret" | "algorithms">): string[] {
  const known = secret === undefined ? WITH_KEYS : WITH_SECRET;
  if (!algorithms) return known;
  if (algorithms.length > 0 && algorithms.every((name) => known.includes(name))) return [...algorithms];
  throw new TypeError(`Cannot use ${JSON.stringify(algorithms)} as algorithms of bearerJwt: use ${known.join(", ")}`);
}

function keyFinder(options: Pick<BearerJwtOptions, "issuer" | "keys" | "secret" | "timeout">): KeyFinder {
  const { issuer, keys, secret, timeout = 5000 } = options;
  if (secret !== undefined && keys !== undefined) throw new TypeError('bearerJwt takes "keys" or "secret", not both');
  if (secret !== undefined) return secretFinder(secret);
  if (keys === undefined && !isWebUrl(issuer)) {
    throw new TypeError(`Cannot find the keys of the issuer "${issuer}", which is no URL: give "keys" or "secret"`);
  }
  if (isRemote(options)) {
    const remote = new IssuerKeys(issuer, keys?.toString(), timeout);
    return (header, logger) => remote.keyFor(header, logger);
  }
  if (typeof keys === "string" && PEM.test(keys.trim())) return pemFinder(keys.trim());
  if (keys instanceof CryptoKey && keys.type === "public" && keys.extractable) {
    let set: Promise<ReturnType<typeof createLocalJWKSet>> | undefined;
    const asSet = async () => createLocalJWKSet({ keys: [await exportJWK(keys as JoseKey)] });
    return async ({ alg }) => await (await (set ??= asSet()))({ alg: alg! });
  }
  const list = Object(keys).keys;
  if (Array.isArray(list) && list.length > 0 && list.every((key) => key?.kty && !key.d && !key.k)) {
    const set = createLocalJWKSet(keys as JSONWebKeySet);
    return (header) => set(header);
  }
  throw new TypeError(
    "Cannot use the keys of bearerJwt: give public keys, as a JWK set, its URL, a PEM text or an extractable CryptoKey",
  );
}

function isRemote({ keys, secret }: Pick<BearerJwtOptions, "keys" | "secret">): boolean {
  return secret === undefined && (keys === undefined || (is.location.test(keys) && isWebUrl(String(keys))));
}

function secretFinder(secret: unknown): KeyFinder {
  const bytes = typeof secret === "string" ? new TextEncoder().encode(secret) : secret;
  if (typeof secret === "string" && secret.includes("-----BEGIN ")) {
    throw new TypeError('Cannot use a PEM text as the secret of bearerJwt: give a public key as "keys"');
  }
  if (bytes instanceof Uint8Array && bytes.length >= MIN_SECRET_BYTES) return () => bytes;
  throw new TypeError(`Cannot use the secret of bearerJwt: give a string or bytes, ${MIN_SECRET_BYTES} bytes or more`);
}

/** A PEM text does not say which algorithm it is for, so it is imported once for each that a token names. */
function pemFinder(pem: string): KeyFinder {
  const imported = new Map<string, Promise<JoseKey>>();
  return ({ alg }) => {
    const key = imported.get(alg!) ?? importSPKI(pem, alg!).catch(() => Promise.reject(new errors.JWKSNoMatchingKey()));
    imported.set(alg!, key);
    return key;
  };
}
