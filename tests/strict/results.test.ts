import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Base, Controller, Get } from "@oribi/oribi";
import { generateDescription } from "@oribi/oribi/describe";
import { mountMcp } from "@oribi/oribi/mcp";
import { serve } from "@oribi/oribi/serve";
import { mcpClient } from "@oribi/oribi/testing";
import { assert } from "../assert.ts";
import { tempDir } from "../support/processes.ts";
import { appOf } from "../support/requests.ts";
import { row, Users, Vague, writes } from "./fixtures/app.ts";

const source = appOf([Users, Vague], { strict: true });
const description = await generateDescription(source.app, { entry: new URL("./fixtures/app.ts", import.meta.url) });
const strict = (controllers = [Users], options = {}) => appOf(controllers, { strict: true, description, ...options });
const user = { id: 1, name: "Ada" };
const POST = { method: "POST" };

const SENT = {
  one: user,
  early: { users: [user], total: 1 },
  redacted: { user, redacted: true },
  banned: user,
  keyed: { byId: { a: user }, byTag: { u_1: user }, byRank: { 1: "Ada" } },
  refusing: user,
  nothing: {},
  page: { items: [user], next: null },
  tree: { owner: user, children: [{ owner: user, children: [] }] },
  record: { ada: user, nobody: null, ["__proto__"]: user },
  tuple: [1, user, user],
  events: [{ kind: "joined", user }, { kind: "audited", user, hash: "public" }],
  nested: { user: { role: "guest" } },
  natives: { at: "1970-01-01T00:00:00.000Z", big: "18446744073709551616", key: "AQID", link: "http://a.test/" },
  instances: { account: { name: "Ada" }, user, price: { amount: 1.5 } },
  open: { extra: { a: 1 }, options: { b: [2] }, bag: { c: { d: 3 } } },
};

for (const [name, sent] of Object.entries(SENT)) {
  test(`a strict result holds only what is declared, over HTTP and MCP: ${name}`, async () => {
    const { app, json } = strict();
    mountMcp(app);
    assert.deepEqual(await json(`/users/${name}`), sent);
    assert.deepEqual((await mcpClient(app).callTool(`users_${name}`, {})).structuredContent.body, sent);
    assert.equal(row.hash, "secret");
  });
}

test("every responder gets the filtered result", async () => {
  const texts = { "application/yaml": "id: 1\nname: Ada\n", "text/csv": "1,Ada" };
  for (const [accept, text] of Object.entries(texts)) {
    assert.equal(await (await strict().send("/users/one", { headers: { accept } })).text(), text);
  }
});

test("a reply and an error handler's result are held to their own types, and a response schema comes first", async () => {
  const answers = [
    ["/users/replies/200", 200, user],
    ["/users/replies/202", 202, { id: 1 }],
    ["/users/replies/409", 409, { name: "Ada" }],
    ["/users/schema/200", 200, { name: "Ada" }],
    ["/users/schema/409", 409, { id: 1 }],
    ["/users/taken", 409, { name: "Ada" }, POST],
  ];
  for (const [path, status, body, init] of answers) {
    const response = await strict().send(path, init);
    assert.deepEqual([path, response.status, await response.json()], [path, status, body]);
  }
});

test("a recursive union whose members all fit is filtered at every level", async () => {
  const text = JSON.stringify(await strict().json("/users/chain"));
  assert.equal(text.match(/left/g).length, 100);
  assert.doesNotMatch(text, /secret/);
});

test("a result of another shape than its type is a logged 500", async () => {
  for (const as of ["list", "text", "map", "reply", "inner"]) {
    const { problem, errors } = strict([Users], { development: true });
    assert.doesNotMatch(JSON.stringify(await problem(500, `/users/lie/${as}`)), /secret/);
    assert.match(errors().join(), /Cannot send the result of Users\.lie/);
  }
});

test("a Response, bytes and events are sent as they are", async () => {
  for (const as of ["response", "bytes", "events"]) {
    assert.match(await (await strict().send(`/users/content/${as}`)).text(), /as it is/);
  }
});

test("without its return types a route answers a logged 500 before it runs, and serve refuses to start", async (t) => {
  const { create: _, taken: __, ...others } = description.controllers.users.methods;
  const { create, taken } = description.controllers.users.methods;
  const withMethods = (methods) => ({ ...description, controllers: { users: { methods: { ...others, ...methods } } } });
  const faulty = [
    join(tempDir(t), "mcp.yml"),
    withMethods({ taken }),
    withMethods({ create }),
    withMethods({ create: { doc: "Its source was not found." }, taken }),
    { ...description, types: {} },
  ];
  for (const description of faulty) {
    const { app, problem, errors } = strict([Users], { description });
    mountMcp(app);
    await problem(500, "/users", POST);
    assert.match(errors().at(-1), /Cannot serve Users\.(create|taken) .* run gen-description/);
    assert.equal((await mcpClient(app).callTool("users_create", {})).structuredContent.status, 500);
    await assert.rejects(serve(app, { port: 0 }), /Cannot serve Users\..* run gen-description/);
  }
  assert.deepEqual(writes, []);
});

test("a type that says nothing, or that cannot be described, is refused before the action and its handlers", async () => {
  const reasons = {
    map: /Map</,
    unknown: /says nothing/,
    object: /says nothing/,
    inferred: /"any"/,
    dumped: /"any"/,
    narrowed: /any value/,
    status: /status/,
  };
  for (const [name, reason] of Object.entries(reasons)) {
    const { problem, errors } = strict([Vague]);
    await problem(500, `/vague/${name}`, POST);
    assert.match(errors().at(-1), reason);
  }
  assert.deepEqual(writes, []);
});

test("a request is synchronous once the description is there, and setDescription takes effect", async (t) => {
  const { app, json, problem } = strict([Users], { description: join(tempDir(t), "mcp.yml") });
  const loading = app.getDescription();
  app.setDescription(description);
  await loading;
  assert.ok(app.fetch(new Request("http://app.test/users/one")) instanceof Response);
  const User = { type: "object", properties: { id: { type: "number" } } };
  app.setDescription({ ...description, types: { ...description.types, User } });
  assert.deepEqual(await json("/users/one"), { id: 1 });
  app.setDescription();
  await problem(500, "/users/one");
});

test("a description from the first release filters results", async () => {
  @Base("/rooms")
  class Rooms extends Controller {
    @Get("/:id")
    show() {
      return row;
    }
  }
  const description = new URL("../released/c72196b/mcp.yml", import.meta.url);
  assert.deepEqual(await strict([Rooms], { description }).json("/rooms/1"), { name: "Ada" });
});

test("an app that is not strict sends the whole result, and reads no description for it", async () => {
  const { json, logged } = appOf([Users], { description: "nowhere.yml" });
  assert.deepEqual([await json("/users/one"), logged], [row, []]);
});

test("a strict app is not warned of what it leaves out", () => {
  assert.doesNotMatch(source.logged.join(), /The result holds/);
});

test("any other app is warned of each return that holds more than its type, with file and line", async () => {
  const { app, logged } = appOf([Users]);
  await generateDescription(app, { entry: new URL("./fixtures/app.ts", import.meta.url) });
  const lines = readFileSync(new URL("./fixtures/app.ts", import.meta.url), "utf8").split("\n");
  const found = logged.map(([warning]) => {
    const [, line, names] = /fixtures.app\.ts:(\d+): The result (?:holds|has) (.*), which/.exec(warning);
    assert.match(lines[line - 1], /return /);
    return `${lines.slice(0, line).findLast((text) => /^ {2}\w+\(/.test(text)).match(/\w+/)}: ${names}`;
  });
  assert.deepEqual(found, [
    'one: "hash"',
    'keyed: "byId.*.hash"',
    'page: "id", "name", "hash", "items.hash"',
    'tree: "owner.hash"',
    'record: "ada.hash"',
    'tuple: "hash"',
    'events: "user.hash", "hash"',
    'nested: "hash"',
    'natives: "row"',
    'instances: "user.name" only as a getter',
    'instances: the private field "account.hash", "user.hash"',
    'replies: "name", "hash"',
    'replies: "id", "hash"',
    'replies: "hash"',
    'schema: "name", "hash"',
    'create: "hash"',
    'taken: "id", "hash"',
  ]);
});
