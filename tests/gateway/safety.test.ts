import { createServer } from "node:net";
import { test } from "node:test";
import { Controller, createApp, Get } from "@oribi/oribi";
import { apiKey, Authenticate, Scopes } from "@oribi/oribi/auth";
import { fromOpenApi } from "@oribi/oribi/gateway";
import { RateLimit } from "@oribi/oribi/rate-limit";
import { assert } from "../assert.ts";
import { until } from "../support/processes.ts";
import { listen } from "../support/serving.ts";
import { BASE, documentOf, gatewayTo, only, text } from "./support.ts";

const op = (operationId, more) => ({ tags: ["it"], operationId, ...more });
const SECRET = "s3cr3t/of+the=service";

test("the caller's credentials stay here unless they are named, and the service's are no arguments", async () => {
  const parameters = ["Authorization", "X-Key", "X-Forwarded-For", "Host"].map((name) => ({
    name,
    in: "header",
    required: true,
  }))
    .concat({ name: "key", in: "query", required: true }, { name: "filter", in: "query", schema: { type: "object" } });
  const securitySchemes = {
    a: { type: "apiKey", in: "header", name: "x-key" },
    b: { type: "apiKey", in: "query", name: "key" },
  };
  const document = only("get", "/", { parameters }, { components: { securitySchemes } });
  const headers = { authorization: "Bearer mine", cookie: "session=mine", "x-key": "mine" };

  const plain = await gatewayTo(document);
  assert.deepEqual(Object.keys((await plain.client.tools())[0].inputSchema.properties), ["filter"]);
  await plain.client.with({ headers }).call("it_run");
  assert.deepEqual([...plain.requests[0].headers.keys()], ["accept"]);
  assert.match(await plain.refused({ filter: { key: "other" } }), /credential/);

  const named = await gatewayTo(document, { forwardHeaders: ["Authorization"] });
  await named.client.with({ headers }).call("it_run");
  assert.deepEqual([...named.requests[0].headers.keys()], ["accept", "authorization"]);
  await assert.rejects(fromOpenApi(document, { headers: { "x-key": undefined } }), /"x-key" in "headers"/);
});

test("a secret that the service echoes is in no result and no log", async () => {
  const answer = ({ url, headers }) =>
    Response.json({ url, token: headers.get("authorization").slice(7), version: headers.get("x-version") }, {
      status: 400,
      headers: { link: `<${url}>`, "set-cookie": "a=b", "x-internal": "1", "x-total-count": "3" },
    });
  const options = { headers: { authorization: `Bearer ${SECRET}`, "x-version": "2022-11-28" }, query: { key: SECRET } };
  const { headers, body } = await (await gatewayTo(only("get", "/"), { ...options, answer })).client.data("it_run");
  assert.deepEqual(body, { url: `${BASE}/?key=[redacted]`, token: "[redacted]", version: "2022-11-28" });
  assert.deepEqual(headers, { link: `<${BASE}/?key=[redacted]>`, "x-total-count": "3" });

  const down = await gatewayTo(only("get", "/"), { ...options, answer: ({ url }) => Promise.reject(new Error(url)) });
  const result = await down.client.call("it_run");
  assert.match(result.content[0].text, /502.*down or cannot be reached/);
  assert.match(down.logged.warn[0], /Cannot reach http:\/\/service.test/);
  assert.doesNotMatch(JSON.stringify([result, down.logged]), /s3cr3t/);
});

test("no argument reaches another path, not even that of an operation that is left out", async () => {
  const document = documentOf({
    "/users/{name}": { get: op("run") },
    "/users/admins": { get: op("admins") },
    "/users/{name}/keys": { get: op("keys") },
  });
  const { sent, refused } = await gatewayTo(document, { include: ["run"] });
  for (const name of ["", ".", "..", "../x", "a/../../x", "..\\x", "..;"]) {
    assert.match(await refused({ name }), /name/);
  }
  for (const name of ["admins", "admins/", "ann/keys"]) assert.match(await refused({ name }), /make the path/);
  assert.match(await refused({ name: "x".repeat(9000) }), /limit/);
  for (const name of ["//other.test", "@other.test", "%2e%2e", "team/ann", "a..b"]) {
    assert.equal((await sent({ name })).url, `${BASE}/users/${encodeURIComponent(name)}`);
  }
});

test("a redirect is followed within the origin, and never with a write", async () => {
  const document = documentOf({ "/a": { get: op("read"), post: op("write") } });
  const through = async (name, status, location) => {
    const answer = ({ url }) =>
      url.endsWith("/a") ? new Response(null, { status, headers: { location } }) : Response.json(1);
    const { client, requests } = await gatewayTo(document, { answer });
    return [(await client.data(name)).status, ...requests.map(({ method }) => method)];
  };
  assert.deepEqual(await through("it_read", 302, "/b"), [200, "GET", "GET"]);
  assert.deepEqual(await through("it_read", 302, "http://other.test/b"), [502, "GET"]);
  assert.deepEqual(await through("it_read", 302, "/a"), [502, ...Array(6).fill("GET")]);
  assert.deepEqual(await through("it_write", 303, "/b"), [200, "POST", "GET"]);
  assert.deepEqual(await through("it_write", 307, "/b"), [307, "POST"]);
});

test("a slow, endless or unwilling service is a tool error", async () => {
  const slow = await gatewayTo(only("get", "/"), { timeout: 20, answer: () => new Promise(() => {}) });
  assert.equal((await slow.client.data("it_run")).status, 503);
  await until(() => slow.requests[0].signal.aborted);
  const endless = () => new Response(new ReadableStream({ pull: (it) => it.enqueue(new Uint8Array(512)) }));
  const large = await gatewayTo(only("get", "/"), { maxResponseBytes: 1000, answer: endless });
  assert.match((await large.client.data("it_run")).body.detail, /limit of 1000 bytes/);
  const unwilling = await gatewayTo(only("get", "/"), { answer: () => new Response(null, { status: 401 }) });
  assert.match((await unwilling.client.data("it_run")).body.detail, /refused the credentials/);
});

test("a write is sent once, also when the connection closes under it", async (t) => {
  const [seen, sockets] = [[], []];
  const server = createServer((socket) => {
    sockets.push(socket);
    socket.on("error", () => {}).on("data", (data) => {
      seen.push(String(data).split(" ")[0]);
      if (seen.at(-1) === "GET") socket.write("HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n");
      else socket.destroy();
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => (sockets.forEach((it) => it.destroy()), server.close()));
  const document = documentOf({ "/": { get: op("read"), put: op("write") } });
  const { client } = await gatewayTo(document, {
    baseUrl: `http://127.0.0.1:${server.address().port}`,
    fetch: undefined,
  });
  assert.equal((await client.data("it_read")).status, 200);
  assert.match((await client.data("it_write")).body.detail, /may or may not have been made/);
  assert.deepEqual(seen, ["GET", "PUT"]);
});

test("the runtime's own fetch does not follow a redirect to another origin", async (t) => {
  let reached = 0;
  const [other, service] = [0, 1].map(() => createApp({ name: "s", version: "1", controllers: [] }));
  other.handle("GET", "/", () => new Response(String(++reached)));
  const elsewhere = await listen(t, other);
  service.handle("GET", "/", () => Response.redirect(elsewhere));
  const { client } = await gatewayTo(only("get", "/"), { baseUrl: await listen(t, service), fetch: undefined });
  assert.deepEqual([(await client.data("it_run")).status, reached], [502, 0]);
});

test("operations are HTTP routes only when asked", async () => {
  const document = only("get", "/users/{name}", {
    parameters: [{ name: "name", in: "path", schema: { ...text, minLength: 2 } }],
  });
  const status = async (options, path) =>
    (await (await gatewayTo(document, options)).app.fetch(new Request(`http://localhost${path}`))).status;
  assert.equal(await status({}, "/users/ann"), 404);
  assert.equal(await status({ routes: true }, "/users/ann"), 200);
  assert.equal(await status({ routes: true }, "/users/a"), 400);
});

test("authentication, scopes and limits stand in front of imported operations", async () => {
  const key = apiKey({ header: "X-API-Key", verify: (id) => ({ id, scopes: id === "root" ? ["admin"] : [] }) });
  @Authenticate(key)
  class Guarded extends Controller {}
  const { client, requests } = await gatewayTo(documentOf({ "/a": { get: op("read"), delete: op("drop") } }), {
    extends: Guarded,
    decorators: { "DELETE /a": [Scopes("admin")], read: [RateLimit({ limit: 1, per: 60_000 })] },
    headers: (caller) => ({ "x-on-behalf-of": caller.id }),
  });
  const statusOf = async (id, name) => {
    const { status, result } = await client.with({ headers: { "x-api-key": id } }).send("tools/call", { name });
    return result ? JSON.parse(result.content[0].text).status : status;
  };
  const calls = [[null, "it_read"], ["ann", "it_read"], ["ann", "it_read"], ["ann", "it_drop"], ["root", "it_drop"]];
  const statuses = [];
  for (const call of calls) statuses.push(await statusOf(...call));
  assert.deepEqual(statuses, [401, 200, 429, 403, 200]);
  assert.deepEqual(requests.map(({ headers }) => headers.get("x-on-behalf-of")), ["ann", "root"]);

  class WithRoute extends Controller {
    @Get("/")
    index() {}
  }
  await assert.rejects(gatewayTo(only("get", "/"), { extends: WithRoute }), /inherit its action "index"/);
  await assert.rejects(gatewayTo(only("get", "/"), { extends: undefined }), /must extend Controller/);
  await assert.rejects(gatewayTo(only("get", "/"), { decorators: { rnu: [] } }), /"rnu" in "decorators"/);
});
