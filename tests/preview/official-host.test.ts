import { test } from "node:test";
import { apiKey, setUp } from "../../examples/rooms/specs/support.ts";
import { assert } from "../assert.ts";
import { run } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { bunPath } from "../support/runtimes.ts";
import { listen } from "../support/serving.ts";
import { cardFrame, inCard, sharedBrowser } from "./support.ts";

const newPage = sharedBrowser();

test("the example's card works under the official host bridge", needs("chromium"), async (t) => {
  const { stdout: script, stderr } = await run([
    bunPath,
    "build",
    "--target=browser",
    "tests/preview/official-host.ts",
  ]);
  assert.ok(script, stderr);
  const { app, visitor } = setUp();
  const serving = (text, type) => () => new Response(text, { headers: { "content-type": type } });
  app.handle("GET", "/host", serving('<body><script type="module" src="host.js"></script>', "text/html"));
  app.handle("GET", "/host.js", serving(script, "text/javascript"));
  const page = await newPage(t);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(`${await listen(t, app)}/host?key=${apiKey}`);

  await inCard(page, "text=Check in").click();
  await inCard(page, "text=Checked in at").waitFor();
  const booking = await (await visitor.get("/bookings/1")).json();
  assert.ok(booking.checked_in_at);
  assert.ok((await inCard(page, "#when").textContent()).includes(booking.starts_at.slice(0, 4)));
  assert.equal(await (await cardFrame(page)).evaluate("document.documentElement.style.colorScheme"), "dark");
  assert.ok(Number(await page.locator("#card").getAttribute("height")) > 100);
  assert.deepEqual([await page.evaluate("bridge.teardownResource({})"), errors], [{}, []]);
});
