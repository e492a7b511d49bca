import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { freePort, startCommand, tempDir } from "../support/processes.ts";
import { bunPath, root } from "../support/runtimes.ts";
import { mcp, succeed } from "./support.ts";

/** The oldest Node that has the built-ins that the core uses. */
const NODE = "node@25";

const NODE_SERVER = `import { createServer } from "node:http";
import app from "./app.mjs";

const server = createServer(async (incoming, outgoing) => {
  const { method, headers, url } = incoming;
  const body = Buffer.concat(await Array.fromAsync(incoming));
  const response = await app.fetch(new Request("http://" + headers.host + url, { method, headers, body }));
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.bytes());
}).listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + server.address().port));
`;

const workerConfig = (port, date) =>
  `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "app", worker = (modules = [(name = "app.mjs", esModule = embed "app.mjs")], compatibilityDate = "${date}")),
    (name = "internet", network = (allow = [])),
  ],
  sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "app")],
);
`;

async function bundled(context) {
  const folder = tempDir(context);
  const flags = ["--target=node", `--outfile=${join(folder, "app.mjs")}`];
  await succeed([bunPath, "build", "tests/package/portable/app.ts", ...flags], root);
  return folder;
}

async function checkAnswers(url) {
  const room = { name: "Oak", host: "192.0.2.1", key: "AQI=" };
  const post = async (body) => {
    const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(`${url}/rooms/7`, init);
    return [response.status, await response.json()];
  };
  assert.deepEqual(await post(room), [200, ["number", "Oak", "1,2"]]);
  const [status, { issues }] = await post({ ...room, name: "", host: "none" });
  assert.deepEqual([status, issues.map(({ name }) => name)], [400, ["name", "host"]]);

  const call = (body) => mcp(url, "tools/call", { name: "rooms_update", arguments: { id: 7, body } });
  assert.deepEqual((await call(room)).structuredContent, { status: 200, body: ["number", "Oak", "1,2"] });
  assert.equal((await call({ ...room, name: "" })).structuredContent.status, 400);
  const { structuredContent } = await mcp(url, "tools/call", { name: "open_toolbox", arguments: { name: "rooms" } });
  assert.deepEqual(structuredContent.tools[0].inputSchema.required, ["id", "body"]);
}

test("a bundled app answers a validated route and a tool call on Node, without code generation", async (context) => {
  const folder = await bundled(context);
  writeFileSync(join(folder, "server.mjs"), NODE_SERVER);
  const printed = await succeed(["npx", "-y", NODE, "-p", "'at ' + process.execPath"], folder);
  const node = /^at (.+)/m.exec(printed)[1];
  const server = await startCommand([node, "--disallow-code-generation-from-strings", "server.mjs"], { cwd: folder });
  try {
    await checkAnswers(server.url);
  } finally {
    await server.stop();
  }
});

test("a bundled app answers a validated route and a tool call on workerd", async (context) => {
  const { default: workerd, compatibilityDate } = createRequire(import.meta.url)("workerd");
  const [folder, port] = [await bundled(context), await freePort()];
  writeFileSync(join(folder, "config.capnp"), workerConfig(port, compatibilityDate));
  const url = `http://127.0.0.1:${port}`;
  // It reports on the control descriptor once it is listening.
  const ready = (output) => output.includes('"listen"') && url;
  const server = await startCommand([workerd, "serve", "config.capnp", "--control-fd=1"], { cwd: folder, ready });
  try {
    await checkAnswers(url);
  } finally {
    await server.stop();
  }
});
