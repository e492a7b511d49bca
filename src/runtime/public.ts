/**
 * Serves an app on Deno or Bun, with WebSockets, TLS, worker processes and graceful shutdown.
 *
 * ```ts
 * import type { App } from "@oribi/oribi";
 * import { serve } from "@oribi/oribi/serve";
 *
 * declare const app: App;
 *
 * const server = await serve(app, { port: 8080 });
 * console.log(`Listening on ${server.url}`);
 * await server.close();
 * ```
 *
 * @module
 */

export type { ServeOptions, Server } from "./options.ts";
export { serve } from "./serve.ts";
