import { test } from "node:test";
import { Base, Controller, createApp, Post } from "@oribi/oribi";
import { toStandardJsonSchema as standard } from "@valibot/to-json-schema";
import { type } from "arktype";
import * as v from "valibot";
import { z } from "zod";
import { assert } from "../assert.ts";

/** Posts `sent` to a route that returns `result`, or else its body. */
async function post(spec, { sent, result, strict = false }) {
  @Base("/")
  class Probe extends Controller {
    @Post("/", spec)
    run({ body }) {
      return result ?? { body };
    }
  }
  const logged = [];
  const error = (...args) => logged.push(...args.map((it) => String(it?.error ?? it)));
  const returns = [{ kind: "value", schema: { type: "object", additionalProperties: {} } }];
  const description = { version: 1, controllers: { probe: { methods: { run: { returns } } } } };
  const logger = { ...console, error };
  const app = createApp({ name: "test", version: "1", controllers: [Probe], strict, logger, description });
  const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(sent) };
  const response = await app.fetch(new Request("http://localhost/", init));
  return { status: response.status, json: await response.json(), logged: logged.join() };
}

const user = { id: "1", hash: "secret" };

test("a record's keys that its schema does not allow are stripped from a result, and refused in an input", async () => {
  for (
    const schema of [
      z.record(z.enum(["id"]), z.string()),
      z.partialRecord(z.enum(["id"]), z.string()),
      z.record(z.string().max(2), z.string()).nullable(),
      standard(v.record(v.picklist(["id"]), v.string())),
    ]
  ) {
    assert.deepEqual((await post({ response: schema }, { result: user })).json, { id: "1" });
    assert.equal((await post({ body: schema }, { sent: user })).status, 400);
  }
});

test("a custom type or a transform in a result may hold a single value, but no object or list", async () => {
  const toUser = z.string().transform(() => user);
  const inZod = [
    z.custom(),
    z.instanceof(URL),
    toUser,
    toUser.nullable(),
    z.custom().optional(),
    z.custom().or(z.int()),
  ];
  const inValibot = [v.custom(() => true), v.instance(URL), v.pipe(v.string(), v.transform(() => user))];
  for (
    const response of [
      ...inZod.map((u) => z.object({ u })),
      ...inValibot.map((u) => standard(v.object({ u }))),
      type({ u: type("unknown").narrow(() => true) }),
    ]
  ) {
    for (const u of [user, [user]]) {
      const { status, logged } = await post({ response }, { result: { u } });
      assert.equal(status, 500);
      assert.match(logged, /pipe that into a schema/);
    }
    for (const u of ["a", new Date(0)]) {
      assert.deepEqual((await post({ response }, { result: { u } })).json, JSON.parse(JSON.stringify({ u })));
    }
  }
  await assert.rejects(post({ response: type({ u: type("string").pipe(() => user) }) }, {}), /pipe that into/);
});

test("a result's part is sent if it is declared as anything, or piped into a schema", async () => {
  for (
    const [response, u, sent = u] of [
      [z.object({ u: z.any() }), user],
      [z.object({ u: z.unknown() }), user],
      [standard(v.object({ u: v.unknown() })), user],
      [type({ u: "unknown" }), user],
      [type({ u: "string.trim" }), "a"],
      [z.object({ u: z.custom().pipe(z.object({ id: z.string() })) }), user, { id: "1" }],
      [standard(v.object({ u: v.pipe(v.string(), v.transform(Object), v.object({ id: v.string() })) })), user, {
        id: "1",
      }],
    ]
  ) assert.deepEqual((await post({ response }, { result: { u } })).json, { u: sent });
});

test("a field that the library's choice in a union would drop is refused", async () => {
  const [owner, team] = ["owner", "team"].map((key) => z.object({ [key]: z.string().optional() }));
  const inValibot = ["owner", "team"].map((key) => v.object({ [key]: v.optional(v.string()) }));
  for (
    const [body, sent, name] of [
      [z.union([owner, team]), { team: "red" }, "team"],
      [standard(v.union(inValibot)), { team: "red" }, "team"],
      [z.object({ all: z.array(owner.or(team)) }), { all: [{}, { team: "red" }] }, "all[1].team"],
      [z.object({ f: owner }).or(z.object({ f: team })), { f: { team: "red" } }, "f.team"],
      [team.refine(() => false).or(owner), { team: "red" }, "team"],
      [owner.or(team).transform((it) => [it]), { team: "red" }, "team"],
    ]
  ) {
    const { status, json } = await post({ body }, { sent });
    assert.equal(status, 400);
    assert.ok(JSON.stringify(json).includes(`"name":"${name}"`), JSON.stringify(json));
  }
  for (
    const [body, sent, received] of [
      [owner.or(team), { owner: "me", other: 1 }, { owner: "me" }],
      [owner.strict().or(team.strict()), { team: "red" }, { team: "red" }],
      [owner.refine(() => false).or(team), { team: "red" }, { team: "red" }],
      [team.transform((it) => ({ group: it.team })).or(owner), { team: "red" }, { group: "red" }],
    ]
  ) assert.deepEqual((await post({ body }, { sent })).json, { body: received });
});

test("a library's format takes the library's own values", async () => {
  for (
    const [body, a] of [
      [standard(v.object({ a: v.pipe(v.string(), v.isoTime()) })), "10:00"],
      [type({ a: "string.date.iso" }), "2020-01-01"],
      [z.object({ a: z.iso.duration() }), "PT1.5S"],
      [z.object({ a: z.email({ pattern: z.regexes.unicodeEmail }) }), "zoë@example.fr"],
    ]
  ) {
    for (const strict of [false, true]) {
      assert.deepEqual((await post({ body }, { sent: { a }, strict })).json, { body: { a } });
      assert.equal((await post({ body }, { sent: { a: "no" }, strict })).status, 400);
    }
  }
});
