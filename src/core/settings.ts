import {
  type HttpError,
  OriginList,
  type ProxyTrust,
  proxyTrust,
  SessionCookie,
  type SessionOptions,
} from "../http/mod.ts";
import { checkOptions, is, type Logger, type Rules } from "../util/mod.ts";
import { type Backend, resolveBackend } from "./backend.ts";
import type { Description } from "./description.ts";
import type { Middleware } from "./middleware.ts";
import { type Observer, resolveObservers } from "./observer.ts";
import { TIMEOUT_RULE } from "./timeout.ts";

/** How much one request may hold. */
export interface Limits {
  /** The size of a parsed body. The default is 10 MiB. */
  readonly bodyBytes: number;
  /** The size of a multipart body. The default is 100 MiB. */
  readonly multipartBytes: number;
  /** The levels of nesting in a body. The default is 128. */
  readonly jsonDepth: number;
  /** The fields of a query or a form. The default is 1,000. */
  readonly fields: number;
  /** The messages in a JSON-RPC batch. The default is 100. */
  readonly batchMessages: number;
  /** The size of the answers to a JSON-RPC batch, past which the rest of it is not run. The default is 32 MiB. */
  readonly batchBytes?: number;
}

/** An app's settings, beside its controllers and services. */
export interface AppOptions {
  /** The name in OpenAPI, MCP and the command line. */
  readonly name: string;
  /** The version in OpenAPI, MCP and the command line. */
  readonly version: string;
  /** Enforces all that is published: a result holds only what its return type declares. It needs the description. */
  readonly strict?: boolean;
  /** Functions that wrap every request, the outermost first. */
  readonly middleware?: readonly Middleware[];
  /** The doc comments and return types: a path, a URL or the value itself. The default is `mcp.yml`. */
  readonly description?: string | URL | Description | { readonly version: number };
  /** Shows clients the message and stack of unhandled errors. */
  readonly development?: boolean;
  /** The default is `console`. */
  readonly logger?: Logger;
  /** Answers the errors that reach no controller, such as 404 and 405. Return nothing to keep the usual answer. */
  readonly onError?: (error: HttpError, request: Request) => Response | undefined | Promise<Response | undefined>;
  /** Replaces some of the limits. */
  readonly limits?: Partial<Limits>;
  /** The milliseconds that a route has to read the body and start its answer, before a 503. By default there is no limit. */
  readonly timeout?: number;
  /** Turns on `this.session()`. */
  readonly session?: SessionOptions;
  /** The number of proxies in front of the app, or their addresses and ranges. By default none is believed. */
  readonly trustProxy?: number | readonly string[];
  /** The address at which clients reach the app, whatever a request's headers say. */
  readonly publicUrl?: string | URL;
  /** Other origins whose pages may open WebSockets and write with the session cookie. `"*"` is any. */
  readonly allowedOrigins?: readonly string[] | "*";
  /** They see each call start and end, for traces, metrics, an audit log or an error tracker. */
  readonly observers?: readonly Observer[];
  /** Holds what the instances of the app share, such as rate limits. The default is this process's memory. */
  readonly backend?: Backend;
}

/** @internal The options as they may be written: `false` is left out of the middleware, as in `[isDev && log, guard]`. */
export type GivenOptions = Omit<AppOptions, "middleware"> & { readonly middleware?: readonly (Middleware | false)[] };

/** The options, checked and with their defaults. */
export interface Settings {
  readonly name: string;
  readonly version: string;
  readonly services: unknown;
  readonly strict: boolean;
  readonly middleware: readonly Middleware[];
  readonly descriptionSource: NonNullable<AppOptions["description"]>;
  readonly development: boolean;
  readonly logger: Logger;
  readonly onError: AppOptions["onError"];
  readonly limits: Required<Limits>;
  readonly timeout: number;
  readonly session: SessionCookie | undefined;
  readonly trustsProxy: ProxyTrust | undefined;
  readonly publicUrl: URL | undefined;
  /** The path of `publicUrl`, which a proxy takes off before the app sees a request. Empty if there is none. */
  readonly publicPath: string;
  readonly allowedOrigins: OriginList;
  readonly observers: readonly Observer[];
  readonly backend: Backend | undefined;
}

const RULES: Rules<AppOptions & { controllers: unknown; services: unknown }> = {
  name: is.required(is.text),
  version: is.required(is.text),
  controllers: is.anything,
  services: is.anything,
  strict: is.flag,
  middleware: is.list,
  description: is.either(is.location, is.object),
  development: is.flag,
  logger: { wanted: "an object with the functions info, warn and error", test: isLogger },
  onError: is.callback,
  limits: is.object,
  timeout: TIMEOUT_RULE,
  session: is.anything,
  trustProxy: is.anything,
  publicUrl: is.location,
  allowedOrigins: is.either(is.texts, is.text),
  observers: is.list,
  backend: is.object,
};

const MIB = 1024 * 1024;
const DEFAULT_LIMITS: Required<Limits> = {
  bodyBytes: 10 * MIB,
  multipartBytes: 100 * MIB,
  jsonDepth: 128,
  fields: 1000,
  batchMessages: 100,
  batchBytes: 32 * MIB,
};

export function resolveSettings(options: GivenOptions & { readonly services?: unknown }): Settings {
  checkOptions("createApp", options, RULES);
  const publicUrl = options.publicUrl ? webUrl(options.publicUrl) : undefined;
  return {
    name: options.name,
    version: options.version,
    services: options.services,
    strict: options.strict === true,
    middleware: resolveMiddleware(options.middleware ?? []),
    descriptionSource: options.description ?? "mcp.yml",
    development: options.development === true,
    logger: options.logger ?? console,
    onError: options.onError,
    limits: resolveLimits(options.limits ?? {}),
    timeout: options.timeout ?? Infinity,
    session: options.session ? new SessionCookie(options.session) : undefined,
    trustsProxy: options.trustProxy ? proxyTrust(options.trustProxy) : undefined,
    publicUrl,
    publicPath: publicUrl?.pathname.replace(/\/$/, "") ?? "",
    allowedOrigins: new OriginList(options.allowedOrigins ?? [], "allowedOrigins"),
    observers: resolveObservers(options.observers ?? []),
    backend: resolveBackend(options.backend),
  };
}

/** A gap in the list, as from a circular import, may be where a guard was meant to be. */
export function resolveMiddleware(list: readonly (Middleware | false)[]): Middleware[] {
  const at = list.findIndex((entry) => entry !== false && typeof entry !== "function");
  if (at < 0) return list.filter((entry) => entry !== false);
  throw new TypeError(`Cannot use the middleware at index ${at}: give a function, or false to leave it out`);
}

function resolveLimits(limits: Partial<Limits>): Required<Limits> {
  const rules = Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, is.anything]));
  checkOptions("limits", limits, rules, (name) => `Cannot set the limit "${name}"`);
  const given = Object.entries(limits).filter(([, limit]) => limit !== undefined);
  for (const [name, limit] of given) {
    if (typeof limit === "number" && limit > 0) continue;
    throw new RangeError(`Cannot use ${limit} as the limit "${name}": give a number above 0`);
  }
  return { ...DEFAULT_LIMITS, ...Object.fromEntries(given) };
}

/** `info` is called only by the request log. */
function isLogger(value: unknown): boolean {
  return ["warn", "error"].every((level) => typeof Object(value)[level] === "function");
}

function webUrl(text: string | URL): URL {
  const url = URL.parse(String(text));
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new TypeError(`Cannot use "${text}" in publicUrl: give a URL such as "https://example.com"`);
}
