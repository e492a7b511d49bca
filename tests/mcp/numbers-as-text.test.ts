import { test } from "node:test";
import { Base, Controller, Get, t } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { mounted } from "./support.ts";

@Base("/orders")
class Orders extends Controller {
  @Get("/:id", {
    params: {
      tags: t.Optional(t.Array(t.String())),
      zip: t.Optional(t.String({ pattern: "^\\d{5}$" })),
      paid: t.Optional(t.Boolean()),
    },
  })
  show(args) {
    return args;
  }
}

const { client } = mounted([Orders]);

test("a whole number is taken for a param that is a string, and is then checked", async () => {
  const { body } = await client.data("orders_show", { id: 1042, tags: [7, "a"], zip: 10115 });
  assert.deepEqual(body, { id: "1042", tags: ["7", "a"], zip: "10115" });
  assert.equal((await client.data("orders_show", { id: "1", zip: 1234 })).body.issues[0].name, "zip");
});

test("a number that may have lost digits is refused, and so is one for a param that is no string", async () => {
  for (const args of [{ id: 1.1 }, { id: 2 ** 53 }, { id: 1e21 }, { id: "1", tags: [0.5] }, { id: "1", paid: 1 }]) {
    assert.equal((await client.data("orders_show", args)).status, 400, JSON.stringify(args));
  }
});
