import { type Args, Base, Get, Patch, Post, Put, type ServerSocket, Socket, t } from "@oribi/oribi";
import { Public, Scopes } from "@oribi/oribi/auth";
import { Mcp } from "@oribi/oribi/mcp";
import { NotFound } from "../errors.ts";
import { created, Equipment, NewRoom, pageHeaders, paging, type Room, RoomId } from "../models.ts";
import { Application } from "./application.ts";

const IMAGES = ["image/png", "image/jpeg"];

const one = { params: { id: RoomId }, errors: [NotFound] };
const search = {
  params: {
    building: t.Optional(t.String({ description: "Building code" })),
    seats: t.Optional(t.Integer({ minimum: 1, description: "The fewest seats that will do" })),
    equipment: t.Optional(t.Array(Equipment, { description: "Only rooms that have all of these" })),
    ...paging,
  },
  responseHeaders: pageHeaders,
  errors: [],
};
const change = { ...one, body: t.Partial(NewRoom) };
const photo = t.File({ mediaTypes: IMAGES, minBytes: 1, maxBytes: 5 * 1024 * 1024, description: "The new photo" });
const upload = { params: { id: RoomId, photo }, errors: [NotFound], timeout: 60_000 };

/** Meeting rooms and their equipment. */
@Base("/")
@Scopes("admin")
export class Rooms extends Application {
  /** Finds rooms by building, size and equipment. */
  @Get("/", search)
  @Public()
  index(args: Args<typeof search>): Room[] {
    return this.paginate(this.services.rooms.search(args), args);
  }

  /** Shows one room. */
  @Get("/:id", one)
  @Public()
  show({ id }: Args<typeof one>): Room {
    return this.services.rooms.find(id);
  }

  /** Adds a room. */
  @Post("/", { body: NewRoom, ...created, errors: [] })
  @Mcp({ behaviour: ["additive"] })
  create({ body }: { body: NewRoom }): Room {
    const room = this.services.rooms.add(body);
    this.response.headers.set("Location", `/rooms/${room.id}`);
    return room;
  }

  /** Changes a room. What the body leaves out stays as it is. */
  @Patch("/:id", change)
  update({ id, body }: Args<typeof change>): Room {
    return this.services.rooms.update(id, body);
  }

  /** Gets a room's photo. */
  @Get("/:id/photo", { ...one, produces: IMAGES })
  @Public()
  photo({ id }: Args<typeof one>): Blob {
    return this.services.rooms.photo(id);
  }

  /** Replaces a room's photo. */
  @Put("/:id/photo", upload)
  async setPhoto({ id, photo }: Args<typeof upload>): Promise<void> {
    this.services.rooms.setPhoto(id, photo.type, await photo.bytes());
  }

  /**
   * Opens a WebSocket with a room's news, for a panel at its door.
   *
   * It sends `{ event, booking }` whenever the room is booked, checked in to or freed.
   */
  @Socket("/:id/live", { params: one.params })
  @Public()
  live({ id }: Args<typeof one>, socket: ServerSocket): void {
    const { news } = this.services;
    const forward = (message: object): void => socket.send(JSON.stringify(message));
    news.on(String(id), forward);
    socket.addEventListener("close", () => news.off(String(id), forward));
  }
}
