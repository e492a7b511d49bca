import { test } from "node:test";
import { Base, Controller, createApp, Post, t } from "@oribi/oribi";
import * as fc from "fast-check";
import { assert } from "../assert.ts";

let received;
@Base("/")
class Echo extends Controller {
  @Post("/", { body: t.Object({ id: t.Optional(t.BigInt()), data: t.Any() }) })
  take({ body }) {
    received = body.data;
  }
}
const app = createApp({ name: "test", version: "1.0.0", controllers: [Echo] });
const headers = { "content-type": "application/json" };

/** The same reading, by the runtime's own account of each number's digits. */
function revive(_key, value, { source }) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
}

const digits = fc.oneof(
  fc.bigInt(10n ** 14n, 10n ** 22n).map(String),
  fc.constantFrom("9007199254740991", "9007199254740992", "1".repeat(309), "9".repeat(309), "1".repeat(310)),
);
const number = fc.tuple(fc.constantFrom("", "-", "0.", "1e-", "1E+"), digits, fc.constantFrom("", "", ".0", "e1"))
  .map(([before, digits, after]) => before + digits + (before.length > 1 ? "" : after));
const string = fc.array(fc.oneof(digits, fc.constantFrom('"', "\\", " ", ",", ":", "\n")), { maxLength: 4 })
  .map((parts) => JSON.stringify(parts.join("")));
const key = fc.oneof(string, fc.constantFrom('"a"', '"__proto__"'));
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    number,
    string,
    fc.array(tie("json"), { maxLength: 4 }).map((items) => `[${items.join(", ")}]`),
    fc.array(fc.tuple(key, tie("json")), { maxLength: 4 }).map((all) => `{${all.map((pair) => pair.join(":"))}}`),
  ),
}));

test("long integers stay exact wherever they stand, and strings and fractions are left alone", async () => {
  const property = fc.asyncProperty(json, async (text) => {
    const response = await app.fetch(
      new Request("http://localhost/", { method: "POST", headers, body: `{"data":${text}}` }),
    );
    assert.ok(response.ok);
    assert.deepEqual(received, JSON.parse(text, revive));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
