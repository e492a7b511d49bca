import { type Integer, type StaticDecode, t } from "@oribi/oribi";

export const Equipment = t.Union([
  t.Literal("lights"),
  t.Literal("blinds"),
  t.Literal("climate"),
  t.Literal("display"),
]);
export type Equipment = StaticDecode<typeof Equipment>;

export const RoomId = t.Integer({ description: "The room's id", examples: [1] });

export const NewRoom = t.Object({
  name: t.String({ minLength: 1, maxLength: 80, description: "The name on the door", examples: ["Acacia"] }),
  building: t.String({ minLength: 1, maxLength: 20, description: "Building code", examples: ["A"] }),
  capacity: t.Integer({ minimum: 1, maximum: 1000, description: "Number of seats", examples: [8] }),
  equipment: t.Array(Equipment, {
    default: [],
    uniqueItems: true,
    description: "What can be controlled in the room",
    examples: [["lights", "display"]],
  }),
}, { $id: "NewRoom" });
export type NewRoom = StaticDecode<typeof NewRoom>;

/** A room that can be booked. */
export interface Room {
  /** The room's id. */
  id: Integer;
  /** The name on the door. */
  name: string;
  /** Building code. */
  building: string;
  /** Number of seats. */
  capacity: Integer;
  /** What can be controlled in the room. */
  equipment: Equipment[];
}

// Times are compared as text in UTC, which is in order only while the year has four digits.
const years = { minimumTimestamp: 0, maximumTimestamp: Date.UTC(9999, 11, 31, 23, 59, 59) };

export const NewBooking = t.Object({
  room_id: RoomId,
  title: t.String({
    minLength: 1,
    maxLength: 200,
    description: "What the meeting is for",
    examples: ["Retrospective"],
  }),
  organiser: t.String({ minLength: 1, maxLength: 200, description: "Who holds it", examples: ["Design team"] }),
  starts_at: t.Date({ ...years, description: "When it starts", examples: ["2035-03-05T09:00:00Z"] }),
  ends_at: t.Date({ ...years, description: "When it ends, after its start", examples: ["2035-03-05T10:00:00Z"] }),
}, { $id: "NewBooking" });
export type NewBooking = StaticDecode<typeof NewBooking>;

/** A room, held for a time. */
export interface Booking {
  /** The booking's id. */
  id: Integer;
  /** The room's id. */
  room_id: Integer;
  /** The room's name. */
  room_name: string;
  /** What the meeting is for. */
  title: string;
  /** Who holds it. */
  organiser: string;
  /**
   * When it starts, in UTC.
   * @format date-time
   */
  starts_at: string;
  /**
   * When it ends, in UTC.
   * @format date-time
   */
  ends_at: string;
  /** When the meeting began, or null if nobody has checked in. */
  checked_in_at: string | null;
}

/** Why a request could not be met. */
export interface Failure {
  /** What is wrong, in words. */
  error: string;
}

/** The params of every list. */
export const paging = {
  limit: t.Integer({ minimum: 1, maximum: 100, default: 20, description: "The most items to return" }),
  offset: t.Integer({ minimum: 0, default: 0, description: "The number of items to skip" }),
};

/** The headers of every list. */
export const pageHeaders = {
  "X-Total-Count": t.Integer({ description: "The number of items on all pages" }),
  "Link": t.Optional(t.String({ description: "The `next` and `prev` pages, where there are any" })),
};

/** How a route answers when it has added something. */
export const created = { status: 201, responseHeaders: { Location: t.String({ description: "Where it now is" }) } };

export interface Paging {
  limit: number;
  offset: number;
}

export interface Page<Item> {
  items: Item[];
  total: number;
}
