import { test } from "node:test";
import { Base, Before, Controller, createApp, Get, Post, t } from "@oribi/oribi";
import { serve } from "@oribi/oribi/serve";
import { assert } from "../assert.ts";
import { until } from "../support/processes.ts";
import { runtime } from "../support/runtimes.ts";
import { openRaw, rawRequest } from "./raw.ts";

// Too long to arrive in Deno's first read.
const BODY = JSON.stringify("x".repeat(5000));
const HEADERS = { "content-type": "application/json", "content-length": BODY.length };

@Base("/")
class Held extends Controller<{ arrived(): void; hold(): Promise<void> }> {
  @Before({ only: ["filtered"] })
  wait(): Promise<void> {
    return this.services.hold();
  }

  @Before({ only: ["upload"] })
  note(): void {
    this.services.arrived();
  }

  @Post("/filtered", { body: t.String() })
  filtered({ body }: { body: string }): number {
    return body.length;
  }

  @Post("/upload", { body: t.String() })
  upload({ body }: { body: string }): number {
    return body.length;
  }

  @Post("/read", { body: t.String() })
  async read({ body }: { body: string }): Promise<number> {
    await this.services.hold();
    return body.length;
  }

  @Post("/streamed")
  async *streamed(): AsyncGenerator<string> {
    yield "length ";
    await this.services.hold();
    yield String((await this.request.json()).length);
  }

  @Get("/:kind")
  async show({ kind }: { kind: string }): Promise<unknown> {
    await this.services.hold();
    if (kind === "error") throw new Error("Broken");
    return kind === "redirect" ? Response.redirect("http://localhost/") : kind;
  }
}

async function start(test: { after(hook: () => unknown): void }, shutdownTimeout = 20_000) {
  const [arrived, released] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const services = { arrived: arrived.resolve, hold: () => (arrived.resolve(), released.promise) };
  const logger = { info() {}, warn() {}, error() {} };
  const app = createApp({ name: "held", version: "1.0.0", controllers: [Held], services, logger });
  const server = await serve(app, { port: 0, shutdownTimeout });
  const raw = await openRaw(server.url);
  test.after(() => (released.resolve(), raw.socket.destroy(), server.close()));
  return { server, raw, arrived: arrived.promise, release: released.resolve };
}

const isRefused = (url: string) => openRaw(url).then(({ socket }) => !socket.destroy(), () => true);
const turn = () => new Promise((resolve) => setTimeout(resolve, 50));

for (
  const [line, status] of [["GET /a", 200], ["HEAD /a", 200], ["GET /redirect", 302], ["GET /error", 500]] as const
) {
  test(`${line} during shutdown is answered with Connection: close`, async (t) => {
    const { server, raw, arrived, release } = await start(t);
    raw.request(line);
    await arrived;
    const closed = server.close();
    release();
    assert.match(await raw.waitFor("\r\n\r\n"), new RegExp(`^HTTP/1.1 ${status}.*\r\nconnection: close\r\n`, "is"));
    await closed;
  });
}

for (const [path, sent] of [["/filtered", BODY.length], ["/streamed", 2000]] as const) {
  test(`a body that ${path} has yet to read survives shutdown`, async (t) => {
    const { server, raw, arrived, release } = await start(t);
    raw.request(`POST ${path}`, HEADERS, BODY.slice(0, sent));
    await arrived;
    const closed = server.close();
    await turn();
    release();
    await turn();
    raw.socket.write(BODY.slice(sent));
    await closed;
    assert.match(await raw.waitFor(/5000|HTTP\/1.1 400/), /^HTTP\/1.1 200.*\r\n5000/s);
  });
}

test("an upload that is still arriving at shutdown is answered, and no new request is let in", async (t) => {
  const { server, raw, arrived } = await start(t);
  raw.request("POST /upload", HEADERS, BODY.slice(0, 2000));
  await arrived;
  const closed = server.close();
  await turn();
  if (runtime === "deno") assert.equal((await rawRequest(server.url, "GET /a")).status, 503);
  else assert.ok(await isRefused(server.url));
  raw.socket.write(BODY.slice(2000));
  assert.match(await raw.waitFor(/5000$|}$/), /^HTTP\/1.1 200.*\r\nconnection: close\r\n.*5000$/is);
  await closed;
});

for (const body of [BODY, `"short"`]) {
  test(`a body of ${body.length} bytes that has been read does not keep the port open`, async (t) => {
    const { server, raw, arrived, release } = await start(t);
    raw.request("POST /read", { ...HEADERS, "content-length": body.length }, body);
    await arrived;
    const closed = server.close();
    await until(() => isRefused(server.url));
    release();
    assert.match(await raw.waitFor("\r\n\r\n"), /^HTTP\/1.1 200/);
    await closed;
  });
}

test("a stalled upload does not keep the port open past the deadline", async (t) => {
  const { server, raw, arrived } = await start(t, 100);
  raw.request("POST /upload", HEADERS, BODY.slice(0, 2000));
  await arrived;
  await server.close();
  assert.ok(await until(() => isRefused(server.url)));
});

test("an upload that breaks off does not hold shutdown up", async (t) => {
  const { server, raw, arrived } = await start(t, Infinity);
  raw.request("POST /upload", HEADERS, BODY.slice(0, 2000));
  await arrived;
  const closed = server.close();
  raw.socket.destroy();
  await closed;
  assert.ok(await isRefused(server.url));
});
