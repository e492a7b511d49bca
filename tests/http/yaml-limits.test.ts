import { test } from "node:test";
import { Parser, t, yamlParser } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { routeWith } from "../support/requests.ts";

const LIMIT = 512 * 1024;
const decorators = [
  Parser("application/yaml", yamlParser),
  Parser("application/x-config", yamlParser),
  Parser("text/yaml", (text) => yamlParser(text)),
  Parser("text/csv", (text) => text.length),
];
const route = (spec) => routeWith({ body: t.Unknown(), ...spec }, { decorators });
const sent = (body, type = "application/yaml") => ({ body, headers: { "content-type": type } });
const lines = (length, make) => Array.from({ length }, (_, at) => `${make(at)}\n`).join("");
const causeOf = async (body) => (await route().refusal(400, "/", sent(body))).detail;

test("a YAML body may have 512 KiB, or the route's maxBodyBytes", async () => {
  const full = "é".repeat(LIMIT / 2);
  assert.equal((await route().args("/", sent(full))).body.length, LIMIT / 2);
  for (const type of ["application/yaml", "application/room+yaml", "application/x-config", "text/yaml"]) {
    const { detail } = await route().refusal(413, "/", sent(`${full}x`, type));
    assert.match(detail, /524288 bytes for YAML \(maxBodyBytes\)/);
  }
  await route({ maxBodyBytes: 2 * LIMIT }).args("/", sent(`${full}x`));
  await route().args("/", sent(`${full}x`, "text/csv"));
});

test("aliases and merges may copy only so much", async () => {
  const long = "x".repeat(50_000);
  const bodies = [
    `- &a0 []\n${lines(20, (at) => `- &a${at + 1} [*a${at}, *a${at}]`)}`,
    `- &a ${long}\n${lines(30, () => "- *a")}`,
    `- &a {k: ${long}}\n${lines(30, () => "- <<: *a")}`,
    `${"{<<: ".repeat(30)}{k: ${long}}${"}".repeat(30)}`,
    `- &a {k: ${long}}\n- ${"{<<: ".repeat(30)}*a${"}".repeat(30)}`,
  ];
  for (const body of bodies) assert.match(await causeOf(body), /copy more than the limit of \d+ characters/);
  assert.equal((await route().args("/", sent(`- &a ${long}\n${lines(20, () => "- *a")}`))).body.length, 21);
});

test("an alias names the last anchor before it, as a value, a key or a merge", async () => {
  const body = "a: &x 1\nb: *x\nc: &x k\n*x : 2\nd: {<<: &m {p: 1, q: 1}, q: 2}\ne: {<<: [*m, {r: *x}]}\nf: &n\ng: *n";
  assert.deepEqual((await route().args("/", sent(body))).body, {
    ...{ a: 1, b: 1, c: "k", k: 2, f: null, g: null },
    ...{ d: { p: 1, q: 2 }, e: { p: 1, q: 1, r: "k" } },
  });
  assert.match(await causeOf("a: *b\nb: &b 1"), /Unresolved alias/);
  assert.match(await causeOf("&a {<<: *a}"), /an anchor holds its own alias/);
});

test("endless nesting is refused before the rest is read", async () => {
  for (const level of ["[", "{a: ", "- ", "? "]) {
    assert.match(await causeOf(level.repeat(5000)), /limit of 1000 levels/);
  }
});

test("a list or a map cannot be a key, as in JSON", async () => {
  for (const body of ["[a]: 1", "name: {{ name }}", "a: &a [1]\n*a : 2"]) {
    assert.match(await causeOf(body), /a list or a map as a key/);
  }
});

test("the first of many errors is named, however deep it lies, and an unknown tag is none", async () => {
  assert.match(
    await causeOf(`a:\n  b: [[1${",".repeat(1000)}]]`),
    /Unexpected , in flow sequence at line 2, column 10$/,
  );
  assert.match(await causeOf("]".repeat(1000)), /Unexpected flow-seq-end token .*at line 1, column 1$/);
  assert.deepEqual(await route().args("/", sent("a: !thing b")), { body: { a: "b" } });
});
