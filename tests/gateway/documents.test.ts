import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { createApp } from "@oribi/oribi";
import { fromOpenApi } from "@oribi/oribi/gateway";
import { stringify } from "yaml";
import { assert } from "../assert.ts";
import { tempDir } from "../support/processes.ts";
import { listen } from "../support/serving.ts";
import { BASE, documentOf, gatewayTo, json, only, text } from "./support.ts";

const PETS = documentOf({
  "/pets": {
    get: { tags: ["Pet Store"], operationId: "listPets" },
    post: { tags: ["Pet Store"], operationId: "listPets" },
  },
  "/pets/search": { post: { tags: ["Pet Store"], operationId: "search" } },
  "/v1/owners/{id}": { get: {}, delete: { operationId: "request" } },
});

function save(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    // As an editor on Windows saves it.
    const written = name.endsWith(".json") ? JSON.stringify(content, null, 1) : stringify(content);
    writeFileSync(join(folder, name), `\ufeff${written.replaceAll("\n", "\r\n")}`);
  }
}

test("names are unique, and depend neither on the order of paths nor on what is chosen", async () => {
  const all = [
    "owners_get_by_id",
    "owners_request_2",
    "pet_store_list_pets",
    "pet_store_list_pets_2",
    "pet_store_search",
  ];
  assert.deepEqual(await (await gatewayTo(PETS)).names(), all);
  const reversed = { ...PETS, paths: Object.fromEntries(Object.entries(PETS.paths).reverse()) };
  const names = async (options) => await (await gatewayTo(reversed, options)).names();
  assert.deepEqual(await names({ include: ["POST /pets"] }), ["pet_store_list_pets_2"]);
  assert.deepEqual(await names({ include: ["owners"], exclude: ["request"] }), ["owners_get_by_id"]);
  const mcp = { search: { behaviour: ["read_only"], name: "find" }, owners: { hide: true } };
  assert.deepEqual(await names({ readOnly: true, mcp }), ["find", "pet_store_list_pets"]);
  await assert.rejects(names({ exclude: ["GET /pet"] }), /"GET \/pet" in "exclude"/);
});

test("an operation that cannot be imported is left out with its reason", async () => {
  const body = (schema) => ({ post: { requestBody: json(schema) } });
  const { names, logged } = await gatewayTo(documentOf({
    "/a": body({ $ref: "#/components/schemas/Outer" }),
    "/b": body({ type: "string", pattern: "(" }),
    "/c": { head: {}, get: { parameters: [{ name: "x", in: "query", style: "matrix" }] } },
    "/d": body({ $ref: "http://other.test/a.json" }),
    "/e": body({ $ref: "#/components/schemas/Loop" }),
    "/good": { get: { responses: { 200: json({ $ref: "#/nowhere" }) } } },
  }, {
    components: { schemas: { Outer: { items: { $ref: "#/gone" } }, Loop: { $ref: "#/components/schemas/Loop" } } },
  }));
  assert.deepEqual(await names(), ["good_get"]);
  const reasons = [
    /POST \/a: .*"#\/gone" leads nowhere/,
    /POST \/b: .*regular expression/,
    /GET \/c: "matrix"/,
    /HEAD \/c/,
    /allowedOrigins/,
    /itself/,
  ];
  assert.equal(logged.warn.length, reasons.length, logged.warn.join("\n"));
  reasons.forEach((reason, at) => assert.match(logged.warn[at], reason));
});

test("Swagger 2.0 is read from YAML and JSON files that refer to each other", async (t) => {
  const folder = tempDir(t);
  const list = (name, collectionFormat) => ({ name, in: "query", type: "array", items: text, collectionFormat });
  save(folder, {
    "my api.yaml": { swagger: 2.0, paths: { "/pets": { $ref: "paths/pets.yaml" } } },
    "paths/pets.yaml": {
      parameters: [{ $ref: "../shared.json#/ids" }],
      post: {
        tags: ["it"],
        operationId: "run",
        parameters: [list("all", "multi"), list("any", "pipes"), {
          name: "pet",
          in: "body",
          schema: { $ref: "../shared.json#/Pet" },
        }],
      },
    },
    "shared.json": {
      ids: list("ids"),
      Pet: { required: ["name"], properties: { name: text, mate: { $ref: "#/Pet" } } },
    },
  });
  const { sent, refused, logged } = await gatewayTo(join(folder, "my api.yaml"));
  assert.deepEqual(logged.warn, []);
  const body = { name: "a", mate: { name: "b" } };
  const request = await sent({ ids: ["1", "2"], all: ["a", "b"], any: ["c", "d"], body });
  assert.deepEqual([request.url, await request.json()], [`${BASE}/pets?ids=1,2&all=a&all=b&any=c%7Cd`, body]);
  assert.match(await refused({ body: { name: "a", mate: {} } }), /mate\.name/);
});

test("a served document reads its own origin, another only when allowed, and never a file", async (t) => {
  const folder = tempDir(t);
  save(folder, { "local.json": text });
  const [own, other] = [0, 1].map(() => createApp({ name: "s", version: "1", controllers: [] }));
  let reads = 0;
  other.handle("GET", "/name", () => (reads++, Response.json(text)));
  const [ownUrl, otherUrl] = [await listen(t, own), await listen(t, other)];
  const post = ($ref) => ({ post: { requestBody: json({ $ref }) } });
  const paths = {
    "/near": post("name"),
    "/far": post(`${otherUrl}/name`),
    "/file": post(`file://${folder}/local.json`),
  };
  own.handle("GET", "/name", () => Response.json(text));
  own.handle("GET", "/doc", () => Response.json(documentOf(paths)));
  own.handle("GET", "/moved", () => Response.json(documentOf(paths, { servers: [{ url: otherUrl }] })));
  const names = async (more) =>
    await (await gatewayTo(`${ownUrl}/doc`, { baseUrl: undefined, fetch: undefined, ...more })).names();
  assert.deepEqual([await names(), reads], [["near_post"], 0]);
  await assert.rejects(fromOpenApi(`${ownUrl}/moved`), /another origin/);
  assert.deepEqual(await names({ allowedOrigins: [otherUrl] }), ["far_post", "near_post"]);
  await assert.rejects(fromOpenApi(`${ownUrl}/none`), /answered 404/);
});

test("a mistake in the set-up names its cause", async () => {
  await assert.rejects(fromOpenApi("missing.yaml"), /Cannot import "missing.yaml": there is no such file/);
  await assert.rejects(fromOpenApi({ openapi: "4.0.0" }), /not Swagger 2.0/);
  await assert.rejects(fromOpenApi(only("get", "/")), /give "baseUrl"/);
  await assert.rejects(fromOpenApi(only("get", "/"), { baseUrl: "localhost:3000" }), /baseUrl/);
  await assert.rejects(fromOpenApi(only("get", "/"), { readonly: true }), /readonly/);
});
