import { after } from "node:test";
import { launchBrowser } from "../support/browser.ts";

/**
 * Gives a function that opens a docs page, as a user's hands. A file's tests share one browser, which is started for
 * the first of them.
 */
export function docsPages() {
  let browser;
  after(async () => await (await browser)?.close());

  return async function open(context, url, options = {}) {
    const tabs = await (await (browser ??= launchBrowser())).newContext(options);
    context.after(() => tabs.close());
    tabs.setDefaultTimeout(60_000);
    const page = await tabs.newPage();
    const [faults, origins] = [[], new Set()];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith("http") && origins.add(new URL(request.url()).origin));
    await page.goto(url);

    return {
      page,
      faults,
      origins,

      async authorize(key) {
        await page.getByRole("button", { name: "Authorize", exact: true }).click();
        const form = page.locator(".auth-container", { hasText: "X-API-Key" }).first();
        await form.getByRole("textbox").fill(key);
        await form.getByRole("textbox").press("Enter");
        await form.getByRole("button", { name: "Close" }).click();
      },

      /** Unfolds an operation. */
      async operation(id) {
        const operation = page.locator(`.opblock[id$="-${id}"]`);
        await operation.locator(".opblock-summary-control").click();
        await operation.getByRole("heading", { name: "Responses" }).waitFor();
        return operation;
      },

      /** Presses the button, and gives what the page then shows. */
      async send(operation) {
        await operation.getByRole("button", { name: "Execute" }).click();
        const response = operation.locator(".live-responses-table .response");
        const status = await response.locator(".response-col_status").innerText();
        return {
          status: parseInt(status),
          text: await response.innerText(),
          curl: await operation.locator("pre.curl").innerText(),
        };
      },
    };
  };
}
