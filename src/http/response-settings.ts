import { type CookieOptions, formatCookie } from "./cookies.ts";
import type { HeaderSink } from "./plain-headers.ts";

/** The cookies of a response. */
export interface ResponseCookies {
  /** Sends a cookie. Any text can be its value. */
  set(name: string, value: string, options?: CookieOptions): void;
  /** Tells the client to drop a cookie. `path`, `domain` and `partitioned` must be as it was set with. */
  delete(name: string, options?: Omit<CookieOptions, "maxAge" | "expires">): void;
}

/** What a controller can say about its response, beside returning the content. */
export interface ResponseSettings {
  /** Replaces the route's status. */
  status: number | undefined;
  /** Added to the response. An error goes without those that describe a result, such as `ETag`. */
  readonly headers: Headers;
  /** Added to the response, whatever the action returns or throws. */
  readonly cookies: ResponseCookies;
}

const ABOUT_THE_RESULT =
  /^(content-(?!security-policy).*|repr-digest|accept-ranges|etag|last-modified|expires|.*cache-control|surrogate-control)$/;

export class PendingResponse implements ResponseSettings {
  status: number | undefined;
  readonly headers: Headers = new Headers();
  readonly #request: { readonly url: URL };

  constructor(request: { readonly url: URL }) {
    this.#request = request;
  }

  get cookies(): ResponseCookies {
    const set: ResponseCookies["set"] = (name, value, options) => {
      const isHttps = this.#request.url.protocol === "https:";
      this.headers.append("set-cookie", formatCookie(name, value, options ?? {}, isHttps));
    };
    return {
      set,
      // Inside another site's page, where a partitioned cookie lives, a browser ignores a lax one.
      delete: (name, options) =>
        set(name, "", { ...options?.partitioned && { sameSite: "none" }, ...options, maxAge: 0 }),
    };
  }

  /** Drops the headers that described a result, since an error with this status is sent in its place. */
  forgetContent(status?: number): void {
    for (const [name, value] of [...this.headers]) {
      if (!ABOUT_THE_RESULT.test(name) || (name === "content-range" && status === 416)) continue;
      // A ban on caching is meant for every response.
      const directives = name.endsWith("-control") ? value.toLowerCase().split(",").map((item) => item.trim()) : [];
      if (directives.includes("no-store") || directives.includes("no-cache")) continue;
      if (directives.includes("private")) this.headers.set(name, "private");
      else this.headers.delete(name);
    }
  }
}

/** Keeps shared caches from giving one user's response to another, unless the app has its own `Cache-Control`. */
export function markPersonal(headers: Headers): void {
  vary(headers, "Cookie");
  if (!headers.has("cache-control")) headers.set("cache-control", "private");
}

/** Copies headers over others. Cookies and `Vary` add up. */
export function mergeHeaders(target: Headers, source: Headers): Headers {
  for (const [name, value] of source) {
    if (name === "set-cookie" || name === "vary") target.append(name, value);
    else target.set(name, value);
  }
  return target;
}

/** Tells caches that a response depends on a request header. */
export function vary(headers: HeaderSink, name: string): void {
  const known = headers.get("vary")?.toLowerCase() ?? "";
  if (!known.includes("*") && !known.includes(name.toLowerCase())) return headers.append("vary", name);
  const listed = known.split(",").map((item) => item.trim());
  if (!listed.includes("*") && !listed.includes(name.toLowerCase())) headers.append("vary", name);
}
