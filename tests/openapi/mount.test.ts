import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { type App, Base, Controller, Get, t } from "@oribi/oribi";
import { generateOpenApi, mountOpenApi } from "@oribi/oribi/openapi";
import { parse } from "yaml";
import { assert } from "../assert.ts";
import { rawRequest } from "../runtime/raw.ts";
import { tempDir } from "../support/processes.ts";
import { listen, recordingLogger } from "../support/serving.ts";
import { appOf } from "./support.ts";

@Base("/lamps")
class Lamps extends Controller {
  @Get("/", { params: { state: t.Union([t.Literal("on"), t.Literal("off"), t.Literal("2026-01-01")]) } })
  index() {}
}

const get = (app: App, path: string, headers = {}) => app.fetch(new Request(`http://localhost${path}`, { headers }));

test("the document is served as JSON and as YAML that old parsers read alike", async () => {
  const app = appOf([Lamps]);
  mountOpenApi(app, { openapi: "3.0.3" });
  const document = await generateOpenApi(app, { openapi: "3.0.3" });
  const [json, yaml] = [await get(app, "/openapi.json"), await get(app, "/openapi.yaml")];
  assert.deepEqual([json, yaml].map((it) => it.headers.get("content-type")), ["application/json", "application/yaml"]);
  assert.deepEqual(await json.json(), document);
  const text = await yaml.text();
  for (const version of ["1.1", "1.2"] as const) assert.deepEqual(parse(text, { version }), document);
  assert.equal((await get(app, "/openapi.json", { "if-none-match": json.headers.get("etag") })).status, 304);
});

test("the document is built at the first request, and again only for a new description", async () => {
  const app = appOf([Lamps]);
  let builds = 0;
  mountOpenApi(app, { security: () => void builds++ });
  await get(app, "/lamps?state=on");
  assert.equal(builds, 0);
  const [first] = await Promise.all([get(app, "/openapi.json"), get(app, "/openapi.yaml")]);
  assert.equal(builds, 1);

  app.setDescription({
    version: 1,
    controllers: { lamps: { methods: { index: { doc: "Lists lamps." } } } },
    types: {},
  });
  const second = await get(app, "/openapi.json", { "if-none-match": first.headers.get("etag") });
  assert.equal((await second.json()).paths["/lamps"].get.summary, "Lists lamps.");
});

test("paths can be moved or left out, and bad options throw at once", async () => {
  const app = appOf([Lamps]);
  mountOpenApi(app, { jsonPath: "/spec", yamlPath: false, docsPath: "/" });
  const paths = ["/spec", "/", "/document.json", "/openapi.json", "/openapi.yaml", "/docs"];
  assert.deepEqual(await Promise.all(paths.map(async (it) => (await get(app, it)).status)), [
    200,
    200,
    200,
    404,
    404,
    404,
  ]);
  const link = /data-document="([^"]+)"/.exec(await (await get(app, "/")).text())![1];
  assert.equal(new URL(link, "http://localhost/").pathname, "/document.json");
  assert.throws(() => mountOpenApi(appOf([Lamps]), { security: [{ nope: [] }] }), /"nope"/);
  assert.throws(() => mountOpenApi(appOf([Lamps]), { docPath: false } as never), /"docPath" is not an option/);
  await assert.rejects(generateOpenApi(app, { info: {} } as never), /"info" is not an option/);
});

test("the page answers a malformed host with 400", async (context) => {
  const app = appOf([Lamps]);
  mountOpenApi(app);
  assert.equal((await rawRequest(await listen(context, app), "GET /docs", { host: "a b" })).status, 400);
});

test("the viewer can be a file or a URL, and the page says what to do without one", async (context) => {
  const file = join(tempDir(context), "viewer.js");
  const logger = recordingLogger();
  const mounted = (viewer: string) => {
    const app = appOf([Lamps], { lamps: { methods: { index: {} } } }, {}, { logger });
    mountOpenApi(app, { viewer, title: "<script>alert(1)</script>" });
    return app;
  };
  const missing = await (await get(mounted(file), "/docs")).text();
  assert.match(missing, /Swagger UI, which was not found[^]*bun add swagger-ui-dist/);
  assert.doesNotMatch(missing, /<script/);
  assert.match(logger.lines.warn.join(), /Cannot show the API's page: .*viewer\.js/);

  writeFileSync(file, "// viewer");
  assert.equal(await (await get(mounted(file), "/docs/viewer.js")).text(), "// viewer");

  const remote = await get(mounted("https://assets.test/rapidoc.js"), "/docs");
  assert.match(await remote.text(), /src="https:\/\/assets\.test\/rapidoc\.js"/);
  assert.match(remote.headers.get("content-security-policy")!, /script-src https:\/\/assets\.test;/);
});
