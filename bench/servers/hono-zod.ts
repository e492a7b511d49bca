import { zValidator } from "@hono/zod-validator";
import { Hono } from "hono";
import { API_KEY, createItem, listen } from "./work.ts";
import { NewItem } from "./zod-item.ts";

const app = new Hono();
app.use(async (c, next) => c.req.header("x-api-key") === API_KEY ? await next() : c.body(null, 401));
app.post("/items", zValidator("json", NewItem), (c) => c.json(createItem(c.req.valid("json")), 201));

listen(app.fetch);
