// Hono's own middleware where it has any, and the checks inline, which is faster than its validators.

import { Type } from "@sinclair/typebox";
import { TypeCompiler } from "@sinclair/typebox/compiler";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { requestId } from "hono/request-id";
import { RateLimiterMemory } from "rate-limiter-flexible";
import {
  addressOf,
  API_KEY,
  createItem,
  LIMIT,
  listen,
  logRequest,
  ORIGIN,
  rows,
  SECURITY_HEADERS,
  showItem,
} from "./work.ts";

const item = Type.Object({
  name: Type.String({ minLength: 1 }),
  price: Type.Number({ minimum: 0 }),
  tags: Type.Array(Type.String()),
});
const [newItem, newItems] = [TypeCompiler.Compile(item), TypeCompiler.Compile(Type.Array(item))];
const limiter = new RateLimiterMemory(LIMIT);
const securityHeaders = Object.entries(SECURITY_HEADERS);

const app = new Hono();
app.use(requestId(), cors({ origin: ORIGIN }), async (c, next) => {
  const [started, ip] = [performance.now(), addressOf(c.req.raw, c.env)];
  if (c.req.header("x-api-key") !== API_KEY) c.res = c.body(null, 401);
  else await limiter.consume("bench").then(next, () => c.res = c.body(null, 429));
  // As `secureHeaders` does, without a middleware's turn of its own.
  for (const [name, value] of securityHeaders) c.res.headers.set(name, value);
  logRequest(c.req.raw, c.res.status, started, c.get("requestId"), ip);
});
app.get("/items", (c) => c.json(rows));
app.get("/items/:id", (c) => {
  const [id, view] = [Number(c.req.param("id")), c.req.query("view")];
  return Number.isInteger(id) && view !== undefined ? c.json(showItem(id, view)) : c.body(null, 400);
});
app.post("/items", async (c) => {
  const body = await c.req.json();
  return newItem.Check(body) ? c.json(createItem(body), 201) : c.body(null, 400);
});
app.post("/items/bulk", async (c) => {
  const body = await c.req.json();
  return newItems.Check(body) ? c.json({ count: body.length }) : c.body(null, 400);
});

listen(app.fetch);
