import { Buffer } from "node:buffer";
import { test } from "node:test";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { Parser, t, yamlParser } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { routeWith } from "../support/requests.ts";

const FORM = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data; boundary=cut";
const sent = (type, text, headers = {}) => ({
  body: Buffer.from(text, "latin1"),
  headers: { "content-type": type, ...headers },
});
const parts = (...list) =>
  list.map(([name, content, header]) =>
    `--cut\r\nContent-Disposition: form-data; name="${name}"${header ? `\r\n${header}` : ""}\r\n\r\n${content}\r\n`
  ).join("") + "--cut--\r\n";
const { args, refusal } = routeWith({ body: t.Record(t.String(), t.String()) });

test("a form is read in the charset that it names", async () => {
  const cases = [
    [`${FORM}; charset=ISO-8859-1`, "caf%E9=Z%FCrich+100%+\xe9", { café: "Zürich 100% é" }],
    [`${FORM};charset="windows-1251"`, "a=%C4%E0", { a: "Да" }],
    // The second byte of each is a plain letter.
    [`${FORM}; charset=Shift_JIS`, "a=%83e%83X%83g", { a: "テスト" }],
    [`${FORM}; charset=utf-8`, "a=%EF%BF%BD\xc3\xa9", { a: "\ufffdé" }],
    [FORM, "a=%80&_charset_=windows-1252", { a: "€", _charset_: "windows-1252" }],
    [MULTIPART, parts(["a", "\xfc", "Content-Type: text/plain; charset=ISO-8859-1"], ["b", "\xc3\xbc"]), {
      a: "ü",
      b: "ü",
    }],
    [`${MULTIPART}; charset=latin1`, parts(["a", "\xc3\xbc"]), { a: "Ã¼" }],
    [MULTIPART, parts(["a", "\x80"], ["_charset_", "windows-1252"]), { a: "€", _charset_: "windows-1252" }],
  ];
  for (const [type, text, body] of cases) assert.deepEqual(await args("/", sent(type, text)), { body }, text);
});

test("a form that is not text in its charset, or names an unknown one, is refused", async () => {
  const cases = [
    [`${FORM}; charset=utf-8`, "a=Z%FCrich", /as utf-8 text/],
    [`${FORM}; charset=shift_jis`, "a=%83", /as shift_jis text/],
    [`${FORM}; charset=klingon`, "a=1", /as klingon text/],
    [`${FORM}; charset=utf-16`, "a=12", /as a form in utf-16/],
    [MULTIPART, parts(["a", "b", "Content-Type: text/plain; charset=klingon"]), /the field "a" as klingon text/],
  ];
  for (const [type, text, cause] of cases) assert.match((await refusal(400, "/", sent(type, text))).detail, cause);
});

test("UTF-16 is read in the order that its byte order mark gives", async () => {
  const text = routeWith({ body: t.String() });
  for (const bytes of ["\xff\xfe\xe9\x00", "\xfe\xff\x00\xe9"]) {
    assert.deepEqual(await text.args("/", sent("text/plain; charset=UTF-16", bytes)), { body: "é" });
  }
});

test("a compressed body is a 415 for every media type", async () => {
  const decorators = [Parser("application/yaml", yamlParser), Parser("a/bytes", String, { binary: true })];
  const routes = [
    [{ body: t.Any() }, [
      "application/json",
      "text/plain; charset=latin1",
      FORM,
      MULTIPART,
      "application/yaml",
      "a/bytes",
    ]],
    [{ body: t.File() }, ["image/png"]],
    [{ params: { a: t.String() } }, [`${FORM}; charset=latin1`, MULTIPART]],
  ];
  for (const [spec, types] of routes) {
    for (const type of types) {
      for (const [coding, compress] of [["gzip", gzipSync], ["br", brotliCompressSync]]) {
        const init = sent(type, compress('{"a":1}'), { "content-encoding": coding });
        assert.match((await routeWith(spec, { decorators }).refusal(415, "/", init)).detail, /send it uncompressed/);
      }
    }
  }
  assert.deepEqual(await args("/", sent(FORM, "a=1", { "content-encoding": "identity" })), { body: { a: "1" } });
});

test("an encoded part is a 415", async () => {
  const encoded = (header) => sent(MULTIPART, parts(["a", "Yg==", header]));
  for (const header of ["Content-Transfer-Encoding: base64", "Content-Encoding: gzip"]) {
    assert.match((await refusal(415, "/", encoded(header))).detail, /the part "a" in the encoding/);
  }
  assert.deepEqual(await args("/", encoded("Content-Transfer-Encoding: 8bit")), { body: { a: "Yg==" } });
});
