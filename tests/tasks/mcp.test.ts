import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { sandbox } from "@oribi/oribi/mcp/scripts";
import { assert } from "../assert.ts";
import { officialClient } from "../mcp/stream-support.ts";
import { messagesOf } from "../mcp/support.ts";
import { forBothForms } from "../rate-limit/support.ts";
import { until } from "../support/processes.ts";
import { PATIENCE, serveReports, TASKS } from "./support.ts";

const inBoth = forBothForms();
const requestInit = { headers: { "x-api-key": "ada-old" } };
const reaching = (client, taskId, status) =>
  until(async () => [await client.request("tasks/get", { taskId })].find((task) => task.status === status), PATIENCE);

inBoth("a client with the extension gets a task whose result is the usual one, also by proxy", async (options, t) => {
  const { agent } = await serveReports(t, options, { mcp: { select: true } });
  const client = agent({ capabilities: TASKS });
  const args = { kind: "a", at: "2030-01-01T00:00:00Z", "X-Tenant": "acme", body: { text: "Hello" } };
  const usual = await agent().call("reports_create", args);
  assert.deepEqual(usual.structuredContent.body, {
    kind: "a",
    year: 2030,
    text: "Hello",
    by: "ada",
    tenant: "acme",
    key: null,
  });
  const { taskId, resultType } = await client.call("reports_create", args);
  const { result } = await reaching(client, taskId, "completed");
  assert.deepEqual([resultType, result.content, result.structuredContent], [
    "task",
    usual.content,
    usual.structuredContent,
  ]);

  const proxied = await client.call("call_tool", { name: "reports_create", arguments: args, select: ["by"] });
  assert.deepEqual((await reaching(client, proxied.taskId, "completed")).result.structuredContent.body, { by: "ada" });
  assert.equal((await client.data("reports_create", { kind: "a", body: {} })).status, 422);
  assert.equal((await agent({ capabilities: TASKS }, "bob-key").refusal("tasks/get", { taskId })).code, -32602);
  assert.equal((await agent({ capabilities: TASKS }, "ada-new").request("tasks/get", { taskId })).status, "completed");
});

inBoth("a listen stream tells of each state of the caller's own tasks", async (options, t) => {
  const { agent, gate } = await serveReports(t, options);
  const client = agent({ capabilities: TASKS });
  const { taskId } = await client.call("reports_gated");
  const foreign = (await agent({ capabilities: TASKS }, "bob-key").call("reports_gated")).taskId;
  const notifications = { taskIds: [taskId, foreign] };
  assert.equal((await agent().refusal("subscriptions/listen", { notifications })).code, -32021);
  const seen = [];
  for await (const { params } of messagesOf(await client.open("subscriptions/listen", { notifications }))) {
    seen.push(params);
    if (params.statusMessage === "1 of 2: Half") gate.resolve();
    if (params.status === "completed") break;
  }
  assert.deepEqual(seen[0].notifications, { taskIds: [taskId] });
  assert.equal(seen.at(-1).result.structuredContent.body, "done");
});

inBoth("a task asks in rounds, and holds no place while it waits", async (options, t) => {
  const { agent } = await serveReports(t, options, { background: { concurrency: 1 } });
  const client = agent({ capabilities: { ...TASKS, elicitation: {} } });
  const [{ taskId }, other] = [await client.call("reports_quiz"), await client.call("reports_quiz")];
  await reaching(client, other.taskId, "input_required");
  for (const key of ["first", "second"]) {
    assert.deepEqual(Object.keys((await reaching(client, taskId, "input_required")).inputRequests), [key]);
    const answer = (word) => ({ action: "accept", content: { word } });
    await client.request("tasks/update", { taskId, inputResponses: { second: answer("early"), [key]: answer(key) } });
  }
  assert.deepEqual((await reaching(client, taskId, "completed")).result.structuredContent.body, ["first", "second"]);

  const unable = agent({ capabilities: TASKS });
  assert.equal((await reaching(unable, (await unable.call("reports_quiz")).taskId, "failed")).error.code, -32021);
});

inBoth("the official clients wait, with progress and questions", async (options, t) => {
  const { server, gate } = await serveReports(t, options, { mcp: { sessions: true } });
  const answer = ({ params }) => ({ action: "accept", content: { word: params.message } });
  const modern = await officialClient(t, server.url, { elicitation: {} }, { requestInit });
  modern.setRequestHandler("elicitation/create", answer);
  const legacy = new Client({ name: "test", version: "1.0.0" }, { capabilities: { elicitation: {} } });
  legacy.setRequestHandler(ElicitRequestSchema, answer);
  await legacy.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }));
  t.after(() => legacy.close());

  const messages = [];
  const onprogress = ({ message }) => messages.push(message) === 2 && gate.resolve();
  const call = { name: "reports_gated" };
  const results = await Promise.all([
    modern.callTool(call, { onprogress }),
    legacy.callTool(call, undefined, { onprogress }),
  ]);
  assert.deepEqual([messages, results.map((it) => it.structuredContent.body)], [["Half", "Half"], ["done", "done"]]);
  for (const client of [modern, legacy]) {
    assert.deepEqual((await client.callTool({ name: "reports_quiz" })).structuredContent.body, ["First?", "Second?"]);
  }
});

test("a script waits for a background tool, and nobody waits for one that forbids it", async (t) => {
  const scripts = sandbox({ writes: true, timeout: PATIENCE });
  t.after(scripts.close);
  const code = 'return (await tools.reports_create({ kind: "a", body: { text: "b" } })).by';
  const { agent } = await serveReports(t, {}, { mcp: { scripts } });
  assert.deepEqual(await agent({ capabilities: TASKS }).data("run_script", { code }), { result: "ada" });

  const strict = await serveReports(t, {}, { mcp: { scripts }, background: { wait: false } });
  assert.match((await strict.agent().data("run_script", { code })).error, /call it directly/);
  assert.equal((await strict.agent().refusal("tools/call", { name: "reports_gated" })).code, -32021);
  assert.match((await strict.agent({ version: "2025-11-25" }).data("reports_gated")).body.detail, /tasks extension/);
  assert.deepEqual(strict.events, []);
});
