import { test } from "node:test";
import { Base, Controller, Get } from "@oribi/oribi";
import { Mcp } from "@oribi/oribi/mcp";
import { auditLog } from "@oribi/oribi/telemetry";
import { assert } from "../assert.ts";
import { keyScheme, notesBehind } from "../auth/support.ts";
import { mounted } from "./support.ts";

const rateLimit = { limit: 3, per: 3_600_000 };
const REFUSAL = /^The limit is 3 tool calls per hour\. Try again in \d+ seconds\.$/;

test("rateLimit counts every kind of tool call against its caller, and tells the model when to try again", async () => {
  const records = [];
  const observers = [auditLog((record) => void records.push(record))];
  const { app, client } = mounted([notesBehind(keyScheme())], { rateLimit }, { observers });
  const reader = client.with({ headers: { "x-api-key": "reader-key" } });
  await reader.call("list_toolboxes");
  await reader.call("call_read_only", { name: "notes_nothing" });
  assert.equal((await reader.call("notes_me")).isError, false);

  const { isError, content } = await reader.call("call_read_only", { name: "notes_me" });
  assert.equal(isError, true);
  assert.match(content[0].text, REFUSAL);
  const { status, operation } = records.findLast(({ kind }) => kind === "tool");
  assert.deepEqual([status, operation], [429, "notes_me"]);

  assert.equal((await reader.tools()).length, 4);
  assert.equal((await client.with({ headers: { "x-api-key": "admin-key" } }).call("notes_me")).isError, false);
  const overHttp = await app.fetch(
    new Request("http://localhost/notes/me", { headers: { "x-api-key": "reader-key" } }),
  );
  assert.equal(overHttp.status, 200);
});

test("a controller's endpoint spends the same budget, and a refused route does not run", async () => {
  let runs = 0;
  @Base("/lamp")
  @Mcp({ endpoint: true })
  class Lamp extends Controller {
    @Get("/state")
    state() {
      return ++runs;
    }
  }
  const { client } = mounted([Lamp], { rateLimit });
  const lamp = client.with({ path: "/lamp/mcp" });
  await client.call("list_toolboxes");
  const results = await Promise.all([1, 2, 3, 4].map(() => lamp.call("state")));
  assert.deepEqual([results.filter(({ isError }) => isError).length, runs], [2, 2]);
});

test("a mistake in rateLimit throws at set-up", () => {
  for (const wrong of [{ limit: 3 }, { limit: 0, per: 1 }, { ...rateLimit, window: 5 }, 60, null]) {
    assert.throws(() => mounted([], { rateLimit: wrong }), /rateLimit of mountMcp/);
  }
});
