import { Buffer } from "node:buffer";
import { test } from "node:test";
import { t } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { routeWith } from "../support/requests.ts";

const part = (disposition, content = "a") =>
  `--cut\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n${content}\r\n--cut--\r\n`;
const inLatin1 = (text, boundary = "cut") => ({
  body: Buffer.from(text, "latin1"),
  headers: { "content-type": `multipart/form-data; boundary=${boundary}` },
});

test("multipart data that cannot be read is a 400 that names the cause", async () => {
  const cases = [
    [inLatin1(part('name="café"')), /a field name, file name or header of a part is not UTF-8/],
    [inLatin1(part('name="a"; filename="café.txt"')), /file name .* is not UTF-8/],
    [inLatin1(part('name="a"\r\nX-Note: café')), /header of a part is not UTF-8/],
    [inLatin1(part('name="title"', "café")), /the field "title" is not UTF-8/],
    [inLatin1(part(`name="${"a".repeat(9000)}"`)), /header size exceeds .* 8192/],
    [inLatin1(part('name="a"'), "b".repeat(71)), /boundary exceeds .* 70/],
    [inLatin1(part('name="a"'), "café"), /not finished/],
    [inLatin1(part('name="a"').slice(0, -9)), /not finished/],
    [inLatin1("--cut!\r\n"), /boundary ending/],
    [inLatin1(""), /not finished/],
  ];
  for (const [init, cause] of cases) {
    const { refusal, logged } = routeWith({ body: t.Unknown() });
    assert.match((await refusal(400, "/", init)).detail, cause);
    assert.deepEqual(logged, []);
  }
});

test("a file's content may be any bytes, and filename* may name its charset", async () => {
  const init = inLatin1(part(`name="a"; filename*=iso-8859-1''caf%E9.txt`, "\xff\xfe"));
  const { body } = await routeWith({ body: t.Object({ a: t.File() }) }).args("/", init);
  assert.deepEqual([body.a.name, [...await body.a.bytes()]], ["café.txt", [255, 254]]);
});
