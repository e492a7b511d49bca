import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { auditLog } from "@oribi/oribi/telemetry";
import { assert } from "../assert.ts";
import { rawClient } from "../mcp/support.ts";
import { succeed } from "../package/support.ts";
import { startCommand } from "../support/processes.ts";
import { root, runCommand, runtime } from "../support/runtimes.ts";
import { gatewayTo, json, only } from "./support.ts";

const pet = { 200: json({ $ref: "#/components/schemas/Room" }) };
const document = only("get", "/pet", { summary: "Shows the pet.", responses: pet }, {
  components: { schemas: { Room: { properties: { legs: { type: "integer" } } } } },
});

const MAIN = `import { Base, Controller, createApp, Get, group } from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";
import { fromOpenApi } from "@oribi/oribi/gateway";
import { mountMcp } from "@oribi/oribi/mcp";

interface Room {
  name: string;
}

/** Meeting rooms. */
@Base("/rooms")
class Rooms extends Controller {
  /** Shows the room. */
  @Get("/")
  show(): Room {
    const row = { name: "Acacia", code: 1234 };
    return row;
  }
}

const pets = await fromOpenApi(${JSON.stringify(document)}, { fetch: () => Response.json({ legs: 4 }) });
const app = createApp({ name: "both", version: "1", strict: true, controllers: [Rooms, group("/pets", pets, { name: "pets" })] });
mountMcp(app);
await runCli(app);
`;

test("an app with its own controllers and imported ones is described, checked and served", async (t) => {
  // Inside the package, so that its name resolves to the source.
  const cwd = mkdtempSync(join(root, "tests/gateway/.app-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, ".gitignore"), "*\n");
  writeFileSync(join(cwd, "main.ts"), MAIN);
  assert.match(await succeed(runCommand(runtime, "main.ts", "--mcp", "--check"), cwd), /pets_it[^]*No problems/);
  assert.doesNotMatch(readFileSync(join(cwd, "mcp.yml"), "utf8"), /pet|legs/);
  const { url, stop } = await startCommand(runCommand(runtime, "main.ts"), { cwd });
  try {
    const bodyOf = async (name) => (await rawClient(url).data("call_read_only", { name })).body;
    assert.deepEqual([await bodyOf("rooms_show"), await bodyOf("pets_it_run")], [{ name: "Acacia" }, { legs: 4 }]);
  } finally {
    await stop();
  }
});

test("a call of an imported operation is audited, without the service's key", async () => {
  const records = [];
  const audit = auditLog((record) => void records.push(record));
  const { sent } = await gatewayTo(document, {
    headers: { "x-key": "the-service-key" },
    appOptions: { observers: [audit] },
  });
  await sent({});
  await audit.flush();
  assert.match(JSON.stringify(records), /it_run/);
  assert.doesNotMatch(JSON.stringify(records), /the-service-key/);
});
