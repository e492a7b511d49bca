import type { AnyElysia } from "elysia";
import { Controller, exchangeOf } from "../controller/controller.ts";
import { Before } from "../controller/filters.ts";
import { HttpError } from "../http/errors.ts";
import { streamFor } from "../http/streams.ts";
import type { Exchange } from "../pipeline/exchange.ts";
import type { RouteFinder } from "./route-finder.ts";
import { requestFor } from "./request.ts";
import type { ElysiaRoute } from "./routes.ts";

/** The app behind the controllers. */
interface ElysiaServices {
  readonly elysia: AnyElysia;
  readonly finder: RouteFinder;
}

/** The base of the controllers that stand for Elysia's routes. */
export abstract class ElysiaController extends Controller<ElysiaServices> {
  /** As a filter, this answers before any param or body is read, which leaves all checking to Elysia and its hooks. */
  @Before()
  async forwardToElysia(): Promise<Response> {
    const { elysia, finder } = this.services;
    const exchange = exchangeOf(this);
    if (exchange.call) exchange.call.skipped = false;
    if (!exchange.pinned) return asBytes(exchange, await elysia.handle(this.request));

    const route = this.action.meta.elysia as ElysiaRoute;
    const request = requestFor(route, exchange);
    const reached = await finder.find(request);
    if (reached?.method !== route.method || reached.path !== route.path) {
      throw new HttpError(
        400,
        `Cannot call ${route.method} ${route.path}: these values make the path of another route`,
      );
    }
    return asBytes(exchange, await elysia.handle(request));
  }
}

/** Elysia streams what a generator yields as strings, where a body must hold bytes. It marks such a body as chunked. */
function asBytes(exchange: Exchange, response: Response): Response {
  if (!response.body || !response.headers.has("transfer-encoding")) return response;
  return new Response(streamFor(exchange, response.body, false), response);
}
