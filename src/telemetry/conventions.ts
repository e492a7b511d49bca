// OpenTelemetry's semantic conventions for HTTP servers and for MCP servers.

import type { EndedCall, ObservedCall } from "../core/mod.ts";
import { HttpError } from "../http/mod.ts";
import { clip } from "../util/mod.ts";
import type { Attributes } from "./api.ts";
import { errorName, safeTarget, secretNames } from "./redact.ts";

/** How one kind of call is told. */
export interface Convention {
  readonly metric?: { readonly name: string; readonly description: string; readonly buckets: readonly number[] };
  name(call: ObservedCall): string;
  /** For the span and the metric. No client can add to their values. */
  bounded(call: ObservedCall): Attributes;
  /** For the span alone. */
  details(call: ObservedCall): Attributes;
  /** Bounded too. A call has failed if these have `error.type`. */
  result(call: EndedCall): Attributes;
}

export const KNOWN_METHODS = ["CONNECT", "DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT", "QUERY", "TRACE"];

const OTHER = "_OTHER";
const MAX_TEXT = 256;
// The JSON-RPC errors that are the client's mistake, as a 4xx is.
const CLIENT_ERRORS = [-32700, -32600, -32601, -32602, -32002];

const isSecret = secretNames();

export function httpConvention(knownMethods: readonly string[]): Convention {
  const isKnown = ({ method }: ObservedCall) => knownMethods.includes(method);
  return {
    metric: {
      name: "http.server.request.duration",
      description: "Duration of HTTP server requests.",
      buckets: [0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10],
    },
    name: (call) => join(isKnown(call) ? call.method : "HTTP", call.route),
    bounded: (call) => ({
      "http.request.method": isKnown(call) ? call.method : OTHER,
      "http.route": call.route,
      // A request line can name any scheme.
      "url.scheme": call.url?.protocol === "https:" ? "https" : "http",
    }),
    details: (call) => ({
      "http.request.method_original": isKnown(call) ? undefined : short(call.method),
      "url.path": safeTarget(call, isSecret),
      "url.query": call.url?.search ? withoutValues(call.url.search.slice(1)) : undefined,
      "server.address": short(call.url?.hostname.replace(/^\[(.*)\]$/, "$1")),
      "server.port": call.url && Number(call.url.port || (call.url.protocol === "https:" ? 443 : 80)),
      "client.address": short(call.clientIp),
      "user_agent.original": short(call.request.headers.get("user-agent")),
    }),
    result: (call) => ({
      "http.response.status_code": call.outcome === "cancelled" ? undefined : call.status,
      "error.type": failureOf(call),
    }),
  };
}

export const MCP: Convention = {
  metric: {
    name: "mcp.server.operation.duration",
    description: "Duration of MCP requests and notifications, from their receipt to their result.",
    buckets: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300],
  },
  name: (call) => join(methodOf(call), call.kind === "tool" || call.kind === "prompt" ? call.operation : undefined),
  bounded: (call) => ({
    "mcp.method.name": methodOf(call),
    "mcp.protocol.version": call.message!.version,
    "gen_ai.operation.name": call.kind === "tool" ? "execute_tool" : undefined,
    "gen_ai.tool.name": call.kind === "tool" ? call.operation : undefined,
    "gen_ai.prompt.name": call.kind === "prompt" ? call.operation : undefined,
    ...call.parent?.kind === "http" && { "network.transport": "tcp", "network.protocol.name": "http" },
  }),
  details: (call) => ({
    "jsonrpc.request.id": short(call.message!.id),
    "mcp.resource.uri": call.kind === "resource" ? safeTarget(call, isSecret) : undefined,
    "client.address": short(call.clientIp),
    "oribi.proxy": call.message!.proxy,
  }),
  result: (call) => ({ "rpc.status_code": call.message!.errorCode?.toString(), "error.type": mcpFailureOf(call) }),
};

/** A request that the app makes of itself, such as `authProbe`. */
export const IN_PROCESS: Convention = {
  name: (call) => join(call.kind, call.operation),
  bounded: () => ({}),
  details: () => ({}),
  result: (call) => ({ "error.type": failureOf(call) }),
};

function failureOf({ outcome, error, status }: EndedCall): string | undefined {
  if (outcome !== "failed") return undefined;
  return error === undefined || error instanceof HttpError ? String(status) : errorName(error);
}

function mcpFailureOf({ message, outcome, status }: EndedCall): string | undefined {
  const { errorCode, isError } = message!;
  if (outcome === "ok" || outcome === "asked" || outcome === "cancelled") return undefined;
  if (errorCode !== undefined) return CLIENT_ERRORS.includes(errorCode) ? undefined : String(errorCode);
  return isError ? "tool_error" : String(status);
}

function methodOf({ kind, method, operation }: ObservedCall): string {
  return kind === "mcp" ? operation ?? OTHER : method;
}

/** Any value may be a credential, and so may a field that has none. */
function withoutValues(query: string): string {
  const fields = query.slice(0, MAX_TEXT).split("&");
  return fields.map((field) => `${field.slice(0, field.indexOf("=") + 1)}REDACTED`).join("&");
}

function join(method: string, target: string | undefined): string {
  return target === undefined ? method : `${method} ${target}`;
}

function short(text: string | null | undefined): string | undefined {
  return text ? clip(text, MAX_TEXT) : undefined;
}
