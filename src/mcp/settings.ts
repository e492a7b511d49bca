import { checkOptions, is, type Rules } from "../options.ts";
import type { McpOptions } from "./options.ts";

const DEFAULTS = {
  path: "/mcp",
  endpoints: true,
  toolProxy: true,
  search: false,
  select: false,
  outputSchemas: false,
  authCacheTtl: 60_000,
  cacheTtl: 300_000,
  keepAlive: 15_000,
  updateDebounce: 250,
  maxSubscriptions: 100,
  maxResultBytes: 100_000,
  forwardHeaders: ["Authorization", "Cookie", "X-API-Key"],
  excludedResponseHeaders: [
    ...["WWW-Authenticate", "Proxy-*", "Date", "Server", "Server-Timing", "X-Request-ID"],
    ...["Content-Type", "Content-Length", "Content-Encoding", "Transfer-Encoding"],
    ...["Connection", "Keep-Alive", "Trailer", "Upgrade", "Alt-Svc", "X-Accel-*"],
    ...["Vary", "Cache-Control", "Pragma", "Expires"],
    ...["Strict-Transport-Security", "Content-Security-Policy*", "X-Frame-Options", "X-Content-Type-Options"],
    ...["Referrer-Policy", "Permissions-Policy", "Access-Control-*", "Cross-Origin-*"],
  ],
} satisfies McpOptions;

/** Never shown to a model, whatever `excludedResponseHeaders` says. Nor is any of `forwardHeaders`. */
const CREDENTIAL_HEADERS = [
  "Set-Cookie*",
  "Cookie",
  "Authorization",
  "Authentication-Info",
  "X-API-Key",
  "Proxy-Auth*",
];

// A timer with a longer delay fires at once.
const LONGEST_TIMER = 2 ** 31 - 1;
const RULES: Rules<McpOptions> = {
  path: is.text,
  endpoints: is.flag,
  name: is.text,
  version: is.text,
  icons: is.list,
  instructions: is.either(is.text, is.callback),
  toolProxy: is.flag,
  search: is.flag,
  select: is.flag,
  outputSchemas: is.flag,
  visible: is.callback,
  forwardHeaders: is.texts,
  excludedResponseHeaders: is.texts,
  allowedOrigins: is.either(is.texts, is.text),
  allowedHosts: is.either(is.texts, is.text),
  authProbe: is.text,
  authenticator: is.callback,
  resourceMetadata: is.callback,
  authCacheTtl: is.wholeNumber(0),
  cacheTtl: is.wholeNumber(0),
  keepAlive: is.wholeNumber(1, LONGEST_TIMER),
  listenTimeout: is.wholeNumber(1, LONGEST_TIMER),
  updateDebounce: is.wholeNumber(0, LONGEST_TIMER),
  maxSubscriptions: is.wholeNumber(0),
  maxResultBytes: is.wholeNumber(500),
  uiBase: is.location,
  uiMeta: is.anything,
  secrets: is.anything,
};

/** The options, checked and with their defaults. `forwardHeaders` is in lower case. */
export type McpSettings = McpOptions & Required<Pick<McpOptions, keyof typeof DEFAULTS>> & {
  isExcludedHeader(lowerCaseName: string): boolean;
};

export function resolveMcpSettings(options: McpOptions): McpSettings {
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  checkOptions("mountMcp", given, RULES, (name) => `Cannot mount MCP: "${name}" is not one of its options`);
  const settings: Omit<McpSettings, "isExcludedHeader"> = { ...DEFAULTS, ...given };
  // Unlike `excludedResponseHeaders` it has no patterns, so one would forward nothing.
  const unfit = settings.forwardHeaders.find((name) => !/^[\w.-]+$/.test(name));
  if (unfit !== undefined) throw new TypeError(`Cannot use "${unfit}" in forwardHeaders: give a header's whole name`);
  if (!settings.toolProxy && (settings.search || settings.select)) {
    throw new TypeError("Cannot use search or select with toolProxy off: they are part of the toolbox tools");
  }
  return {
    ...settings,
    forwardHeaders: settings.forwardHeaders.map((name) => name.toLowerCase()),
    isExcludedHeader: headerMatcher([
      ...CREDENTIAL_HEADERS,
      ...settings.forwardHeaders,
      ...settings.excludedResponseHeaders,
    ]),
  };
}

function headerMatcher(patterns: readonly string[]): (name: string) => boolean {
  const names = new Set(patterns.map((pattern) => pattern.toLowerCase()));
  const prefixes = [...names].filter((name) => name.endsWith("*")).map((name) => name.slice(0, -1));
  return (name) => names.has(name) || prefixes.some((prefix) => name.startsWith(prefix));
}
