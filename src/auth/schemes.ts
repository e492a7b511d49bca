import type { Caller } from "../core/mod.ts";
import { parseCookies, type Session } from "../http/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";
import {
  authorizationReader,
  naming,
  type Scheme,
  SCHEME_RULES,
  type SchemeDefinition,
  type SchemeOptions,
  type Verify,
  verifyContext,
  WORD,
} from "./scheme.ts";

/** Where a key comes from, and who it belongs to. Give `header` or `cookie`. */
export interface ApiKeyOptions<Who extends Caller = Caller, Services = unknown> extends SchemeOptions {
  /** The header that carries the key, such as `X-API-Key`. */
  readonly header?: string;
  /** The cookie that carries the key, such as the id of a session in your database. */
  readonly cookie?: string;
  /** Finds the key's owner. */
  readonly verify: Verify<string, Who, Services>;
}

/** A scheme of the `Authorization` header. */
export interface HttpAuthOptions<Who extends Caller = Caller, Services = unknown> extends SchemeOptions {
  /** The word before the credential, such as `Token`, `Basic` or `Bearer`. */
  readonly scheme: string;
  /** For `Bearer`, the URL of the OAuth authorization server at which MCP clients sign in. */
  readonly issuer?: string;
  /** Gets the text after that word. */
  readonly verify: Verify<string, Who, Services>;
}

/** How the app's cookie session names a caller. */
export interface SessionAuthOptions<Who extends Caller = Caller, Services = unknown> extends SchemeOptions {
  /** Finds who is signed in to the session. */
  readonly verify: Verify<Session, Who, Services>;
}

const VERIFIED = { ...SCHEME_RULES, verify: is.required(is.callback) };
const KEY_RULES: Rules<ApiKeyOptions> = { ...VERIFIED, header: WORD, cookie: WORD };
const HTTP_RULES: Rules<HttpAuthOptions> = { ...VERIFIED, scheme: is.required(WORD), issuer: is.text };

/** Admits callers by a key in a header or a cookie. */
export function apiKey<Who extends Caller, Services = unknown>(options: ApiKeyOptions<Who, Services>): Scheme<Who> {
  checkOptions("apiKey", options, KEY_RULES);
  const { header, cookie, description, verify } = options;
  if ((header === undefined) === (cookie === undefined)) {
    throw new TypeError('apiKey needs one place for the key: give "header" or "cookie"');
  }
  const carrier = header?.toLowerCase();
  if (carrier === "cookie") throw new TypeError(`Cannot use "${header}" as header of apiKey: name one in "cookie"`);
  const name = header ?? cookie!;
  return defined({
    ...naming(options, name),
    header: header ?? "Cookie",
    challenge: header ? "ApiKey" : "Cookie",
    describe: () => ({ type: "apiKey", in: header ? "header" : "cookie", name, description }),
    read: (context) => (carrier ? context.header(carrier) : cookieIn(context.header("cookie"), name)) ?? undefined,
    verify: (key, context) => verify(key, verifyContext(context)),
  });
}

/** Admits callers by `Authorization: <scheme> <credential>`. */
export function httpAuth<Who extends Caller, Services = unknown>(options: HttpAuthOptions<Who, Services>): Scheme<Who> {
  checkOptions("httpAuth", options, HTTP_RULES);
  const { scheme, issuer, description, verify } = options;
  const word = scheme.toLowerCase();
  if (issuer !== undefined && !(word === "bearer" && isWebUrl(issuer))) {
    throw new TypeError(`Cannot use "${issuer}" as issuer of httpAuth: give a URL, with the scheme "Bearer"`);
  }
  return defined({
    ...naming(options, scheme),
    header: "Authorization",
    challenge: word === "bearer" ? "Bearer" : scheme,
    oauth: issuer === undefined ? undefined : { issuer, audiences: [] },
    describe: () => ({ type: "http", scheme: word, description }),
    read: authorizationReader(scheme),
    verify: (credential, context) => verify(credential, verifyContext(context)),
  });
}

/** Admits callers by the session that `this.session()` opens. */
export function sessionAuth<Who extends Caller, Services = unknown>(
  options: SessionAuthOptions<Who, Services>,
): Scheme<Who> {
  checkOptions("sessionAuth", options, VERIFIED);
  const { description, verify } = options;
  return defined({
    ...naming(options, "session"),
    header: "Cookie",
    challenge: "Cookie",
    describe({ session }) {
      if (!session) throw new TypeError("sessionAuth needs the session: pass session.secrets to createApp");
      return { type: "apiKey", in: "cookie", name: session.name, description };
    },
    read: (context) => context.settings.session!.valuesIn(context.header("cookie")).join(";") || undefined,
    async verify(_cookie, context) {
      const session = await context.session.open();
      // A cookie that is forged or has expired opens as an empty session, which must name nobody.
      return session.size > 0 && verify(session, verifyContext(context));
    },
  });
}

export function defined<Who extends Caller>(definition: SchemeDefinition): Scheme<Who> {
  return Object.freeze(definition) as Scheme as Scheme<Who>;
}

export function isWebUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

function cookieIn(header: string | null, name: string): string | undefined {
  return header === null ? undefined : parseCookies(header)[name];
}
