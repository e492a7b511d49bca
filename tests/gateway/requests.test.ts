import { test } from "node:test";
import { assert } from "../assert.ts";
import { BASE, gatewayTo, json, only, text } from "./support.ts";

const VALUES = ["blue", ["blue", "black"], { R: 100, G: 200 }];
const ANY = { anyOf: [text, { type: "array", items: text }, { type: "object" }] };
// The forms of the specification's table of styles.
const STYLES = [
  ["path", "simple", false, "blue", "blue,black", "R,100,G,200"],
  ["path", "simple", true, "blue", "blue,black", "R=100,G=200"],
  ["path", "label", false, ".blue", ".blue,black", ".R,100,G,200"],
  ["path", "label", true, ".blue", ".blue.black", ".R=100.G=200"],
  ["path", "matrix", false, ";c=blue", ";c=blue,black", ";c=R,100,G,200"],
  ["path", "matrix", true, ";c=blue", ";c=blue;c=black", ";R=100;G=200"],
  ["query", "form", false, "?c=blue", "?c=blue,black", "?c=R,100,G,200"],
  ["query", "form", true, "?c=blue", "?c=blue&c=black", "?R=100&G=200"],
  ["query", "spaceDelimited", false, "?c=blue", "?c=blue%20black", "?c=R%20100%20G%20200"],
  ["query", "pipeDelimited", false, "?c=blue", "?c=blue%7Cblack", "?c=R%7C100%7CG%7C200"],
  ["query", "deepObject", true, "?c=blue", "?c%5B0%5D=blue&c%5B1%5D=black", "?c%5BR%5D=100&c%5BG%5D=200"],
  ["header", "simple", false, "blue", "blue,black", "R,100,G,200"],
  ["header", "simple", true, "blue", "blue,black", "R=100,G=200"],
  ["cookie", "form", false, "c=blue", "c=blue,black", "c=R,100,G,200"],
];

for (const [place, style, explode, ...expected] of STYLES) {
  test(`a ${place} parameter is written in the style ${style}${explode ? ", exploded" : ""}`, async () => {
    const parameters = [{ name: "c", in: place, style, explode, schema: ANY }];
    const { sent } = await gatewayTo(only("get", place === "path" ? "/x/{c}" : "/x/", { parameters }));
    const written = [];
    for (const c of VALUES) {
      const { url, headers } = await sent({ c });
      written.push(headers.get("c") ?? headers.get("cookie") ?? url.slice(`${BASE}/x/`.length));
    }
    assert.deepEqual(written, expected);
  });
}

test("text stays one value, parameters of one name stay apart, and no default is sent", async () => {
  const parameters = [
    { name: "id", in: "path", schema: text },
    { name: "id", in: "query", schema: text },
    { name: "to", in: "query", allowReserved: true, schema: text },
    { name: "filter[by]", in: "query", ...json({ type: "object" }) },
    { name: "page", in: "query", schema: { type: "integer", default: 1 } },
    { name: "X-Note", in: "header", schema: text },
  ];
  const { sent, refused } = await gatewayTo(only("get", "/files/{id}.json", { parameters }));
  const { url } = await sent({ id: "Zoë ?#", id_2: "a&b=c", to: "/a?b&c", filter_by: { n: 1 } });
  assert.equal(url, `${BASE}/files/Zo%C3%AB%20%3F%23.json?id=a%26b%3Dc&to=/a?b%26c&filter%5Bby%5D=%7B%22n%22%3A1%7D`);
  assert.match(await refused({ id: "a", page: "first" }), /page/);
  assert.match(await refused({ id: "a", pgae: 2 }), /pgae/);
  assert.match(await refused({ id: "a", X_Note: "a\r\nb: c" }), /printable ASCII/);
});

test("a body follows nullable and readOnly, through references and allOf, and may be recursive", async () => {
  const schemas = {
    Base: { properties: { id: { type: "integer", readOnly: true } }, required: ["id"] },
    Node: {
      required: ["id", "name"],
      allOf: [{ $ref: "#/components/schemas/Base" }, {
        properties: {
          name: text,
          size: { type: "number", minimum: 0, exclusiveMinimum: true, default: 5 },
          parent: { nullable: true, allOf: [{ $ref: "#/components/schemas/Node" }] },
        },
      }],
    },
  };
  const requestBody = { required: true, ...json({ $ref: "#/components/schemas/Node" }) };
  const document = only("put", "/nodes", { requestBody }, { openapi: "3.0.3", components: { schemas } });
  const { sent, refused, client } = await gatewayTo(document);
  const body = { name: "a", parent: { name: "b", size: 1, parent: null } };
  assert.deepEqual(await (await sent({ body })).json(), body);
  assert.match(await refused({ body: { name: "a", parent: { name: "b", size: 0 } } }), /size|parent/);
  assert.match(await refused({}), /body/);
  assert.doesNotMatch(JSON.stringify((await client.tools())[0].inputSchema), /"id"/);
});

test("a schema that would double at each of 40 levels is published, and checked, at its own size", async () => {
  const to = (level) => level < 40 ? { $ref: `#/components/schemas/L${level}` } : text;
  const levels = Array.from({ length: 40 }, (_, at) => [`L${at}`, { properties: { a: to(at + 1), b: to(at + 1) } }]);
  const operation = { requestBody: json(to(0)), responses: { 200: json(to(0)) } };
  const document = only("post", "/", operation, { components: { schemas: Object.fromEntries(levels) } });
  const { sent, refused, client } = await gatewayTo(document, { mcpOptions: { outputSchemas: true } });
  assert.ok(JSON.stringify(await client.tools()).length < 100_000);
  assert.deepEqual(await (await sent({ body: { a: { b: {} } } })).json(), { a: { b: {} } });
  assert.match(await refused({ body: { a: { b: 1 } } }), /a\.b/);
});

test("forms, multipart and raw bodies are sent in their own media types", async () => {
  const withBody = async (type, media, body) =>
    await (await gatewayTo(only("post", "/", { requestBody: { content: { [type]: media } } }))).sent({ body });
  const tags = { type: "array", items: text };
  const form = await withBody("application/x-www-form-urlencoded", {
    schema: { properties: { tags, card: { type: "object" } } },
    encoding: { card: { style: "deepObject" } },
  }, { tags: ["a b", "c"], card: { cvc: "1" } });
  assert.equal(await form.text(), "tags=a+b&tags=c&card%5Bcvc%5D=1");

  const file = { data: btoa("\x00\xff"), name: "a.bin", type: "image/png" };
  const schema = { properties: { photo: { type: "string", format: "binary" }, tags, meta: { type: "object" } } };
  const parts =
    await (await withBody("multipart/form-data", { schema }, { photo: file, tags: ["a", "b"], meta: { n: 1 } }))
      .formData();
  assert.deepEqual([parts.get("photo").name, [...await parts.get("photo").bytes()]], ["a.bin", [0, 255]]);
  assert.deepEqual([parts.getAll("tags"), parts.get("meta")], [["a", "b"], '{"n":1}']);

  for (const type of ["image/*", "image/png"]) {
    const raw = await withBody(type, {}, file);
    assert.deepEqual([raw.headers.get("content-type"), [...await raw.bytes()]], ["image/png", [0, 255]]);
  }
  const xml = await withBody("application/xml", { schema: { type: "object" } }, "<a/>");
  assert.deepEqual([xml.headers.get("content-type"), await xml.text()], ["application/xml", "<a/>"]);
  const patch = await withBody("application/merge-patch+json", {}, { a: null });
  assert.deepEqual([patch.headers.get("content-type"), await patch.text()], [
    "application/merge-patch+json",
    '{"a":null}',
  ]);
});
