import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createApp, group } from "@oribi/oribi";
import { fromOpenApi } from "@oribi/oribi/gateway";
import { mountMcp } from "@oribi/oribi/mcp";
import { sandbox } from "@oribi/oribi/mcp/scripts";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { Hono } from "hono";
import { createRoomsApp } from "../../examples/rooms/app.ts";
import { assert } from "../assert.ts";
import { rawClient } from "../mcp/support.ts";
import { run, startCommand, tempDir } from "../support/processes.ts";
import { entryPath, root, runCommand, runtime } from "../support/runtimes.ts";
import { listen, recordingLogger } from "../support/serving.ts";
import { documentOf, json, only, text } from "./support.ts";

const example = () => createRoomsApp({ apiKey: "the-example-key", secret: "s".repeat(40), development: true });

test("the example, exported and imported, gives the same results for the same calls", async () => {
  const [native, behind, logger] = [example(), example(), recordingLogger()];
  const headers = { "x-api-key": "the-example-key" };
  const options = { baseUrl: "http://localhost", fetch: behind.fetch, headers, logger };
  const controllers = await fromOpenApi(await generateOpenApi(behind), options);
  const gateway = createApp({ name: "gateway", version: "1", strict: true, controllers });
  mountMcp(gateway);
  assert.deepEqual(logger.lines.warn, []);
  const room = { name: "Zoë's & co", building: "HQ", capacity: 4 };
  const statuses = [];
  for (
    const [name, args] of [
      ["rooms_index", {}],
      ["rooms_index", { seats: 6, equipment: ["lights", "display"] }],
      ["rooms_show", { id: 1 }],
      ["rooms_show", { id: 999 }],
      ["rooms_create", { body: room }],
      ["rooms_update", { id: 2, body: { capacity: 9 } }],
      ["rooms_index", {}],
    ]
  ) {
    const [one, other] = await Promise.all(
      [rawClient(native, { headers }), rawClient(gateway)].map((it) => it.data("call_tool", { name, arguments: args })),
    );
    assert.deepEqual([other.status, other.body], [one.status, one.body], name);
    statuses.push(other.status);
  }
  assert.deepEqual(statuses, [200, 200, 200, 404, 201, 200, 200]);
});

test("one script joins two Hono apps that have no port, each with its own type of one name", async (t) => {
  const service = (name, properties, rows) => {
    const responses = { 200: json({ type: "array", items: { $ref: "#/components/schemas/Row" } }) };
    const paths = { "/rows": { get: { tags: ["rows"], operationId: "list", responses } } };
    const document = documentOf(paths, { components: { schemas: { Row: { properties } } } });
    const hono = new Hono().get("/doc", (c) => c.json(document)).get("/rows", (c) => c.json(rows));
    return fromOpenApi("http://localhost/doc", { fetch: hono.fetch }).then((all) => group(`/${name}`, all, { name }));
  };
  const controllers = [
    await service("hr", { name: text }, [{ name: "a" }, { name: "b" }]),
    await service("pay", { to: text }, [{ to: "b" }]),
  ];
  const logger = recordingLogger();
  const app = createApp({ name: "both", version: "1", strict: true, controllers, logger });
  mountMcp(app, { scripts: sandbox() });
  const client = rawClient(await listen(t, app));
  const opened = JSON.stringify(
    await client.call("open_toolbox", { name: ["hr_rows", "pay_rows"] }),
  );
  assert.match(opened, /name\?: string[^]*to\?: string/);
  const code = `const paid = (await tools.pay_rows_list()).map((row) => row.to);
    return (await tools.hr_rows_list()).filter((row) => !paid.includes(row.name));`;
  assert.match((await client.call("run_read_only_script", { code })).content[0].text, /\[\{"name":"a"\}\]/);
  assert.deepEqual(logger.lines.warn, []);
});

test("the command serves a document over HTTP on loopback, and over stdio", async (t) => {
  const service = createApp({ name: "s", version: "1", controllers: [] });
  service.handle("GET", "/who", (request) => Response.json(request.headers.get("x-user")));
  const file = join(tempDir(t), "api.json");
  writeFileSync(file, JSON.stringify(only("get", "/who")));
  const flags = ["--base-url", await listen(t, service), "--header", "X-User=WHO"];
  const [command, ...args] = runCommand(runtime, entryPath("./gateway"), file, ...flags);

  const server = await startCommand([command, ...args], { env: { WHO: "ann" } });
  t.after(() => server.stop());
  assert.equal((await rawClient(server.url).data("call_read_only", { name: "it_run" })).body, "ann");

  const client = new Client({ name: "test", version: "1" });
  const env = { ...process.env, WHO: "bob" };
  await client.connect(new StdioClientTransport({ command, args: [...args, "--stdio"], env, cwd: root }));
  t.after(() => client.close());
  const result = await client.callTool({
    name: "run_read_only_script",
    arguments: { code: "return await tools.it_run()" },
  });
  assert.match(result.content[0].text, /bob/);

  const unset = await run([command, ...args]);
  assert.deepEqual([unset.code, unset.stderr.split(":")[0]], [1, "Cannot use --header"]);
});
