// The one module that names the cookie library.
import { parseCookie, stringifySetCookie } from "cookie";

export { parseSetCookie } from "cookie";

/** A cookie's attributes. */
export interface CookieOptions {
  /** Its lifetime in seconds. Without this or `expires`, it ends with the browser's session. */
  readonly maxAge?: number;
  /** When it ends. */
  readonly expires?: Date;
  /** The default is `/`. */
  readonly path?: string;
  /** Sends it to this domain's subdomains too. */
  readonly domain?: string;
  /** Hides it from scripts. The default is true. */
  readonly httpOnly?: boolean;
  /** Sends it over HTTPS alone. The default is true when the request came that way, or browsers demand it. */
  readonly secure?: boolean;
  /** The default is `lax`. */
  readonly sameSite?: "strict" | "lax" | "none";
  /** Keeps it apart for each site that embeds this one. */
  readonly partitioned?: boolean;
}

export function parseCookies(header: string): Record<string, string | undefined> {
  return parseCookie(header);
}

/** Writes a `Set-Cookie` header. It throws for a cookie that browsers would drop without a word. */
export function formatCookie(name: string, value: string, options: CookieOptions, isHttps = false): string {
  const { path = "/", httpOnly = true, sameSite = "lax", domain, partitioned } = options;
  const prefix = /^__(host-http|host|http|secure)-/i.exec(name)?.[0];
  const needsSecure = prefix
    ? `the prefix "${prefix}"`
    : sameSite === "none"
    ? 'sameSite "none"'
    : partitioned && "partitioned";
  const secure = options.secure ?? (isHttps || Boolean(needsSecure));
  const refuse = (need: string): never => {
    throw new TypeError(`Cannot set the cookie "${name}": with ${needsSecure}, browsers take it only ${need}`);
  };
  if (needsSecure && !secure) refuse("if it is secure");
  if (/host/i.test(prefix ?? "") && (domain || path !== "/")) refuse('with the path "/" and no domain');
  if (/http/i.test(prefix ?? "") && !httpOnly) refuse("if it is httpOnly");
  return stringifySetCookie({ ...options, path, httpOnly, sameSite, secure, name, value: value.toWellFormed() });
}
