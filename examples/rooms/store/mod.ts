import { Buffer } from "node:buffer";
import { BookingStore } from "./bookings.ts";
import { Database } from "./database.ts";
import { RoomStore } from "./rooms.ts";

export interface Store {
  rooms: RoomStore;
  bookings: BookingStore;
}

const HOUR = 60 * 60 * 1000;

/** A table with eight chairs, as a PNG. */
const FLOOR_PLAN = "iVBORw0KGgoAAAANSUhEUgAAAGAAAABAAQAAAADNT0+jAAAALklEQVR42mNgwAns/8PBnyHFOWDDDETU4uC2BxJMw4" +
  "cz8CE6aDkMsKCChhecCQCqyRQnX2UNWwAAAABJRU5ErkJggg==";

/** Opens a database, and puts sample rooms and a booking in a new one. */
export function openStore(path = ":memory:"): Store {
  const db = new Database(path);
  const store = { rooms: new RoomStore(db), bookings: new BookingStore(db) };
  const isNew = db.transaction(() => {
    if (db.first("SELECT id FROM rooms LIMIT 1")) return false;
    store.rooms.add({ name: "Acacia", building: "A", capacity: 8, equipment: ["lights", "blinds", "display"] });
    store.rooms.add({ name: "Baobab", building: "A", capacity: 20, equipment: ["lights", "climate", "display"] });
    store.rooms.add({ name: "Marula", building: "B", capacity: 4, equipment: ["lights"] });
    store.rooms.setPhoto(1, "image/png", Buffer.from(FLOOR_PLAN, "base64"));
    return true;
  });
  if (isNew) {
    const nextHour = Math.ceil(Date.now() / HOUR) * HOUR;
    const times = { starts_at: new Date(nextHour), ends_at: new Date(nextHour + HOUR) };
    store.bookings.add({ room_id: 1, title: "Weekly planning", organiser: "Design team", ...times });
  }
  return store;
}
