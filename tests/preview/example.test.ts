import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test, type TestContext } from "node:test";
import { assert } from "../assert.ts";
import { startServer, tempDir } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { runtime } from "../support/runtimes.ts";
import { cardFrame, eventually, inCard, logged, sharedBrowser, stageIs } from "./support.ts";

const chromium = needs("chromium");
const newPage = sharedBrowser();

async function startExample(t: TestContext, env: Record<string, string> = {}) {
  const database = join(tempDir(t), "rooms.db");
  const server = await startServer(runtime, "examples/rooms/main.ts", {
    env: { API_KEY: "let-me-in", DATABASE: database, NODE_ENV: "development", ...env },
  });
  t.after(() => server.stop());
  const booking = () => {
    const sqlite = new DatabaseSync(database);
    try {
      return sqlite.prepare("SELECT title, checked_in_at FROM bookings WHERE id = 1").get()!;
    } finally {
      sqlite.close();
    }
  };
  return { ...server, booking, link: `${server.url}/mcp/card/preview/tools/bookings_show?id=1` };
}

test("the booking card checks in once it has the key, in place and in the database", chromium, async (t) => {
  const page = await newPage(t);
  const { link, booking } = await startExample(t);
  await page.goto(link);
  await stageIs(page, "ready");
  assert.equal(await inCard(page, "h1").textContent(), booking().title);
  const frame = await cardFrame(page);

  await inCard(page, "text=Check in").click();
  await inCard(page, "#error:has-text('X-API-Key')").waitFor();
  assert.equal(booking().checked_in_at, null);

  await page.getByRole("button", { name: "Add header" }).click();
  await page.getByLabel("Header name").fill("X-API-Key");
  await page.getByLabel("Header value").fill("let-me-in");
  await inCard(page, "text=Check in").click();
  await inCard(page, "text=Checked in at").waitFor();
  assert.ok(Date.parse(String(booking().checked_in_at)) > 0);
  assert.equal(await inCard(page, "button").isVisible(), false);
  assert.equal(await inCard(page, "#error").textContent(), "");
  assert.equal(frame.isDetached(), false);
  assert.equal(page.url(), `${link}&header.X-API-Key=let-me-in`);
  await logged(page, "bookings_check_in");
});

test("the booking card follows the theme and the viewport, and asks nothing of the network", chromium, async (t) => {
  const page = await newPage(t);
  const { link, url, output } = await startExample(t);
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto(`${link}&theme=dark&viewport_size=mobile&header.X-API-Key=let-me-in`);
  await stageIs(page, "ready");
  const frame = await cardFrame(page);
  const background = () => frame.evaluate("getComputedStyle(document.body).backgroundColor");
  const fits = (width: number) =>
    frame.evaluate(
      `innerWidth === ${width} && innerHeight === Math.ceil(document.body.getBoundingClientRect().height)`,
    );
  assert.equal(await background(), "rgb(27, 27, 31)");
  await eventually(() => fits(375));
  const narrowHeight = await frame.evaluate<number>("innerHeight");

  await page.getByRole("button", { name: "Light" }).click();
  await page.getByRole("button", { name: "Desktop" }).click();
  await eventually(async () => await background() === "rgb(255, 255, 255)" && await fits(800));
  assert.ok(await frame.evaluate<number>("innerHeight") < narrowHeight);
  const { searchParams } = new URL(page.url());
  assert.deepEqual([searchParams.get("theme"), searchParams.get("viewport_size")], ["light", "desktop"]);
  assert.equal(await page.locator("#problems").isVisible(), false);
  assert.deepEqual(requested.filter((address) => !address.startsWith(`${url}/mcp`)), []);
  assert.match(output(), /tools\/bookings_show/);
  assert.doesNotMatch(output(), /let-me-in/);
});

test("the example has no previewer in production", async (t) => {
  const { link, url } = await startExample(t, { NODE_ENV: "production" });
  const statuses = [link, `${url}/bookings/1`].map(async (address) =>
    (await fetch(address, { method: "HEAD" })).status
  );
  assert.deepEqual(await Promise.all(statuses), [404, 200]);
});

test("the console follows a report's task, and asks before a booking is cancelled", chromium, async (t) => {
  const page = await newPage(t);
  const { url } = await startExample(t);
  const open = (tool: string) => page.goto(`${url}/mcp/card/preview/tools/${tool}header.X-API-Key=let-me-in`);
  await open("reports_create?");
  await page.getByRole("button", { name: "Fill in examples" }).click();
  await logged(page, /task\s*completed/);
  await page.locator("#result", { hasText: "Acacia" }).waitFor();

  await open("bookings_cancel?id=1&");
  for (const [choice, state, status] of [["Decline", "error", 200], ["Accept", "ready", 404]] as const) {
    await page.locator("#run").click();
    await page.getByRole("dialog", { name: /"id": 1/ }).getByRole("button", { name: choice }).click();
    await stageIs(page, state);
    assert.equal((await fetch(`${url}/bookings/1`, { method: "HEAD" })).status, status);
  }
});
