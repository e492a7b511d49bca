import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import * as official from "@modelcontextprotocol/ext-apps";
import { createApp } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { needs } from "../support/programs.ts";
import { listen } from "../support/serving.ts";
import { askHost, cardFrame, eventually, inCard, logged, probeCard } from "./support.ts";
import { serveNotes, sharedBrowser, stageIs } from "./support.ts";

const chromium = needs("chromium");
const newPage = sharedBrowser();

test("a card written with the official App class works", chromium, async (t) => {
  const page = await newPage(t);
  const library = readFileSync(createRequire(import.meta.url).resolve("@modelcontextprotocol/ext-apps/app-with-deps"));
  const files = createApp({ name: "files", version: "1", controllers: [] });
  const headers = { "content-type": "text/javascript", "access-control-allow-origin": "*" };
  files.handle("GET", "/app.js", () => new Response(library, { headers }));
  const origin = await listen(t, files);
  const card = `<!doctype html><body style="margin: 0"><div style="height: 333px">
    <p id="input"></p><p id="result"></p><p id="answer"></p><button>Pin</button></div>
    <script type="module">
      import { App, applyDocumentTheme } from "${origin}/app.js";
      const show = (id, value) => document.getElementById(id).textContent = JSON.stringify(value);
      const app = globalThis.app = new App({ name: "official", version: "1.0.0" });
      app.ontoolinput = (params) => show("input", params.arguments);
      app.ontoolresult = (result) => show("result", result.structuredContent);
      app.onhostcontextchanged = ({ theme }) => theme && applyDocumentTheme(theme);
      app.onteardown = async () => (await app.sendLog({ level: "info", data: "Goodbye" }), {});
      document.querySelector("button").onclick = async () =>
        show("answer", (await app.callServerTool({ name: "notes_pin" })).structuredContent.body);
      await app.connect();
    </script>`;
  const { tools, calls } = await serveNotes(t, {
    files: { "note.html": card, "note.meta.json": JSON.stringify({ csp: { resourceDomains: [origin] } }) },
  });
  await page.goto(`${tools}/notes_show?id=3`);
  await stageIs(page, "ready");
  assert.equal(await inCard(page, "#input").textContent(), '{"id":3}');
  assert.deepEqual(JSON.parse((await inCard(page, "#result").textContent())!).body, { id: 3 });
  const frame = await cardFrame(page);
  assert.equal(await frame.evaluate("app.getHostContext().toolInfo.tool.name"), "notes_show");

  await inCard(page, "button").click();
  await inCard(page, `#answer:has-text('{"pinned":true}')`).waitFor();
  await page.getByRole("button", { name: "Dark" }).click();
  await inCard(page, "html[data-theme=dark]").waitFor();
  await eventually(() => frame.evaluate("innerHeight >= 333 && innerHeight === document.documentElement.scrollHeight"));
  await assert.rejects(frame.evaluate(`app.callServerTool({ name: "notes_secret" })`), /for the model only/);
  await page.locator("#run").click();
  await logged(page, "Goodbye");
  assert.deepEqual(calls.slice(0, 2), ["show 3", "pin"]);
});

test("the host's messages come in order and fit the official schemas", chromium, async (t) => {
  const page = await newPage(t);
  const { tools } = await serveNotes(t);
  await page.goto(`${tools}/notes_show?id=1&theme=light`);
  await stageIs(page, "ready");
  await page.getByRole("button", { name: "Dark" }).click();
  await page.getByRole("button", { name: "Tablet" }).click();
  const frame = await cardFrame(page);
  await eventually(() => frame.evaluate("heard.length >= 5"));
  const [{ result }, input, outcome, ...changes] = await frame.evaluate<Record<string, unknown>[]>("heard");

  const initialized = official.McpUiInitializeResultSchema.parse(result);
  assert.deepEqual(initialized, result);
  assert.equal(initialized.protocolVersion, official.LATEST_PROTOCOL_VERSION);
  assert.deepEqual(initialized.hostContext.containerDimensions, { width: 800 });
  assert.deepEqual(official.McpUiToolInputNotificationSchema.parse(input).params, { arguments: { id: 1 } });
  official.McpUiToolResultNotificationSchema.parse(outcome);
  assert.deepEqual(changes.map((change) => official.McpUiHostContextChangedNotificationSchema.parse(change).params), [
    { theme: "dark" },
    { containerDimensions: { width: 600 }, platform: "mobile", deviceCapabilities: { touch: true, hover: false } },
  ]);

  await page.locator("#log summary", { hasText: "tool-input" }).click();
  assert.deepEqual(JSON.parse((await page.locator("#log pre").textContent())!), input);
});

test("a card cannot call a model-only tool, directly or through a proxy", chromium, async (t) => {
  const page = await newPage(t);
  const { tools, calls } = await serveNotes(t);
  await page.goto(`${tools}/notes_show?id=1`);
  await stageIs(page, "ready");
  const call = (name: string, input?: object) => askHost(page, "tools/call", { name, arguments: input });
  for (const name of ["notes_secret", "notes_boxed_secret"]) {
    assert.equal((await call(name)).error.message, `Cannot call "${name}" from a card: it is for the model only`);
    for (const proxy of ["call_tool", "call_read_only"]) assert.equal((await call(proxy, { name })).error.code, -32602);
  }
  await logged(page, 'Cannot call "notes_secret" from a card');
  assert.deepEqual(calls, ["show 1"]);

  assert.match((await call("constructor")).error.message, /no such tool/);
  assert.equal((await call("notes_boxed")).result.structuredContent.body, "boxed");
  await logged(page, '"notes_boxed" is not in tools/list');
});

test("a card that writes as it loads changes nothing until someone clicks", chromium, async (t) => {
  const page = await newPage(t);
  const script = `const { error } = await ask("tools/call", { name: "notes_pin" });
    await ask("tools/call", { name: "notes_show", arguments: { id: error ? 2 : 3 } });`;
  const { tools, calls } = await serveNotes(t, { files: { "note.html": probeCard("", script) } });
  // Playwright's own scripts count as a click, so only the server is watched at first.
  await page.goto(`${tools}/notes_show?id=1`);
  await eventually(() => calls.length >= 2);
  assert.deepEqual(calls, ["show 1", "show 2"]);
  await logged(page, "it writes, and nobody has clicked yet");
  await page.locator("#run").click();
  await eventually(() => calls.includes("show 3"));
  assert.deepEqual(calls.slice(2), ["show 1", "pin", "show 3"]);
});

test("the host answers a card's other requests", chromium, async (t) => {
  const page = await newPage(t);
  const { tools, url } = await serveNotes(t);
  await page.goto(`${tools}/notes_show?id=1`);
  await stageIs(page, "ready");
  const frame = await cardFrame(page);
  const content = [{ type: "text", text: "Hello" }];
  assert.deepEqual((await askHost(page, "ping")).result, {});
  assert.deepEqual((await askHost(page, "ui/message", { role: "user", content })).result, {});
  assert.deepEqual((await askHost(page, "ui/update-model-context", { content })).result, {});
  assert.equal((await askHost(page, "ui/unknown")).error.code, -32601);
  assert.equal((await askHost(page, "ui/initialize")).error.code, -32602);

  const uri = await frame.evaluate("heard[0].result.hostContext.toolInfo.tool._meta.ui.resourceUri");
  assert.equal((await askHost(page, "resources/read", { uri })).result.contents[0].text, probeCard());
  assert.equal((await askHost(page, "resources/read", { uri: "ui://nöne.html" })).error.code, -32602);

  assert.match((await askHost(page, "ui/open-link", { url: "javascript:void 0" })).error.message, /not an http/);
  const link = `${url}/notes/boxed`;
  const [opened] = await Promise.all([
    page.context().waitForEvent("page"),
    askHost(page, "ui/open-link", { url: link }),
  ]);
  await opened.waitForURL(link);
  await opened.close();

  assert.deepEqual((await askHost(page, "ui/request-display-mode", { mode: "pip" })).result, { mode: "inline" });
  await askHost(page, "ui/request-display-mode", { mode: "fullscreen" });
  await eventually(() =>
    frame.evaluate("innerWidth > 1200 && heard.at(-2).params.containerDimensions.height === innerHeight")
  );
  await page.getByRole("button", { name: "Exit full screen" }).click();
  await eventually(() => frame.evaluate(`heard.at(-1).params?.displayMode === "inline"`));

  await frame.evaluate(`parent.postMessage("hello", "*")`);
  await logged(page, "Ignored a message that is not JSON-RPC 2.0");
});

test("a card's errors show in the log, and one that never connects is an error", chromium, async (t) => {
  const [late, early, mute] = await Promise.all([newPage(t), newPage(t), newPage(t)]);
  const failing = `setTimeout(() => { throw new Error("Thrown") }); throw new Error("Rejected");`;
  const { tools } = await serveNotes(t, {
    files: { "note.html": probeCard("", failing), "more/other.html": "<p>Static" },
  });
  const broken = await serveNotes(t, { files: { "note.html": "<!doctype html>\n<script>\nmissing();\n</script>" } });
  await mute.goto(`${tools}/notes_whoami`);

  await late.goto(`${tools}/notes_show?id=1`);
  await logged(late, "Uncaught Error: Thrown");
  await logged(late, "Unhandled rejection: Rejected");
  await stageIs(late, "ready");
  assert.equal(await late.locator("#problems").textContent(), "2 problems");
  await logged(late, "Thrown (line 15)");
  assert.match((await late.locator("#card-error").textContent())!, /^The card's script failed\. /);

  await early.goto(`${broken.tools}/notes_show?id=1`);
  await stageIs(early, "error");
  assert.match((await early.locator("#notice").textContent())!, /missing is not defined \(line 3\)/);

  await stageIs(mute, "error");
  assert.equal(await mute.locator("#notice").textContent(), "The card has not sent a valid ui/initialize");
  assert.equal(await inCard(mute, "p").textContent(), "Static");
});
