// c72196b/ holds a program written against that release, the mcp.yml that the release wrote for it, and a session
// cookie that it sealed for 100 years. They are frozen: if a test here fails, fix src/ and leave them as they are.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { mcp, succeed } from "../package/support.ts";
import { startServer, tempDir } from "../support/processes.ts";
import { denoPath, root, runCommand, runtime } from "../support/runtimes.ts";
import sealed from "./c72196b/session.json" with { type: "json" };

const MAIN = "tests/released/c72196b/main.ts";
const KEY = { "x-api-key": "a key" };
const PLANNING = { id: 1, title: "Planning", seats: 4, by: "Ada" };

async function start(t) {
  const { url, stop, output } = await startServer(runtime, MAIN);
  t.after(stop);
  const get = (path, headers = {}) => fetch(url + path, { headers, redirect: "manual" });
  const post = (path, body, headers = {}) =>
    fetch(url + path, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
  return { url, output, get, post };
}

const answer = async (response) => [response.status, await response.json()];

if (runtime === "deno") {
  test("the released program passes the type check", () => succeed([denoPath, "check", MAIN], root).then(() => {}));
}

test("the released program's params, body, filters, rescue and middleware work", async (t) => {
  const { get, post } = await start(t);
  const created = await post("/bookings", { title: "Review" }, { ...KEY, origin: "https://app.example.com" });
  const review = { id: 2, title: "Review", seats: 2, by: "a program" };
  assert.deepEqual(await answer(created), [201, review]);
  assert.deepEqual(
    ["x-filters", "x-total-count", "x-served-by", "access-control-allow-origin"].map((name) =>
      created.headers.get(name)
    ),
    ["around", "2", "released", "https://app.example.com"],
  );
  assert.ok(created.headers.get("x-request-id"));

  assert.deepEqual(await answer(await get("/bookings?limit=1")), [200, [PLANNING]]);
  assert.deepEqual(await answer(await get("/bookings?ids=2,3")), [200, [review]]);
  assert.deepEqual(await answer(await get("/bookings/9", KEY)), [404, { error: "There is no booking 9" }]);
  assert.equal((await answer(await get("/bookings/1")))[0], 401);
  assert.equal((await answer(await get("/bookings?limit=0")))[0], 400);
  const [status, { issues }] = await answer(await post("/bookings", { title: "" }, KEY));
  assert.deepEqual([status, issues.map(({ name }) => name)], [400, ["title"]]);

  assert.deepEqual(await answer(await get("/rooms/planned")), [202, "planned is not built yet"]);
  assert.equal((await get("/rooms/moved")).headers.get("location"), "/rooms/acacia");
  assert.equal(await (await get("/rooms/a/photo")).text(), "<svg/>");
  assert.equal(await (await get("/rooms/a/live")).text(), "data: free\n\n");
});

test("the released cookie opens, as does one that the program seals today", async (t) => {
  const { get, post } = await start(t);
  const fresh = (await post("/session", { user: sealed.session.user })).headers.getSetCookie()[0].split(";")[0];
  for (const cookie of [sealed.cookie, fresh]) {
    assert.deepEqual(await answer(await get("/session", { cookie })), [200, sealed.session]);
    assert.deepEqual(await answer(await get("/bookings/1", { cookie })), [200, PLANNING]);
  }
});

test("OpenAPI and MCP are served from the released mcp.yml", async (t) => {
  const { url, output, get } = await start(t);
  const { paths, components } = await (await get("/openapi.json")).json();
  assert.equal(paths["/bookings"].post.summary, "Books a room.");
  assert.equal(paths["/bookings/{id}"].get.responses[404].description, "There is no such booking.");
  assert.equal(components.schemas.Booking.properties.by.description, "Who booked it.");

  const { tools } = await mcp(url, "tools/list");
  assert.match(tools.find(({ name }) => name === "bookings_show").description, /^Shows one booking\./);
  const call = (name, args, headers = {}) => mcp(url, "tools/call", { name, arguments: args }, headers);
  assert.match((await call("open_toolbox", { name: "bookings" })).content[0].text, /The most to list/);
  assert.deepEqual((await call("bookings_show", { id: 1 }, KEY)).structuredContent.body, PLANNING);
  assert.equal((await call("bookings_show", { id: 9 }, KEY)).isError, true);
  const { messages } = await mcp(url, "prompts/get", { name: "bookings_summarise" }, KEY);
  assert.equal(messages[0].content.text, "Summarise today's bookings");
  assert.doesNotMatch(output(), /gen-description/);
});

test("the released program's command line works, and reads its source", async (t) => {
  const cli = (...args) => succeed(runCommand(runtime, MAIN, ...args), root);
  assert.equal(await cli("--version"), "released 1.0.0\n");
  assert.match(await cli("--routes"), /^POST +\/bookings +Bookings\.create$/m);
  const file = join(tempDir(t), "mcp.yml");
  await cli("--mcp", file);
  assert.match(readFileSync(file, "utf8"), /kind: redirect[^]*kind: events[^]*doc: Books a room\./);
});
