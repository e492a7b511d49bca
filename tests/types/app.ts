// Compiled by types.test.ts, and never run. Each `@ts-expect-error` is a mistake that must not compile.
import { contextKey, Controller, createApp, Get, group, type Middleware, Post, t } from "@oribi/oribi";

class Rooms extends Controller<{ rooms: string[] }> {
  count = 0;

  @Get("/")
  index(): string[] {
    // @ts-expect-error: not among this controller's services
    this.services.mail;
    return this.services.rooms;
  }

  @Post("/:id", { params: { id: t.Integer(), notify: t.Boolean({ default: true }) }, body: t.String() })
  update(_args: { id: number; notify: boolean; body: string }) {}
}

class Invitations extends Controller<{ mail: (to: string) => void }> {}
class Health extends Controller {}
abstract class Application extends Controller {}

const named = { name: "rooms", version: "1.0.0" };
const services = { rooms: ["a"], mail: (_to: string) => {} };
const timing: Middleware = (_request, next) => next();

const app = createApp({ ...named, controllers: [Rooms, Invitations, Health], services, middleware: [timing] });
createApp({ ...named, controllers: [Health] });
createApp({ ...named, controllers: [] });
createApp({ ...named, controllers: [Rooms], services: { rooms: [], extra: 1 } as { rooms: string[] } });

// @ts-expect-error: the services are missing
createApp({ ...named, controllers: [Rooms, Health] });
// @ts-expect-error: one controller's service is missing
createApp({ ...named, controllers: [Rooms, Invitations], services: { rooms: ["a"] } });
// @ts-expect-error: a service has another type
createApp({ ...named, controllers: [Rooms], services: { rooms: [1] } });
// @ts-expect-error: not a controller
createApp({ ...named, controllers: [Map] });
// @ts-expect-error: an abstract class
createApp({ ...named, controllers: [Application] });
// @ts-expect-error: a misspelt option
createApp({ ...named, controllers: [Health], trustproxy: 1 });

app.pathFor(Rooms, "index");
app.pathFor(Rooms, "update", { id: 1 });
app.pathFor(Rooms, "update", { id: 1, paramOfTheBasePath: "a" });
// @ts-expect-error: no such method
app.pathFor(Rooms, "show");
// @ts-expect-error: a field
app.pathFor(Rooms, "count");
// @ts-expect-error: a method of every controller
app.pathFor(Rooms, "session");
// @ts-expect-error: another type
app.pathFor(Rooms, "update", { id: "1" });

export default app satisfies Deno.ServeDefaultExport;

const nested = group("/api", [group("/v1", [Rooms], { name: "v1" }), Invitations], { middleware: [false, timing] });
createApp({ ...named, controllers: [nested, Health], services });
createApp({ ...named, controllers: [group("/", [Health])] });
// @ts-expect-error: a controller two groups deep needs `rooms`
createApp({ ...named, controllers: [nested], services: { mail: services.mail } });

const tenant = contextKey<{ id: number }>();
export const enter: Middleware = (_request, next, context) => {
  tenant.set(context, { id: tenant.require(context).id });
  // @ts-expect-error: not the slot's type
  tenant.set(context, "a");
  // @ts-expect-error: it may be unset
  tenant.get(context).id;
  return next();
};
