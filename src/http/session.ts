import { checkOptions, is, type Rules } from "../util/mod.ts";
import { formatCookie, parseCookies } from "./cookies.ts";
import type { ResponseCookies } from "./response-settings.ts";
import { Sealer } from "./seal.ts";

/** What the session cookie holds. Clearing it removes the cookie. */
export type Session = Map<string, string | number | boolean>;

/** How the session cookie is kept. */
export interface SessionOptions {
  /** Each has at least 32 characters. The first seals and all open, so put a new one first to rotate. */
  readonly secrets: readonly string[];
  /** The default is `session`. */
  readonly cookieName?: string;
  /** The seconds that a session lasts after its last change. The default is 30 days. */
  readonly maxAge?: number;
  /** The cookie's path. The default is `/`. */
  readonly path?: string;
  /** The cookie's domain. */
  readonly domain?: string;
}

/** The format's version. What follows it is the sealed list of `[key, value]` pairs. */
const PREFIX = "v1.";
const MAX_COOKIE_BYTES = 4096;
/** Each cookie of the session's name costs a decryption. A browser has one for each matching domain and path. */
const MAX_CANDIDATES = 16;
const RULES: Rules<SessionOptions> = {
  secrets: is.anything,
  cookieName: is.text,
  maxAge: { ...is.wholeNumber(1, Infinity), wanted: "a whole number of seconds above 0" },
  path: is.text,
  domain: is.text,
};

/** An app's session settings. */
export class SessionCookie {
  readonly name: string;
  readonly maxAge: number;
  readonly place: { readonly path: string; readonly domain: string | undefined };
  readonly sealer: Sealer;

  constructor(options: SessionOptions) {
    checkOptions("the session", options, RULES);
    const { secrets, cookieName = "session", maxAge = 30 * 24 * 60 * 60, path = "/", domain } = options;
    this.name = cookieName;
    this.maxAge = maxAge;
    this.place = { path, domain };
    this.sealer = new Sealer(secrets, "session");
    try {
      formatCookie(cookieName, "", this.place);
    } catch (cause) {
      throw new TypeError(`Cannot use the session's cookie settings: ${(cause as Error).message}`, { cause });
    }
  }

  /** Every value sent under its name. A dead cookie of another domain or path may come before the live one. */
  valuesIn(cookieHeader: string | null): string[] {
    return (cookieHeader ?? "").split(";").flatMap((pair) => parseCookies(pair)[this.name] ?? []);
  }
}

/** The session of one request. */
export class OpenSession {
  readonly #cookie: SessionCookie;
  readonly #opening: Promise<Session>;
  #asRead = "";

  constructor(cookie: SessionCookie | undefined, cookieHeader: string | null) {
    if (!cookie) throw new TypeError("Cannot open the session: pass session.secrets to createApp");
    this.#cookie = cookie;
    this.#opening = this.#read(cookie.valuesIn(cookieHeader));
  }

  open(): Promise<Session> {
    return this.#opening;
  }

  /** Sets the cookie, if the session has changed. */
  async save(cookies: ResponseCookies): Promise<void> {
    const entries = [...await this.#opening];
    const [unfit] = entries.find(([, value]) => !isStorable(value)) ?? [];
    if (unfit !== undefined) {
      throw new TypeError(`Cannot save "${unfit}" in the session: use a string, a finite number or a boolean`);
    }
    if (JSON.stringify(entries) === this.#asRead) return;

    const { name, maxAge, place, sealer } = this.#cookie;
    if (entries.length === 0) return cookies.delete(name, place);
    const value = PREFIX + await sealer.seal(entries, maxAge * 1000);
    const size = name.length + 1 + value.length;
    if (size > MAX_COOKIE_BYTES) {
      throw new RangeError(
        `Cannot save the session: its cookie has ${size} bytes, and the limit is ${MAX_COOKIE_BYTES}`,
      );
    }
    cookies.set(name, value, { ...place, maxAge });
  }

  async #read(values: readonly string[]): Promise<Session> {
    const candidates = values.filter((value) => value.startsWith(PREFIX));
    let entries: unknown;
    for (const value of candidates.slice(0, MAX_CANDIDATES)) {
      entries ??= await this.#cookie.sealer.open(value.slice(PREFIX.length));
    }
    const session: Session = new Map(entries as Iterable<[string, string]> | undefined);
    this.#asRead = JSON.stringify([...session]);
    return session;
  }
}

function isStorable(value: unknown): boolean {
  return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}
