import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { assert } from "../assert.ts";
import { startRedis } from "../mcp/stream-support.ts";
import { run, startCommand, until } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { appOf } from "../support/requests.ts";
import { root, runCommand, runtime } from "../support/runtimes.ts";
import { listen } from "../support/serving.ts";
import { readPage, tokensOf } from "./pages.ts";

const PUBLIC_URL = "https://notes.example.com";

function saveFiles(t) {
  // Inside the checkout, where the package's name resolves.
  mkdirSync(join(root, ".tmp"), { recursive: true });
  const folder = mkdtempSync(join(root, ".tmp/production-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const { info, content } of tokensOf(readPage("docs/production.md"))) {
    if (info.startsWith("ts")) writeFileSync(join(folder, /file=(\S+)/.exec(info)[1]), content);
  }
  return folder;
}

async function startIssuer(t) {
  const { privateKey, publicKey } = await generateKeyPair("ES256");
  const { app } = appOf([]);
  app.handle("GET", "/.well-known/openid-configuration", () => Response.json({ issuer, jwks_uri: `${issuer}/keys` }));
  app.handle("GET", "/keys", async () => Response.json({ keys: [await exportJWK(publicKey)] }));
  const issuer = await listen(t, app);
  const sign = (sub, scope) =>
    new SignJWT({ iss: issuer, aud: `${PUBLIC_URL}/mcp`, sub, scope }).setProtectedHeader({ alg: "ES256" })
      .setExpirationTime("1h").sign(privateKey);
  return { issuer, sign };
}

test("the production page's app builds, and two of it do what the page says", needs("redis-server"), async (t) => {
  const cwd = saveFiles(t);
  const { issuer, sign } = await startIssuer(t);
  const settings = { PUBLIC_URL, ISSUER: issuer };
  const built = await run(runCommand(runtime, "main.ts", "--mcp", "--check"), { cwd, env: settings });
  assert.equal(built.code, 0, built.stdout + built.stderr);

  const env = { ...settings, REDIS_URL: (await startRedis(t)).url };
  const readiness = async ({ url }) => (await (await fetch(`${url}/health/ready`)).json()).status;
  const [one, other] = await Promise.all([1, 2].map(async () => {
    const server = await startCommand(runCommand(runtime, "main.ts"), { cwd, env });
    t.after(() => server.child.kill("SIGKILL"));
    await until(async () => await readiness(server) === "ready");
    return server;
  }));

  const post = async (url, token, json) => {
    const headers = { "content-type": "application/json", ...token && { authorization: `Bearer ${token}` } };
    const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(json) });
    return { status: response.status, headers: response.headers, text: await response.text() };
  };
  const write = (token) => post(`${one.url}/v1/notes`, token, { text: "By HTTP" });
  const params = { name: "notes_create", arguments: { body: { text: "By a tool" } } };
  const call = (token) => post(`${other.url}/mcp`, token, { jsonrpc: "2.0", id: 1, method: "tools/call", params });

  assert.equal((await write()).status, 401);
  assert.match((await call()).headers.get("www-authenticate"), /resource_metadata="https:\/\/notes\.example\.com\//);
  assert.equal((await write(await sign("reader", ""))).status, 403);

  const token = await sign("ada", "notes:write");
  for (let pair = 0; pair < 5; pair++) {
    assert.equal((await write(token)).status, 204);
    assert.equal(JSON.parse((await call(token)).text).result.isError, false);
  }
  const refused = await write(token);
  assert.deepEqual([refused.status, refused.headers.get("x-content-type-options")], [429, "nosniff"]);
  const listed = await fetch(`${other.url}/v1/notes`, { headers: { authorization: `Bearer ${token}` } });
  assert.equal((await listed.json()).length, 10);

  const exited = one.stop();
  await until(async () => await readiness(one) === "closing");
  assert.equal(await exited, 0);
  const statuses = one.output().match(/^\{.*/gm).map((line) => JSON.parse(line).status);
  assert.deepEqual(statuses, [401, 403, 204, 204, 204, 204, 204, 429]);
});
