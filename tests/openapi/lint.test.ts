import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createRoomsApp } from "../../examples/rooms/app.ts";
import { assert } from "../assert.ts";
import { run, tempDir } from "../support/processes.ts";
import { denoPath, root } from "../support/runtimes.ts";

test("the example's document passes Redocly's recommended rules", async (context) => {
  const app = createRoomsApp({ apiKey: "key", secret: "s".repeat(40) });
  const cwd = tempDir(context);
  writeFileSync(
    join(cwd, "openapi.json"),
    await (await app.fetch(new Request("http://localhost/openapi.json"))).text(),
  );

  // Its telemetry and its look for updates are off, and Deno would refuse them the network and other programs.
  const env = { REDOCLY_TELEMETRY: "off", REDOCLY_SUPPRESS_UPDATE_NOTICE: "true" };
  const redocly = [
    denoPath,
    "run",
    "-A",
    "--deny-net",
    "--deny-run",
    "--no-config",
    join(root, "node_modules/@redocly/cli/bin/cli.js"),
  ];
  const lint = ["lint", "openapi.json", "--extends=recommended", "--format=json"];
  const { code, stdout, stderr } = await run([...redocly, ...lint], { cwd, env });
  assert.ok(stdout, stderr);
  const problems = JSON.parse(stdout).problems.map(({ ruleId, location }) => `${ruleId} ${location[0].pointer}`);
  assert.deepEqual([code, problems], [0, []]);
});
