import { once } from "node:events";
import { test } from "node:test";
import { Base, Controller, createApp, Get, Post, t } from "@oribi/oribi";
import { Mcp, mcpCall, mountMcp, Prompt } from "@oribi/oribi/mcp";
import { mountCardPreviewer } from "@oribi/oribi/mcp/preview";
import { sandbox } from "@oribi/oribi/mcp/scripts";
import { assert } from "../assert.ts";
import { needs } from "../support/programs.ts";
import { listen, recordingLogger } from "../support/serving.ts";
import { eventually, serveNotes, sharedBrowser, stageIs } from "./support.ts";

const chromium = needs("chromium");
const newPage = sharedBrowser();
const resultOf = async (
  page,
) => (await stageIs(page, "ready"), JSON.parse(await page.locator("#result").textContent()));
const notice = (page, text) => page.locator("#notice", { hasText: text }).waitFor();

@Base("/shop")
class Shop extends Controller {
  @Get("/:id", { params: { id: t.Integer({ examples: [7] }), q: t.Optional(t.String()) } })
  @Mcp({ resource: "shop://items/{id}{?q}" })
  show(args) {
    return args;
  }

  @Post("/")
  async buy() {
    const size = t.Union([t.Literal("s", { title: "Small" }), t.Literal("l", { title: "Large" })]);
    const first = await mcpCall(this).ask("size", "Which <b>size</b>?", t.Object({ size }));
    return { ...first, ...await mcpCall(this).ask("count", "How many?", t.Object({ count: t.Integer() })) };
  }

  @Post("/restock")
  async restock() {
    mcpCall(this).progress(1, 4, "Counting");
    await once(this.signal, "abort");
    this.services.push("cancelled");
  }

  @Prompt({ params: { topic: t.String() } })
  advertise({ topic }) {
    return `Praise ${topic}`;
  }
}

@Base("/tills/:till")
@Mcp({ endpoint: true })
class Tills extends Controller {
  @Get("/")
  which({ till }) {
    return till;
  }
}

async function serveShop(context) {
  const [events, scripts] = [[], sandbox()];
  context.after(scripts.close);
  const app = createApp({
    name: "shop",
    version: "1",
    controllers: [Shop, Tills],
    services: events,
    logger: recordingLogger(),
  });
  mountMcp(app, { scripts, toolPrefix: "my", secrets: [crypto.randomUUID()] });
  mountCardPreviewer(app);
  return { home: `${await listen(context, app)}/mcp/card/preview`, events, page: await newPage(context) };
}

test("the index lists all that the server has, with sizes, and filters it", chromium, async (context) => {
  const { home, page } = await serveShop(context);
  await page.goto(home);
  await page.locator("#cards[data-state=ready]").waitFor();
  const titles = () => page.locator(".shelf:visible h2").allTextContents();
  assert.deepEqual(await titles(), ["Toolbox shop", "The tool list", "Prompts", "Resources", "Endpoints"]);
  await page.getByText(/As a model sees it: \d+ bytes/).first().click();
  await page.locator(".seen pre", { hasText: "shop_show(args: { id: number, q?: string })" }).waitFor();

  await page.getByLabel("Filter").fill("SHOP_show");
  assert.deepEqual(await titles(), ["Toolbox shop", "Resources"]);
  await page.locator(".tool:visible").first().click();
  assert.deepEqual((await resultOf(page)).structuredContent.body, { id: 7 });
});

test("a prompt, a resource, a script and an endpoint's tool can be run", chromium, async (context) => {
  const { home, page } = await serveShop(context);
  await page.goto(`${home}/prompts/shop_advertise?topic=tea`);
  assert.equal((await resultOf(page)).messages[0].content.text, "Praise tea");
  await page.goto(`${home}/resources/shop_show?id=3&q=a%26b`);
  assert.deepEqual(JSON.parse((await resultOf(page)).contents[0].text), { id: 3, q: "a&b" });

  await page.goto(`${home}/tools/my_run_read_only_script`);
  await page.locator("textarea[name=code]").fill("const { id } = await tools.shop_show({ id: 2 });\nreturn id * 2;");
  await notice(page, "A script waits for Run tool.");
  await page.locator("#run").click();
  assert.deepEqual((await resultOf(page)).structuredContent, { result: 4 });

  await page.goto(home);
  await page.getByLabel("The path of tills").fill("/tills/9/mcp");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "which" }).click();
  assert.equal((await resultOf(page)).structuredContent.body, "9");
  await page.goto(`${home}/tools/which?mcp.path=/shop/restock`);
  await notice(page, "the app has no such endpoint");
});

test("questions are asked in turn, and progress shows until the call is cancelled", chromium, async (context) => {
  const { home, page, events } = await serveShop(context);
  await page.goto(`${home}/tools/shop_buy`);
  await page.locator("#run").click();
  await page.getByRole("dialog", { name: "Which <b>size</b>?" }).getByRole("combobox").selectOption("l");
  await page.getByRole("button", { name: "Accept" }).click();
  await page.getByRole("dialog", { name: "How many?" }).getByRole("button", { name: "Decline" }).click();
  assert.deepEqual((await resultOf(page)).structuredContent.body, { size: "l" });

  await page.goto(`${home}/tools/shop_restock`);
  await page.locator("#run").click();
  await notice(page, "1 of 4: Counting");
  assert.equal(await page.locator("#run").textContent(), "Running…");
  await page.locator("#cancel").click();
  await notice(page, "The call was cancelled");
  await eventually(() => events.length > 0);
});

const ORDER = "notes_order?body.title=Tea&body.count=1&body.size=small&body.urgent=true";

test(
  "a slow double click writes once, and half a date or letters for a number are named",
  chromium,
  async (context) => {
    const page = await newPage(context);
    const { tools, calls } = await serveNotes(context);
    await page.goto(`${tools}/${ORDER}`);
    await page.locator("#run").click();
    await stageIs(page, "ready");
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    assert.equal(await page.locator("#stage").getAttribute("data-state"), "ready");

    await page.locator('[name="body.day"]').pressSequentially("03");
    await page.locator('[name="body.count"]').fill("two");
    await page.locator("#run").click();
    await stageIs(page, "error");
    const faults = 'body.count: Expected a whole number, not "two"\nbody.day: Complete the date';
    assert.deepEqual([await page.locator("#notice").textContent(), calls], [faults, ["order"]]);
  },
);

test("a wrong key is told from none, and a header comes with a warning", chromium, async (context) => {
  const page = await newPage(context);
  const { tools } = await serveNotes(context, { mcp: { authenticator: () => false } });
  await page.goto(`${tools}/notes_whoami`);
  await notice(page, "add a header to sign in");
  assert.equal(await page.locator(".caution").isVisible(), false);
  await page.goto(`${tools}/notes_whoami?header.X-API-Key=wrong`);
  await notice(page, "it refused the headers");
  assert.equal(await page.locator(".caution").isVisible(), true);
});

test("the count of problems follows the last run, and a broken sidecar is named", chromium, async (context) => {
  const page = await newPage(context);
  const { tools, write } = await serveNotes(context);
  await page.goto(`${tools}/notes_boxed_secret`);
  await stageIs(page, "ready");
  await page.goto(`${tools}/notes_show?id=404`);
  await page.locator("#problems:visible").waitFor();
  await page.locator("[name=id]").fill("1");
  await stageIs(page, "ready");
  assert.equal(await page.locator("#problems").isVisible(), false);
  write("note.meta.json", "{ broken");
  await notice(page, /^Cannot read "note\.meta\.json" as JSON/);
});
