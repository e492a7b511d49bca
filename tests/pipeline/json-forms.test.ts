import { Buffer } from "node:buffer";
import { test } from "node:test";
import { t } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { actionOf } from "../support/requests.ts";

const sent = (result, response) => actionOf(() => result, response ? { response } : {}).json("/");
const bytes = Uint8Array.of(0, 1, 2, 3, 4);

test("bytes inside a result are written in base64, wherever they are", async () => {
  const forms = [
    [bytes.subarray(1, 4), "AQID"],
    [Buffer.from([1, 2, 3]), "AQID"],
    [bytes.slice(1, 4).buffer, "AQID"],
    [new DataView(bytes.buffer, 1, 3), "AQID"],
    [new Uint8Array(), ""],
    [Buffer.alloc(0), ""],
    [{ toJSON: () => bytes.subarray(1, 4) }, "AQID"],
  ];
  for (const [key, text] of forms) {
    assert.deepEqual(await sent({ key }), { key: text });
    assert.deepEqual(await sent([{ deep: [key] }]), [{ deep: [text] }]);
    assert.deepEqual(await sent([key, 1n]), [text, "1"]);
    assert.deepEqual(await sent({ key, hash: "secret" }, t.Object({ key: t.Unknown() })), { key: text });
  }
});

test("data that only looks like bytes is left alone", async () => {
  const data = { indexed: { 0: 1, 1: 2 }, empty: {}, buffer: { type: "Buffer", data: [1] }, text: '{"0":1}' };
  assert.deepEqual(await sent(data), data);
});

class Money {
  constructor(readonly amount, readonly currency = "EUR") {}
  toJSON() {
    return { amount: this.amount / 100, currency: this.currency, hash: "secret" };
  }
}
const Price = t.Object({ amount: t.Number(), currency: t.String() });

test("a response schema strips what toJSON gives, in every kind of schema", async () => {
  const [money, price] = [new Money(150), { amount: 1.5, currency: "EUR" }];
  const wrapping = (json) => Object.create({ toJSON: () => json });
  const cases = [
    [Price, money, price],
    [Price, { amount: 150, toJSON: () => price }, price],
    [t.Object({ prices: t.Array(t.Nullable(Price)) }), { prices: [money, null] }, { prices: [price, null] }],
    [t.Union([t.Object({ error: t.String() }), Price]), wrapping(price), price],
    [t.Union([t.String(), t.Array(Price)]), wrapping([money]), [price]],
    [t.Intersect([t.Pick(Price, ["amount"]), t.Pick(Price, ["currency"])]), money, price],
    [t.Record(t.String(), Price), wrapping({ tea: money }), { tea: price }],
    [t.Array(Price), wrapping([money]), [price]],
  ];
  for (const [schema, result, json] of cases) assert.deepEqual(await sent(result, schema), json);
});

test("a response schema that is about an instance's own fields reads those", async () => {
  const renamed = Object.assign(new Money(150), { toJSON: () => ({ cents: 150 }) });
  assert.deepEqual(await sent(renamed, Price), { amount: 150, currency: "EUR" });
  const Euros = t.Transform(t.Number()).Decode((euros) => euros * 100).Encode((cents) => cents / 100);
  assert.deepEqual(await sent(new Money(150), t.Object({ amount: Euros })), { amount: 1.5 });
});
