import assert from "node:assert/strict";
import { test } from "node:test";
import { testInstance } from "@oribi/oribi/testing";
import { Rooms } from "../controllers/rooms.ts";
import { NotFound } from "../errors.ts";
import type { Room } from "../models.ts";
import { openStore } from "../store/mod.ts";
import { apiKey, setUp } from "./support.ts";

const newRoom = { name: "Mopane", building: "C", capacity: 6 };

test("anyone can find rooms by building and size", async () => {
  const rooms = setUp().visitor.of(Rooms);
  assert.equal((await rooms.index()).length, 3);
  assert.deepEqual((await rooms.index({ building: "a", seats: 10 })).map(({ name }) => name), ["Baobab"]);
});

test("a room is found only if it has all the equipment that is asked for", async () => {
  const { visitor } = setUp();
  const names = async (query: string) =>
    (await (await visitor.get(`/rooms?${query}`)).json()).map(({ name }: Room) => name);
  assert.deepEqual(await names("equipment=lights&equipment=display"), ["Acacia", "Baobab"]);
  assert.deepEqual(await names("equipment=display,climate"), ["Baobab"]);
  assert.deepEqual(await names("equipment=blinds&equipment=climate"), []);
});

test("lists page through Link and X-Total-Count", async () => {
  const { visitor } = setUp();
  const first = await visitor.get("/rooms?limit=2");
  assert.equal(first.headers.get("X-Total-Count"), "3");
  assert.equal(first.headers.get("Link"), '</rooms?limit=2&offset=2>; rel="next"');

  const last = await visitor.get("/rooms?limit=2&offset=2");
  assert.equal(last.headers.get("Link"), '</rooms?limit=2&offset=0>; rel="prev"');
  assert.equal((await last.json()).length, 1);
});

test("a write needs the key of the staff", async () => {
  const { visitor, guest, staff } = setUp();
  await assert.rejects(visitor.of(Rooms).create({ body: newRoom }), { status: 401 });
  assert.equal((await visitor.post("/rooms", { json: newRoom, headers: { "X-API-Key": "a guess" } })).status, 401);
  await assert.rejects(guest.of(Rooms).create({ body: newRoom }), { status: 403 });
  assert.deepEqual(await staff.of(Rooms).create({ body: newRoom }), { id: 4, ...newRoom, equipment: [] });
});

test("a change keeps what it leaves out", async () => {
  const rooms = setUp().staff.of(Rooms);
  const before = await rooms.show({ id: 1 });
  assert.deepEqual(await rooms.update({ id: 1, body: { capacity: 9 } }), { ...before, capacity: 9 });
});

test("signing in stands for the key until signing out", async () => {
  const { visitor } = setUp();
  assert.equal((await visitor.post("/session", { form: { key: "a guess" } })).status, 401);
  await visitor.post("/session", { form: { key: apiKey } });
  assert.equal((await visitor.post("/rooms", { json: newRoom })).status, 201);
  await visitor.delete("/session");
  assert.equal((await visitor.post("/rooms", { json: newRoom })).status, 401);
});

test("an uploaded photo comes back as it was sent, and other files are refused", async () => {
  const { staff, visitor } = setUp();
  const bytes = new Uint8Array([0x89, 0x50, 0x4e, 0x47, 0, 255]);
  await staff.of(Rooms).setPhoto({ id: 1, photo: new File([bytes], "acacia.png", { type: "image/png" }) });
  const response = await visitor.get("/rooms/1/photo");
  assert.equal(response.headers.get("Content-Type"), "image/png");
  assert.deepEqual(await response.bytes(), bytes);

  const page = new File(["<p>Hello"], "page.html", { type: "text/html" });
  await assert.rejects(staff.of(Rooms).setPhoto({ id: 1, photo: page }), { status: 400 });
  const empty = new File([], "empty.png", { type: "image/png" });
  await assert.rejects(staff.of(Rooms).setPhoto({ id: 1, photo: empty }), { status: 400 });
});

test("a method can be tested by itself", () => {
  const rooms = testInstance(Rooms, "/rooms/1", { services: openStore() });
  assert.equal(rooms.show({ id: 1 }).name, "Acacia");
  assert.throws(() => rooms.show({ id: 99 }), NotFound);
});
