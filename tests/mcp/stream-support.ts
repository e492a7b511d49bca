import { Buffer } from "node:buffer";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readlinkSync } from "node:fs";
import { connect } from "node:net";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Base, Controller, Get } from "@oribi/oribi";
import { Mcp, type McpOptions, type McpSpec } from "@oribi/oribi/mcp";
import { serve } from "@oribi/oribi/serve";
import { freePort, tempDir, until } from "../support/processes.ts";
import { findProgram } from "../support/programs.ts";
import { type Json, messagesOf, META, MODERN, mounted, rawClient } from "./support.ts";

type Test = { after(hook: () => unknown): void };

/** Serves an app whose one route, the tool `jobs_run` and the resource `app://job`, returns what `action` does. */
export async function jobOf(test: Test, action: (self: Controller) => unknown, spec?: McpSpec, options?: McpOptions) {
  @Base("/jobs")
  class Jobs extends Controller {
    @Get("/")
    @Mcp({ resource: "app://job", ...spec })
    run() {
      return action(this);
    }
  }
  const { app, mcp, logged } = mounted([Jobs], options, { development: false });
  const server = await serve(app, { port: 0 });
  test.after(() => server.close());
  return { server, mcp, logged, url: server.url, client: rawClient(server.url) };
}

/** Deno's `fetch` forgets its signal at the first garbage collection after the headers. This ties it to the body. */
export function tiedTo(signal: AbortSignal, response: Response): Response {
  return new Response(response.body?.pipeThrough(new TransformStream(), { signal }), response);
}

/** Opens a listen stream, and keeps what arrives on it. */
export async function subscribe(client: ReturnType<typeof rawClient>, ...resourceSubscriptions: string[]) {
  const abort = new AbortController();
  const params = { notifications: { resourceSubscriptions } };
  const response = tiedTo(abort.signal, await client.open("subscriptions/listen", params));
  const messages: Json[] = [];
  const ended = (async () => {
    for await (const message of messagesOf(response)) messages.push(message);
  })().catch(() => {});
  await until(() => messages.length);
  return {
    response,
    messages,
    ended,
    honoured: messages[0].params.notifications.resourceSubscriptions ?? [],
    updates: () => messages.filter(({ method }) => method?.endsWith("/updated")).map(({ params }) => params.uri),
    leave: () => (abort.abort(), ended),
  };
}

/** The official client, on the modern protocol, until the test ends. */
export async function officialClient(test: Test, url: string, capabilities = {}, transportOptions = {}) {
  const options = { capabilities, versionNegotiation: { mode: { pin: MODERN } } };
  const client = new Client({ name: "test", version: "1.0.0" }, options);
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), transportOptions));
  test.after(() => client.close());
  return client;
}

/** Posts a request on a socket that reads nothing until `readAll`. */
export async function stalledRequest(url: string, method: string, params: Json) {
  const _meta = { [`${META}protocolVersion`]: MODERN, [`${META}clientCapabilities`]: {}, ...params._meta };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } });
  const { host, port } = new URL(url);
  const socket = connect(Number(port), "127.0.0.1").on("error", () => {});
  await once(socket, "connect");
  socket.pause().write([
    "POST /mcp HTTP/1.1",
    ...[`Host: ${host}`, "Connection: close", "Content-Type: application/json"],
    ...[`Content-Length: ${Buffer.byteLength(body)}`, `MCP-Protocol-Version: ${MODERN}`, `Mcp-Method: ${method}`],
    ...params.name ? [`Mcp-Name: ${params.name}`] : [],
    "",
    body,
  ].join("\r\n"));
  async function readAll(): Promise<string> {
    const chunks: Buffer[] = [];
    await once(socket.on("data", (chunk: Buffer) => chunks.push(chunk)).resume(), "close");
    return Buffer.concat(chunks).toString();
  }
  return { socket, readAll };
}

/**
 * The temporary files that this process holds. They have no names, so only Linux can show them. Deno runs test files as
 * threads, so some may be another file's: wait for none to be left, and never take one as a sign of progress.
 */
export function openSpools(): string[] {
  return readdirSync("/proc/self/fd").flatMap((descriptor) => {
    try {
      return readlinkSync(`/proc/self/fd/${descriptor}`).match(/oribi-[\da-f-]{36}.*/) ?? [];
    } catch {
      return [];
    }
  });
}

/** Counts the timers that are set with one of these delays and not yet cleared. */
export function countTimers(test: Test, ...delays: number[]): () => number {
  const live = new Set();
  const { setTimeout, setInterval, clearTimeout, clearInterval } = globalThis;
  const setting = (set: Json) => (run: unknown, delay: number, ...rest: unknown[]) => {
    const timer = set(run, delay, ...rest);
    if (delays.includes(delay)) live.add(timer);
    return timer;
  };
  const clearing = (clear: Json) => (timer: unknown) => (live.delete(timer), clear(timer));
  Object.assign(globalThis, {
    setTimeout: setting(setTimeout),
    setInterval: setting(setInterval),
    clearTimeout: clearing(clearTimeout),
    clearInterval: clearing(clearInterval),
  });
  test.after(() => Object.assign(globalThis, { setTimeout, setInterval, clearTimeout, clearInterval }));
  return () => live.size;
}

/** Starts a program, and waits until it listens on a port. Gives the function that stops it. */
export async function startDaemon(test: Test, port: number, name: string, args: string[]) {
  const child = spawn(findProgram(name)!, args, { stdio: ["ignore", "pipe", "pipe"] });
  let printed = "";
  for (const output of [child.stdout, child.stderr]) output.on("data", (text) => printed += text);
  const closed = once(child, "close");
  const stop = () => (child.kill(), closed);
  test.after(stop);
  await until(() => {
    if (child.exitCode !== null) throw new Error(`${name} did not start: ${printed}`);
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(() => true, () => false).finally(() => socket.destroy());
  });
  return stop;
}

/** A Redis of the test's own, which it may stop and start again. */
export async function startRedis(test: Test, ...settings: string[]) {
  const port = await freePort();
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--dir", tempDir(test), ...settings];
  let stop = await startDaemon(test, port, "redis-server", args);
  return {
    url: `redis://127.0.0.1:${port}`,
    stop: () => stop(),
    start: async () => void (stop = await startDaemon(test, port, "redis-server", args)),
  };
}
