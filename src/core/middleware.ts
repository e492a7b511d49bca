import type { Logger } from "../util/mod.ts";
import type { ActionInfo, ControllerInfo } from "./table.ts";

/** What an in-process request stands for, such as `{ kind: "tool", name: "rooms_show" }`. */
export interface CallLabel {
  /** `tool`, `prompt`, `resource`, `instructions`, `job` or `probe`. */
  readonly kind: string;
  /** The tool's or the prompt's name, the resource's URI, the job's action, or the probe's path. */
  readonly name: string;
}

/** What middleware and plain routes know about a request, beside the `Request` itself. */
export interface RequestContext {
  /** The URL as the client wrote it, by `trustProxy` and `publicUrl`. */
  readonly url: URL;
  /** The client's address, through the proxies that `trustProxy` names. */
  readonly clientIp: string | undefined;
  /** Fires if the client leaves before it has the whole response, or with a signal that middleware passed on. */
  readonly signal: AbortSignal;
  /** The text of the path's params, once the request is routed. */
  readonly params: Readonly<Record<string, string | undefined>>;
  /** The controller action, once the request is routed to one. */
  readonly action: ActionInfo | undefined;
  /** Set when the request was made in-process, as for an MCP tool call. */
  readonly call: CallLabel | undefined;
  /** Middleware can set it. Controllers and in-process requests then see it too. */
  requestId: string | undefined;
  /** The app's `development` setting. */
  readonly development: boolean;
  /** The app's logger. */
  readonly logger: Logger;
}

/**
 * Wraps every request. `next` passes on the request, or another one, and never rejects: errors are responses by then.
 * The headers of the response that it gives can be changed.
 */
export type Middleware = (
  request: Request,
  next: (request?: Request) => Promise<Response>,
  context: RequestContext,
) => Response | Promise<Response>;

/** Answers a plain route. */
export type FetchHandler = (request: Request, context: RequestContext) => Response | Promise<Response>;

const HTTP_ONLY = Symbol.for("oribi.httpOnly");

/**
 * Keeps middleware out of in-process requests, such as tool calls, which then need no `Request` or `Response` built for
 * it. It still wraps the HTTP request that brought the call. Never use it for a guard that routes depend on.
 */
export function httpOnly(middleware: Middleware): Middleware {
  // The check is for when other middleware calls this one, where the pipeline cannot see the mark.
  const checked: Middleware = (request, next, context) => context.call ? next() : middleware(request, next, context);
  return Object.defineProperties(checked, { name: { value: middleware.name }, [HTTP_ONLY]: { value: true } });
}

export function seesCalls(middleware: Middleware): boolean {
  return !(HTTP_ONLY in middleware);
}

/** The key of a controller's annotations that hold the middleware of its groups, the outermost first. */
export const GROUP_MIDDLEWARE: symbol = Symbol.for("oribi.groupMiddleware");

export function groupMiddlewareOf({ annotations }: ControllerInfo): Middleware[] {
  return annotations.filter(({ key }) => key === GROUP_MIDDLEWARE).map(({ value }) => value as Middleware);
}
