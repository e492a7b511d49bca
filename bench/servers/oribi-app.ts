import process from "node:process";
import { type App, type Args, Base, Before, Controller, createApp, Get, HttpError, param, Post, t } from "@oribi/oribi";
import { API_KEY, createItem, otherGroups, showItem } from "./work.ts";

const lookUp = () => ({ params: { id: t.Integer(), view: t.String() } });
type LookUp = Args<ReturnType<typeof lookUp>>;

const newItem = {
  body: t.Object({ name: t.String({ minLength: 1 }), price: t.Number({ minimum: 0 }), tags: t.Array(t.String()) }),
  status: 201,
};

abstract class Application extends Controller {
  @Before({ params: { key: param(t.Optional(t.String()), { header: "X-API-Key" }) } })
  authenticate({ key }: { key?: string }): void {
    if (key !== API_KEY) throw new HttpError(401);
  }
}

@Base("/items")
class Items extends Application {
  @Get("/:id", lookUp())
  show({ id, view }: LookUp): object {
    return showItem(id, view);
  }

  @Post("/", newItem)
  create({ body }: Args<typeof newItem>): object {
    return createItem(body);
  }
}

function otherGroup(name: string): new (exchange: never) => Application {
  @Base(name, { name })
  class Group extends Application {
    @Get("/a/:id", lookUp())
    @Get("/b/:id", lookUp())
    @Get("/c/:id", lookUp())
    @Get("/d/:id", lookUp())
    @Get("/e/:id", lookUp())
    @Get("/f/:id", lookUp())
    @Get("/g/:id", lookUp())
    @Get("/h/:id", lookUp())
    @Get("/i/:id", lookUp())
    @Get("/j/:id", lookUp())
    show({ id, view }: LookUp): object {
      return showItem(id, view);
    }
  }
  return Group;
}

// Imported only if wanted, so that it is no part of the start-up that is measured.
const ready = process.env.MIDDLEWARE ? await import("@oribi/oribi/middleware") : undefined;

export const app: App = createApp({
  name: "bench",
  version: "1.0.0",
  controllers: [...otherGroups.map(otherGroup), Items],
  middleware: ready ? [ready.requestId(), ready.cors({ origins: ["https://app.example.com"] })] : [],
});
