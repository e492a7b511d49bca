import { type Args, Base, Delete, Get, HttpError, type Integer, Post, Rescue, t } from "@oribi/oribi";
import { Public } from "@oribi/oribi/auth";
import { Mcp } from "@oribi/oribi/mcp";
import { RateLimit } from "@oribi/oribi/rate-limit";
import { NotFound, Overlap } from "../errors.ts";
import { type Booking, created, type Failure, NewBooking, pageHeaders, paging } from "../models.ts";
import { Application } from "./application.ts";

export const SCHEDULE = "rooms://bookings{?room_id}";

const one = { params: { id: t.Integer({ description: "The booking's id", examples: [1] }) }, errors: [NotFound] };
const search = {
  params: {
    room_id: t.Optional(t.Integer({ description: "Only this room's bookings" })),
    from: t.Optional(t.Date({ description: "Only bookings that end after this time" })),
    ...paging,
  },
  responseHeaders: pageHeaders,
  errors: [],
};

/** The room is taken. */
interface Clash extends Failure {
  /** The booking that is in the way. */
  booking_id: Integer;
}

/** Who has which room, and when. */
@Base("/bookings")
export class Bookings extends Application {
  /** Lists bookings, the earliest first. */
  @Get("/", search)
  @Public()
  @Mcp({ resource: SCHEDULE, subscribe: true })
  index(args: Args<typeof search>): Booking[] {
    return this.paginate(this.services.bookings.search(args), args);
  }

  /**
   * Books a room.
   *
   * A booking may start at the moment that another ends, but may not overlap it.
   */
  @Post("/", { body: NewBooking, ...created, errors: [NotFound, Overlap] })
  @RateLimit({ limit: 60, per: 60_000 })
  @Mcp({ behaviour: ["additive"] })
  create({ body }: { body: NewBooking }): Booking {
    if (body.ends_at <= body.starts_at) throw new HttpError(400, '"ends_at" must be later than "starts_at"');
    this.services.rooms.find(body.room_id);
    const booking = this.services.bookings.add(body);
    this.response.headers.set("Location", `/bookings/${booking.id}`);
    return this.announce("booked", booking);
  }

  /** Records that the meeting has begun. */
  @Post("/:id/check_in", one)
  @Mcp({ visibility: "card", behaviour: ["additive", "idempotent"] })
  checkIn({ id }: Args<typeof one>): Booking {
    return this.announce("checked_in", this.services.bookings.checkIn(id));
  }

  /** Shows one booking. */
  @Get("/:id", one)
  @Public()
  @Mcp({ ui: "booking.html" })
  show({ id }: Args<typeof one>): Booking {
    return this.services.bookings.find(id);
  }

  /** Cancels a booking, which frees the room. */
  @Delete("/:id", one)
  @Mcp({ confirm: true, title: "Cancel a booking" })
  cancel({ id }: Args<typeof one>): void {
    this.announce("cancelled", this.services.bookings.remove(id));
  }

  /** The room is taken for part of that time. */
  @Rescue(Overlap, { status: 409 })
  overlap(error: Overlap): Clash {
    return { error: error.message, booking_id: error.bookingId };
  }

  private announce(event: string, booking: Booking): Booking {
    const { news, changes } = this.services;
    news.emit(String(booking.room_id), { event, booking });
    changes.publish("rooms://bookings");
    return booking;
  }
}
