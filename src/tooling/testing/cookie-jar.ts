import { parseSetCookie } from "../../http/mod.ts";

interface StoredCookie {
  readonly name: string;
  /** Still percent-encoded, as in `Set-Cookie`. */
  readonly value: string;
  readonly path: string;
  readonly secure: boolean;
  readonly expires: number;
}

/** Keeps one site's cookies as a browser does, by path, expiry and `Secure`. */
export class CookieJar {
  readonly #cookies = new Map<string, StoredCookie>();

  store(url: URL, response: Response): void {
    for (const line of response.headers.getSetCookie()) {
      const { name, value = "", secure = false, maxAge, expires, ...rest } = parseSetCookie(line, { decode: String });
      const path = rest.path ?? (url.pathname.replace(/\/[^/]*$/, "") || "/");
      const end = maxAge === undefined ? expires?.getTime() ?? Infinity : Date.now() + maxAge * 1000;
      this.#cookies.set(`${name};${path}`, { name, value, path, secure, expires: end });
    }
  }

  /** The `Cookie` header for a URL, empty if there is none. */
  headerFor({ protocol, hostname, pathname }: URL): string {
    const isSecure = protocol === "https:" || hostname === "localhost";
    return this.#unexpired()
      .filter(({ path, secure }) => (isSecure || !secure) && `${pathname}/`.startsWith(path.replace(/\/?$/, "/")))
      .sort((one, other) => other.path.length - one.path.length)
      .map(({ name, value }) => `${name}=${value}`)
      .join("; ");
  }

  values(): Map<string, string> {
    return new Map(this.#unexpired().map(({ name, value }) => [name, parseSetCookie(`${name}=${value}`).value ?? ""]));
  }

  #unexpired(): StoredCookie[] {
    return [...this.#cookies.values()].filter(({ expires }) => expires > Date.now());
  }
}
