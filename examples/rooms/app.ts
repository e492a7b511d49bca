import { EventEmitter } from "node:events";
import { type App, type AppOptions, createApp, group } from "@oribi/oribi";
import { memoryChanges, mountMcp } from "@oribi/oribi/mcp";
import { sandbox } from "@oribi/oribi/mcp/scripts";
import { mountHealth } from "@oribi/oribi/middleware";
import { mountOpenApi } from "@oribi/oribi/openapi";
import { mountTasks } from "@oribi/oribi/tasks";
import type { Keys } from "./callers.ts";
import { Bookings, SCHEDULE } from "./controllers/bookings.ts";
import { Reports } from "./controllers/reports.ts";
import { RoomControls } from "./controllers/room-controls.ts";
import { Rooms } from "./controllers/rooms.ts";
import { Sessions } from "./controllers/sessions.ts";
import { openStore } from "./store/mod.ts";

export interface RoomsOptions extends Keys, Partial<AppOptions> {
  /** Seals the session cookie. */
  secret: string;
  /** The path of a SQLite file. Without one, the data lives in memory. */
  database?: string;
}

const INTRODUCTION =
  `Find a meeting room, book it, and control its equipment. Agents can do the same over MCP, at \`/mcp\`.

Anyone can read. **To change something you need the API key.** The server prints one when it starts, unless whoever runs
it has set \`API_KEY\`: then ask them. Press **Authorize** to use the key here, and send it as \`X-API-Key\` from a program.`;

export function createRoomsApp({ apiKey, guestKey, secret, database, ...options }: RoomsOptions): App {
  const store = openStore(database);
  const changes = memoryChanges();
  const app = createApp({
    name: "rooms",
    version: "1.0.0",
    strict: true,
    timeout: 10_000,
    controllers: [group("/rooms", [Rooms, RoomControls]), Bookings, Reports, Sessions],
    services: { ...store, apiKey, guestKey, changes, news: new EventEmitter().setMaxListeners(0) },
    session: { secrets: [secret] },
    description: new URL("./mcp.yml", import.meta.url),
    ...options,
  });
  mountTasks(app);
  mountOpenApi(app, { title: "Meeting rooms", description: INTRODUCTION, license: { name: "MIT", identifier: "MIT" } });
  mountMcp(app, {
    description: "Finds meeting rooms, books them and controls their equipment",
    uiBase: new URL("./cards/", import.meta.url),
    sessions: true,
    scripts: sandbox({ writes: true }),
    rateLimit: { limit: 600, per: 60_000 },
  }).watch(SCHEDULE, changes);
  mountHealth(app, { checks: { database: () => store.rooms.search({ limit: 1, offset: 0 }) } });
  app.handle("GET", "/", () => new Response(null, { status: 302, headers: { Location: "docs" } }));
  return app;
}
