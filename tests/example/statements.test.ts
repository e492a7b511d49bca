import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { meeting, setUp } from "../../examples/rooms/specs/support.ts";
import { assert } from "../assert.ts";

test("the example prepares each SQL statement once, whatever values it is given", async (context) => {
  const prepared = [];
  const { prepare } = DatabaseSync.prototype;
  DatabaseSync.prototype.prepare = function (sql) {
    prepared.push(sql);
    return prepare.call(this, sql);
  };
  context.after(() => DatabaseSync.prototype.prepare = prepare);

  const { staff } = setUp();
  for (const id of [1, 2, 3]) {
    const responses = [
      await staff.get(`/rooms/${id}`),
      await staff.get(`/rooms?limit=${id}`),
      await staff.post("/bookings", { json: meeting(id, id + 1) }),
    ];
    assert.deepEqual(responses.map(({ status }) => status), [200, 200, 201]);
  }
  assert.ok(prepared.length > 0);
  assert.deepEqual(prepared, [...new Set(prepared)]);
});
