import { fromSteps, type Middleware } from "../core/mod.ts";
import { checkOptions, is, type Rule } from "../util/mod.ts";

/** The value of each header that {@linkcode securityHeaders} sends, or `false` to leave it out. */
export interface SecurityHeadersOptions {
  /** The default is `default-src 'self'; base-uri 'self'; object-src 'none'`. */
  readonly contentSecurityPolicy?: string | false;
  /** The default is `max-age=31536000`. It is not sent in development, where it would bind all of `localhost`. */
  readonly strictTransportSecurity?: string | false;
  /** `X-Content-Type-Options`. The default is `nosniff`. */
  readonly contentTypeOptions?: string | false;
  /** `X-Frame-Options`. The default is `SAMEORIGIN`. */
  readonly frameOptions?: string | false;
  /** The default is `same-origin`. Under `no-referrer`, a page's own forms would fail the session's origin check. */
  readonly referrerPolicy?: string | false;
  /** Not sent by default, since it cuts a page off from a sign-in window. */
  readonly crossOriginOpenerPolicy?: string | false;
  /** Not sent by default, since it keeps cards from showing the app's images. */
  readonly crossOriginResourcePolicy?: string | false;
  /** Not sent by default. */
  readonly permissionsPolicy?: string | false;
}

const HSTS = "strict-transport-security";

/** Each option's header, and its default. */
const HEADERS: Readonly<Record<keyof SecurityHeadersOptions, readonly [string, string | false]>> = {
  contentSecurityPolicy: ["content-security-policy", "default-src 'self'; base-uri 'self'; object-src 'none'"],
  strictTransportSecurity: [HSTS, "max-age=31536000"],
  contentTypeOptions: ["x-content-type-options", "nosniff"],
  frameOptions: ["x-frame-options", "SAMEORIGIN"],
  referrerPolicy: ["referrer-policy", "same-origin"],
  crossOriginOpenerPolicy: ["cross-origin-opener-policy", false],
  crossOriginResourcePolicy: ["cross-origin-resource-policy", false],
  permissionsPolicy: ["permissions-policy", false],
};

const VALUE: Rule = is.either(is.oneOf(false), {
  wanted: "the header's value, in ASCII",
  test: (value) => typeof value === "string" && /^[\t\r\n -~]+$/.test(value) && value.trim() !== "",
});
const RULES = Object.fromEntries(Object.keys(HEADERS).map((option) => [option, VALUE]));

/** Adds the headers that have browsers guard the app's pages. A response that has set one keeps its own. */
export function securityHeaders(options: SecurityHeadersOptions = {}): Middleware {
  checkOptions("securityHeaders", options, RULES);
  const chosen = Object.entries(HEADERS).flatMap(([option, [name, usual]]) => {
    const value = options[option as keyof SecurityHeadersOptions] ?? usual;
    // A long policy is often written over several lines.
    return value ? [{ name, value: value.trim().replace(/\s+/g, " ") }] : [];
  });

  return fromSteps({
    before() {},
    after(status, headersOf, _state, { development }) {
      // A 304's headers replace those of the cached page, which may have set its own.
      if (status === 304) return;
      const headers = headersOf();
      for (const { name, value } of chosen) {
        if (!headers.has(name) && !(development && name === HSTS)) headers.set(name, value);
      }
    },
  });
}
