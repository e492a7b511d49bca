import { test } from "node:test";
import { Base, Controller, createApp, Post, t } from "@oribi/oribi";
import { mountMcp, Prompt } from "@oribi/oribi/mcp";
import { z } from "zod";
import { assert } from "../assert.ts";
import { rawClient } from "./support.ts";

const text = t.Optional(t.String());
const Tree = t.Recursive((Self) => t.Object({ children: t.Array(Self) }));
const Ticket = t.Partial(t.Object({
  title: text,
  owner: t.Nullable(t.Object({ name: text })),
  links: t.Array(t.Object({ url: text })),
  labels: t.Record(t.String(), t.Object({ colour: text })),
  due: t.Union([t.Object({ kind: t.Literal("day"), day: text }), t.Object({ kind: t.Literal("week"), week: text })]),
  both: t.Intersect([t.Object({ a: text }), t.Object({ b: text })]),
  tree: Tree,
  extra: t.Unknown(),
  open: t.Object({ a: text }, { additionalProperties: true }),
}));

function setUp(strict, body = Ticket, filter = t.Optional(t.Object({ state: text }))) {
  const ran = [];
  @Base("/tickets")
  class Tickets extends Controller {
    @Post("/", { params: { filter }, body })
    update(args) {
      ran.push(args);
    }

    @Prompt({ params: { topic: text } })
    draft() {
      return "Write";
    }
  }
  const methods = {
    update: { returns: [{ kind: "empty" }] },
    draft: { returns: [{ kind: "value", schema: { type: "string" } }] },
  };
  const description = { version: 1, controllers: { tickets: { methods } } };
  const app = createApp({ name: "test", version: "1.0.0", controllers: [Tickets], description, strict });
  mountMcp(app);
  return { client: rawClient(app), ran };
}

const UNKNOWN = [
  [{ body: {}, assignee: 1 }, '"assignee": expected one of "body", "filter"'],
  [{ body: {}, filter: { stat: "a" } }, '"filter.stat": expected one of "state"'],
  [{ body: {}, filter: '{"stat":"a"}' }, '"filter.stat": expected one of "state"'],
  [{ body: '{"owner":{"nick":1}}' }, '"body.owner.nick": expected one of "name"'],
  [{ body: { links: [{}, { href: 1, rel: 1 }] } }, '"body.links[1].href", "body.links[1].rel": expected one of "url"'],
  [{ body: { labels: { bug: { color: 1 } } } }, '"body.labels.bug.color": expected one of "colour"'],
  [{ body: { due: { kind: "day", week: "1" } } }, '"body.due.week": expected one of "kind", "day"'],
  [{ body: { both: { a: "1", b: "1", c: 1 } } }, '"body.both.c": expected one of "a", "b"'],
  [{ body: { tree: { children: [{ children: [], n: 1 }] } } }, '"body.tree.children[0].n": expected one of "children"'],
];

test("a strict app does not run a call with an unknown argument or field, directly or by proxy", async () => {
  const { client, ran } = setUp(true);
  for (const [args, named] of UNKNOWN) {
    const proxied = { name: "tickets_update", arguments: args };
    for (
      const { isError, content } of [await client.call("tickets_update", args), await client.call("call_tool", proxied)]
    ) {
      assert.deepEqual([isError, content[0].text], [true, `The call did not run. Unknown ${named}.`]);
    }
  }
  const beside = await client.call("call_tool", { name: "tickets_update", arguments: { body: {} }, filter: {} });
  assert.match(beside.content[0].text, /Unknown "filter": expected one of "name", "arguments"/);
  assert.match((await client.call("list_toolboxes", { page: 2 })).content[0].text, /Unknown "page": expected none/);
  assert.deepEqual(ran, []);
});

test("without strict the call runs, and its result names what was ignored", async () => {
  const { client, ran } = setUp(false);
  for (const [args, named] of UNKNOWN) {
    const { content, structuredContent } = await client.call("tickets_update", args);
    assert.deepEqual(structuredContent, { status: 204, ignored: `Unknown ${named}.` });
    assert.deepEqual(JSON.parse(content[0].text), structuredContent);
  }
  assert.equal(ran.length, UNKNOWN.length);
  assert.match((await client.data("list_toolboxes", { page: 2 })).ignored, /"page"/);
});

test("unknown fields are found in an object that is sent as text for a list", async () => {
  const args = { body: {}, filter: '{"stat":"a"}' };
  const list = t.Array(t.Object({ state: text }));
  for (const filter of [list, t.Nullable(list), z.array(z.object({ state: z.string().optional() }))]) {
    const { client, ran } = setUp(true, Ticket, filter);
    assert.match((await client.call("tickets_update", args)).content[0].text, /not run.*"filter\[0\]\.stat"/);
    assert.deepEqual(ran, []);
    await client.call("tickets_update", { body: {}, filter: '{"state":"a"}' });
    assert.deepEqual(ran[0].filter, [{ state: "a" }]);
    assert.match((await setUp(false, Ticket, filter).client.data("tickets_update", args)).ignored, /filter\[0\]\.stat/);
  }
});

test("unknown fields are found in Zod and in plain JSON Schema", async () => {
  const plain = { type: "object", properties: { owner: { type: "object", properties: { name: { type: "string" } } } } };
  for (const schema of [z.object({ owner: z.object({ name: z.string().optional() }) }), plain]) {
    const args = { body: { owner: { nick: "a" } } };
    assert.match((await setUp(true, schema).client.call("tickets_update", args)).content[0].text, /run.*owner\.nick/);
    assert.match((await setUp(false, schema).client.data("tickets_update", args)).ignored, /owner\.nick/);
  }
});

test("what a schema takes without naming it is not unknown", async () => {
  const body = { extra: { a: { b: 1 } }, open: { z: { y: 1 } }, labels: { any: {} }, owner: null };
  for (const strict of [true, false]) {
    const { client, ran } = setUp(strict);
    assert.deepEqual([await client.data("tickets_update", { body }), ran], [{ status: 204 }, [{ body }]]);
  }
});

test("the error stays small, however many names are sent or known", async () => {
  const many = (count, prefix, value) =>
    Object.fromEntries(Array.from({ length: count }, (_, at) => [at + prefix, value]));
  const { client } = setUp(true, t.Object(many(300, "known", text)));
  const { content } = await client.call("tickets_update", { body: many(900, "x".repeat(500), 1) });
  assert.match(content[0].text, /or 260 more\. There may be more\.$/);
  assert.ok(content[0].text.length < 6000);
});

test("only a strict app refuses a prompt's unknown argument", async () => {
  const params = { name: "tickets_draft", arguments: { subject: "a" } };
  assert.match((await setUp(true).client.refusal("prompts/get", params)).message, /"subject": expected one of "topic"/);
  assert.equal((await setUp(false).client.request("prompts/get", params)).messages.length, 1);
});

test("a strict tool's input schema says where unknown fields are refused", async () => {
  const schemaOf = async (strict) => {
    const { client } = setUp(strict, t.Pick(Ticket, ["owner", "links", "open"]));
    return (await client.data("open_toolbox", { name: "tickets" })).tools[0].inputSchema;
  };
  const root = await schemaOf(true);
  const { owner, links, open } = root.properties.body.properties;
  const objects = [root, root.properties.filter, root.properties.body, owner.anyOf[0], links.items, open];
  assert.deepEqual(objects.map((it) => it.additionalProperties), [false, false, false, false, false, true]);
  assert.doesNotMatch(JSON.stringify(await schemaOf(false)), /"additionalProperties":false/);
});
