import { HttpError } from "../http/errors.ts";
import { isOwnOrigin } from "../http/origin.ts";
import { redirect } from "../http/results.ts";
import type { ActionInfo } from "../routing/table.ts";
import type { Settings } from "../settings.ts";
import type { Exchange } from "./exchange.ts";

/** A check that comes before any filter. It refuses as a filter does. */
export type Guard = (exchange: Exchange) => Response | undefined;

export function guardsFor(action: ActionInfo, settings: Settings): Guard[] {
  return [
    ...action.forceTls ? [requireTls] : [],
    ...action.kind === "socket" ? [requireUpgrade, requireOwnOrigin] : [],
    ...settings.session && isWrite(action.verb) ? [requireOwnOriginForSession] : [],
  ];
}

export function isWrite(verb: string): boolean {
  return verb !== "GET" && verb !== "HEAD" && verb !== "OPTIONS";
}

function requireTls({ isSecure, url }: Exchange): Response | undefined {
  if (isSecure) return undefined;
  // A port that speaks plain HTTP does not speak TLS, and is dropped.
  return redirect(url.protocol === "https:" ? url : `https://${url.hostname}${url.pathname}${url.search}`, 308);
}

function requireUpgrade(exchange: Exchange): undefined {
  if (exchange.method !== "GET" || exchange.header("upgrade")?.toLowerCase() !== "websocket") {
    throw new HttpError(426, "This route takes WebSocket connections", { headers: { upgrade: "websocket" } });
  }
  if (!exchange.host.upgrade) throw new HttpError(501, "WebSockets need the app to be run with serve or runCli");
}

function requireOwnOriginForSession(exchange: Exchange): undefined {
  if (exchange.header("origin") !== null && exchange.settings.session!.sentWith(exchange).length > 0) {
    requireOwnOrigin(exchange);
  }
}

/** Browsers attach cookies to what any page sends, and say in `Origin` which page that was. */
function requireOwnOrigin(exchange: Exchange): undefined {
  const origin = exchange.header("origin");
  if (origin === null || isOwnOrigin(origin, exchange) || exchange.settings.allowedOrigins.has(origin)) return;
  throw new HttpError(403, `The origin "${origin}" is not this app's, and allowedOrigins does not list it`);
}
