import { Elysia } from "elysia";
import {
  ANY_VERB,
  type App,
  fetchAdapter,
  parsePattern,
  pipelineOf,
  type RouteTable,
  type ServerAdapter,
} from "../../core/mod.ts";

type Peer = () => string | undefined;

const VERBS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/**
 * An Elysia plugin that serves an Oribi app, below the prefix of the instance that uses it. It takes the routes that the
 * app has now, so mount OpenAPI and MCP first. Routes that came from `fromElysia` stay Elysia's own.
 */
export function oribi(app: App): Elysia {
  const listenerFor = (loopback: boolean) => {
    const adapter: ServerAdapter<Peer> = {
      ...fetchAdapter as ServerAdapter,
      loopback,
      peerAddress: (_request, peer) => peer(),
    };
    return pipelineOf(app).listener(adapter);
  };
  const [local, open] = [listenerFor(true), listenerFor(false)];

  // With `aot: false`, only `config.mount` keeps Elysia from reading the body.
  const options = { parse: "none", config: { mount: app.fetch }, detail: { hide: true } } as const;
  const plugin = new Elysia();
  for (const [path, verbs] of claimsOf(app.table)) {
    for (const verb of verbs) {
      plugin.route(verb, path, ({ request, route, server }) => {
        // Bun says "localhost" of a server that listens everywhere, so only an address counts.
        const answer = server?.hostname === "127.0.0.1" || server?.hostname === "::1" ? local : open;
        return answer(
          withoutPrefix(request, depthOf(route) - depthOf(path)),
          () => server?.requestIP(request)?.address,
        );
      }, options);
    }
  }
  return plugin;
}

/**
 * The Elysia paths that lead to the app, with their verbs. Each is cut at its first param, since Elysia refuses two names
 * for one position. `ALL` is avoided, as on Bun it displaces the path's other routes. `OPTIONS` is for preflights.
 */
function claimsOf({ routes, plainRoutes }: RouteTable): Map<string, Set<string>> {
  const own = routes.filter(({ controller }) => !(controller.class.prototype instanceof Elysia));
  const claims = new Map<string, Set<string>>();
  for (const { verb, path } of [...own, ...plainRoutes]) {
    const segments = parsePattern(path);
    const cut = segments.findIndex(({ kind, name }, at) =>
      kind !== "literal" || /[:*]/.test(name) || segments[at + 1]?.joined
    );
    const stem = segments.slice(0, cut < 0 ? undefined : cut).map(({ name }) => `/${name}`).join("");
    const mayEndThere = cut < 0 || segments.slice(cut).every(({ kind }) => kind === "optional" || kind === "glob");
    const verbs = verb === ANY_VERB ? VERBS : verb === "GET" ? [verb, "HEAD"] : [verb];
    for (const claim of [...mayEndThere ? [stem || "/"] : [], ...cut < 0 ? [] : [`${stem}/*`]]) {
      claims.set(claim, new Set([...claims.get(claim) ?? ["OPTIONS"], ...verbs]));
    }
  }
  return claims;
}

function depthOf(path: string): number {
  return path.split("/").filter(Boolean).length;
}

function withoutPrefix(request: Request, depth: number): Request {
  if (depth === 0) return request;
  const url = new URL(request.url);
  url.pathname = `/${url.pathname.split("/").slice(depth + 1).join("/")}`;
  return new Request(url, request);
}
