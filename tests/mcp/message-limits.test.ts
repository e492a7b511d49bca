import { test } from "node:test";
import { Base, Controller, Get, HttpError, Post, t } from "@oribi/oribi";
import { Mcp, mcpCall, memoryChanges, Prompt } from "@oribi/oribi/mcp";
import { assert } from "../assert.ts";
import { subscribe } from "./stream-support.ts";
import { META, mounted } from "./support.ts";

const OLDEST = { version: "2025-03-26" };

function setUp(limits = {}, options = {}) {
  const ran = [];
  @Base("/notes")
  class Notes extends Controller {
    @Get("/:id", { params: { id: t.String(), size: t.Optional(t.Integer()) } })
    @Mcp({ resource: "app://notes/{id}{?size}", subscribe: true })
    show({ id, size = 0 }) {
      ran.push(id);
      mcpCall(this).progress(1);
      return "x".repeat(size);
    }

    @Post("/", { body: t.Any() })
    confirm() {
      return mcpCall(this).ask("sure", "Sure?", t.Object({ yes: t.Boolean() }));
    }

    @Prompt({ params: { ids: t.Array(t.Integer()) } })
    compare({ ids }) {
      return `Compare ${ids.length} notes`;
    }
  }
  const { client, mcp } = mounted([Notes], options, { limits });
  mcp.watch("app://notes/{id}{?size}", memoryChanges());
  return { client, ran };
}

const listOf = (length, make) => Array.from({ length }, (_, at) => make(at));
const keys = (count, value) => Object.fromEntries(listOf(count, (at) => [`k${at}`, value]));
const read = (id, size) => ({
  jsonrpc: "2.0",
  id,
  method: "resources/read",
  params: { uri: `app://notes/${id}?size=${size}` },
});

test("an id may have 1,024 characters, and a longer one is refused without being repeated", async () => {
  const { client, ran } = setUp();
  const id = "i".repeat(1024);
  assert.equal((await (await client.open("tools/list", {}, {}, id)).json()).id, id);

  const params = { notifications: { resourceSubscriptions: ["app://notes/1"] } };
  const response = await client.open("subscriptions/listen", params, {}, `${id}i`);
  assert.equal(response.status, 400);
  const error = { code: -32600, message: 'The "id" is longer than the limit of 1024 characters' };
  assert.deepEqual([await response.json(), ran], [{ jsonrpc: "2.0", error }, []]);
  const malformed = await client.post({ id: `${id}i` });
  assert.equal((await malformed.json()).id, undefined);
});

test("a progress token may have 1,024 characters", async () => {
  const { client, ran } = setUp();
  const call = (progressToken) =>
    client.send("tools/call", { name: "notes_show", arguments: { id: "1" }, _meta: { progressToken } });
  assert.equal((await call("p".repeat(1024))).notifications[0].params.progressToken.length, 1024);
  assert.match((await call("p".repeat(1025))).error.message, /"progressToken" .* limit of 1024/);
  assert.deepEqual(ran, ["1"]);
});

test("an error's data repeats only the start of a very long URI or version", async () => {
  const { client } = setUp();
  const long = "a".repeat(12_000);
  const start = `${"a".repeat(10_000)}…`;
  assert.ok((await client.with(OLDEST).refusal("resources/read", { uri: long })).data.uri === start);
  assert.ok((await client.with({ version: long }).refusal("ping")).data.requested === start);
});

test("a listen request may hold 100 long URIs, and only so much beside them", async () => {
  const { client, ran } = setUp();
  const listen = (resourceSubscriptions, _meta) =>
    client.open("subscriptions/listen", { notifications: { resourceSubscriptions }, _meta });
  for (
    const response of [
      await listen(["app://notes/1"], { [`${META}clientInfo`]: { name: "x".repeat(100_000) } }),
      await listen([`app://notes/${"x".repeat(110_000)}`]),
      await listen(listOf(10_000, () => "app://notes/1")),
    ]
  ) {
    assert.match(response.headers.get("content-type"), /json/);
    assert.match((await response.json()).error.message, /limit of 100000 characters beside its URIs/);
  }
  assert.deepEqual(ran, []);

  const stream = await subscribe(client, ...listOf(100, (at) => `app://notes/${at}`.padEnd(8192, "x")));
  await stream.leave();
  assert.equal(stream.honoured.length, 100);
});

test("a batch stops running once its answers pass 32 MiB, and answers every request", async () => {
  const { client, ran } = setUp();
  const answers = await (await client.with(OLDEST).post(listOf(20, (id) => read(id, 3_000_000)))).json();
  assert.deepEqual(ran, listOf(12, String));
  assert.deepEqual(
    answers.map(({ id, result, error }) => [id, result?.contents[0].text.length ?? error.code]),
    listOf(20, (id) => [id, id < 12 ? 3_000_002 : -32600]),
  );
  assert.match(answers[12].error.message, /was not run.* 33554432 bytes \(batchBytes\)/);
});

test("batchBytes sets that limit, and a notification past it still gets no answer", async () => {
  const { client, ran } = setUp({ batchBytes: 1000 });
  const batch = [read(0, 2000), { jsonrpc: "2.0", method: "notifications/initialized" }, read(1, 0)];
  const answers = await (await client.with(OLDEST).post(batch)).json();
  assert.deepEqual([answers.map(({ error }) => error?.code), ran], [[undefined, -32600], ["0"]]);
});

test("an HTTP error in the middle of a batch does not lose the answers before it", async () => {
  const visible = () => {
    if (ran.length > 0) throw new HttpError(429, "Slow down");
    return true;
  };
  const { client, ran } = setUp({}, { visible });
  const response = await client.with(OLDEST).post([read(0, 1), read(1, 1)]);
  assert.equal(response.status, 200);
  assert.deepEqual((await response.json()).map(({ error }) => error?.code), [undefined, -32603]);
});

test("a call may have as many unknown arguments as a query has fields, directly or by proxy", async () => {
  const { client, ran } = setUp();
  const name = "notes_show";
  const byProxy = (args) => client.call("call_tool", { name, arguments: args });
  for (const call of [(args) => client.call(name, args), byProxy, (args) => byProxy(JSON.stringify(args))]) {
    assert.ok(!(await call({ ...keys(1000, 1), id: "within" })).isError);
    const { isError, content } = await call({ ...keys(1001, 1), id: "past" });
    assert.equal(isError, true);
    assert.match(content[0].text, /more unknown arguments than the limit of 1000 \(fields\)/);
  }
  assert.deepEqual(ran, ["within", "within", "within"]);
});

test("the answers to questions, and the fields of each, are limited as a form's fields are", async () => {
  const client = setUp({ fields: 3 }).client.with({ capabilities: { elicitation: {} } });
  const answer = (inputResponses) =>
    client.send("tools/call", { name: "notes_confirm", arguments: { body: 1 }, inputResponses });
  const sure = (extra) => ({ action: "accept", content: { yes: true, ...keys(extra, 1) } });
  assert.equal((await answer({ sure: sure(2), ...keys(2, {}) })).result.structuredContent.body.yes, true);
  assert.match((await answer({ sure: sure(0), ...keys(3, {}) })).error.message, /"inputResponses" .* limit of 3/);
  assert.match((await answer({ sure: sure(3) })).error.message, /answer to "sure" .* limit of 3/);
});

test("a prompt's list may have 100,000 items between commas", async () => {
  const { client } = setUp();
  const get = (count) =>
    client.send("prompts/get", { name: "notes_compare", arguments: { ids: listOf(count, String).join() } });
  assert.equal((await get(100_000)).result.messages[0].content.text, "Compare 100000 notes");
  assert.match((await get(100_001)).error.message, /"ids" .* limit of 100000 items/);
});
