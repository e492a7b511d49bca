import { test } from "node:test";
import { Base, Controller, Patch, t } from "@oribi/oribi";
import { type } from "arktype";
import { z } from "zod";
import { assert } from "../assert.ts";
import { appOf, routeWith } from "../support/requests.ts";

function bodyOf(body) {
  const { args, refusal } = routeWith({ body });
  return {
    read: async (json) => (await args("/", { json })).body,
    faulty: async (json, status = 400) => (await refusal(status, "/", { json })).issues.map(({ name }) => name),
  };
}

const Alerts = t.Object({ email: t.Boolean({ default: true }), sms: t.Boolean({ default: false }) });
const text = t.String();

test("an object in a partial body must be sent whole, at any depth and inside a union", async () => {
  const { read, faulty } = bodyOf(t.Partial(t.Object({
    alerts: Alerts,
    maybe: t.Nullable(Alerts),
    team: t.Intersect([t.Object({ alerts: Alerts })]),
    list: t.Array(Alerts),
  })));
  const [part, whole] = [{ email: false }, { email: false, sms: true }];
  assert.deepEqual(await faulty({ alerts: part, maybe: part }, 422), ["alerts.sms", "maybe.sms"]);
  assert.deepEqual(await read({ alerts: whole, team: { alerts: whole } }), { alerts: whole, team: { alerts: whole } });
  assert.deepEqual(await read({ list: [part] }), { list: [{ email: false, sms: false }] });
  const deep = bodyOf(t.Partial(t.Object({ team: t.Object({ alerts: Alerts }) })));
  assert.deepEqual(await deep.faulty({ team: { alerts: part } }, 422), ["team.alerts.sms"]);
});

test("a PATCH body is partial however it is written, and a POST's nested defaults are filled", async () => {
  const body = t.Object({ alerts: t.Optional(Alerts) });
  @Base("/")
  class Account extends Controller {
    @Patch("/", { body })
    update() {}
  }
  const json = { alerts: { email: false } };
  assert.equal((await appOf([Account]).problem(422, "/", { method: "PATCH", json })).issues[0].name, "alerts.sms");
  assert.deepEqual(await bodyOf(body).read(json), { alerts: { email: false, sms: false } });
});

test("a bad value for one member of a union is refused, in either order and wherever the union stands", async () => {
  const members = [t.Object({ text, at: t.Date() }), t.Object({ text })];
  const bad = { text: "a", at: "next week" };
  for (const Message of [t.Union(members), t.Union(members.toReversed())]) {
    assert.deepEqual(await bodyOf(Message).faulty(bad), ["at"]);
    assert.deepEqual(await bodyOf(Message).read({ text: "a", other: 1 }), { text: "a" });
    assert.deepEqual(
      await bodyOf(t.Array(Message, { uniqueItems: true })).faulty([{ text: "a" }, bad]),
      ["body[1].at"],
    );
    assert.deepEqual(await bodyOf(t.Intersect([t.Object({}), Message])).faulty(bad), ["at"]);
    assert.deepEqual(await bodyOf(t.Nullable(Message)).faulty(bad), ["at"]);
  }
  const nested = t.Union(members.map((message) => t.Object({ message })));
  assert.deepEqual(await bodyOf(nested).faulty({ message: bad }), ["message.at"]);
});

test("a bad value for one member of a union is refused with other libraries too", async () => {
  const Zod = z.union([z.object({ text: z.string(), at: z.string() }), z.object({ text: z.string() })]);
  const Ark = type({ text: "string", at: "string" }).or({ text: "string", "to?": "string" });
  for (const { read, faulty } of [Zod, Ark].map(bodyOf)) {
    assert.deepEqual(await faulty({ text: "a", at: 1 }), ["at"]);
    assert.deepEqual(await read({ text: "a", at: "9:00", other: 1 }), { text: "a", at: "9:00" });
  }
});

test("a union asks for the rest of a member that was begun", async () => {
  const { faulty } = bodyOf(t.Union([t.Object({ text }), t.Object({ text, at: text, zone: text })]));
  assert.deepEqual(await faulty({ text: "a", at: "9:00" }, 422), ["zone"]);
});

test("a value that fits two members of a union keeps the fields of both, and the defaults of one", async () => {
  const { read, faulty } = bodyOf(
    t.Union([t.Object({ email: text }), t.Object({ phone: text, sms: t.Boolean({ default: true }) })]),
  );
  assert.deepEqual(await read({ email: "a", phone: "1" }), { email: "a", phone: "1" });
  assert.deepEqual(await faulty({ email: "a", phone: 1 }), ["phone"]);
});

test("a member that the value is plainly not has no say", async () => {
  const kind = t.Union([t.Literal("a"), t.Literal("b")]);
  const tagged = bodyOf(t.Union([t.Object({ kind, x: text }), t.Object({ kind: t.Literal("c") })]));
  assert.deepEqual(await tagged.read({ kind: "c", x: "1" }), { kind: "c" });
  const closed = bodyOf(t.Union([t.Object({ text }, { additionalProperties: false }), t.Object({ text })]));
  assert.deepEqual(await closed.read({ text: "a", other: 1 }), { text: "a" });
});
