import { Buffer } from "node:buffer";
import { test } from "node:test";
import { Base, Controller, param, Post, t } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { launchBrowser } from "../support/browser.ts";
import { needs } from "../support/programs.ts";
import { appOf, formData, routeWith } from "../support/requests.ts";
import { listen } from "../support/serving.ts";

/** What both kinds of form give, as params and as a body. */
async function submitted(schemas, text) {
  const results = [];
  for (const body of [new URLSearchParams(text), formData(...new URLSearchParams(text))]) {
    results.push(await routeWith({ params: schemas }).args("/", { body }));
    results.push((await routeWith({ body: t.Object(schemas) }).args("/", { body })).body);
  }
  for (const result of results) assert.deepEqual(result, results[0], text);
  return results[0];
}

test("a ticked checkbox wins over a hidden input of the same name", async () => {
  const cases = { "on=0": false, "on=0&on=1": true, "on=true&on=false": true, "on=&on=on": true, "on=0&on=no": false };
  for (const on of [t.Boolean(), t.Optional(t.Nullable(t.Boolean()))]) {
    for (const [text, value] of Object.entries(cases)) {
      assert.deepEqual(await submitted({ on }, text), { on: value });
    }
  }
  const on = param(t.Boolean(), { trueValue: "Y" });
  assert.deepEqual(await routeWith({ params: { on } }).args("/", { body: new URLSearchParams("on=N&on=Y") }), {
    on: true,
  });
  assert.deepEqual(await submitted({ n: t.Integer(), all: t.Array(t.Boolean()) }, "n=0&n=1&all=0&all=1"), {
    n: 0,
    all: [false, true],
  });
});

test("a checkbox refuses a value that is no boolean, wherever it stands", async () => {
  for (const on of [t.Boolean(), t.Optional(t.Nullable(t.Boolean()))]) {
    for (const spec of [{ params: { on } }, { body: t.Object({ on }) }]) {
      for (const text of ["on=junk&on=true", "on=true&on=junk", "on=false&on=junk"]) {
        await routeWith(spec).refusal(400, "/", { body: new URLSearchParams(text) });
      }
    }
  }
});

test("a box that must be ticked may have a hidden input", async () => {
  for (const text of ["on=false&on=true", "on=true&on=false"]) {
    assert.deepEqual(await submitted({ on: t.Boolean({ const: true }) }, text), { on: true });
  }
});

test("of a repeated boolean in a query the first value counts", async () => {
  const { args, refusal } = routeWith({ params: { on: t.Boolean() } });
  const cases = { "on=false&on=true": false, "on=true&on=false": true, "on=false&on": false, "on&on=false": true };
  for (const [text, on] of Object.entries(cases)) assert.deepEqual(await args(`/?${text}`), { on }, text);
  await refusal(400, "/?on=junk&on=true");
});

test("a bare name is true for a boolean, and blank for anything else", async () => {
  const { args } = routeWith({
    params: {
      verbose: t.Boolean({ default: false }),
      q: t.Optional(t.String()),
      limit: t.Integer({ default: 20 }),
      show: t.Optional(t.Object({ all: t.Boolean() })),
    },
  });
  assert.deepEqual(await args("/?verbose&q&limit&show[all]"), { verbose: true, q: "", limit: 20, show: { all: true } });
  assert.deepEqual(await args("/?verbose="), { verbose: false, limit: 20 });
});

const NEVER_EMPTY = [
  t.Integer({ minimum: 1 }),
  t.Date(),
  t.String({ format: "date" }),
  t.String({ minLength: 1 }),
  t.String({ pattern: "^\\d+$" }),
  t.String({ enum: ["a"] }),
  t.Array(t.String(), { minItems: 1 }),
];

test("a blank field is null if it may be, and otherwise absent, whatever its constraints", async () => {
  for (const schema of NEVER_EMPTY) {
    assert.deepEqual(await submitted({ a: t.Optional(schema) }, "a="), {});
    assert.deepEqual(await routeWith({ params: { a: t.Optional(schema) } }).args("/?a="), {});
    assert.deepEqual(await submitted({ a: t.Nullable(schema) }, "a="), { a: null });
    assert.deepEqual(await submitted({ a: t.Optional(t.Nullable(schema)) }, "a="), { a: null });
    assert.deepEqual(await submitted({ a: t.Optional(t.Nullable(schema)) }, "b="), {});
    await routeWith({ body: t.Object({ a: schema }) }).refusal(400, "/", { body: formData(["a", ""]) });
  }
  assert.deepEqual(await submitted({ a: t.String({ minLength: 1, default: "x" }) }, "a="), { a: "x" });
  assert.deepEqual(await submitted({ a: t.Nullable(t.Integer({ default: 1 })) }, "a="), { a: null });
});

test("a string that may be empty stays so", async () => {
  for (const a of [t.String({ maxLength: 3 }), t.Nullable(t.String({ pattern: "^\\d*$" }))]) {
    assert.deepEqual(await submitted({ a: t.Optional(a) }, "a="), { a: "" });
  }
});

test("the line break that ends a saved form is not part of its last value", async () => {
  const { args } = routeWith({ params: { note: t.String() } });
  for (const end of ["", "\n", "\r\n", "\n  \n"]) {
    const init = { body: `note=a%0A${end}`, headers: { "content-type": "application/x-www-form-urlencoded" } };
    assert.deepEqual(await args("/", init), { note: "a\n" });
  }
});

const part = (disposition) => ({
  body: `--cut\r\nContent-Disposition: form-data; ${disposition}\r\n\r\nx\r\n--cut--\r\n`,
  headers: { "content-type": "multipart/form-data; boundary=cut" },
});

test("names in multipart data are read as browsers and other clients escape them", async () => {
  const { args } = routeWith({ body: t.Record(t.String(), t.File()) });
  const cases = [
    ['name="a%22b%0D%0A"; filename="27%22.txt"', 'a"b\r\n', '27".txt'],
    ['name="a"; filename="100% %41%25.txt"', "a", "100% %41%25.txt"],
    [String.raw`name="a\b\"; filename="C:\Users\a.png"`, "a\\b\\", "a.png"],
    [String.raw`name="a\"b"; filename="27\" wide\".txt"`, 'a"b', '27" wide".txt'],
    [`name="a"; filename*=utf-8''a%2522.txt`, "a", "a%22.txt"],
  ];
  for (const [disposition, ...names] of cases) {
    const { body } = await args("/", part(disposition));
    assert.deepEqual(Object.entries(body).flatMap(([name, file]) => [name, file.name]), names);
  }
});

test("multipart data with bare line feeds is told so", async () => {
  const { body, headers } = part('name="a"');
  const { detail } = await routeWith({ body: t.Any() }).refusal(400, "/", { body: body.replaceAll("\r", ""), headers });
  assert.match(detail, /lines must end in CRLF/);
});

const json = (text) => new File([text], "blob", { type: "application/json" });

test("a JSON part is data, unless its schema takes a file", async () => {
  const Item = t.Object({ id: t.BigInt() });
  const schemas = { one: Item, whole: t.Array(Item), each: t.Array(Item), seats: t.Integer(), file: t.File() };
  const body = formData(
    ["one", json('{"id":9007199254740993}')],
    ["whole", json('[{"id":1},{"id":2}]')],
    ["each", json('{"id":1}')],
    ["each", json('{"id":2}')],
    ["seats", json("4")],
    ["file", json("{}")],
  );
  const asBody = (await routeWith({ body: t.Object(schemas) }).args("/", { body })).body;
  for (const { file, ...data } of [asBody, await routeWith({ params: schemas }).args("/", { body })]) {
    const items = [{ id: 1n }, { id: 2n }];
    assert.deepEqual(data, { one: { id: 9007199254740993n }, whole: items, each: items, seats: 4 });
    assert.equal(await file.text(), "{}");
  }
  for (const bad of [json("{"), json('{"id":"x"}'), new File(['{"id":1}'], "a.txt")]) {
    const problem = await routeWith({ body: t.Object({ one: Item }) }).refusal(400, "/", {
      body: formData(["one", bad]),
    });
    assert.match(problem.issues[0].name, /^one/);
  }
});

test("a text part of a JSON type may hold a whole list, and is text for a string", async () => {
  const init = part('name="a"\r\nContent-Type: application/json');
  const read = async (a) =>
    (await routeWith({ params: { a } }).args("/", { ...init, body: init.body.replace("\nx", '\n["b","c"]') })).a;
  assert.deepEqual([await read(t.Array(t.String())), await read(t.String())], [["b", "c"], '["b","c"]']);
});

test("Chromium's forms arrive as they were filled in", needs("chromium"), async (context) => {
  const Booking = t.Object({
    'say "hi"\\': t.String(),
    alerts: t.Boolean(),
    due: t.Optional(t.Nullable(t.Date())),
    guests: t.Array(t.Object({ name: t.String() })),
    details: t.Optional(t.Object({ seats: t.Integer() })),
  });
  @Base("/")
  class Bookings extends Controller {
    @Post("/", { body: Booking, params: { photo: t.Optional(t.File()) }, contentType: "application/json" })
    create({ body, photo }) {
      return { ...body, photo: photo?.name };
    }
  }
  const { app } = appOf([Bookings]);
  const html = `<meta charset=utf-8><form method=post><input type=hidden name=_charset_>
    <input name='say "hi"\\' value="Zürich"><input type=hidden name=alerts value=0>
    <input type=checkbox name=alerts checked><input type=date name=due><input name="guests[0][name]" value=Zoë>
    <input type=file name=photo><input type=submit></form>`;
  app.handle("GET", "/form", () => new Response(html, { headers: { "content-type": "text/html" } }));
  const url = await listen(context, app);
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    const filled = { 'say "hi"\\': "Zürich", alerts: true, due: null, guests: [{ name: "Zoë" }] };
    const submit = async (attributes) => {
      await page.goto(new URL("/form", url).href);
      await page.$eval("form", (form, attributes) => void Object.assign(form, attributes), {
        action: "/",
        ...attributes,
      });
      const [response] = await Promise.all([page.waitForNavigation(), page.click("[type=submit]")]);
      return await response.json();
    };
    for (const acceptCharset of ["utf-8", "windows-1252"]) {
      assert.deepEqual(await submit({ acceptCharset }), filled);
      assert.deepEqual(await submit({ acceptCharset, enctype: "multipart/form-data" }), filled);
    }
    await page.goto(new URL("/form", url).href);
    const name = '27" é 100%.txt';
    await page.setInputFiles("[type=file]", { name, mimeType: "text/plain", buffer: Buffer.from("a") });
    const scripted = await page.$eval("form", async (form) => {
      const body = new FormData(form);
      body.set("details", new Blob(['{"seats":4}'], { type: "application/json" }));
      return await (await fetch("/", { method: "POST", body })).json();
    });
    assert.deepEqual(scripted, { ...filled, details: { seats: 4 }, photo: name });
  } finally {
    await browser.close();
  }
});
