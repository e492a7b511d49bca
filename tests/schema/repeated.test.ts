import { test } from "node:test";
import { Base, Controller, createApp, Get, Post, t } from "@oribi/oribi";
import { assert } from "../assert.ts";

const ODD = `"]; throw 1; //\u2028`;

test("the first object of a long list and the last are stripped and filled alike", async () => {
  const Row = t.Object({ [ODD]: t.Number(), size: t.Number({ default: 3 }), note: t.Optional(t.String()) });
  @Base("/rows")
  class Rows extends Controller {
    @Post("/", { body: t.Array(Row), response: t.Array(Row) })
    echo({ body }) {
      assert.deepEqual(body, Array(200).fill({ [ODD]: 1, size: 3 }));
      return body.map((row) => ({ ...row, note: null, secret: 1 }));
    }
  }
  const app = createApp({ name: "test", version: "1", controllers: [Rows] });
  const body = JSON.stringify(Array(200).fill({ [ODD]: 1, extra: 2 }));
  const headers = { "content-type": "application/json" };
  const response = await app.fetch(new Request("http://localhost/rows", { method: "POST", headers, body }));
  assert.deepEqual(await response.json(), Array(200).fill({ [ODD]: 1, size: 3, note: null }));
});

test("a strict route that has sent only plain data still sends bytes and big integers as text", async () => {
  let row;
  @Base("/rows")
  class Rows extends Controller {
    @Get("/")
    index() {
      return Array(200).fill({ ...row, secret: 1 });
    }
  }
  const schema = { type: "array", items: { type: "object", properties: { text: { type: "string" }, open: {} } } };
  const description = {
    version: 1,
    types: {},
    controllers: { rows: { methods: { index: { returns: [{ kind: "value", schema }] } } } },
  };
  const bytes = Uint8Array.of(1);
  for (
    const [given, sent] of [[{ text: 1n }, { text: "1" }], [{ text: bytes.buffer }, { text: "AQ==" }], [{
      open: [bytes],
    }, { open: ["AQ=="] }]]
  ) {
    const app = createApp({ name: "test", version: "1", strict: true, description, controllers: [Rows] });
    for (const [value, expected] of [[{ text: "a" }, { text: "a" }], [given, sent]]) {
      row = value;
      assert.deepEqual(await (await app.fetch(new Request("http://localhost/rows"))).json(), Array(200).fill(expected));
    }
  }
});
