import { mcpClient, testClient } from "@oribi/oribi/testing";
import { createRoomsApp } from "../app.ts";

export const apiKey = "key-for-specs";
const guestKey = "key-for-guests";

/** A new app with the sample rooms, and clients with and without the key. */
export function setUp() {
  const app = createRoomsApp({ apiKey, guestKey, secret: crypto.randomUUID() });
  const headers = { "X-API-Key": apiKey };
  return {
    app,
    visitor: testClient(app),
    guest: testClient(app, { headers: { "X-API-Key": guestKey } }),
    staff: testClient(app, { headers }),
    agent: (path?: string) => mcpClient(app, { path, headers }),
  };
}

/** A booking of room 2, between two hours of one day. */
export function meeting(from: number, to: number) {
  const at = (hour: number) => new Date(Date.UTC(2040, 0, 2, hour));
  return { room_id: 2, title: "Review", organiser: "Design team", starts_at: at(from), ends_at: at(to) };
}
