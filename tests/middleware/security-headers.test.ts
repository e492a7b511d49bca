import { test } from "node:test";
import { Base, Controller, Post } from "@oribi/oribi";
import { securityHeaders } from "@oribi/oribi/middleware";
import { mountOpenApi } from "@oribi/oribi/openapi";
import { assert } from "../assert.ts";
import { askHost, eventually, inCard, serveNotes, sharedBrowser, stageIs } from "../preview/support.ts";
import { needs } from "../support/programs.ts";
import { actionOf, appOf } from "../support/requests.ts";
import { listen } from "../support/serving.ts";

const chromium = needs("chromium");
const newPage = sharedBrowser();
const DEFAULTS = {
  "content-security-policy": "default-src 'self'; base-uri 'self'; object-src 'none'",
  "referrer-policy": "same-origin",
  "strict-transport-security": "max-age=31536000",
  "x-content-type-options": "nosniff",
  "x-frame-options": "SAMEORIGIN",
};

async function headersOf(action, { options, path = "/", ...app } = {}) {
  const { headers } = await actionOf(action, {}, { middleware: [securityHeaders(options)], ...app }).send(path);
  return Object.fromEntries([...headers].filter(([name]) => name !== "content-type" && name !== "vary"));
}

const html = (text) => () => new Response(`<!doctype html>${text}`, { headers: { "content-type": "text/html" } });

test("answers and errors get the headers, but development gets no HSTS", async () => {
  assert.deepEqual(await headersOf(() => "ok"), DEFAULTS);
  assert.deepEqual(await headersOf(() => JSON.parse("{")), DEFAULTS);
  assert.deepEqual(await headersOf(() => {}, { path: "/missing" }), DEFAULTS);
  const { "strict-transport-security": _, ...others } = DEFAULTS;
  assert.deepEqual(await headersOf(() => "ok", { development: true }), others);
});

test("a response keeps its own header, and a 304 does not replace the cached page's", async () => {
  const own = await headersOf(({ response }) => response.headers.set("Content-Security-Policy", "sandbox"));
  assert.deepEqual(own, { ...DEFAULTS, "content-security-policy": "sandbox" });
  assert.deepEqual(await headersOf(() => new Response(null, { status: 304 })), {});
});

test("an option replaces, adds or removes a header, and a mistake throws", async () => {
  const contentSecurityPolicy = `
    default-src 'self';
    img-src *
  `;
  const options = { contentSecurityPolicy, frameOptions: false, permissionsPolicy: "camera=()" };
  const { "x-frame-options": _, ...others } = DEFAULTS;
  assert.deepEqual(await headersOf(() => "ok", { options }), {
    ...others,
    "content-security-policy": "default-src 'self'; img-src *",
    "permissions-policy": "camera=()",
  });
  assert.throws(() => securityHeaders({ csp: "sandbox" }), /"csp" is not an option/);
  for (const frameOptions of [true, "", "‘self’", { action: "deny" }]) {
    assert.throws(() => securityHeaders({ frameOptions }), /give false, or the header's value/);
  }
});

test("the docs page, the previewer and its cards work under the defaults", chromium, async (context) => {
  const page = await newPage(context);
  const { app, url, tools } = await serveNotes(context, { app: { middleware: [securityHeaders()] } });
  mountOpenApi(app);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));

  assert.equal((await page.goto(`${url}/docs`)).headers()["x-frame-options"], "SAMEORIGIN");
  await page.getByText("/notes/whoami").filter({ visible: true }).first().waitFor();

  await page.goto(`${tools}/notes_show?id=3`);
  await stageIs(page, "ready");
  await eventually(async () => await inCard(page, "#body").textContent() === '{"id":3}');
  const { result } = await askHost(page, "tools/call", { name: "notes_pin" });
  assert.deepEqual([result.structuredContent.body, faults], [{ pinned: true }, []]);
});

test(
  "a page runs no inline script, shows in no other site's frame, and can post its form",
  chromium,
  async (context) => {
    @Base("/")
    class Forms extends Controller {
      @Post("/")
      create() {
        return this.request.headers.get("origin");
      }
    }
    const { app } = appOf([Forms], { middleware: [securityHeaders()] });
    const form =
      `<title>Safe</title><script>document.title = "Ran"</script><form method="post"><button>Go</button></form>`;
    app.handle("GET", "/", html(form));
    const url = await listen(context, app);
    const page = await newPage(context);
    await page.goto(url);
    assert.equal(await page.title(), "Safe");
    await page.getByRole("button").click();
    await page.getByText(url).waitFor();

    const framing = await listen(context, actionOf(html(`<iframe src="${url}"></iframe>`)).app);
    const refusal = page.waitForEvent("console", (message) => /X-Frame-Options/.test(message.text()));
    await page.goto(framing);
    await refusal;
  },
);
