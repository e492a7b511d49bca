import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { createApp, group } from "@oribi/oribi";
import { fromOpenApi } from "@oribi/oribi/gateway";
import { mountMcp } from "@oribi/oribi/mcp";
import { sandbox } from "@oribi/oribi/mcp/scripts";
import { assert } from "../assert.ts";
import { connect } from "../elysia/support.ts";
import { freePort, run, startCommand, tempDir, until } from "../support/processes.ts";
import { findProgram, needs } from "../support/programs.ts";
import { listen, recordingLogger } from "../support/serving.ts";

async function startGitea(t) {
  const stops = [];
  t.after(() => Promise.all(stops.map((stop) => stop())));
  const [folder, port] = [tempDir(t), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const config = join(folder, "app.ini");
  writeFileSync(
    config,
    [
      `RUN_USER = ${userInfo().username}`,
      "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true",
      `[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${port}\nROOT_URL = ${url}/\nDISABLE_SSH = true\nOFFLINE_MODE = true`,
      "[database]\nDB_TYPE = sqlite3",
      "[security]\nINSTALL_LOCK = true",
      "[cron.update_checker]\nENABLED = false",
    ].join("\n"),
  );
  const gitea = [findProgram("gitea"), "--work-path", folder, "--config", config];
  const admin = async (...args) => {
    const { code, stdout, stderr } = await run([...gitea, ...args]);
    assert.equal(code, 0, stdout + stderr);
    return stdout.trim().split("\n").at(-1);
  };
  await admin("migrate");
  const user = ["--username", "tester"];
  await admin(
    "admin",
    "user",
    "create",
    ...user,
    "--password",
    crypto.randomUUID(),
    "--email",
    "tester@example.com",
    "--must-change-password=false",
  );
  const token = await admin("admin", "user", "generate-access-token", ...user, "--scopes", "all", "--raw");
  stops.push((await startCommand([...gitea, "web"])).stop);
  await until(() => fetch(`${url}/api/healthz`).then((it) => it.text()).catch(() => false), 60_000);
  return { url, token };
}

test(
  "the official client works a real Gitea through its own Swagger document",
  { ...needs("gitea"), timeout: 120_000 },
  async (t) => {
    const { url, token } = await startGitea(t);
    const logger = recordingLogger();
    const git = await fromOpenApi(`${url}/swagger.v1.json`, {
      baseUrl: `${url}/api/v1`,
      headers: { authorization: `token ${token}` },
      logger,
    });
    const app = createApp({
      name: "work",
      version: "1",
      strict: true,
      logger,
      controllers: [group("/git", git, { name: "git" })],
    });
    mountMcp(app, { search: true, scripts: sandbox() });
    const { client, call: callMeta } = await connect(t, await listen(t, app));
    const call = async (name, args, status) => {
      const result = await callMeta("call_tool", { name: `git_${name}`, arguments: args });
      assert.equal(result.status, status, JSON.stringify(result));
      return result.body;
    };
    assert.deepEqual(logger.lines.warn, []);
    const found = await client.callTool({ name: "search_tools", arguments: { query: "create an issue attachment" } });
    assert.match(found.content[0].text, /git_issue_create_issue_attachment/);

    await call("repository_create_current_user_repo", { body: { name: "notes" } }, 201);
    const repo = { owner: "tester", repo: "notes" };
    const label = await call("issue_create_label", { ...repo, body: { name: "bug", color: "#ee0701" } }, 201);
    for (let n = 1; n <= 5; n++) await call("issue_create_issue", { ...repo, body: { title: `Zoë ${n}` } }, 201);
    const labels = await call("issue_add_label", { ...repo, index: 2, body: { labels: [label.id] } }, 200);
    assert.deepEqual(labels.map(({ name }) => name), ["bug"]);
    const attachment = { data: btoa("the log"), name: "log.txt", type: "text/plain" };
    const { uuid } = await call("issue_create_issue_attachment", { ...repo, index: 2, body: { attachment } }, 201);
    assert.equal(await (await fetch(`${url}/attachments/${uuid}`)).text(), "the log");

    const code = `const titles = [];
    for (let page = 1; ; page++) {
      const issues = await tools.git_issue_list_issues({ ...${JSON.stringify(repo)}, limit: 2, page });
      if (issues.length === 0) return { page, titles: titles.sort() };
      titles.push(...issues.map((issue) => issue.title));
    }`;
    const { content } = await client.callTool({ name: "run_read_only_script", arguments: { code } });
    const expected = JSON.stringify({ page: 4, titles: [1, 2, 3, 4, 5].map((n) => `Zoë ${n}`) });
    assert.ok(content[0].text.includes(expected), content[0].text);
  },
);
