import { test } from "node:test";
import { Base, Controller, Get, t } from "@oribi/oribi";
import { oribi } from "@oribi/oribi/elysia";
import { mountMcp } from "@oribi/oribi/mcp";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { mcpClient } from "@oribi/oribi/testing";
import { Elysia } from "elysia";
import * as fc from "fast-check";
import { assert } from "../assert.ts";
import { appOf, routeWith } from "../support/requests.ts";

const READINGS = {
  "/:name.json": { "/sales.json": { name: "sales" }, "/a.b.json": { name: "a.b" }, "/.json": 404, "/sales.csv": 404 },
  "/:id:cancel": { "/7:cancel": { id: "7" }, "/7:pause": 404, "/7%3Acancel": 404 },
  "/@:user/posts": { "/@kit/posts": { user: "kit" }, "/kit/posts": 404, "/@/posts": 404 },
  "/résumé-:room-id.csv": { "/résumé-a%2Fb.csv": { "room-id": "a/b" } },
  "/:name.:ext": { "/a.tar.gz": { name: "a.tar", ext: "gz" }, "/a": 404, "/a.": 404, "/.gz": 404 },
  "/:from-:to": { "/1-2": { from: "1", to: "2" }, "/-1-%2D2": { from: "-1", to: "-2" } },
  "/a.:b.a": { "/a.x.a": { b: "x" }, "/a.a": 404 },
  "/rooms:search": { "/rooms:search": {}, "/roomsx": 404 },
  "/std::vec": { "/std::vec": {}, "/std:x": 404 },
  "/:room-id": { "/7": { "room-id": "7" } },
};

for (const [path, readings] of Object.entries(READINGS)) {
  test(`${path} is read as it is written`, async () => {
    const { app, args, refusal } = routeWith({}, { path });
    assert.equal(app.table.routes[0].path, path);
    for (const [target, expected] of Object.entries(readings)) {
      if (expected === 404) await refusal(404, target);
      else assert.deepEqual(await args(target), expected);
    }
  });
}

@Base("/files")
class Files extends Controller {
  @Get("/:name")
  any() {
    return "any";
  }

  @Get("/:name.:ext")
  typed(args) {
    return args;
  }

  @Get("/report-:id.json", { params: { id: t.Integer() } })
  report({ id }) {
    return id;
  }

  @Get("/:name.json/meta")
  meta() {
    return "meta";
  }

  @Get("/report-0.json")
  first() {
    return "first";
  }
}

test("the route with the most text wins, and one that leads nowhere is backed out of", async () => {
  const { json, problem } = appOf([Files]);
  const answers = ["a", "a.json", "report-7.json", "report-0.json", "a.json/meta"].map((name) =>
    json(`/files/${name}`)
  );
  assert.deepEqual(await Promise.all(answers), ["any", { name: "a", ext: "json" }, 7, "first", "meta"]);
  assert.equal((await problem(400, "/files/report-x.json")).issues[0].name, "id");
  assert.throws(() => appOf([Files]).app.handle("GET", "/files/:a.:b", () => {}), /both Files\.typed and a plain/);
});

test("any values come back from the path that is built for them", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab.-:/%é"), minLength: 1 }).filter((it) => !/^\.\.?$/.test(it));
  for (const path of ["/:a.:b", "/x-:a-:b:go", "/:a,:b"]) {
    const { app, args, Probe } = routeWith({}, { path });
    const roundTrip = async (a, b) => assert.deepEqual(await args(app.pathFor(Probe, "run", { a, b })), { a, b });
    await fc.assert(fc.asyncProperty(text, text, roundTrip), { seed: 56, numRuns: 60 });
  }
});

test("OpenAPI, tools and an Elysia app follow", async () => {
  const { app } = appOf([Files]);
  mountMcp(app);
  const { paths } = await generateOpenApi(app);
  assert.deepEqual(Object.keys(paths).slice(0, 3), ["/files/{name}", "/files/{name}.{ext}", "/files/report-{id}.json"]);
  assert.deepEqual(paths["/files/{name}.{ext}"].get.parameters.map(({ name }) => name), ["name", "ext"]);
  assert.equal((await mcpClient(app).callTool("files_report", { id: 7 })).structuredContent.body, 7);

  const alone = routeWith({}, { path: "/files/report-:id.json" });
  const response = await new Elysia().use(oribi(alone.app)).handle(new Request("http://localhost/files/report-7.json"));
  assert.equal(response.status, 204);
});
