import type { AnyDecorator } from "../../controller/mod.ts";
import type { Caller, ControllerClass } from "../../core/mod.ts";
import type { McpSpec } from "../../mcp/mod.ts";
import { is, type Logger, type Rules } from "../../util/mod.ts";

/** Texts by name, or a function of the caller that gives them. One that is `undefined` is an error. */
export type UpstreamValues =
  | Readonly<Record<string, string | undefined>>
  | ((
    caller: Caller | undefined,
  ) => Readonly<Record<string, string | undefined>> | Promise<Readonly<Record<string, string | undefined>>>);

/**
 * How to reach a service, and what to offer of it. A key is a toolbox's name, a tool's name, an `operationId` or a
 * route such as `"GET /repos/{owner}"`. One that names nothing is an error.
 */
export interface FromOpenApiOptions<Parent extends ControllerClass = ControllerClass> {
  /** Where the paths start. The default is the document's first server, if that is at the document's own origin. */
  readonly baseUrl?: string | URL;
  /** Sent with each request, such as the service's `authorization`. */
  readonly headers?: UpstreamValues;
  /** Added to the query of each request, for a service that takes its key there. */
  readonly query?: UpstreamValues;
  /** The caller's own headers that go to the service. The default is none. */
  readonly forwardHeaders?: readonly string[];
  /** Sends the requests, such as a Hono app's `fetch`. It also reads a document at the service's origin. */
  readonly fetch?: (request: Request) => Response | Promise<Response>;
  /** The keys of what to import. The default is everything. */
  readonly include?: readonly string[];
  /** The keys of what to leave out. */
  readonly exclude?: readonly string[];
  /** Imports only GET operations, and those that `mcp` calls `read_only`. */
  readonly readOnly?: boolean;
  /** What each toolbox is for, by its name. The default is its tag's description. */
  readonly toolboxes?: Readonly<Record<string, string>>;
  /** What `@Mcp` would say, by key. */
  readonly mcp?: Readonly<Record<string, McpSpec>>;
  /** A controller with no routes, whose authentication, limits and filters every operation inherits. */
  readonly extends?: Parent;
  /** Decorators by key, as in `{ "DELETE /repos/{owner}/{repo}": [Scopes("admin")] }`. */
  readonly decorators?: Readonly<Record<string, readonly AnyDecorator[]>>;
  /** Serves the operations over HTTP too, to whoever may call them. By default they are tools only. */
  readonly routes?: boolean;
  /** Other origins that a `$ref` or the document's server may name, such as `"https://schemas.example.com"`. */
  readonly allowedOrigins?: readonly string[];
  /** The milliseconds that a call may take. The default is 30,000. */
  readonly timeout?: number;
  /** The largest answer to read. The default is 32 MiB. */
  readonly maxResponseBytes?: number;
  /** Gets the warnings about what is left out. The default is `console`. */
  readonly logger?: Pick<Logger, "warn">;
}

const VALUES = is.either(is.object, is.callback);
const POSITIVE = { wanted: "a number above 0", test: (value: unknown) => typeof value === "number" && value > 0 };

export const RULES: Rules<FromOpenApiOptions> = {
  baseUrl: { wanted: "an http or https URL with no user, query or fragment", test: (url) => isBaseUrl(String(url)) },
  headers: VALUES,
  query: VALUES,
  forwardHeaders: is.texts,
  fetch: is.callback,
  include: is.texts,
  exclude: is.texts,
  readOnly: is.flag,
  toolboxes: is.object,
  mcp: is.object,
  extends: is.callback,
  decorators: is.object,
  routes: is.flag,
  allowedOrigins: {
    wanted: 'a list of origins, such as ["https://example.com"]',
    test: (value) => Array.isArray(value) && value.every((origin) => isBaseUrl(String(origin))),
  },
  timeout: POSITIVE,
  maxResponseBytes: POSITIVE,
  logger: is.anything,
};

export function isBaseUrl(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search && !url.hash;
}
