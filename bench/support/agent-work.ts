// The apps and the tasks of the `agent-tasks` benchmark.
import { EventEmitter } from "node:events";
import { type App, Base, Controller, createApp, Delete, Get, Post, Put, t } from "@oribi/oribi";
import { memoryChanges } from "@oribi/oribi/mcp";
import { createRoomsApp } from "../../examples/rooms/app.ts";
import { openStore } from "../../examples/rooms/store/mod.ts";

export interface Task {
  readonly title: string;
  /** The arguments of `open_toolbox` or of `search_tools`. */
  readonly find: { name: string } | { query: string };
  /** The steps, as a script. */
  readonly code: string;
  readonly writes?: boolean;
}

export interface Workplace {
  readonly title: string;
  open(): App;
  readonly tasks: readonly Task[];
}

export const API_KEY = "key-for-the-benchmark";

/** The example with 63 rooms and 3,000 bookings. */
function busyRooms(): App {
  const store = openStore();
  store.bookings.remove(1);
  const at = (hour: number) => new Date(Date.UTC(2040, 0, 1, hour));
  for (let room = 0; room < 60; room++) {
    const { id } = store.rooms.add({
      name: `Room ${room}`,
      building: "ABC"[room % 3],
      capacity: 4 + room % 17,
      equipment: ["lights"],
    });
    for (let slot = 0; slot < 50; slot++) {
      const start = slot * 24 + 8 + room % 9;
      const people = { title: `Meeting ${room * 50 + slot}`, organiser: `Team ${(room + slot * slot) % 12}` };
      store.bookings.add({ room_id: id, ...people, starts_at: at(start), ends_at: at(start + 1) });
    }
  }
  const services = { ...store, apiKey: API_KEY, changes: memoryChanges(), news: new EventEmitter() };
  return createRoomsApp({ apiKey: API_KEY, secret: crypto.randomUUID(), ...{ services } });
}

const ALL_BOOKINGS = `const all = [];
for (let page; page?.length !== 0;) all.push(...page = await tools.bookings_index({ limit: 100, offset: all.length }));`;

const ROOM_TASKS: Task[] = [
  { title: "Look up a room", find: { name: "rooms" }, code: "return (await tools.rooms_show({ id: 7 })).capacity" },
  {
    title: "Count a room's bookings",
    find: { name: "bookings" },
    code: 'return (await tools.bookings_index.response({ room_id: 9, limit: 1 })).headers["x-total-count"]',
  },
  {
    title: "Join: a booking's building",
    find: { name: "rooms, bookings" },
    code: `const { room_id } = await tools.bookings_show({ id: 500 });
return (await tools.rooms_show({ id: room_id })).building`,
  },
  {
    title: "Join: a building's unbooked rooms",
    find: { name: "rooms, bookings" },
    code: `const rooms = await tools.rooms_index({ building: "A", limit: 100 });
const days = await Promise.all(rooms.map((room) => tools.bookings_index({ room_id: room.id })));
return rooms.filter((_, at) => days[at].length === 0).map((room) => room.name)`,
  },
  {
    title: "Join: bookings for each building",
    find: { name: "rooms, bookings" },
    code: `${ALL_BOOKINGS}
const rooms = await tools.rooms_index({ limit: 100 }), counts = {};
for (const room of rooms) counts[room.building] = (counts[room.building] ?? 0) + all.filter((it) => it.room_id === room.id).length;
return counts`,
  },
  {
    title: "Total: the seats",
    find: { name: "rooms" },
    code: "return (await tools.rooms_index({ limit: 100 })).reduce((sum, room) => sum + room.capacity, 0)",
  },
  {
    title: "Paging: one team's bookings",
    find: { name: "bookings" },
    code: `${ALL_BOOKINGS}
return all.filter((it) => it.organiser === "Team 3").length`,
  },
  {
    title: "Write: book the largest room",
    find: { name: "rooms, bookings" },
    writes: true,
    code:
      `const [room] = (await tools.rooms_index({ building: "B", limit: 100 })).sort((a, b) => b.capacity - a.capacity);
const times = { starts_at: "2041-01-01T09:00:00Z", ends_at: "2041-01-01T10:00:00Z" };
return (await tools.bookings_create({ body: { room_id: room.id, title: "Review", organiser: "Team 1", ...times } })).id`,
  },
];

const AREAS =
  "sales billing support legal people fleet stock retail travel media energy health school bank farm hotel sport city lab port";
const THINGS = "accounts orders invoices tickets contracts assets visits payments projects shipments";
const Fields = t.Object({ name: t.String(), account_id: t.Integer(), amount: t.Integer() });
const Row = t.Object({ id: t.Integer(), ...Fields.properties }, { $id: "Row" });
const one = { params: { id: t.Integer() } };

function resource(name: string) {
  const rows = Array.from(
    { length: 500 },
    (_, id) => ({ id, name: `Entry ${id}`, account_id: id * 7 % 40, amount: id * 13 % 997 }),
  );
  @Base(`/${name}`, { name })
  class Resource extends Controller {
    @Get("/", { params: { offset: t.Integer({ default: 0 }) }, response: t.Array(Row) })
    index({ offset }: { offset: number }) {
      return rows.slice(offset, offset + 100);
    }
    @Get("/:id", { ...one, response: Row })
    show({ id }: { id: number }) {
      return rows[id];
    }
    @Post("/", { body: Fields, response: Row })
    create({ body }: { body: Omit<typeof rows[0], "id"> }) {
      return rows[rows.length] = { id: rows.length, ...body };
    }
    @Put("/:id", { ...one, body: Fields, response: Row })
    update({ id, body }: { id: number; body: Omit<typeof rows[0], "id"> }) {
      return rows[id] = { id, ...body };
    }
    @Delete("/:id", one)
    destroy(): void {}
  }
  return Resource;
}

/** 200 toolboxes of five tools. */
function largeApp(): App {
  const names = AREAS.split(" ").flatMap((area) => THINGS.split(" ").map((things) => `${area}_${things}`));
  const verbs = {
    index: "Lists 100",
    show: "Shows one",
    create: "Adds one",
    update: "Replaces one",
    destroy: "Deletes one",
  };
  const controllers = Object.fromEntries(names.map((name) => {
    const words = name.replace("_", " ");
    const methods = Object.entries(verbs).map(([method, verb]) => [method, { doc: `${verb} of the ${words}.` }]);
    return [name, { doc: `The ${words}.`, methods: Object.fromEntries(methods) }];
  }));
  return createApp({
    name: "large",
    version: "1.0.0",
    controllers: names.map(resource),
    description: { version: 1, controllers, types: {} },
  });
}

const ALL_INVOICES = `const all = [];
for (let page; page?.length !== 0;) all.push(...page = await tools.hotel_invoices_index({ offset: all.length }));`;

const LARGE_TASKS: Task[] = [
  {
    title: "Look up a ticket",
    find: { query: "show farm tickets" },
    code: "return (await tools.farm_tickets_show({ id: 7 })).name",
  },
  {
    title: "Total: the invoices",
    find: { query: "list hotel invoices" },
    code: `${ALL_INVOICES}\nreturn all.reduce((sum, it) => sum + it.amount, 0)`,
  },
  {
    title: "Join: the accounts of large invoices",
    find: { query: "hotel invoices accounts" },
    code: `${ALL_INVOICES}
const large = all.filter((it) => it.amount > 970);
return await Promise.all(large.map(async (it) => (await tools.hotel_accounts_show({ id: it.account_id })).name))`,
  },
  {
    title: "Write: add an order",
    find: { query: "add port orders" },
    writes: true,
    code: 'return (await tools.port_orders_create({ body: { name: "Rope", account_id: 3, amount: 40 } })).id',
  },
];

export const WORKPLACES: readonly Workplace[] = [
  { title: "The example, with 63 rooms and 3,000 bookings", open: busyRooms, tasks: ROOM_TASKS },
  { title: "An app of 1,000 tools", open: largeApp, tasks: LARGE_TASKS },
];
