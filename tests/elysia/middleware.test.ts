import { test } from "node:test";
import { fromElysia } from "@oribi/oribi/elysia";
import { mountMcp } from "@oribi/oribi/mcp";
import { mcpClient } from "@oribi/oribi/testing";
import { Elysia, t } from "elysia";
import { assert } from "../assert.ts";

function callWith(change) {
  const elysia = new Elysia().post(
    "/tenants/:tenant",
    ({ params, query, body }) => ({ ...params, ...query, ...body }),
    {
      query: t.Object({ site: t.String() }, { additionalProperties: true }),
      body: t.Object({ role: t.String() }),
      detail: { operationId: "join" },
    },
  );
  const app = fromElysia(elysia, { middleware: [(request, next, { call }) => next(call ? change(request) : request)] });
  mountMcp(app);
  return mcpClient(app).callTool("tenants_join", { tenant: "other", site: "north", body: { role: "admin" } });
}

test("a call follows what middleware changes in its path, query and body", async () => {
  const confine = ({ url, method, headers }) =>
    new Request(url.replace("other?site=north", "own?site=south&by=proxy"), {
      method,
      headers,
      body: '{"role":"guest"}',
    });
  const { body } = (await callWith(confine)).structuredContent;
  assert.deepEqual(body, { tenant: "own", site: "south", by: "proxy", role: "guest" });
});

test("a call fails if middleware sends it elsewhere", async () => {
  const result = await callWith((request) => new Request("http://localhost/elsewhere", request));
  assert.deepEqual([result.isError, result.structuredContent.status], [true, 403]);
});
