import { test } from "node:test";
import { sandbox } from "@oribi/oribi/mcp/scripts";
import { auditLog } from "@oribi/oribi/telemetry";
import { setUp } from "../../examples/rooms/specs/support.ts";
import { assert } from "../assert.ts";
import { mounted, namesOf, rawClient } from "../mcp/support.ts";
import { Notes, scripted } from "./support.ts";

test("a script joins and pages, and only what it returns or logs comes back", async (t) => {
  const { read } = scripted(t);
  const paging = `const texts = [];
    for (let total = 1; texts.length < total;) {
      const { headers, body } = await tools.notes_index.response({ offset: texts.length });
      total = Number(headers["x-total-count"]);
      texts.push(...body.map((note) => note.text));
    }
    console.log("read", { count: texts.length });
    return texts.join("");`;
  assert.deepEqual(await read(paging), { result: "abcde", logs: ['read {"count":5}'] });
  const joined = await read("```js\nreturn await Promise.all([4, 0].map((id) => tools.notes_show({ id })))\n```");
  assert.deepEqual(joined.result, [{ text: "e" }, { text: "a" }]);
  assert.match((await read("1 + 1")).note, /returned nothing/);
});

test("results are whole inside a script, with exact integers, and cut on their way out", async (t) => {
  const { read, client } = scripted(t);
  assert.equal((await read("return (await tools.notes_large()).length")).result, 20_000);
  const cut = await read("return await tools.notes_large()");
  assert.ok(cut.truncated && JSON.stringify(cut).length <= 100_000);
  const code = "return await tools.notes_exact({ id: 9007199254740993n })";
  assert.equal(
    (await client.call("run_read_only_script", { code })).content[0].text,
    '{"result":{"id":9007199254740994}}',
  );
});

test("a failed call throws with its status and body, and wrong arguments bring the signature", async (t) => {
  const { read } = scripted(t);
  const caught = await read("try { await tools.notes_show({ id: 9 }) } catch (e) { return [e.status, e.body.detail] }");
  assert.deepEqual(caught.result, [404, "There is no such note"]);
  for (const args of ['{ id: "x" }', "{ id: 1, idd: 2 }", "7"]) {
    assert.match((await read(`await tools.notes_show(${args})`)).error, /\nnotes_show\(args: \{ id: number \}\)$/);
  }
  assert.match((await read("await tools.notes_shwo()")).error, /Unknown tool "notes_shwo".*notes_show/);
});

test("a script that fails says where, and which writes had happened", async (t) => {
  const { write, notes } = scripted(t);
  const code = `await tools.notes_create({ body: { text: "f" } });
    await tools.notes_create({ body: {} }).catch(() => {});
    null.text;`;
  const { error, ...report } = await write(code);
  assert.match(error, /^TypeError/);
  const writes = [{ tool: "notes_create", arguments: '{"body":{"text":"f"}}', status: 201 }];
  assert.deepEqual(report, { line: 3, source: "null.text;", writes });
  assert.deepEqual(notes.at(-1), { text: "f", by: "ada" });
  assert.equal((await write("const a = 1;\nconst = 2")).line, 2);
});

test("only run_script writes, and only a server that allows it has that tool", async (t) => {
  const { as, notes, client } = scripted(t, { writes: false });
  const code = 'await tools.notes_create({ body: { text: "f" } })';
  assert.match(
    (await as("ada-key").data("run_read_only_script", { code })).error,
    /may change things, so use call_tool/,
  );
  assert.equal(notes.length, 5);
  const tools = await client.tools();
  assert.deepEqual(namesOf(tools).filter((name) => name.includes("script")), ["run_read_only_script"]);
  assert.equal(tools.find(({ name }) => name === "run_read_only_script").annotations.readOnlyHint, true);
});

test("each call meets the caller's scopes, visible, the rate limits and the audit log", async (t) => {
  const records = [];
  const visible = ({ name }, _request, caller) => name !== "notes_large" || caller?.id === "ada";
  const { write } = scripted(t, {}, { visible }, { observers: [auditLog((record) => records.push(record))] });
  const statuses = (...calls) =>
    `const seen = []; ${
      calls.map((it) => `seen.push(await tools.${it}.then(() => "ok", (e) => e.status));`).join("")
    } return seen`;
  const calls = ['notes_create({ body: { text: "f" } })', "notes_large()", ...Array(3).fill("notes_scarce()")];
  assert.deepEqual((await write(statuses(...calls), "bob-key")).result, [403, 404, "ok", "ok", 429]);
  assert.deepEqual(records.map(({ target, caller, status, proxy }) => [target, caller, status, proxy]), [
    ["notes_create", "bob", 403, "run_script"],
    ["notes_large", "bob", 404, "run_script"],
    ...[200, 200, 429].map((status) => ["notes_scarce", "bob", status, "run_script"]),
    ["run_script", "bob", 200, undefined],
  ]);
  assert.deepEqual((await write(statuses(...calls))).result, ["ok", "ok", "ok", "ok", 429]);
  assert.deepEqual((await write(statuses("notes_hidden()", "notes_pin()", "run_script()"))).result, [404, 404, 404]);
});

test("the server's own limit counts the calls inside a script", async (t) => {
  const { read } = scripted(t, {}, { rateLimit: { limit: 3, per: 3_600_000 } });
  assert.match(
    (await read("for (const id of [0, 1, 2]) await tools.notes_show({ id })")).error,
    /limit is 3 tool calls/,
  );
});

test("a tool that asks a question fails, whatever the client can do", async (t) => {
  const { client } = scripted(t);
  for (const options of [{}, { capabilities: { elicitation: {} } }, { version: "2025-11-25" }]) {
    const { error } = await client.with(options).data("run_read_only_script", { code: "await tools.notes_ask()" });
    assert.match(error, /asks a question, so call it directly/);
  }
});

test("the example's toolboxes are TypeScript with return types, and a script written from them runs", async () => {
  const client = rawClient(setUp().app);
  const { text } = (await client.call("open_toolbox", { name: "rooms, bookings" })).content[0];
  assert.match(text, /\/\*\* Shows one room\. \*\/\nrooms_show\(args: \{ id: number .*\}\): Room\n/);
  assert.equal(text.match(/^type Room = \{ id: number/gm).length, 1);
  assert.match(text, /@writes \*\/\nbookings_create\(/);
  assert.doesNotMatch(text, /check_in\(/);
  const code = `const rooms = await tools.rooms_index({ building: "A" });
    const days = await Promise.all(rooms.map((room) => tools.bookings_index({ room_id: room.id })));
    return rooms.filter((_, at) => days[at].length === 0).map((room) => room.name);`;
  assert.deepEqual(await client.data("run_read_only_script", { code }), { result: ["Baobab"] });
});

test("a mistake in the options throws", () => {
  assert.throws(() => sandbox({ timeOut: 1 }), /timeOut/);
  assert.throws(() => sandbox({ memoryBytes: 1 }), /memoryBytes/);
  assert.throws(() => mounted([Notes], { scripts: true }), /sandbox\(\)/);
  assert.throws(() => mounted([Notes], { scripts: sandbox(), toolProxy: false }), /toolProxy/);
});
