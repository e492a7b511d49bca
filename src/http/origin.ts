/** The origins that a setting lists, where `"*"` stands for any. */
export class OriginList {
  readonly isAny: boolean;
  readonly #origins: ReadonlySet<string>;

  /** `setting` is the option's name, for the error. */
  constructor(listed: string | readonly string[], setting: string, otherChoice = "") {
    this.#origins = new Set(
      [listed].flat().map((text) => {
        const origin = text === "*" ? text : originOf(text);
        if (origin) return origin;
        throw new TypeError(
          `Cannot use "${text}" in ${setting}: give a URL such as "https://example.com"${otherChoice}`,
        );
      }),
    );
    this.isAny = this.#origins.has("*");
  }

  has(origin: string): boolean {
    return this.isAny || this.#origins.has(origin);
  }
}

/** True for the origin of the app's own pages. `url` is as the client wrote it, and `rawUrl` as the server got it. */
export function isOwnOrigin(origin: string, { url, rawUrl }: { readonly url: URL; readonly rawUrl: string }): boolean {
  if (origin === url.origin) return true;
  const direct = new URL(rawUrl);
  // HTTPS on the same host is the app itself, behind a proxy that ends TLS.
  return origin === direct.origin || origin === `https://${direct.host}`;
}

/** An origin as browsers send it: in lower case, with no default port and no slash. A wildcard would match nothing. */
function originOf(text: string): string | undefined {
  const url = URL.parse(text);
  // `url.origin` is "null" for the scheme of an extension, an editor or a mobile app.
  return url?.host && !/\*|%2a/i.test(url.host) ? `${url.protocol}//${url.host.toLowerCase()}` : undefined;
}
