import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Controller, createApp, Get } from "@oribi/oribi";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { assert } from "../assert.ts";
import { tempDir } from "../support/processes.ts";
import { listen, recordingLogger } from "../support/serving.ts";

const FILE = new URL("../released/c72196b/mcp.yml", import.meta.url);
const TEXT = readFileSync(FILE, "utf8");

class Rooms extends Controller {
  @Get("/:id")
  show({ id }) {
    return { name: id };
  }

  @Get("/:id/photo")
  photo() {}

  @Get("/:id/live")
  live() {}
}

function appWith(description) {
  const logger = recordingLogger();
  const app = createApp({ name: "rooms", version: "1.0.0", controllers: [Rooms], description, logger });
  const show = async () => (await generateOpenApi(app)).paths["/rooms/{id}"].get;
  return { app, show, warnings: logger.lines.warn };
}

const VALUE = await appWith(FILE).app.getDescription();

test("a description in format version 1 is still read", async () => {
  const { app, warnings } = appWith(FILE);
  const { paths, tags, components } = await generateOpenApi(app);
  const { summary, deprecated, parameters, responses } = paths["/rooms/{id}"].get;
  assert.deepEqual([summary, deprecated, parameters[0].description], ["Shows one room.", true, "The room's id"]);
  assert.deepEqual(responses[200].content["application/json"].schema, { $ref: "#/components/schemas/Room" });
  assert.deepEqual(responses[202].content["application/json"].schema, { type: "string" });
  assert.equal(responses[410].content, undefined);
  assert.ok(Object.keys(responses).some((status) => status.startsWith("3")));
  assert.ok(paths["/rooms/{id}/photo"].get.responses[200].content["application/octet-stream"]);
  assert.ok(paths["/rooms/{id}/live"].get.responses[200].content["text/event-stream"]);
  assert.deepEqual(components.schemas.Room.required, ["name"]);
  assert.match(tags[0].description, /^Meeting rooms\.\n\nGröße and €\./);
  assert.deepEqual(warnings, []);
});

test("a description loads from a path, a URL, a JSON file or a value", async (t) => {
  const json = join(tempDir(t), "mcp.json");
  writeFileSync(json, JSON.stringify(VALUE));
  const host = createApp({ name: "host", version: "1.0.0", controllers: [] });
  host.handle("GET", "/mcp.yml", () => new Response(TEXT));
  const remote = new URL("/mcp.yml", await listen(t, host));
  for (const source of [fileURLToPath(FILE), relative(".", fileURLToPath(FILE)), FILE.href, remote, json, VALUE]) {
    const { app, warnings } = appWith(source);
    assert.deepEqual(await app.getDescription(), VALUE, String(source));
    assert.deepEqual(warnings, []);
  }
});

test("a file saved with a BOM and other line ends gives the same description", async (t) => {
  const folder = tempDir(t);
  for (const [name, text] of Object.entries({ "mcp.yml": TEXT, "mcp.json": JSON.stringify(VALUE, null, 2) })) {
    for (const lineEnd of ["\r\n", "\r"]) {
      writeFileSync(join(folder, name), `\uFEFF${text.replaceAll("\n", lineEnd)}`);
      assert.deepEqual(await appWith(join(folder, name)).app.getDescription(), VALUE, name);
    }
  }
});

test("without its description an app serves, and warns once at first use", async (t) => {
  const { app, show, warnings } = appWith(join(tempDir(t), "mcp.yml"));
  assert.deepEqual(await (await app.fetch(new Request("http://localhost/rooms/a"))).json(), { name: "a" });
  assert.deepEqual(warnings, []);
  await Promise.all([show(), show()]);
  assert.notEqual((await show()).summary, "Shows one room.");
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /mcp\.yml": there is no such file.*gen-description/);
});

test("a stale description names the routes that it lacks, once, and describes the rest", async () => {
  const { show: described } = VALUE.controllers.rooms.methods;
  const { show, warnings } = appWith({ ...VALUE, controllers: { rooms: { methods: { show: described, gone: {} } } } });
  assert.equal((await show()).summary, "Shows one room.");
  await show();
  assert.deepEqual(warnings, ["The description lacks Rooms.photo, Rooms.live: run gen-description"]);
});

test("a file that is no description, or is from a later release, is a warning that names the cause", async (t) => {
  const file = join(tempDir(t), "mcp.yml");
  const cases = [
    ["", /"version" and "controllers"/],
    ["openapi: 3.1.0", /"version" and "controllers"/],
    [TEXT.replace("version: 1\n", "version: 2\n"), /version 2, and this release reads up to 1/],
    [TEXT.replace("  rooms:", "<<<<<<< HEAD\n  rooms:"), /line \d+/],
    [TEXT.replace("  rooms:", "\trooms:"), /Tabs are not allowed .* column 1\. Routes are served/],
  ] as const;
  for (const [text, cause] of cases) {
    writeFileSync(file, text);
    const { app, warnings } = appWith(file);
    assert.deepEqual((await app.getDescription()).controllers, {});
    assert.match(warnings.join(), cause);
  }
});

test("setDescription replaces the description, and with no value reloads it", async (t) => {
  const file = join(tempDir(t), "mcp.yml");
  writeFileSync(file, TEXT);
  const { app, show } = appWith(file);
  await show();
  writeFileSync(file, TEXT.replace("Shows one room.", "Edited."));
  assert.equal((await show()).summary, "Shows one room.");
  app.setDescription(JSON.parse(JSON.stringify(VALUE).replace("Shows one room.", "Replaced.")));
  assert.equal((await show()).summary, "Replaced.");
  app.setDescription();
  assert.equal((await show()).summary, "Edited.");
  assert.throws(() => app.setDescription({}), /"version" and "controllers"/);
});
