import { test } from "node:test";
import { createClient } from "redis";
import { Base, Controller, Get } from "@oribi/oribi";
import { apiKey, Authenticate } from "@oribi/oribi/auth";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { limitGuesses, RateLimit } from "@oribi/oribi/rate-limit";
import { redisBackend } from "@oribi/oribi/redis";
import { assert } from "../assert.ts";
import { appOf } from "../support/requests.ts";
import { HOUR } from "./support.ts";

@Base("/")
class Rooms extends Controller {
  @Get("/free")
  free() {}
  @Get("/both")
  @RateLimit({ limit: 1, per: 1500 })
  @RateLimit({ limit: 100, per: 24 * HOUR })
  both() {}
  @Get("/fallback")
  @RateLimit({ limit: 5, per: HOUR / 4, count: "failures", fallback: "memory" })
  fallback() {}
  @Get("/key")
  @Authenticate(limitGuesses(apiKey({ header: "X-Key", verify: () => {} }), { limit: 3, per: HOUR }))
  key() {}
}

async function responsesOf(options) {
  const description = { version: 1, controllers: {} };
  const { paths } = await generateOpenApi(appOf([Rooms], { description, ...options }).app);
  return Object.fromEntries(Object.entries(paths).map(([path, { get }]) => [path.slice(1), get.responses]));
}

test("an operation's 429 states each of its limits, and Retry-After", async () => {
  const { free, both, fallback, key } = await responsesOf();
  assert.equal(free[429], undefined);
  assert.match(both[429].description, /1 request per 1500 milliseconds/);
  assert.match(both[429].description, /100 requests per day/);
  assert.equal(both[429].headers["Retry-After"].schema.type, "integer");
  assert.equal(fallback[429].description, "Over the limit of 5 failed attempts per 15 minutes");
  assert.equal(key[429].description, "Over the limit of 3 wrong credentials per hour");
});

test("a 503 is listed only where an outage of the backend refuses requests", async () => {
  const withOutage = (responses) => Object.keys(responses).filter((path) => 503 in responses[path]).sort();
  assert.deepEqual(withOutage(await responsesOf()), []);
  assert.deepEqual(withOutage(await responsesOf({ backend: redisBackend(createClient()) })), ["both", "key"]);
});
