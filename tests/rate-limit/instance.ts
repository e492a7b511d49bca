import { createClient } from "redis";
import { Base, Controller, createApp, Get, HttpError, Post } from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";
import { RateLimit } from "@oribi/oribi/rate-limit";
import { redisBackend } from "@oribi/oribi/redis";

@Base("/")
class Rooms extends Controller {
  @Get("/")
  @RateLimit({ limit: 10, per: 3_600_000 })
  index() {}

  @Post("/:password")
  @RateLimit({ limit: 3, per: 3_600_000, count: "failures" })
  async signIn() {
    await new Promise((resolve) => setTimeout(resolve, 5));
    if (!this.request.url.endsWith("/right")) throw new HttpError(401);
  }
}

const url = process.env.REDIS_URL;
const backend = url ? redisBackend(await createClient({ url }).connect(), { timeout: 60_000 }) : undefined;
await runCli(createApp({ name: "rooms", version: "1.0.0", controllers: [Rooms], backend }));
