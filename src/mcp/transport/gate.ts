import { HttpError } from "../../http/errors.ts";
import { isOwnOrigin, OriginList } from "../../http/origin.ts";
import type { Exchange } from "../../pipeline/exchange.ts";
import { quoted } from "../protocol/errors.ts";
import type { McpSettings } from "../settings.ts";

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d{1,3}){3}|\[::1\])$/;

/** Keeps out web pages: those of other origins, and those that have pointed their own name at this machine. */
export class Gate {
  readonly #origins: OriginList;
  readonly #hosts: readonly string[] | undefined;
  // Nearly every request names the same host as the last.
  #lastAdmitted: string | undefined;

  constructor({ allowedOrigins = [], allowedHosts }: McpSettings) {
    this.#origins = new OriginList(allowedOrigins, "allowedOrigins");
    this.#hosts = allowedHosts === undefined ? undefined : [allowedHosts].flat().map(normalHost);
  }

  /** Throws a 403, or gives the origin if it is another one that is allowed, and so needs CORS headers. */
  admit(exchange: Exchange): string | undefined {
    if (this.#hosts || exchange.host.loopback) this.#checkHost(exchange);
    const origin = exchange.header("origin");
    if (origin === null) return undefined;
    if (this.#origins.has(origin)) return origin;
    if (isOwnOrigin(origin, exchange)) return undefined;
    throw new HttpError(403, `The origin ${quoted(origin)} is not this server's, and allowedOrigins does not list it`);
  }

  #checkHost(exchange: Exchange): void {
    const sent = exchange.hostHeader ?? new URL(exchange.rawUrl).host;
    if (sent === this.#lastAdmitted) return;
    const host = sent.toLowerCase();
    const name = host.replace(/:\d+$/, "");
    const isAllowed = this.#hosts
      ? this.#hosts.some((allowed) => allowed === "*" || allowed === name || allowed === host)
      : LOOPBACK.test(name) || name === exchange.settings.publicUrl?.hostname;
    if (!isAllowed) {
      throw new HttpError(
        403,
        `Cannot answer for the host ${quoted(sent)}: list it in allowedHosts, or leave that out and set publicUrl`,
      );
    }
    this.#lastAdmitted = sent;
  }
}

function normalHost(text: string): string {
  if (/^(\*|([\w.-]+|\[[\da-f:.]+\])(:\d+)?)$/i.test(text)) return text.toLowerCase();
  throw new TypeError(`Cannot use "${text}" in allowedHosts: give a host such as "example.com" or "example.com:8443"`);
}
