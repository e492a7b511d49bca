import type { Exchange } from "../../pipeline/exchange.ts";
import { clipped, HEADER_MISMATCH, INVALID_PARAMS, quoted, RpcError, UNSUPPORTED_VERSION } from "./errors.ts";
import { EMPTY, isObject, type JsonObject, type Message } from "./message.ts";
import { LEGACY_VERSIONS, META, MODERN_VERSIONS, OLDEST_VERSION, PROTOCOL_VERSIONS } from "./versions.ts";

const BASE64_FORM = /^=\?base64\?(.*)\?=$/;
const PADDED_BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

/** The protocol version of a request. A modern one must bring its `_meta`, and headers that repeat its body. */
export function versionOf(exchange: Exchange, { method, params = EMPTY }: Message): string {
  const header = exchange.header("mcp-protocol-version");
  const meta = isObject(params._meta) ? params._meta : EMPTY;
  const version = meta[META.version];
  if (version === undefined) {
    if (header === null) return OLDEST_VERSION;
    if (LEGACY_VERSIONS.includes(header)) return header;
    if (!MODERN_VERSIONS.includes(header)) throw unsupported(header);
  }
  if (typeof version !== "string") throw missingMeta(META.version, "a string");
  if (!isObject(meta[META.capabilities])) throw missingMeta(META.capabilities, "an object");
  if (header !== version) throw mismatch("MCP-Protocol-Version", header, version);
  if (!MODERN_VERSIONS.includes(version)) {
    if (LEGACY_VERSIONS.includes(version)) return version;
    throw unsupported(version);
  }
  checkRoutingHeaders(exchange, method, params);
  return version;
}

/** Checks the `Mcp-Param-*` header that repeats an argument. One that is not `demanded` may be left out. */
export function checkParamHeader(exchange: Exchange, name: string, value: unknown, demanded: boolean): void {
  const header = `Mcp-Param-${name}`;
  const sent = decoded(header, exchange.header(header.toLowerCase()));
  const isAbsent = value === undefined || value === null;
  if (sent === null && (isAbsent || !demanded)) return;
  if (isAbsent) throw headerError(`The ${header} header repeats an argument that was not sent`);
  const isEqual = typeof value === "number" ? sent !== "" && Number(sent ?? NaN) === value : sent === String(value);
  if (!isEqual) throw mismatch(header, sent, String(value));
}

/** Gateways route and authorise by these, so they must say what the body says. */
function checkRoutingHeaders(exchange: Exchange, method: string, params: JsonObject): void {
  const sentMethod = exchange.header("mcp-method");
  if (sentMethod !== method) throw mismatch("Mcp-Method", sentMethod, method);
  const isNamed = method === "tools/call" || method === "prompts/get";
  const name = isNamed ? params.name : method === "resources/read" ? params.uri : undefined;
  if (typeof name !== "string") return;
  const sentName = decoded("Mcp-Name", exchange.header("mcp-name"));
  if (sentName !== name) throw mismatch("Mcp-Name", sentName, name);
}

function decoded(header: string, text: string | null): string | null {
  const base64 = text?.startsWith("=?") ? BASE64_FORM.exec(text)?.[1] : undefined;
  if (base64 === undefined) return text;
  try {
    if (!PADDED_BASE64.test(base64)) throw new SyntaxError("Not base64");
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(Uint8Array.fromBase64(base64));
  } catch {
    throw headerError(`Expected the ${header} header to hold UTF-8 in padded base64`);
  }
}

function mismatch(header: string, sent: string | null, wanted: string): RpcError {
  const found = sent === null ? "it is missing" : `it is ${quoted(sent)}`;
  return headerError(`Expected the ${header} header to be ${quoted(wanted)}, as in the body, but ${found}`);
}

function headerError(message: string): RpcError {
  return new RpcError(HEADER_MISMATCH, message, { status: 400 });
}

function missingMeta(key: string, wanted: string): RpcError {
  return new RpcError(INVALID_PARAMS, `Expected "${key}" in "params._meta" to be ${wanted}`, { status: 400 });
}

function unsupported(requested: string): RpcError {
  return new RpcError(
    UNSUPPORTED_VERSION,
    `Cannot speak protocol version ${quoted(requested)}: use ${PROTOCOL_VERSIONS.join(", ")}`,
    { status: 400, data: { supported: PROTOCOL_VERSIONS, requested: clipped(requested) } },
  );
}
