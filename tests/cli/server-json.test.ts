import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { run, tempDir } from "../support/processes.ts";
import { runCommand, runtime } from "../support/runtimes.ts";

const KEY = { description: "Your key.", isRequired: true, isSecret: true };

async function generate(t, env, before?: string) {
  const file = join(tempDir(t), "server.json");
  if (before) writeFileSync(file, before);
  const outcome = await run(runCommand(runtime, "tests/cli/stdio-main.ts", "--server-json", file), { env });
  return { ...outcome, text: () => readFileSync(file, "utf8") };
}

test("--server-json makes the entry of a remote server from the app alone", async (t) => {
  const { code, stderr, text } = await generate(t, { PUBLIC_URL: "https://api.example.com/v1/" });
  assert.equal(code, 0, stderr);
  assert.deepEqual(JSON.parse(text()), {
    $schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
    name: "com.example.api/my-notes",
    description: "Keeps notes.",
    version: "1.2.3",
    remotes: [{
      type: "streamable-http",
      url: "https://api.example.com/v1/mcp",
      headers: [{ name: "X-API-Key", ...KEY }],
    }],
  });
});

test("--server-json keeps what the file's author wrote, and brings versions and variables up to date", async (t) => {
  const npm = { registryType: "npm", identifier: "notes", version: "1.0.0", transport: { type: "stdio" } };
  const own = { name: "io.github.ada/notes", description: "Mine", websiteUrl: "https://example.com" };
  const { text } = await generate(t, {}, `\uFEFF${JSON.stringify({ ...own, version: "1.0.0", packages: [npm] })}\r\n`);
  const { $schema: _, ...entry } = JSON.parse(text());
  const environmentVariables = [{ name: "MCP_HEADER_X_API_KEY", ...KEY }];
  assert.deepEqual(entry, { ...own, version: "1.2.3", packages: [{ ...npm, version: "1.2.3", environmentVariables }] });
});

test("--server-json refuses what the registry would, and leaves the file alone", async (t) => {
  const mistakes = [
    [undefined, "{}", /give createApp a publicUrl/],
    ["http://example.com", "{}", /only HTTPS/],
    ["https://example.com", '{ "name": "notes" }', /"name" such as/],
    ["https://example.com", JSON.stringify({ description: "x".repeat(101) }), /1 to 100 characters/],
    ["https://example.com", '{ "remotes": 1 }', /lists of objects/],
  ];
  for (const [PUBLIC_URL, before, cause] of mistakes) {
    const { code, stderr, text } = await generate(t, { PUBLIC_URL }, before);
    assert.deepEqual([code, text()], [1, before]);
    assert.match(stderr, cause);
  }
});
