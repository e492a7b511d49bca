import { test } from "node:test";
import { Base, Before, contextKey, Controller, Get, group, HttpError, httpOnly, Post, t } from "@oribi/oribi";
import { Mcp, mountMcp, Prompt } from "@oribi/oribi/mcp";
import { cors } from "@oribi/oribi/middleware";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { mcpClient, testClient } from "@oribi/oribi/testing";
import { assert } from "../assert.ts";
import { appOf } from "../support/requests.ts";

@Base("/rooms")
class Rooms extends Controller {
  @Get("/")
  @Mcp({ resource: "rooms://all" })
  index() {
    return { at: this.action.path };
  }

  @Post("/:id", { params: { id: t.Integer() } })
  @Mcp({ name: "touch" })
  update({ id }) {
    return { id };
  }

  @Prompt()
  plan() {
    return "Plan a meeting";
  }
}

@Base("/desk")
@Mcp({ endpoint: true, name: "front" })
class Desk extends Controller {
  @Get("/")
  ring() {
    return "ding";
  }
}

const versions = (options = {}) => [
  group("/v1", [Rooms, Desk], { name: "v1", ...options }),
  group("/v2/", [Rooms], { name: "v2" }),
];
const bodyOf = async (result) => (await result).structuredContent.body;

test("one controller in two groups has two sets of routes, operations and tools", async () => {
  const { app, json, problem } = appOf(versions());
  const { endpointPaths } = mountMcp(app, { toolProxy: false });
  assert.deepEqual(await json("/v1/rooms"), { at: "/v1/rooms" });
  assert.deepEqual(await json("/v2/rooms"), { at: "/v2/rooms" });
  await problem(404, "/rooms");

  const { paths } = await generateOpenApi(app);
  assert.equal(paths["/v1/rooms"].get.operationId, "v1_rooms_index");
  assert.deepEqual(paths["/v2/rooms/{id}"].post.tags, ["v2_rooms"]);

  const mcp = mcpClient(app);
  const names = (await mcp.listTools()).map(({ name }) => name).sort();
  assert.deepEqual(names, ["v1_rooms_index", "v1_touch", "v2_rooms_index", "v2_touch"]);
  assert.deepEqual(await bodyOf(mcp.callTool("v2_rooms_index")), { at: "/v2/rooms" });
  assert.deepEqual((await mcp.request("prompts/list")).prompts.map(({ name }) => name), [
    "v1_rooms_plan",
    "v2_rooms_plan",
  ]);
  assert.deepEqual(JSON.parse((await mcp.readResource("rooms://all")).contents[0].text), { at: "/v1/rooms" });
  assert.deepEqual(endpointPaths, ["/v1/desk/mcp"]);
  assert.equal(await bodyOf(mcpClient(app, { path: "/v1/desk/mcp" }).callTool("ring")), "ding");
});

test("a group without a name adds only its prefix, and groups nest", async () => {
  const nested = group("/api", [group("v1", [Rooms], { name: "v1" }), group("/", [Desk])], { name: "api" });
  const { app } = appOf([nested, group("/old", [Rooms])]);
  assert.deepEqual(app.table.controllers.map(({ name, group, base }) => [name, group, base]), [
    ["api_v1_rooms", "api_v1", "/api/v1/rooms"],
    ["api_desk", "api", "/api/desk"],
    ["rooms", undefined, "/old/rooms"],
  ]);
  assert.deepEqual(await testClient(app).of(Rooms, { group: "api_v1" }).index(), { at: "/api/v1/rooms" });
  assert.deepEqual(await testClient(app).of(Rooms).index(), { at: "/old/rooms" });
  assert.equal(app.pathFor(Desk, "ring"), "/api/desk");
});

test("pathFor and the test client ask which group is meant", () => {
  const { app } = appOf(versions());
  assert.equal(app.pathFor(Rooms, "update", { id: 3 }, { group: "v2" }), "/v2/rooms/3");
  const unclear = /Cannot tell which Rooms is meant: give \{ group \} as "v1" or "v2"/;
  assert.throws(() => app.pathFor(Rooms, "index"), unclear);
  assert.throws(() => testClient(app).of(Rooms, { group: "v3" }), unclear);
  assert.throws(() => app.pathFor(Desk, "ring", {}, { group: "v2" }), /give \{ group \} as "v1"/);
});

test("a prefix can hold a param, which tools take as an argument", async () => {
  @Base("/notes")
  class Notes extends Controller {
    @Before({ params: { tenant: t.Integer() } })
    enter({ tenant }) {
      this.tenant = tenant;
    }

    @Get("/")
    index() {
      return [this.tenant];
    }
  }
  const { app, json } = appOf([group("/tenants/:tenant", [Notes])]);
  mountMcp(app);
  assert.deepEqual(await json(app.pathFor(Notes, "index", { tenant: 7 })), [7]);
  assert.deepEqual(await bodyOf(mcpClient(app).callTool("notes_index", { tenant: 8 })), [8]);
});

test("middleware runs from the app inwards, for the group's requests and tool calls alone", async () => {
  const seen = [];
  const mark = (name) => (_request, next, { action }) => (seen.push(action ? `${name} ${action.name}` : name), next());
  const inner = group("/v1", [Rooms], { name: "v1", middleware: [false, mark("inner"), httpOnly(mark("http"))] });
  const { app, send } = appOf([group("/", [inner], { middleware: [mark("outer")] }), Desk], {
    middleware: [mark("app")],
  });
  mountMcp(app);
  await send("/v1/rooms");
  assert.deepEqual(seen.splice(0), ["app", "outer index", "inner index", "http index"]);
  await mcpClient(app).callTool("v1_rooms_index");
  assert.deepEqual(seen.splice(0), ["app", "app", "outer index", "inner index"]);
  await send("/desk");
  await send("/v1/nothing");
  assert.deepEqual(seen, ["app", "app"]);
});

test("a group's guard holds for routes, tools, prompts, resources and its endpoint", async () => {
  const guard = () => {
    throw new HttpError(403, "Closed");
  };
  const { app, problem, json } = appOf(versions({ middleware: [guard] }));
  mountMcp(app);
  const mcp = mcpClient(app);
  await problem(403, "/v1/rooms");
  await problem(403, "/v1/rooms/");
  assert.equal((await mcp.callTool("v1_rooms_index")).structuredContent.status, 403);
  await assert.rejects(mcp.getPrompt("v1_rooms_plan"));
  await assert.rejects(mcp.readResource("rooms://all"));
  await assert.rejects(mcpClient(app, { path: "/v1/desk/mcp" }).listTools(), { status: 403 });
  assert.deepEqual(await json("/v2/rooms"), { at: "/v2/rooms" });
});

test("cors in a group answers the preflight requests of its routes, and of no others", async () => {
  const { send } = appOf(versions({ middleware: [cors({ origins: ["https://app.test"] })] }));
  const headers = { origin: "https://app.test", "access-control-request-method": "POST" };
  const allowed = await send("/v1/rooms/1", { method: "OPTIONS", headers });
  assert.deepEqual([allowed.status, allowed.headers.get("access-control-allow-origin")], [204, "https://app.test"]);
  const other = await send("/v2/rooms/1", { method: "OPTIONS", headers });
  assert.deepEqual([other.status, other.headers.get("access-control-allow-origin")], [405, null]);
  assert.equal((await send("/v1/rooms/1", { method: "DELETE" })).headers.get("allow"), "POST");
});

test("a group's middleware may change the path only within the route", async () => {
  const moving = (to) => (request, next) => next(new Request(new URL(to, request.url), request));
  const within = appOf(versions({ middleware: [moving("/v1/rooms/9")] }));
  const beyond = appOf(versions({ middleware: [moving("/v2/rooms/9")] }));
  for (const { app } of [within, beyond]) mountMcp(app);
  assert.deepEqual(await within.json("/v1/rooms/1", { method: "POST" }), { id: 9 });
  assert.deepEqual(await bodyOf(mcpClient(within.app).callTool("v1_touch", { id: 1 })), { id: 9 });
  await beyond.problem(403, "/v1/rooms/1", { method: "POST" });
  assert.equal((await mcpClient(beyond.app).callTool("v1_touch", { id: 1 })).structuredContent.status, 403);
});

test("mistakes in a group throw at set-up", () => {
  assert.throws(() => group([Rooms]), /give a path/);
  assert.throws(() => group("/v1", Rooms), /group "\/v1": give its controllers as a list/);
  assert.throws(() => group("/v1", [Rooms], { middlewares: [] }), /"middlewares" is not an option/);
  assert.throws(() => group("/v1", [Rooms], { middleware: [undefined] }), /middleware at index 0/);
  assert.throws(() => group("/v1", [Rooms], { name: "v 1" }), /letters, digits/);
  assert.throws(() => appOf([group("/v1", [undefined])]), /Cannot serve undefined/);
  assert.throws(() => appOf([group("/v1", [Rooms]), group("/v2", [Rooms])]), /give each of its groups a name/);
  assert.throws(() => appOf([group("/:id", [Rooms])]), /has "id" twice/);
});

test("a context key carries a value from middleware to filters and actions, for one request", async () => {
  const [tenant, visits, unset] = [contextKey("tenant"), contextKey(), contextKey("unset")];

  @Base("/keys")
  class Keys extends Controller {
    @Before()
    count() {
      visits.set(this, (visits.get(this) ?? 0) + 1);
    }

    @Get("/")
    async show() {
      await Promise.resolve();
      return [tenant.require(this), visits.get(this), unset.get(this) ?? null];
    }

    @Get("/unset")
    lacking() {
      return unset.require(this);
    }
  }
  const enter = (request, next, context) => (tenant.set(context, request.headers.get("x-tenant")), next());
  const { app, json, problem, errors } = appOf([Keys], { middleware: [httpOnly(enter)] });
  mountMcp(app);

  const answers = await Promise.all(["a", "b"].map((name) => json("/keys", { headers: { "x-tenant": name } })));
  assert.deepEqual(answers, [["a", 1, null], ["b", 1, null]]);
  const call = (id) => ({ jsonrpc: "2.0", id, method: "tools/call", params: { name: "keys_show" } });
  const headers = { "x-tenant": "c", accept: "application/json, text/event-stream" };
  const batch = await json("/mcp", { json: [call(1), call(2)], headers });
  assert.deepEqual(batch.map(({ result }) => JSON.parse(result.content[0].text).body), [["c", 1, null], [
    "c",
    1,
    null,
  ]]);

  await problem(500, "/keys/unset");
  assert.match(errors().at(-1), /context key "unset": nothing has set it/);
  assert.throws(() => tenant.get(new Request("http://app.test")), /give a controller, or the third argument/);
});
