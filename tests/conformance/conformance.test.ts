import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { assert } from "../assert.ts";
import { run, startServer, tempDir } from "../support/processes.ts";
import { root, runCommand, runtime } from "../support/runtimes.ts";

const SUITE = join(root, "node_modules/@modelcontextprotocol/conformance");

/** Runs the scenarios that a protocol version requires, against the app on this runtime. */
async function runSuite(t, version) {
  const server = await startServer(runtime, "tests/conformance/server.ts");
  t.after(server.stop);
  const results = tempDir(t);
  const options = ["--url", `${server.url}/mcp`, "--requirements", version, "--output-dir", results];
  const { code, stdout, stderr } = await run(runCommand(runtime, join(SUITE, "dist/index.js"), "server", ...options));
  assert.doesNotMatch(server.output(), /Unhandled error(?! in Jobs\.crashing)/);

  const checks = new Map(
    readdirSync(results).map((folder) => [
      /^server-(.*)-\d{4}-\d\d-\d\dT/.exec(folder)[1],
      JSON.parse(readFileSync(join(results, folder, "checks.json"), "utf8")),
    ]),
  );
  const scored = parse(readFileSync(join(SUITE, `requirements/${version}.yaml`), "utf8")).server;
  assert.deepEqual(scored.filter((name) => !checks.get(name)?.length), [], stdout + stderr);
  /** Those of the scenarios that have checks of this status, with what the checks said. */
  const having = (status, names = scored) =>
    Object.fromEntries(names.flatMap((name) => {
      const found = checks.get(name).filter((check) => check.status === status);
      return found.length > 0 ? [[name, found.map((check) => check.errorMessage ?? check.id).join("; ")]] : [];
    }));
  return { code, scored, having, ofTasks: [...checks.keys()].filter((name) => name.startsWith("tasks-")) };
}

test("the conformance suite of 2026-07-28 passes 37 of 37 scored scenarios, and all 10 of tasks", async (t) => {
  const { code, scored, having, ofTasks } = await runSuite(t, "2026-07-28");
  assert.deepEqual([having("FAILURE"), having("WARNING")], [{}, {}]);
  assert.deepEqual([Object.keys(having("SUCCESS")).length, scored.length, code], [37, 37, 0]);

  const unscored = ["http-header-validation", "http-custom-header-server-validation"];
  assert.deepEqual(having("FAILURE", unscored), {});

  assert.deepEqual([ofTasks.length, having("FAILURE", ofTasks), having("WARNING", ofTasks)], [10, {}, {}]);
  // The suite skips this one's only check on every server. Notifications are tested in tests/tasks.
  assert.deepEqual(ofTasks.filter((name) => !having("SUCCESS", ofTasks)[name]), ["tasks-status-notifications"]);
});

test("the conformance suite of 2025-11-25 passes 30 of 30", async (t) => {
  const { code, scored, having } = await runSuite(t, "2025-11-25");
  assert.deepEqual([having("FAILURE"), having("WARNING")], [{}, {}]);
  assert.deepEqual([Object.keys(having("SUCCESS")).length, scored.length, code], [30, 30, 0]);
});
