import type { AnyElysia } from "elysia";
import { CallContext, type Context, type Implementation, type InputSource, streamFor } from "../../core/mod.ts";
import { HttpError } from "../../http/mod.ts";
import { requestFor } from "./request.ts";
import type { RouteFinder } from "./route-finder.ts";
import type { ElysiaRoute } from "./routes.ts";

type Incoming = readonly [Context, InputSource];

/** Runs operations by handing their requests to Elysia, whose hooks and schemas do all the checking. */
export function forwardingTo(elysia: AnyElysia, finder: RouteFinder, names: Iterable<string>): Implementation {
  async function forward(this: unknown): Promise<Response> {
    const [context, source] = this as Incoming;
    const isCall = context instanceof CallContext && context.target;
    const response = await elysia.handle(isCall ? await checkedRequest(context, source) : context.request);
    // Elysia streams what a generator yields as strings, where a body must hold bytes. It marks such a body as chunked.
    const isStream = response.body && response.headers.has("transfer-encoding");
    return isStream ? new Response(streamFor(context, response.body, false), response) : response;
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
