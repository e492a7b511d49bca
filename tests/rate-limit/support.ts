import { after, test } from "node:test";
import { createClient } from "redis";
import { Base, Controller, Get } from "@oribi/oribi";
import { RateLimit } from "@oribi/oribi/rate-limit";
import { redisBackend } from "@oribi/oribi/redis";
import { startRedis } from "../mcp/stream-support.ts";
import { needs } from "../support/programs.ts";
import { appOf } from "../support/requests.ts";

/** Long enough that no window ends during a test. */
export const HOUR = 3_600_000;

export async function connect(context, url) {
  const client = createClient({ url, socket: { reconnectStrategy: 20 } }).on("error", () => {});
  context.after(() => client.isOpen && client.destroy());
  return await client.connect();
}

/** Gives a function that declares a test twice: with an app's options for memory, and with those for Redis. */
export function forBothForms() {
  const hooks = [];
  const file = { after: (hook) => hooks.unshift(hook) };
  let client;
  after(async () => {
    for (const hook of hooks) await hook();
  });
  return (name, run) => {
    test(`${name} (memory)`, (context) => run({}, context));
    test(`${name} (Redis)`, needs("redis-server"), async (context) => {
      client ??= startRedis(file).then(({ url }) => connect(file, url));
      await run({ backend: redisBackend(await client, { prefix: crypto.randomUUID(), timeout: 60_000 }) }, context);
    });
  };
}

/** An app whose routes `/` and `/:id` are under one limit. */
export function limitedApp(limit, options = {}) {
  @Base("/")
  @RateLimit({ per: HOUR, ...limit })
  class Limited extends Controller {
    @Get("/?:id")
    show() {
      return "ok";
    }
  }
  return withStatuses(appOf([Limited], options));
}

export function withStatuses(client) {
  const status = async (target, init) => (await client.send(target, init)).status;
  return {
    ...client,
    status,
    /** Sends requests in turn. Each is a path, or the options of a request for `target`. */
    async statuses(requests, target = "/") {
      const seen = [];
      for (const it of requests) seen.push(await (typeof it === "string" ? status(it) : status(target, it)));
      return seen;
    },
  };
}

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** How often each status occurs. */
export async function tally(statuses) {
  const counts = {};
  for (const status of await Promise.all(statuses)) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}
