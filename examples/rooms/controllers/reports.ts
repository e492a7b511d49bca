import { setImmediate } from "node:timers/promises";
import { type Args, Base, type Integer, Post, t } from "@oribi/oribi";
import { Mcp } from "@oribi/oribi/mcp";
import { Background, taskOf } from "@oribi/oribi/tasks";
import { Application } from "./application.ts";

const period = {
  body: t.Object({ from: t.Date({ description: "When the period starts", examples: ["2025-01-01T00:00:00Z"] }) }),
  errors: [],
};
// SQLite's way to say "no limit".
const ALL = { limit: -1, offset: 0 };

/** How much one room is used. */
interface Usage {
  /** The room's name. */
  room: string;
  /** Its bookings in the period. */
  bookings: Integer;
  /** Those at which somebody checked in. */
  attended: Integer;
}

/** Figures that take a while to gather. */
@Base("/reports")
export class Reports extends Application {
  /** Counts each room's bookings, and how many of them were attended. */
  @Post("/", period)
  @Background({ timeout: 60_000 })
  @Mcp({ behaviour: ["read_only"] })
  async create({ body: { from } }: Args<typeof period>): Promise<Usage[]> {
    const { items: rooms } = this.services.rooms.search(ALL);
    const report: Usage[] = [];
    for (const { id, name } of rooms) {
      taskOf(this)?.progress(report.length, rooms.length, name);
      // SQLite blocks, so requests get their turn between two rooms.
      await setImmediate(undefined, { signal: this.signal });
      const { items, total } = this.services.bookings.search({ room_id: id, from, ...ALL });
      report.push({ room: name, bookings: total, attended: items.filter((it) => it.checked_in_at).length });
    }
    return report;
  }
}
