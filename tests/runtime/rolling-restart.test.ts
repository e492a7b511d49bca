import { readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { startDaemon } from "../mcp/stream-support.ts";
import { rawClient } from "../mcp/support.ts";
import { freePort, startServer, tempDir, until } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { runtime } from "../support/runtimes.ts";

const DELAY = 2000;
const PATIENCE = 60_000;

/** nginx over kept connections, and with no retries, so that it hides no failure. Gives the way to change its servers. */
async function startNginx(context, ports) {
  const [folder, port] = [tempDir(context), await freePort()];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const configure = (ports) =>
    writeFileSync(
      join(folder, "nginx.conf"),
      `daemon off; pid nginx.pid; ${process.getuid() === 0 ? `user ${userInfo().username};` : ""} events {}
      http {
        access_log off; ${temporary.join(" ")}
        # A reload closes idle connections, which a client may be about to use. That race is nginx's own.
        keepalive_timeout 0;
        upstream app { ${ports.map((port) => `server 127.0.0.1:${port};`).join(" ")} keepalive 16; }
        server {
          listen 127.0.0.1:${port};
          location / {
            proxy_pass http://app;
            proxy_http_version 1.1;
            proxy_set_header Host $http_host;
            proxy_set_header Connection "";
            proxy_next_upstream off;
          }
        }
      }`,
    );
  configure(ports);
  const stop = await startDaemon(context, port, "nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"]);
  const master = await until(() => {
    try {
      return Number(readFileSync(join(folder, "nginx.pid"), "utf8"));
    } catch {
      return 0;
    }
  });
  const use = (ports) => (configure(ports), process.kill(master, "SIGHUP"));
  return { url: `http://127.0.0.1:${port}`, use, stop };
}

function readiness(port) {
  return fetch(`http://127.0.0.1:${port}/health/ready`).then(async (it) => (await it.json()).status, () => "gone");
}

/** Keeps GETs, POSTs and tool calls under way. Some take long, so that each shutdown finds requests running. */
function load(url) {
  const mcp = rawClient(url);
  const jsonOf = (response) => response.ok ? response.json() : Promise.reject(new Error(`Status ${response.status}`));
  const headers = { "content-type": "application/json" };
  const kinds = {
    get: ({ id }) => fetch(`${url}/echo?id=${id}`).then(jsonOf),
    post: (body) => fetch(`${url}/echo`, { method: "POST", headers, body: JSON.stringify(body) }).then(jsonOf),
    tool: async (body) => (await mcp.data("echo_create", { body })).body,
  };
  const state = { lost: [], writes: [], seen: new Set(), sent: 0 };
  let isRunning = true;
  const client = async (kind, wait) => {
    while (isRunning) {
      const id = state.sent++;
      if (kind !== "get") state.writes.push(id);
      try {
        const answer = await kinds[kind]({ id, wait });
        assert.equal(answer.id, id);
        state.seen.add(`${kind} ${answer.pid}`);
      } catch (error) {
        state.lost.push(`${kind}: ${error.message}`);
      }
    }
  };
  const clients = Object.keys(kinds).flatMap((kind) => [0, 0, 20, DELAY + 300].map((wait) => client(kind, wait)));
  return {
    state,
    reaches: ({ child }) =>
      until(() => Object.keys(kinds).every((it) => state.seen.has(`${it} ${child.pid}`)), PATIENCE),
    stop: () => (isRunning = false, Promise.all(clients)),
  };
}

test("two instances behind nginx restart in turn under load, and lose no request", needs("nginx"), async (context) => {
  const start = async (port) => {
    const env = { PORT: String(port), DELAY: String(DELAY) };
    const server = await startServer(runtime, "tests/runtime/rolling-main.ts", { env });
    context.after(server.stop);
    await until(async () => await readiness(new URL(server.url).port) === "ready", PATIENCE);
    return server;
  };
  const servers = await Promise.all([start(0), start(0)]);
  const ports = servers.map(({ url }) => new URL(url).port);
  const nginx = await startNginx(context, ports);
  const traffic = load(nginx.url);
  try {
    await Promise.all(servers.map(traffic.reaches));
    for (const [at, port] of ports.entries()) {
      const exited = servers[at].stop();
      // As a balancer does, nginx moves on only when readiness says so.
      await until(async () => await readiness(port) !== "ready");
      nginx.use([ports[1 - at]]);
      assert.equal(await exited, 0);
      servers.push(await start(port));
      nginx.use(ports);
      await traffic.reaches(servers.at(-1));
    }
  } finally {
    await traffic.stop();
  }
  await Promise.all([nginx.stop(), ...servers.map((server) => server.stop())]);

  const { lost, writes, sent } = traffic.state;
  assert.deepEqual(lost.slice(0, 5), [], `${lost.length} of ${sent} were lost`);
  const ran = servers.flatMap((server) => server.output().match(/(?<=^ran )\d+/gm)).map(Number);
  assert.deepEqual(ran.sort((one, other) => one - other), writes);
  context.diagnostic(`${sent} requests`);
});
