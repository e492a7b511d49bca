import { Base, Before, Controller, createApp, HttpError, type Infer, param, Post } from "@oribi/oribi";
import { serve } from "@oribi/oribi/serve";
import { z } from "zod";
import { API_KEY, createItem, port } from "./work.ts";
import { NewItem } from "./zod-item.ts";

@Base("/items")
class Items extends Controller {
  @Before({ params: { key: param(z.string().optional(), { header: "X-API-Key" }) } })
  authenticate({ key }: { key?: string }): void {
    if (key !== API_KEY) throw new HttpError(401);
  }

  @Post("/", { body: NewItem, status: 201 })
  create({ body }: { body: Infer<typeof NewItem> }): object {
    return createItem(body);
  }
}

await serve(createApp({ name: "bench", version: "1.0.0", controllers: [Items] }), { port });
