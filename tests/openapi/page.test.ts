import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { Base, Before, Controller, createApp, Get, HttpError, param, Post, t } from "@oribi/oribi";
import { mountOpenApi } from "@oribi/oribi/openapi";
import { assert } from "../assert.ts";
import { run } from "../support/processes.ts";
import { needs } from "../support/programs.ts";
import { listen } from "../support/serving.ts";
import { docsPages } from "./page-driver.ts";
import { appOf } from "./support.ts";

const open = docsPages();
const installed = createRequire(import.meta.url).resolve;
const AWKWARD = `Tea & "cake" at O'Neill's, $HOME`;

@Base("/rooms")
class Rooms extends Controller {
  @Before({ only: ["index"], params: { key: param(t.Optional(t.String()), { header: "X-API-Key" }) } })
  authenticate({ key }: { key?: string }) {
    if (key !== "sesame") throw new HttpError(401);
  }

  @Get("/", { params: { building: t.String({ examples: ["A"] }) } })
  index({ building }: { building: string }) {
    return [`Acacia in ${building}`];
  }

  @Post("/", {
    body: t.Object({
      name: t.String({ examples: [AWKWARD] }),
      seats: t.Integer({ examples: [8] }),
      features: t.Array(t.String(), { examples: [["screen", "sofa, red"]] }),
      note: t.Optional(t.String({ minLength: 1 })),
    }),
  })
  create({ body }: { body: object }) {
    return body;
  }
}

// The one thing that the page's policy may refuse is the handler in the comment below.
const unexpected = (faults) => faults.filter((fault) => !fault.includes("inline event handler"));

function roomsApp(options = {}, appOptions = {}) {
  const doc = 'Finds rooms.\n\n<img src="data:," onerror="document.title = 1"><script>document.title = 2</script>';
  const app = appOf([Rooms], { rooms: { methods: { index: { doc }, create: {} } } }, {}, appOptions);
  const securitySchemes = { key: { type: "apiKey", in: "header", name: "X-API-Key" } } as const;
  mountOpenApi(app, { title: "Rooms & <b>halls</b>", securitySchemes, ...options });
  return app;
}

test("the page shows the API and calls it, with nothing from elsewhere", needs("chromium"), async (context) => {
  const app = roomsApp();
  const url = await listen(context, app);
  const { page, authorize, operation, send, faults, origins } = await open(context, `${url}/docs`);
  await authorize("sesame");
  assert.match((await send(await operation("rooms_index"))).text, /Acacia in A/);
  assert.equal(await page.title(), "Rooms & <b>halls</b>");
  assert.deepEqual([...origins], [url]);

  // A proxy that serves the app below a prefix.
  const proxy = createApp({ name: "proxy", version: "1", controllers: [] });
  proxy.handle("GET", "/v1/*:rest", (request) => app.fetch(new Request(request.url.replace("/v1", ""))));
  const proxyUrl = await listen(context, proxy);
  for (const path of ["/v1/docs", "/v1/docs/"]) {
    await page.goto(proxyUrl + path);
    await page.getByText("Finds rooms.").waitFor();
  }
  assert.deepEqual(unexpected(faults), []);
});

test(
  "a body arrives as it was filled in, in each media type, from the page and from its curl line",
  needs("chromium"),
  async (context) => {
    const { operation, send, page } = await open(context, `${await listen(context, roomsApp())}/docs`);
    const form = await operation("rooms_create");
    const expected = { name: AWKWARD, seats: 8, features: ["screen", "sofa, red"] };
    for (const type of ["application/json", "application/x-www-form-urlencoded", "multipart/form-data"]) {
      await form.locator(".body-param-content-type select").selectOption(type);
      if (type === "application/json") await form.locator("textarea").fill(JSON.stringify(expected));
      else await form.getByPlaceholder("note").fill("");
      // The page passes on what was typed after a pause, which the box for empty values shows.
      if (type !== "application/json") await form.locator("#include_empty_value:enabled").waitFor();
      const [response, { curl }] = await Promise.all([page.waitForResponse("**/rooms"), send(form)]);
      assert.deepEqual(await response.json(), expected, type);
      assert.deepEqual(JSON.parse((await run(["sh", "-c", `${curl} --noproxy '*' -s`])).stdout), expected, curl);
    }
  },
);

test("an OAuth pop-up signs the page in, with PKCE", needs("chromium"), async (context) => {
  const provider = createApp({ name: "provider", version: "1", controllers: [] });
  let asked;
  provider.handle("GET", "/authorize", (request) => {
    asked = Object.fromEntries(new URL(request.url).searchParams);
    return Response.redirect(`${asked.redirect_uri}?${new URLSearchParams({ code: "c", state: asked.state })}`);
  });
  const headers = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };
  provider.handle("OPTIONS", "/token", () => new Response(null, { headers }));
  provider.handle(
    "POST",
    "/token",
    () => Response.json({ access_token: "granted", token_type: "Bearer" }, { headers }),
  );
  const issuer = await listen(context, provider);

  const authorizationCode = { authorizationUrl: `${issuer}/authorize`, tokenUrl: `${issuer}/token`, scopes: {} };
  const securitySchemes = { login: { type: "oauth2", flows: { authorizationCode } } };
  const url = await listen(context, roomsApp({ securitySchemes, security: [{ login: [] }] }));
  const { page, operation, send } = await open(context, `${url}/docs`);
  await page.locator(".auth-wrapper .authorize").click();
  await page.locator(".modal-btn.authorize").click();
  await page.getByText("Logout").waitFor();
  await page.locator(".btn-done").click();
  assert.deepEqual([asked.redirect_uri, asked.code_challenge_method], [`${url}/docs/oauth-receiver.html`, "S256"]);
  assert.match((await send(await operation("rooms_create"))).curl, /Authorization: Bearer granted/);
});

test("the browser can load Swagger UI from another server", needs("chromium"), async (context) => {
  const files = createApp({ name: "files", version: "1", controllers: [] });
  files.handle("GET", "/ui/:name", (request) => {
    const name = request.url.split("/").at(-1);
    const type = name.endsWith(".css") ? "text/css" : "text/javascript";
    return new Response(readFileSync(installed(`swagger-ui-dist/${name}`)), { headers: { "content-type": type } });
  });
  const elsewhere = await listen(context, files);
  const url = await listen(context, roomsApp({ viewer: `${elsewhere}/ui/swagger-ui-bundle.js` }));
  const { page, faults, origins } = await open(context, `${url}/docs`);
  await page.getByText("Finds rooms.").waitFor();
  assert.deepEqual([unexpected(faults), [...origins]], [[], [url, elsewhere]]);
});

test("an app that names RapiDoc as its viewer keeps its page", needs("chromium"), async (context) => {
  const url = await listen(context, roomsApp({ viewer: installed("rapidoc") }));
  const { page, faults, origins } = await open(context, `${url}/docs`);
  await page.getByPlaceholder(/api.?(token|key)/i).fill("sesame");
  await page.getByRole("button", { name: /^set$/i }).click();
  await page.getByRole("button", { name: /^try$/i }).first().click();
  await page.getByText("Acacia in A").first().waitFor();
  assert.equal(await page.title(), "Rooms & <b>halls</b>");
  assert.deepEqual([unexpected(faults), [...origins]], [[], [url]]);
});
