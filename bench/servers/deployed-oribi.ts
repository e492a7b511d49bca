import { type Args, Base, Controller, createApp, type Description, Get, Post, t } from "@oribi/oribi";
import { apiKey, Authenticate } from "@oribi/oribi/auth";
import { mountMcp } from "@oribi/oribi/mcp";
import { sandbox } from "@oribi/oribi/mcp/scripts";
import { cors, requestId, requestLog, securityHeaders } from "@oribi/oribi/middleware";
import { RateLimit } from "@oribi/oribi/rate-limit";
import { serve } from "@oribi/oribi/serve";
import { API_KEY, createItem, LIMIT, type NewItem, ORIGIN, port, type Row, rows, showItem, sink } from "./work.ts";

const lookUp = { params: { id: t.Integer(), view: t.String() } };
const newItem = t.Object({
  name: t.String({ minLength: 1 }),
  price: t.Number({ minimum: 0 }),
  tags: t.Array(t.String()),
});
// The others send rows that are clean already. These have a field that the return type must keep back.
const storedRows = rows.map((row) => ({ ...row, cost: 1 }));

@Base("/items")
@Authenticate(apiKey({ header: "X-API-Key", verify: (key) => key === API_KEY && { id: "bench" } }))
@RateLimit({ limit: LIMIT.points, per: LIMIT.duration * 1000 })
class Items extends Controller {
  @Get("/")
  index(): Row[] {
    return storedRows;
  }

  @Get("/:id", lookUp)
  show({ id, view }: Args<typeof lookUp>): ReturnType<typeof showItem> {
    return showItem(id, view);
  }

  @Post("/", { body: newItem, status: 201 })
  create({ body }: { body: NewItem }): ReturnType<typeof createItem> {
    return createItem(body);
  }

  @Post("/bulk", { body: t.Array(newItem) })
  bulk({ body }: { body: NewItem[] }): { count: number } {
    return { count: body.length };
  }
}

// What gen-description writes for those return types.
const [text, number] = [{ type: "string" }, { type: "number" }];
const object = (properties: object) => ({ type: "object", properties, required: Object.keys(properties) });
const returning = (schema: Record<string, unknown>) => ({ returns: [{ kind: "value" as const, schema }] });
const row = object({ id: number, name: text, price: number, inStock: { type: "boolean" }, updatedAt: text });
const methods = {
  index: returning({ type: "array", items: row }),
  show: returning(object({ id: number, name: text, view: text })),
  create: returning(object({ id: number, name: text, price: number, tags: { type: "array", items: text } })),
  bulk: returning(object({ count: number })),
};
const description: Description = { version: 1, controllers: { items: { methods } }, types: {} };

const app = createApp({
  name: "bench",
  version: "1.0.0",
  strict: true,
  description,
  controllers: [Items],
  allowedOrigins: [ORIGIN],
  logger: { info: sink.write, warn: console.warn, error: console.error },
  middleware: [requestId(), requestLog(), cors({ origins: [ORIGIN] }), securityHeaders()],
});
mountMcp(app, { scripts: sandbox() });
await serve(app, { port });
