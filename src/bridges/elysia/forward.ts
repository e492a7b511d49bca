import type { AnyElysia } from "elysia";
import { CallContext, type Context, type Implementation, type InputSource, streamFor } from "../../core/mod.ts";
import { HttpError } from "../../http/mod.ts";
import type { Addresses } from "./addresses.ts";
import { requestFor } from "./request.ts";
import type { RouteFinder } from "./route-finder.ts";
import type { ElysiaRoute } from "./routes.ts";

type Incoming = readonly [Context, InputSource];

/** Runs operations by handing their requests to Elysia, whose hooks and schemas do all the checking. */
export function forwardingTo(
  elysia: AnyElysia,
  finder: RouteFinder,
  addresses: Addresses,
  names: Iterable<string>,
): Implementation {
  const warned = new Set<unknown>();

  async function forward(this: unknown): Promise<Response> {
    const [context, source] = this as Incoming;
    const isCall = context instanceof CallContext && context.target;
    const request = isCall ? await checkedRequest(context, source) : context.request;
    if (isCall && context.clientIp) addresses.set(request, context.clientIp);
    const response = await elysia.handle(request);
    if (isCall) warnIfForBrowsers(context, response);
    // Elysia streams what a generator yields as strings, where a body must hold bytes. It marks such a body as chunked.
    const isStream = response.body && response.headers.has("transfer-encoding");
    return isStream ? new Response(streamFor(context, response.body, false), response) : response;
  }

  function warnIfForBrowsers({ action, settings }: Context, { status, headers }: Response): void {
    const isRedirect = status >= 300 && status < 400 && headers.has("location");
    if (!isRedirect && !headers.get("content-type")?.startsWith("text/html") || warned.has(action)) return;
    warned.add(action);
    const { method, path } = action!.meta.elysia as ElysiaRoute;
    settings.logger.warn(
      `${method} ${path} answered a tool call with ${isRedirect ? "a redirect" : "HTML"}, which gives a model little ` +
        `to use: answer with JSON, or hide the route with the option "mcp"`,
    );
  }

  /** Elysia routes by the path alone, so a call's values must not make that of another route. */
  async function checkedRequest(context: Context, source: InputSource): Promise<Request> {
    const route = context.action!.meta.elysia as ElysiaRoute;
    const request = await requestFor(route, context, source);
    const reached = await finder.find(request);
    if (reached?.method === route.method && reached.path === route.path) return request;
    throw new HttpError(400, `Cannot call ${route.method} ${route.path}: these values make the path of another route`);
  }

  return {
    delegates: true,
    instantiate: (context, source): Incoming => [context, source],
    methods: Object.fromEntries(Array.from(names, (name) => [name, forward])),
  };
}
