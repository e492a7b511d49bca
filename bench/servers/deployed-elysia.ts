import { cors } from "@elysiajs/cors";
import { Elysia, t } from "elysia";
import { RateLimiterMemory } from "rate-limiter-flexible";
import {
  addressOf,
  API_KEY,
  createItem,
  LIMIT,
  listen,
  logRequest,
  ORIGIN,
  port,
  rows,
  SECURITY_HEADERS,
  showItem,
} from "./work.ts";

const item = t.Object({ name: t.String({ minLength: 1 }), price: t.Number({ minimum: 0 }), tags: t.Array(t.String()) });
const limiter = new RateLimiterMemory(LIMIT);

const app = new Elysia({ precompile: true, systemRouter: false })
  .headers(SECURITY_HEADERS)
  // Its defaults would add four headers that the others do not send.
  .use(cors({ origin: ORIGIN, credentials: false, methods: [], allowedHeaders: [], exposeHeaders: [] }))
  .derive(({ request, set }) => {
    set.headers["x-request-id"] = request.headers.get("x-request-id") ?? crypto.randomUUID();
    return { started: performance.now() };
  })
  .onBeforeHandle(async ({ request, status }) => {
    if (request.headers.get("x-api-key") !== API_KEY) return status(401);
    return await limiter.consume("bench").then(() => undefined, () => status(429));
  })
  // `onAfterResponse` would log refusals too, and is slower. On Deno, Elysia has no client address to log.
  .onAfterHandle(({ request, set, started, server }) => {
    logRequest(request, set.status, started, set.headers["x-request-id"], addressOf(request, server));
  })
  .get("/items", () => rows)
  .get("/items/:id", ({ params, query }) => showItem(params.id, query.view), {
    params: t.Object({ id: t.Integer() }),
    query: t.Object({ view: t.String() }),
  })
  .post("/items", ({ body, set }) => {
    set.status = 201;
    return createItem(body);
  }, { body: item })
  .post("/items/bulk", ({ body }) => ({ count: body.length }), { body: t.Array(item) });

if ("Bun" in globalThis) app.listen({ hostname: "127.0.0.1", port });
else listen(app.fetch);
