import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { run, tempDir } from "../support/processes.ts";
import { bunPath, denoPath, root, runCommand, runtime } from "../support/runtimes.ts";

const programs = join(root, "tests/telemetry/programs");

async function outputOf(command, options?: object) {
  const { code, stdout, stderr } = await run(command, options);
  assert.equal(code, 0, stderr);
  return stdout + stderr;
}

/** Bundles a program, and runs it where there are no packages. */
async function outputOfBundle(t, script, cwd) {
  const folder = tempDir(t);
  const bundle = join(folder, "bundle.js");
  const build = runtime === "bun"
    ? [bunPath, "build", "--target=bun", "--minify", "--outfile", bundle, script]
    : [denoPath, "bundle", "--minify", "--output", bundle, script];
  await outputOf(build, { cwd });
  // Without this folder, Bun would fetch what the bundle lacks.
  mkdirSync(join(folder, "node_modules"));
  return await outputOf(runCommand(runtime, bundle), { cwd: folder });
}

test("a bundled server traces its first request", async (t) => {
  assert.equal(await outputOfBundle(t, join(programs, "sdk-traced.ts"), root), "GET /rooms/:id\n");
});

test("without @opentelemetry/api, the audit log runs and bundles, and openTelemetry names the package", async (t) => {
  const project = tempDir(t);
  const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module", dependencies }));
  for (const path of ["src", "mod.ts"]) cpSync(join(root, path), join(project, path), { recursive: true });
  for (const name of Object.keys(dependencies)) {
    mkdirSync(dirname(join(project, "node_modules", name)), { recursive: true });
    symlinkSync(join(root, "node_modules", name), join(project, "node_modules", name));
  }
  writeFileSync(
    join(project, "main.ts"),
    `import { createApp } from "./mod.ts";
    import { auditLog, openTelemetry } from "./src/telemetry/mod.ts";
    const observers = [auditLog((record) => console.log(record.outcome))];
    await createApp({ name: "test", version: "1", controllers: [], observers }).fetch(new Request("http://app.test/"));
    await Promise.try(openTelemetry).catch((error) => console.log(error.message));`,
  );
  const wanted = 'refused\nCannot use openTelemetry: install the package "@opentelemetry/api"\n';
  assert.equal(await outputOf(runCommand(runtime, "main.ts"), { cwd: project }), wanted);
  // Deno's bundler wants every package that is named, and JSR installs this one.
  if (runtime === "bun") assert.equal(await outputOfBundle(t, "main.ts", project), wanted);
});

test("under OTEL_DENO, a request has one server span and one measurement, with its route", {
  skip: runtime !== "deno",
}, async () => {
  const traceId = "a1".repeat(16);
  const command = runCommand("deno", join(programs, "deno-traced.ts"), `00-${traceId}-${"c3".repeat(8)}-01`);
  const output = await outputOf(command, { env: { OTEL_DENO: "true", OTEL_EXPORTER_OTLP_PROTOCOL: "console" } });
  const spans = [...output.matchAll(/^SPAN (.+) \[(\w+)\/(\w+)\] (\w+) .*\n(?: +parent: (\w+)\n)?(?: +scope: (\S+))/gm)]
    .map(([, name, trace, id, kind, parent, scope]) => ({
      name,
      trace,
      id,
      kind,
      parent,
      scope: scope.split(/@\d/)[0],
    }))
    .filter(({ kind }) => kind !== "Client");
  const parentOf = ({ parent }) => spans.find(({ id }) => id === parent)?.name ?? "the client";
  assert.deepEqual(spans.map((span) => `${span.name} by ${span.scope}, under ${parentOf(span)}`).sort(), [
    "GET /rooms/:id by @oribi/oribi, under GET /rooms/nested",
    "GET /rooms/:id by deno, under the client",
    "GET /rooms/nested by deno, under the client",
    "POST /mcp by deno, under the client",
    "query by app, under GET /rooms/:id",
    "query by app, under GET /rooms/:id",
    "query by app, under tools/call rooms_show",
    "tools/call rooms_show by @oribi/oribi, under the client",
  ]);
  assert.equal(spans.find(({ name }) => name.startsWith("tools/call")).trace, traceId);

  const countIn = (name) =>
    output.split(/^(?=METRIC )/m).filter((block) => block.startsWith(`METRIC ${name} `))
      .flatMap((block) => [...block.matchAll(/ count=(\d+)/g)]).reduce((sum, [, count]) => sum + Number(count), 0);
  assert.deepEqual([countIn("http.server.request.duration"), countIn("mcp.server.operation.duration")], [4, 1]);
});
