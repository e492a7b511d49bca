import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { apiKey, setUp } from "../../examples/rooms/specs/support.ts";
import { assert } from "../assert.ts";
import { docsPages } from "../openapi/page-driver.ts";
import { run, tempDir } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { listen } from "../support/serving.ts";

const open = docsPages();
async function startReport(url) {
  const headers = { "x-api-key": apiKey, "content-type": "application/json", prefer: "respond-async" };
  const body = '{ "from": "2025-01-01T00:00:00Z" }';
  return (await (await fetch(`${url}/reports`, { method: "POST", headers, body })).json()).id;
}

const documentOf = async () => await (await setUp().visitor.get("/openapi.json")).json();

test(
  "every operation succeeds as pre-filled, from top to bottom, and so does its curl line",
  needs("chromium"),
  async (context) => {
    const url = await listen(context, setUp().app);
    // The curl lines go to a second copy, which the page's own changes have not reached.
    const curlUrl = await listen(context, setUp().app);
    const [ownTask, curlTask] = await Promise.all([url, curlUrl].map(startReport));
    const folder = tempDir(context);
    const photo = join(folder, "acacia.png");
    writeFileSync(photo, await (await fetch(`${url}/rooms/1/photo`)).bytes());

    const { page, authorize, operation, send, faults, origins } = await open(context, url);
    await authorize(apiKey);
    assert.equal(page.url(), `${url}/docs`);

    const operations = Object.values((await documentOf()).paths).flatMap(Object.values);
    assert.equal(await page.locator(".opblock").count(), operations.length);
    for (const { operationId, responses } of operations) {
      const form = await operation(operationId);
      if (responses[101]) {
        assert.equal(await form.getByRole("button", { name: "Execute" }).count(), 0, operationId);
        continue;
      }
      // No page can pre-fill a file, a secret, or the id of the user's own task.
      if (operationId.startsWith("tasks_")) await form.getByRole("textbox").fill(ownTask);
      if (operationId === "rooms_set_photo") await form.locator("input[type=file]").setInputFiles(photo);
      if (operationId === "sessions_sign_in") {
        const body = form.locator("textarea");
        await body.fill((await body.inputValue()).replace("your key", apiKey));
      }

      const { status, text, curl } = await send(form);
      assert.ok(status < 300 && status in responses, `${operationId}: ${text}`);
      const line = `${
        curl.replace(url, curlUrl).replace(ownTask, curlTask)
      } --noproxy '*' -s -o /dev/null -w '%{http_code}'`;
      assert.equal((await run(["sh", "-c", line], { cwd: folder })).stdout, String(status), curl);
      await form.locator(".opblock-summary-control").click();
    }

    await page.evaluate(
      (url) => new Promise((onopen, onerror) => Object.assign(new WebSocket(url), { onopen, onerror })).then(() => {}),
      `${url.replace("http", "ws")}/rooms/1/live`,
    );
    assert.deepEqual([faults, [...origins]], [[], [url]]);
  },
);

test(
  "the page says how to get a key, filters by two kinds of equipment, and offers the document",
  needs("chromium"),
  async (context) => {
    const { page, operation, send } = await open(context, await listen(context, setUp().app));
    await page.getByText("The server prints one when it starts").waitFor();

    const form = await operation("rooms_index");
    await form.getByRole("listbox").selectOption(["climate", "display"]);
    assert.deepEqual((await send(form)).text.match(/Acacia|Baobab|Marula/g), ["Baobab"]);

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "Download the OpenAPI document" }).click(),
    ]);
    assert.equal(download.suggestedFilename(), "openapi.json");
    assert.deepEqual(JSON.parse(readFileSync(await download.path(), "utf8")), await documentOf());
  },
);

test(
  "the keyboard alone enters the key and books a room, and its focus can be seen",
  needs("chromium"),
  async (context) => {
    const { page } = await open(context, await listen(context, setUp().app), { colorScheme: "dark" });
    const press = async (target, key = "Enter") => {
      await target.waitFor();
      for (let tabs = 0; !await target.evaluate((element) => element === document.activeElement); tabs++) {
        assert.ok(tabs < 100, `Tab does not reach ${target}`);
        await page.keyboard.press("Tab");
      }
      assert.equal(await target.evaluate((element) => getComputedStyle(element).outlineStyle), "solid");
      await page.keyboard.press(key);
    };

    await press(page.getByRole("button", { name: "Authorize", exact: true }));
    await press(page.locator(".auth-container", { hasText: "X-API-Key" }).getByRole("textbox"), "End");
    await page.keyboard.type(`${apiKey}\n`);
    await page.keyboard.press("Escape");
    await press(page.getByRole("button", { name: "Books a room." }));
    await press(page.getByRole("button", { name: "Execute" }));
    assert.equal(await page.locator(".live-responses-table .response .response-col_status").innerText(), "201");
  },
);

test("every operation, param and field has a description", async () => {
  const document = await documentOf();
  const missing = [];
  const resolve = (schema) => schema.$ref ? document.components.schemas[schema.$ref.split("/").at(-1)] : schema;
  const visit = (value, path) => {
    if (typeof value !== "object" || value === null) return;
    if (value.operationId && !value.summary || value.in && value.schema && !value.description) missing.push(path);
    for (const [name, field] of Object.entries(value.properties ?? {})) {
      if (!field.description && !resolve(field).description) missing.push(`${path}.${name}`);
    }
    for (const [key, child] of Object.entries(value)) visit(child, `${path}/${key}`);
  };
  visit(document, "");
  assert.deepEqual(missing, []);
});
