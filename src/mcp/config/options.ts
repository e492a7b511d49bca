import type { ActionInfo, Caller } from "../../core/mod.ts";
import type { LimitOptions } from "../../rate-limit/mod.ts";
import { checkOptions, is, type Rules } from "../../util/mod.ts";
import type { UiMeta } from "./cards.ts";
import type { IconSpec } from "./decorators.ts";
import type { Sandbox } from "./sandbox.ts";

/** The OAuth protected-resource document of RFC 9728. */
export interface ResourceMetadata {
  /** The issuers whose tokens the server takes. */
  readonly authorization_servers: readonly string[];
  /** The scopes that a client should ask for. */
  readonly scopes_supported?: readonly string[];
  /** The default is the server's public URL, which an endpoint's always is. */
  readonly resource?: string;
  /** Any other member of the document. */
  readonly [member: string]: unknown;
}

/** A tool, a prompt or a resource, as `visible` is asked about it. */
export interface McpItem {
  /** A route that is both a tool and a resource is asked about as each. */
  readonly kind: "tool" | "prompt" | "resource";
  /** The name that clients see, such as `rooms_show`. */
  readonly name: string;
  /** The name of its toolbox. */
  readonly toolbox: string;
  /** Its entry in the route table, which has the route's `meta`. */
  readonly action: ActionInfo;
}

/** The options that the global server shares with controllers' endpoints. Durations are in milliseconds. */
export interface McpEndpointOptions {
  /** The default is the app's. */
  readonly version?: string;
  /** Declares each tool's result from its return type. Errors then carry no `structuredContent`. */
  readonly outputSchemas?: boolean;
  /** What it rejects is neither listed nor reachable for that caller, who is `undefined` if no scheme names one. */
  readonly visible?: (item: McpItem, request: Request, caller: Caller | undefined) => boolean | Promise<boolean>;
  /** The headers that routes receive, beside those of schemes. The default is `Authorization`, `Cookie` and `X-API-Key`. */
  readonly forwardHeaders?: readonly string[];
  /** Replaces the list of response headers that results leave out, beside credentials. A name may end in `*`. */
  readonly excludedResponseHeaders?: readonly string[];
  /** Other origins whose pages may call the server. `"*"` is any. */
  readonly allowedOrigins?: readonly string[] | "*";
  /** The hosts to answer for. The default on loopback is its names and the host of `publicUrl`, and elsewhere any. */
  readonly allowedHosts?: readonly string[] | "*";
  /** The path of a route to try with the caller's credentials. A 2xx answer admits the caller. */
  readonly authProbe?: string;
  /** Admits the caller by returning true. It sees the URL and the caller's headers, and nothing of the message. */
  readonly authenticator?: (request: Request) => boolean | Promise<boolean>;
  /** Gives the OAuth protected-resource document, which tells clients where to sign in. */
  readonly resourceMetadata?: (request: Request) => ResourceMetadata | Promise<ResourceMetadata>;
  /** How long an admission is remembered. The default is one minute. */
  readonly authCacheTtl?: number;
  /** One budget for all of a caller's tool calls, beside any `@RateLimit` of the routes. */
  readonly rateLimit?: LimitOptions;
  /** How long clients may keep lists and cards. The default is five minutes. */
  readonly cacheTtl?: number;
  /** How often a quiet stream sends a comment. The default is 15 seconds. */
  readonly keepAlive?: number;
  /** Ends each subscription stream after this long. By default none is ended. */
  readonly listenTimeout?: number;
  /** The least time between two updates of one subscription. The default is 250. */
  readonly updateDebounce?: number;
  /** The resources that one stream may watch. The default is 100. */
  readonly maxSubscriptions?: number;
  /** The size past which a tool's result is shortened. The default is 100,000. */
  readonly maxResultBytes?: number;
  /** The folder of cards and icons. */
  readonly uiBase?: string | URL;
  /** The `_meta.ui` of every card. A `.meta.json` file beside a card overrides it. */
  readonly uiMeta?: UiMeta;
  /** Gives clients of 2025 a session, for questions, subscriptions, cancellation and log levels. */
  readonly sessions?: boolean;
  /** How long a session lasts without a request. The default is one day. */
  readonly sessionTimeout?: number;
  /** The sessions that all instances together keep. The default is 100,000. */
  readonly maxSessions?: number;
  /** How long a session's client has to answer a question. The default is five minutes. */
  readonly questionTimeout?: number;
  /** Seal the earlier answers of a call that asks questions. The first seals, and any of them opens. */
  readonly secrets?: readonly string[];
}

/** The options of `mountMcp`. */
export interface McpOptions extends McpEndpointOptions {
  /** The default is `/mcp`. */
  readonly path?: string;
  /** False leaves controllers' own endpoints unmounted. */
  readonly endpoints?: boolean;
  /** The default is the app's. */
  readonly name?: string;
  /** A sentence on what the server is for, which models read in its tool list. */
  readonly description?: string;
  /** Goes before the names of the server's own tools: `rooms` gives `rooms_open_toolbox`. */
  readonly toolPrefix?: string;
  /** The server's icons. */
  readonly icons?: readonly IconSpec[];
  /** A string replaces the text on how to use toolboxes, and a function gets that text to build on. */
  readonly instructions?: string | ((usual: string) => string);
  /** False lists every tool, in place of the four that open toolboxes and call what is in them. */
  readonly toolProxy?: boolean;
  /** Adds `search_tools`. */
  readonly search?: boolean;
  /** Lets a proxied call name the fields of the body that it wants back. */
  readonly select?: boolean;
  /** Lets a model call many tools from one script. Give it `sandbox()` of `@oribi/oribi/mcp/scripts`. */
  readonly scripts?: Sandbox;
}

const DEFAULTS = {
  path: "/mcp",
  endpoints: true,
  toolProxy: true,
  search: false,
  select: false,
  outputSchemas: false,
  sessions: false,
  sessionTimeout: 86_400_000,
  maxSessions: 100_000,
  questionTimeout: 300_000,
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
const CREDENTIALS = ["Set-Cookie*", "Cookie", "Authorization", "Authentication-Info", "X-API-Key", "Proxy-Auth*"];

// A timer with a longer delay fires at once.
const LONGEST_TIMER = 2 ** 31 - 1;
// With the longest of the server's own tools, a name then stays within 64 characters.
const PREFIX = /^[\w-]{0,40}$/;
const RULES: Rules<McpOptions> = {
  path: is.text,
  endpoints: is.flag,
  name: is.text,
  version: is.text,
  description: is.text,
  toolPrefix: {
    wanted: 'up to 40 letters, digits, "_" and "-"',
    test: (it) => is.text.test(it) && PREFIX.test(`${it}`),
  },
  icons: is.list,
  instructions: is.either(is.text, is.callback),
  toolProxy: is.flag,
  search: is.flag,
  select: is.flag,
  scripts: { wanted: 'sandbox() of "@oribi/oribi/mcp/scripts"', test: (it) => is.callback.test(Object(it).run) },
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
  rateLimit: is.anything,
  cacheTtl: is.wholeNumber(0),
  keepAlive: is.wholeNumber(1, LONGEST_TIMER),
  listenTimeout: is.wholeNumber(1, LONGEST_TIMER),
  updateDebounce: is.wholeNumber(0, LONGEST_TIMER),
  maxSubscriptions: is.wholeNumber(0),
  maxResultBytes: is.wholeNumber(500),
  uiBase: is.location,
  uiMeta: is.anything,
  sessions: is.flag,
  sessionTimeout: is.wholeNumber(1, LONGEST_TIMER),
  maxSessions: is.wholeNumber(1),
  questionTimeout: is.wholeNumber(1, LONGEST_TIMER),
  secrets: is.anything,
};

/** The options, checked and with their defaults. `forwardHeaders` is in lower case. */
export type McpSettings = McpOptions & Required<Pick<McpOptions, "version" | keyof typeof DEFAULTS>> & {
  isExcludedHeader(lowerCaseName: string): boolean;
};

/** `credentialHeaders` are forwarded whatever the options say, since routes cannot do without them. */
export function resolveMcpSettings(
  options: McpOptions,
  version: string,
  credentialHeaders: readonly string[],
): McpSettings {
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  checkOptions("mountMcp", given, RULES, (name) => `Cannot mount MCP: "${name}" is not one of its options`);
  const settings: Omit<McpSettings, "isExcludedHeader"> = { ...DEFAULTS, version, ...given };
  // Unlike `excludedResponseHeaders` it has no patterns, so one would forward nothing.
  const unfit = settings.forwardHeaders.find((name) => !/^[\w.-]+$/.test(name));
  if (unfit !== undefined) throw new TypeError(`Cannot use "${unfit}" in forwardHeaders: give a header's whole name`);
  if (!settings.toolProxy && (settings.search || settings.select)) {
    throw new TypeError("Cannot use search or select with toolProxy off: they are part of the toolbox tools");
  }
  if (!settings.toolProxy && (settings.scripts || settings.toolPrefix)) {
    throw new TypeError("Cannot use scripts or toolPrefix with toolProxy off: they are part of the toolbox tools");
  }
  if (settings.authProbe !== undefined && !settings.authProbe.startsWith("/")) {
    throw new TypeError(`Cannot use "${settings.authProbe}" as authProbe: give the path of a GET route, such as "/me"`);
  }
  const forwarded = [...settings.forwardHeaders, ...credentialHeaders].map((name) => name.toLowerCase());
  const excluded = [...CREDENTIALS, ...forwarded, ...settings.excludedResponseHeaders];
  const names = new Set(excluded.map((pattern) => pattern.toLowerCase()));
  const prefixes = [...names].filter((name) => name.endsWith("*")).map((name) => name.slice(0, -1));
  return {
    ...settings,
    forwardHeaders: [...new Set(forwarded)],
    isExcludedHeader: (name) => names.has(name) || prefixes.some((prefix) => name.startsWith(prefix)),
  };
}
