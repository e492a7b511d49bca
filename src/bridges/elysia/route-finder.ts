import { type AnyElysia, Elysia } from "elysia";

/** A verb and a path, as Elysia has them. */
export interface Address {
  readonly method: string;
  readonly path: string;
}

/**
 * Tells which route Elysia would run for a request, without running it. It asks a stand-in that has the same paths and no
 * hooks, so that the answer follows Elysia's own rules.
 */
export class RouteFinder {
  readonly #elysia: AnyElysia;
  #standIn: { readonly app: AnyElysia; readonly routes: number } | undefined;

  constructor(elysia: AnyElysia) {
    this.#elysia = elysia;
  }

  async find({ method, url }: Request): Promise<Address | undefined> {
    const response = await this.#current().handle(new Request(url, { method }));
    return response.ok ? this.#elysia.routes[Number(await response.text())] : undefined;
  }

  // Routes that are added later compete too.
  #current(): AnyElysia {
    const { routes, config: { aot, strictPath, handler } } = this.#elysia;
    if (this.#standIn?.routes !== routes.length) {
      const app = new Elysia({ aot, strictPath, handler });
      routes.forEach(({ method, path }, index) => app.route(method, path, () => String(index)));
      this.#standIn = { app, routes: routes.length };
    }
    return this.#standIn.app;
  }
}
