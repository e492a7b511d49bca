import assert from "node:assert/strict";
import { test } from "node:test";
import { Bookings } from "../controllers/bookings.ts";
import { meeting, setUp } from "./support.ts";

test("a booking may touch another, but not overlap it", async () => {
  const bookings = setUp().staff.of(Bookings);
  const { id } = await bookings.create({ body: meeting(9, 12) });
  for (const [from, to] of [[8, 10], [10, 11], [11, 13], [8, 13]]) {
    await assert.rejects(bookings.create({ body: meeting(from, to) }), { status: 409 });
  }
  await bookings.create({ body: meeting(12, 13) });
  await bookings.create({ body: { ...meeting(9, 12), room_id: 3 } });

  await bookings.cancel({ id });
  await bookings.create({ body: meeting(10, 11) });
  assert.equal((await bookings.index({ room_id: 2 })).length, 2);
});

test("times in another zone are the same times", async () => {
  const { staff } = setUp();
  await staff.of(Bookings).create({ body: meeting(9, 10) });
  const json = { ...meeting(9, 10), starts_at: "2040-01-02T11:30:00+02:00", ends_at: "2040-01-02T12:30:00+02:00" };
  assert.equal((await staff.post("/bookings", { json })).status, 409);
});

test("a booking needs a room, and an end after its start", async () => {
  const bookings = setUp().staff.of(Bookings);
  await assert.rejects(bookings.create({ body: { ...meeting(9, 10), room_id: 99 } }), { status: 404 });
  await assert.rejects(bookings.create({ body: meeting(10, 9) }), { status: 400 });
});

test("a booking cannot end after the year 9999, in any zone", async () => {
  const json = { ...meeting(9, 10), ends_at: "9999-12-31T23:00:00-05:00" };
  assert.equal((await setUp().staff.post("/bookings", { json })).status, 400);
});

test("checking in again keeps the first time", async () => {
  const bookings = setUp().staff.of(Bookings);
  const { checked_in_at } = await bookings.checkIn({ id: 1 });
  assert.ok(checked_in_at);
  assert.equal((await bookings.checkIn({ id: 1 })).checked_in_at, checked_in_at);
});

test("a room's panel hears of a booking that an agent makes", async () => {
  const { visitor, agent } = setUp();
  const panel = await visitor.socket("/rooms/2/live");
  const { structuredContent } = await agent().callTool("bookings_create", { body: meeting(9, 10) });
  assert.deepEqual(JSON.parse(await panel.receive() as string), { event: "booked", booking: structuredContent?.body });
  await panel.close();
});

test("a caller's requests and tool calls spend one budget of bookings", async () => {
  const { staff, guest, agent } = setUp();
  for (let hour = 0; hour < 60; hour++) await staff.of(Bookings).create({ body: meeting(hour, hour + 1) });
  const body = meeting(60, 61);
  assert.equal((await agent().callTool("bookings_create", { body })).structuredContent?.status, 429);
  assert.equal((await guest.of(Bookings).create({ body })).room_name, "Baobab");
});

test("a report can be waited for, or followed as a task", async () => {
  const { staff } = setUp();
  const json = { from: "2020-01-01T00:00:00Z" };
  const [acacia] = await (await staff.post("/reports", { json })).json();
  assert.deepEqual(acacia, { room: "Acacia", bookings: 1, attended: 0 });
  const accepted = await staff.post("/reports", { json, headers: { Prefer: "respond-async" } });
  assert.equal((await staff.delete(accepted.headers.get("Location")!)).status, 204);
});
