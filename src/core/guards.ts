import { HttpError, isOwnOrigin, isWrite, redirect } from "../http/mod.ts";
import type { Context } from "./context.ts";
import type { Guard, Requirement } from "./policy.ts";
import type { Settings } from "./settings.ts";
import type { ActionInfo } from "./table.ts";

export function guardsFor(action: ActionInfo, settings: Settings, requirements: readonly Requirement[]): Guard[] {
  return [
    ...action.forceTls ? [requireTls] : [],
    ...action.kind === "socket" ? [requireUpgrade, requireOwnOrigin] : [],
    ...settings.session && isWrite(action.verb) ? [requireOwnOriginForSession] : [],
    ...requirements.flatMap(({ guard }) => guard ?? []),
  ];
}

export function requireTls({ forwarding, url }: Context): Response | undefined {
  // A trusted proxy knows the protocol better than `publicUrl`, which holds for any request.
  if (forwarding.protocol ? forwarding.protocol === "https" : url.protocol === "https:") return undefined;
  // A port that speaks plain HTTP does not speak TLS, and is dropped.
  return redirect(url.protocol === "https:" ? url : `https://${url.hostname}${url.pathname}${url.search}`, 308);
}

function requireUpgrade(context: Context): undefined {
  if (context.method !== "GET" || context.header("upgrade")?.toLowerCase() !== "websocket") {
    throw new HttpError(426, "This route takes WebSocket connections", { headers: { upgrade: "websocket" } });
  }
  if (!context.adapter.upgrade) throw new HttpError(501, "WebSockets need the app to be run with serve or runCli");
}

function requireOwnOriginForSession(context: Context): undefined {
  if (context.header("origin") === null) return;
  if (context.settings.session!.valuesIn(context.header("cookie")).length > 0) requireOwnOrigin(context);
}

/** Browsers attach cookies to what any page sends, and say in `Origin` which page that was. */
export function requireOwnOrigin(context: Context): undefined {
  const origin = context.header("origin");
  if (origin === null || isOwnOrigin(origin, context) || context.settings.allowedOrigins.has(origin)) return;
  throw new HttpError(403, `The origin "${origin}" is not this app's, and allowedOrigins does not list it`);
}
