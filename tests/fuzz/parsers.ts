// parsers.ts RUNS SEED [NAME…]: sends each parser random input through the public API.
import { Buffer } from "node:buffer";
import { isIP } from "node:net";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import * as fc from "fast-check";
import { Base, Controller, Get, param, t } from "@oribi/oribi";
import { Mcp } from "@oribi/oribi/mcp";
import { compression, cors, requestId, staticFiles } from "@oribi/oribi/middleware";
import { assert } from "../assert.ts";
import { META, MODERN, mounted } from "../mcp/support.ts";
import { actionOf, appOf, routeWith } from "../support/requests.ts";

const [runs, seed, ...only] = process.argv.slice(2);
// A linear parser needs a few hundredths of this for the longest input, and a quadratic one several times as much.
const MAX_CPU_SECONDS = 2;
const MAX_MIB = 1024;
const LONG = 100_000;

/** Text of a syntax's own pieces, with any other character now and then. */
function textOf(pieces, other = fc.string({ unit: "binary", maxLength: 2 })) {
  const piece = fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 9 }, { arbitrary: other, weight: 1 });
  return fc.array(piece, { maxLength: 14, size: "max" }).map((list) => list.join(""));
}

/** The same, and in a third of the cases a long run of a few pieces, which is what makes a slow parser show. */
function longTextOf(pieces, other, length = LONG) {
  const short = textOf(pieces, other);
  const unit = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 }).map((list) => list.join(""));
  const long = fc.tuple(short, unit, short).map(([start, unit, end]) =>
    start + unit.repeat(length / unit.length) + end
  );
  return fc.oneof(short, short, long);
}

const inHeader = fc.integer({ min: 32, max: 255 }).map((code) => String.fromCharCode(code));
/** Text as a server hands over a header, with no space around it. */
const headerTextOf = (pieces) => longTextOf(pieces, inHeader).map((text) => text.trim());

async function fuzz(name, inputs, check, examples = []) {
  if (only.length > 0 && !only.includes(name)) return;
  const property = fc.asyncProperty(fc.tuple(...inputs), async (input) => {
    const before = process.cpuUsage();
    await check(...input);
    const seconds = process.cpuUsage(before).user / 1e6;
    assert.ok(seconds < MAX_CPU_SECONDS, `It took ${seconds} s`);
    assert.ok(process.memoryUsage().rss < MAX_MIB * 2 ** 20, `It took over ${MAX_MIB} MiB`);
  });
  const options = {
    seed: Number(seed),
    numRuns: Number(runs),
    examples: examples.map((it) => [it]),
    endOnFailure: true,
  };
  try {
    await fc.assert(property, options);
    console.log(`${name}: passed`);
  } catch (error) {
    const brief = (text) => text.length > 1000 ? `${text.slice(0, 600)}…${text.slice(-400)}` : text;
    console.log(`${name}: ${brief(error.message)}\n${brief(`${error.cause}`)}`);
    process.exitCode = 1;
  }
}

/** The body of an answer that blames no fault on the server. */
async function answered(sending, { logged }) {
  const response = await sending;
  const text = await response.text();
  assert.ok(response.status < 500, `${response.status} ${logged.flat().join(" ")}`);
  return text;
}

const FIELDS = [
  ...'&&==,+%[]{}" -.1e',
  "s=",
  "&s=",
  "&n=",
  "&list=",
  "&when=",
  "&big=",
  "&o=",
  "%2C",
  "%C3",
  "__proto__",
];
const fields = {
  s: t.Optional(t.String()),
  n: t.Optional(t.Number()),
  big: t.Optional(t.BigInt()),
  when: t.Optional(t.Date()),
  list: t.Optional(t.Array(t.Integer())),
  o: t.Optional(t.Object({ a: t.Optional(t.String()) })),
};
const typed = [routeWith({ params: fields }), routeWith({ body: t.Object(fields) })];
const text = routeWith({ params: { s: t.Optional(t.String()) } }, { limits: { fields: 2 * LONG } });

await fuzz("query", [longTextOf(FIELDS)], async (query) => {
  const url = new URL(`http://app.test/?${query}`);
  await answered(typed[0].send(url.href), typed[0]);
  assert.equal((await text.args(url.href)).s, url.searchParams.get("s") ?? undefined);
});

await fuzz("form", [longTextOf(FIELDS)], async (form) => {
  const init = { body: `x&${form}&`, headers: { "content-type": "application/x-www-form-urlencoded" } };
  for (const route of typed) await answered(route.send("/", init), route);
  assert.equal((await text.args("/", init)).s, new URLSearchParams(init.body).get("s") ?? undefined);
});

const KEYS_IN_BRACKETS = [
  ..."&&==[],1",
  ...["&tree", "&any", "&list", "&o", "[]", "[0]", "[999999999999999]", "[a]", "[kids]", "[next]", "%5B", "%5D"],
  ...["[__proto__]", "[constructor][prototype]", "[length]", '={"a":{}}'],
];
const Tree = t.Recursive((Self) =>
  t.Union([
    t.Object({ next: t.Optional(Self), kids: t.Optional(t.Array(Self)) }),
    t.Object({ next: t.Optional(Self), a: t.Integer() }),
  ])
);
const nesting = { ...fields, tree: t.Optional(Tree), any: t.Optional(t.Record(t.String(), t.Any())) };
const bracketed = [routeWith({ params: nesting }), routeWith({ body: t.Object(nesting) })];
await fuzz("brackets", [longTextOf(KEYS_IN_BRACKETS)], async (names) => {
  const init = { body: `x&any${names}`, headers: { "content-type": "application/x-www-form-urlencoded" } };
  await answered(bracketed[0].send(`/?tree${names}`), bracketed[0]);
  for (const route of bracketed) await answered(route.send("/", init), route);
  assert.deepEqual([Object.keys(Object.prototype), Object.keys(Array.prototype)], [[], []]);
}, [[`${"[next]".repeat(120)}[a]=x`], [`${"[next]".repeat(120)}[a]=1`]]);

const ESCAPES = [..."%+&=a\xe9", "&s=", "%FC", "%83", "%C3%A9", "%1B$B", "&_charset_=", "latin1", "\xfe\xff"];
const charsets = fc.constantFrom("", "utf-8", "latin1", "shift_jis", "iso-2022-jp", "utf-16", "utf-7", "replacement");
await fuzz("form charsets", [charsets, longTextOf(ESCAPES)], async (charset, form) => {
  const headers = { "content-type": `application/x-www-form-urlencoded; charset=${charset}` };
  await answered(typed[1].send("/", { body: Buffer.from(form, "latin1"), headers }), typed[1]);
});

const PART = [
  ...'";= \\*\xe9',
  "\r\n",
  "\r\n\r\n",
  "\r\n--cut",
  "--",
  'name="s"',
  "; name=o",
  "; filename=",
  "Content-Type: ",
  "application/json",
  "; charset=",
  "; name=_charset_",
  "%22",
];
await fuzz("multipart", [fc.array(fc.tuple(textOf(PART), longTextOf(PART)), { maxLength: 3 })], async (parts) => {
  const written = parts.map(([head, content]) =>
    `--cut\r\nContent-Disposition: form-data; ${head}\r\n\r\n${content}\r\n`
  );
  const body = Buffer.from(`${written.join("")}--cut--\r\n`, "latin1");
  const headers = { "content-type": "multipart/form-data; boundary=cut" };
  for (const route of typed) await answered(route.send("/", { body, headers }), route);
});

const PATH = [..."///ab.:*?%{é\\", "/:p", "/?:q", "/*:r", "/a", "%2F", "%C3%A9", "%61", "/:__proto__"];
await fuzz("route patterns", [textOf(PATH), fc.array(longTextOf(PATH), { maxLength: 3 })], async (pattern, paths) => {
  const client = appOf([]);
  try {
    client.app.handle("GET", pattern, (_request, { params }) => Response.json(params));
  } catch (error) {
    return assert.match(`${error}`, /^TypeError: .*(path|route)/s);
  }
  for (const path of [pattern, ...paths]) await answered(client.send(`/${path}`), client);
});

/** What a template means, as a regular expression, which is too slow to use for a long URI. */
function meaningOf(pieces) {
  const literal = (text) => text.replace(/\W/g, "\\$&");
  const source = pieces.map(([operator, after], at) => {
    const stop = at + 1 < pieces.length && /^[^/]/.test(after) ? `(?!${literal(after)})` : "";
    const value = operator === "+" ? `((?:${stop}.)*)` : `((?:${stop}[^/])+)`;
    return (operator === "/" ? `(?:/${value})?` : value) + literal(after);
  });
  return new RegExp(`^${source.join("")}$`);
}

const LITERALS = ["/", "-", "a", "/a/", "-a"];
const templates = fc.array(fc.tuple(fc.constantFrom("", "+", "/"), fc.constantFrom("", "", ...LITERALS)), {
  minLength: 1,
  maxLength: 4,
});
const uris = fc.array(longTextOf([...LITERALS, "b", "b"], fc.constantFrom(..."%?#&=é"), 8000), {
  size: "max",
  maxLength: 12,
});
await fuzz("URI templates", [templates, uris], async (pieces, paths) => {
  const names = pieces.map((_, at) => `v${at}`);
  @Base("/")
  class Files extends Controller {
    @Mcp({ resource: `app:${pieces.map(([operator, after], at) => `{${operator}v${at}}${after}`).join("")}` })
    @Get("/", { params: Object.fromEntries(names.map((name) => [name, t.Optional(t.String())])) })
    show(args) {
      return names.map((name) => args[name] ?? null);
    }
  }
  const { client, logged } = mounted([Files]);
  for (const path of paths) {
    const { result } = await client.send("resources/read", { uri: `app:${path}` });
    assert.deepEqual(logged.error, []);
    if (path.length > 100 || /[%?#]/.test(path)) continue;
    const expected = meaningOf(pieces).exec(path)?.slice(1).map((value) => value ?? null);
    assert.deepEqual(result && JSON.parse(result.contents[0].text), expected, path);
  }
}, [[[["+", "/"], ["+", "/"], ["+", "-a"]], ["/".repeat(4000)]], [[["", ""], ["", ""], ["", "-"]], [
  "a".repeat(4000),
]]]);

const HOPS = [
  ...',,;= "[]:.01f%\t',
  "::",
  "1.2.3.4",
  "10.0.0.1",
  "::ffff:",
  "for=",
  "proto=",
  "host=",
  "https",
  "a.test",
];
const proxyHeaders = fc.constantFrom("forwarded", "x-forwarded-for", "x-forwarded-proto", "x-forwarded-host");
const proxied = actionOf(({ clientIp }) => ({ clientIp }), {}, { trustProxy: ["10.0.0.0/8"] });
await fuzz("proxy headers", [proxyHeaders, headerTextOf(HOPS)], async (name, value) => {
  const addressFor = async (headers) => (await proxied.json("/", { headers, peer: "10.0.0.2" })).clientIp;
  assert.ok(isIP((await addressFor({ [name]: value })).split("%")[0]));
  // Nothing that a client writes may replace the address that the proxy has added.
  const added = name === "forwarded"
    ? { forwarded: `${value}, for=9.9.9.9` }
    : { "x-forwarded-for": `${value}, 9.9.9.9` };
  assert.equal(await addressFor({ [name]: value, ...added }), "9.9.9.9");
});

const VALUES = [
  ...',,;;==  "\\/*-01%\t',
  "a",
  "q=",
  "gzip",
  "bytes=",
  "W/",
  "text/plain",
  "charset=",
  "http://",
  "Bearer ",
];
const HEADERS = [
  ...["accept", "accept-encoding", "cookie", "content-type", "range", "if-range", "if-none-match", "if-modified-since"],
  ...["origin", "access-control-request-headers", "x-request-id", "x-list", "authorization"],
  ...["mcp-protocol-version", "mcp-method", "mcp-name"],
];
const reader = actionOf(
  (controller) => (controller.stale({ etag: "a" }), controller.cookies.size),
  { params: { list: param(t.Optional(t.Array(t.Integer())), { header: "x-list" }), s: t.Optional(t.String()) } },
  {
    middleware: [
      requestId(),
      cors({ origins: ["https://a.test"] }),
      compression(),
      staticFiles(dirname(fileURLToPath(import.meta.url))),
    ],
  },
);

@Base("/rooms")
class Rooms extends Controller {
  @Mcp({ resource: "app://rooms/{id}{?list}" })
  @Get("/:id", { params: { id: t.Integer(), ...fields } })
  show(args) {
    return { id: args.id };
  }

  @Get("/note", { params: { note: param(t.String(), { header: "note" }) } })
  note() {
    return this.request.headers.get("note").length;
  }
}
const mcp = mounted([Rooms]);
const mcpLog = { logged: mcp.logged.error };
const ping = { jsonrpc: "2.0", id: 1, method: "tools/list" };

await fuzz("headers", [fc.constantFrom(...HEADERS), headerTextOf(VALUES)], async (name, value) => {
  const headers = { [name]: value };
  await answered(reader.send("/", { headers }), reader);
  await answered(reader.send("/parsers.test.ts", { headers }), reader);
  const preflight = { origin: "https://a.test", "access-control-request-method": "POST", ...headers };
  await answered(reader.send("/", { method: "OPTIONS", headers: preflight }), reader);
  await answered(mcp.client.post(ping, headers), mcpLog);
  for (const type of ["application/json;", "multipart/form-data;", ""]) {
    await answered(typed[1].send("/", { body: "{}", headers: { "content-type": type + value } }), typed[1]);
  }
}, [["accept-encoding", `gzip${" ".repeat(LONG)}br`]]);

await fuzz("header arguments", [longTextOf(VALUES)], async (note) => {
  const { isError } = await mcp.client.call("call_read_only", { name: "rooms_note", arguments: { note } });
  assert.equal(Boolean(isError), /[^\t -~\x80-\xff]/.test(note));
}, [[`a${" ".repeat(LONG)}b `]]);

const WORDS = [
  ...["rooms", "rooms_show", "list_toolboxes", "open_toolbox", "call_read_only", "call_tool", "app://rooms/1?list=1"],
  ...["app://rooms/{id}{?list}", "ref/resource", "ref/prompt", "id", "debug", "__proto__", "constructor", "", MODERN],
];
const KEYS = [
  ...["name", "arguments", "uri", "ref", "type", "argument", "value", "cursor", "level", "notifications", "_meta"],
  ...["progressToken", "requestState", "inputResponses", "protocolVersion", "capabilities", "resourceSubscriptions"],
  ...["id", "select", "query", "toString", "__proto__", `${META}logLevel`, ...Object.keys(fields)],
];
const METHODS = [
  ...[
    "tools/call",
    "tools/call",
    "tools/list",
    "resources/read",
    "resources/list",
    "prompts/get",
    "completion/complete",
  ],
  ...[
    "initialize",
    "server/discover",
    "logging/setLevel",
    "subscriptions/listen",
    "notifications/cancelled",
    "toString",
  ],
];
const { value, object } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...WORDS),
    fc.jsonValue({ maxDepth: 1 }),
    longTextOf(FIELDS),
    tie("object"),
  ),
  object: fc.dictionary(fc.constantFrom(...KEYS), tie("value"), { maxKeys: 4 }),
}));
const usually = (usual) => fc.oneof({ arbitrary: usual, weight: 9 }, { arbitrary: value, weight: 1 });
const word = usually(fc.constantFrom(...WORDS));
const params = fc.tuple(
  fc.record({ name: word, uri: word, arguments: usually(object), ref: fc.record({ type: word, uri: word }) }),
  object,
).map(([usual, other]) => ({ ...usual, ...other }));
const message = fc.record({
  jsonrpc: usually(fc.constant("2.0")),
  id: usually(fc.integer()),
  method: usually(fc.constantFrom(...METHODS)),
  params: usually(params),
});
const versions = fc.constantFrom(MODERN, "2025-11-25", "2025-03-26");

await fuzz("JSON-RPC", [versions, message, fc.nat()], async (version, message, cut) => {
  const client = mcp.client.with({ version });
  const json = JSON.stringify(message);
  const responses = [
    await client.post(message),
    await client.post([message, ping]),
    await client.post(json.slice(0, cut % json.length) + json.slice(cut % json.length + 1)),
  ];
  // A modern request needs headers and `_meta` that agree with it to get past the first checks.
  if (
    METHODS.includes(message.method) && message.params &&
    typeof (message.params.name ?? message.params.uri ?? "") === "string"
  ) {
    responses.push(await client.open(message.method, message.params));
  }
  for (const response of responses) {
    if (response.headers.get("content-type") === "text/event-stream") await response.body.cancel();
    else if (response.status !== 202) {
      for (const answer of [JSON.parse(await answered(response, mcpLog))].flat()) {
        assert.ok(answer.jsonrpc === "2.0" && "result" in answer !== "error" in answer, JSON.stringify(answer));
        assert.notEqual(answer.error?.code, -32603, answer.error?.message);
      }
    }
  }
  assert.deepEqual(mcp.logged.error, []);
});
