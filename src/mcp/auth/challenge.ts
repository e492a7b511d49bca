import { HttpError } from "../../http/errors.ts";
import type { Exchange } from "../../pipeline/exchange.ts";
import type { McpSettings } from "../settings.ts";
import { metadataUrl } from "./metadata.ts";

/** True if a refusal says that the token is good but lacks a scope. */
export function wantsMoreScope(headers: Headers | undefined): boolean {
  return bearerParams(headers).get("error") === "insufficient_scope";
}

/** The refusal that tells a client how to sign in. It keeps what the route's own challenge, in `headers`, says. */
export async function challenge(
  exchange: Exchange,
  settings: McpSettings,
  status: 401 | 403,
  headers?: Headers,
): Promise<HttpError> {
  const params = bearerParams(headers);
  const hasToken = /^bearer\s+\S/i.test(exchange.header("authorization") ?? "");
  if (hasToken && !params.has("error")) params.set("error", "invalid_token");
  if (settings.resourceMetadata) {
    const scopes = (await settings.resourceMetadata(exchange.request)).scopes_supported;
    if (scopes?.length && !params.has("scope")) params.set("scope", scopes.join(" "));
    params.set("resource_metadata", metadataUrl(exchange));
  }
  const list = [...params].map(([name, value]) => `${name}="${value.replace(/["\\]/g, "\\$&")}"`).join(", ");
  const detail = status === 403
    ? "The token lacks a scope that this call needs"
    : "This server needs valid credentials";
  return new HttpError(status, detail, { headers: { "www-authenticate": `Bearer ${list}`.trim() } });
}

function bearerParams(headers: Headers | undefined): Map<string, string> {
  const text = /(?:^|,)\s*bearer\s+(\S.*)/i.exec(headers?.get("www-authenticate") ?? "")?.[1] ?? "";
  const pairs = text.matchAll(/([\w-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]+))\s*,?\s*/gy);
  return new Map(pairs.map(([, name, text, token]) => [name.toLowerCase(), token ?? text.replace(/\\(.)/g, "$1")]));
}
