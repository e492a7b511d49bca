import { AsyncLocalStorage } from "node:async_hooks";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  Around,
  Base,
  Before,
  Controller,
  createApp,
  type EventStream,
  Get,
  type Middleware,
  reply,
  type ServerSocket,
  Socket,
  sse,
} from "@oribi/oribi";
import { testClient } from "@oribi/oribi/testing";
import { assert } from "../assert.ts";
import { until } from "../support/processes.ts";
import { listen } from "../support/serving.ts";
import { openRaw, openSocket } from "./raw.ts";

const user = new AsyncLocalStorage<string>();
const current = () => user.getStore() ?? "nobody";
const askedOf = (request: Request, name: string) => new URL(request.url).searchParams.get(name);

async function* thrice(): AsyncGenerator<string> {
  yield `<${current()}>`;
  yield `<${current()}>`;
  await sleep(1);
  yield `<${current()}>`;
}

@Base("/")
class Stores extends Controller<string[]> {
  @Before()
  enter(): void {
    const name = askedOf(this.request, "enter");
    if (name) user.enterWith(name);
  }

  @Around({ except: ["show"] })
  around(_args: unknown, next: () => Promise<void>): Promise<void> {
    const name = askedOf(this.request, "around");
    return name ? user.run(name, next) : next();
  }

  @Get("/")
  show(): string {
    return `<${current()}>`;
  }

  @Get("/generator")
  generator(): AsyncGenerator<string> {
    return thrice();
  }

  @Get("/reply")
  replied(): unknown {
    return reply(201, thrice());
  }

  @Get("/events")
  events(): EventStream {
    return sse(thrice());
  }

  @Get("/endless")
  async *endless(): AsyncGenerator<string> {
    try {
      for (;; await sleep(5)) yield "more";
    } finally {
      this.services.push(current());
    }
  }

  @Get("/endless-events")
  endlessEvents(): EventStream {
    return sse(this.endless());
  }

  @Socket("/socket")
  socket(_args: unknown, socket: ServerSocket): void {
    socket.send(current());
    socket.onmessage = () => socket.send(current());
    socket.addEventListener("close", () => this.services.push(current()));
  }
}

const fromQuery: Middleware = (request, next) => {
  const name = askedOf(request, "middleware");
  return name ? user.run(name, next) : next();
};

function storesApp(middleware: Middleware[] = []) {
  const ended: string[] = [];
  return {
    ended,
    app: createApp({ name: "stores", version: "1", controllers: [Stores], services: ended, middleware }),
  };
}

for (const way of ["serve", "app.fetch", "the test client"]) {
  const connect = async (t: Parameters<typeof listen>[0], middleware?: Middleware[]) => {
    const { app, ended } = storesApp(middleware);
    const url = way === "serve" ? await listen(t, app) : "http://localhost";
    const send = way === "serve" ? fetch : way === "app.fetch" ? (to: string) => app.fetch(new Request(to)) : undefined;
    return { ended, get: (path: string) => (send ?? testClient(app).get)(url + path) };
  };

  test(`under ${way}, enterWith reaches neither the next request nor the caller`, async (t) => {
    const { get } = await connect(t);
    const first = get("/?enter=ann");
    assert.equal(current(), "nobody");
    assert.equal(await (await first).json(), "<ann>");
    assert.equal(await (await get("/")).json(), "<nobody>");
  });

  for (const setter of ["middleware", "around", "enter"]) {
    test(`under ${way}, a store from ${setter} reaches generators and event streams`, async (t) => {
      const { get, ended } = await connect(t, [fromQuery]);
      for (const path of ["/generator", "/reply", "/events"]) {
        const read = async (name: string) => (await (await get(`${path}?${setter}=${name}`)).text()).match(/<\w+>/g);
        const seen = await Promise.all([read("ann"), read("bob")]);
        assert.deepEqual(seen, [Array(3).fill("<ann>"), Array(3).fill("<bob>")], path);
      }
      for (const path of ["/endless", "/endless-events"]) {
        const reader = (await get(`${path}?${setter}=cy`)).body!.getReader();
        await reader.read();
        await reader.cancel();
        assert.equal(await until(() => ended.pop()), "cy", `the finally block of ${path}`);
      }
    });
  }
}

test("enterWith does not reach a request that is pipelined behind its own", async (t) => {
  const raw = await openRaw(await listen(t, storesApp().app));
  raw.socket.write(["/?enter=ann", "/"].map((path) => `GET ${path} HTTP/1.1\r\nhost: localhost\r\n\r\n`).join(""));
  assert.deepEqual((await raw.waitFor(/>.*>/s)).match(/<\w+>/g), ["<ann>", "<nobody>"]);
  raw.socket.destroy();
});

test("a store of the program that calls app.fetch reaches the action", async () => {
  const response = await user.run("outer", () => storesApp().app.fetch(new Request("http://localhost/")));
  assert.equal(await response.json(), "<outer>");
});

for (const setter of ["middleware", "around"]) {
  test(`a store from ${setter} reaches a socket's method and listeners`, async (t) => {
    const { app, ended } = storesApp([fromQuery]);
    const real = await openSocket(`${await listen(t, app)}/socket?${setter}=ann`);
    const fake = await testClient(app).socket(`/socket?${setter}=bob`);
    real.socket.send("who");
    fake.send("who");
    const heard = [await real.next(), await real.next(), await fake.receive(), await fake.receive()];
    await fake.close();
    real.socket.close();
    await until(() => ended.length === 2);
    assert.deepEqual([...heard, ...ended], ["ann", "ann", "bob", "bob", "bob", "ann"]);
  });
}
