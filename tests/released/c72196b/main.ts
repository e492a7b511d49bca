// A program written against the release c72196b. Every later release must run it, so it is never edited.
import {
  After,
  type Args,
  Around,
  Base,
  Before,
  Controller,
  createApp,
  Get,
  HttpError,
  type Middleware,
  param,
  Post,
  redirect,
  reply,
  Rescue,
  Skip,
  sse,
  type Static,
  t,
} from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";
import { Mcp, mountMcp, Prompt } from "@oribi/oribi/mcp";
import { cors, requestId } from "@oribi/oribi/middleware";
import { mountOpenApi } from "@oribi/oribi/openapi";

interface Room {
  name: string | null;
}

/**
 * Meeting rooms.
 *
 * Größe and €.
 * @deprecated Use spaces.
 */
@Base("/rooms")
class Rooms extends Controller {
  /**
   * Shows one room.
   * @param id The room's id
   * @deprecated
   */
  @Get("/:id")
  show({ id }: { id: string }) {
    if (id === "moved") return redirect("/rooms/acacia");
    if (id === "planned") return reply(202, `${id} is not built yet`);
    if (id === "gone") return reply(410);
    return { name: id } as Room;
  }

  @Get("/:id/photo")
  photo(): Blob {
    return new Blob(["<svg/>"], { type: "image/svg+xml" });
  }

  @Get("/:id/live")
  live({ id }: { id: string }): ReturnType<typeof sse> | Response {
    if (id === "gone") return new Response(null, { status: 410 });
    return sse(async function* () {
      yield "free";
    }());
  }
}

const NewBooking = t.Object({ title: t.String({ minLength: 1 }), seats: t.Integer({ minimum: 1, default: 2 }) });

/** A booked room. */
interface Booking extends Static<typeof NewBooking> {
  id: number;
  /** Who booked it. */
  by: string;
}

class NoSuchBooking extends Error {}

abstract class Application extends Controller<{ bookings: Booking[] }> {
  protected user = "";

  @Before({ except: ["index"], params: { key: param(t.Optional(t.String()), { header: "X-API-Key" }) } })
  async authenticate({ key }: { key?: string }): Promise<void> {
    const user = key === "a key" ? "a program" : (await this.session()).get("user");
    if (typeof user !== "string") throw new HttpError(401, "Send a key, or sign in");
    this.user = user;
  }

  /** There is no such booking. */
  @Rescue(NoSuchBooking, { status: 404 })
  notFound(error: NoSuchBooking): { error: string } {
    return { error: error.message };
  }
}

const listing = { params: { limit: t.Integer({ minimum: 1, default: 10 }), ids: t.Optional(t.Array(t.Integer())) } };
const creating = { body: NewBooking, status: 201 };

/** Bookings of rooms. */
@Base("/bookings")
class Bookings extends Application {
  @Around()
  async trace(_args: object, next: () => Promise<void>): Promise<void> {
    this.response.headers.append("X-Filters", "around");
    await next();
  }

  @After()
  count(): void {
    this.response.headers.set("X-Total-Count", String(this.services.bookings.length));
  }

  /**
   * Lists the bookings.
   * @param limit The most to list
   */
  @Get("/", listing)
  index({ limit, ids }: Args<typeof listing>): Booking[] {
    return this.services.bookings.filter(({ id }) => ids?.includes(id) ?? true).slice(0, limit);
  }

  /** Shows one booking. */
  @Get("/:id", { params: { id: t.Integer() } })
  @Mcp({ root: true })
  show({ id }: { id: number }): Booking {
    const booking = this.services.bookings[id - 1];
    if (!booking) throw new NoSuchBooking(`There is no booking ${id}`);
    return booking;
  }

  /** Books a room. */
  @Post("/", creating)
  create({ body }: Args<typeof creating>): Booking {
    const { bookings } = this.services;
    bookings.push({ id: bookings.length + 1, ...body, by: this.user });
    return bookings.at(-1)!;
  }

  /** Asks for a summary. */
  @Prompt()
  summarise(): string {
    return "Summarise today's bookings";
  }
}

/** Signing in. */
@Base("/session")
@Skip("authenticate")
@Mcp({ hide: true })
class Sessions extends Application {
  @Post("/", { body: t.Object({ user: t.String() }) })
  async create({ body }: { body: { user: string } }): Promise<void> {
    (await this.session()).set("user", body.user).set("id", 42).set("ratio", -1.5).set("admin", true);
  }

  @Get("/")
  async show(): Promise<Record<string, string | number | boolean>> {
    return Object.fromEntries(await this.session());
  }
}

const servedBy: Middleware = async (request, next) => {
  const response = await next(request);
  response.headers.set("X-Served-By", "released");
  return response;
};

const app = createApp({
  name: "released",
  version: "1.0.0",
  controllers: [Rooms, Bookings, Sessions],
  services: { bookings: [{ id: 1, title: "Planning", seats: 4, by: "Ada" }] },
  middleware: [requestId(), cors({ origins: ["https://app.example.com"] }), servedBy],
  session: { secrets: ["a secret for this fixture and nothing else"], maxAge: 100 * 365 * 24 * 60 * 60 },
  description: new URL("./mcp.yml", import.meta.url),
});
mountOpenApi(app);
mountMcp(app);
await runCli(app);
