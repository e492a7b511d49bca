import { EventEmitter } from "node:events";
import { type App, type AppOptions, createApp } from "@oribi/oribi";
import { memoryChanges, mountMcp } from "@oribi/oribi/mcp";
import { mountOpenApi } from "@oribi/oribi/openapi";
import { Bookings, SCHEDULE } from "./controllers/bookings.ts";
import { RoomControls } from "./controllers/room-controls.ts";
import { Rooms } from "./controllers/rooms.ts";
import { Sessions } from "./controllers/sessions.ts";
import { openStore } from "./store/mod.ts";

export interface RoomsOptions extends Partial<AppOptions> {
  apiKey: string;
  /** Seals the session cookie. */
  secret: string;
  /** The path of a SQLite file. Without one, the data lives in memory. */
  database?: string;
}

const INTRODUCTION =
  `Find a meeting room, book it, and control its equipment. Agents can do the same over MCP, at \`/mcp\`.

Anyone can read. **To change something you need the API key.** The server prints one when it starts, unless whoever runs
it has set \`API_KEY\`: then ask them. Press **Authorize** to use the key here, and send it as \`X-API-Key\` from a program.`;

export function createRoomsApp({ apiKey, secret, database, ...options }: RoomsOptions): App {
  const changes = memoryChanges();
  const app = createApp({
    name: "rooms",
    version: "1.0.0",
    strict: true,
    controllers: [Rooms, Bookings, RoomControls, Sessions],
    services: { ...openStore(database), apiKey, changes, news: new EventEmitter().setMaxListeners(0) },
    session: { secrets: [secret] },
    description: new URL("./mcp.yml", import.meta.url),
    ...options,
  });
  mountOpenApi(app, {
    title: "Meeting rooms",
    description: INTRODUCTION,
    license: { name: "MIT", identifier: "MIT" },
    securitySchemes: { apiKey: { type: "apiKey", in: "header", name: "X-API-Key" } },
  });
  mountMcp(app, { uiBase: new URL("./cards/", import.meta.url) }).watch(SCHEDULE, changes);
  app.handle("GET", "/", () => new Response(null, { status: 302, headers: { Location: "docs" } }));
  return app;
}
