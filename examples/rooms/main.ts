import { env } from "node:process";
import { runCli } from "@oribi/oribi/cli";
import { requestId, requestLog, securityHeaders } from "@oribi/oribi/middleware";
import { redisBackend } from "@oribi/oribi/redis";
import { auditLog, openTelemetry } from "@oribi/oribi/telemetry";
import { createRoomsApp } from "./app.ts";

const development = env.NODE_ENV !== "production";
const keyIsNew = !env.API_KEY;
const redis = env.REDIS_URL && (await import("redis")).createClient({ url: env.REDIS_URL }).on("error", console.error);

const app = createRoomsApp({
  // What is not set is made up for this run, and left in the environment for its workers.
  apiKey: env.API_KEY ||= crypto.randomUUID(),
  secret: env.SESSION_SECRET ||= crypto.randomUUID(),
  database: env.DATABASE || undefined,
  guestKey: env.GUEST_KEY,
  backend: redis ? redisBackend(await redis.connect()) : undefined,
  middleware: [requestId(), requestLog({ format: "text", skip: () => !development }), securityHeaders()],
  observers: [openTelemetry(), auditLog((record) => console.log(JSON.stringify(record)), { skip: () => development })],
});

if (development) {
  const { mountCardPreviewer } = await import("@oribi/oribi/mcp/preview");
  mountCardPreviewer(app);
}

await runCli(app, {
  onListen(url): void {
    const key = keyIsNew ? env.API_KEY : "$API_KEY";
    console.log(`
  Rooms      ${url}/rooms
  API docs   ${url}/docs
  MCP        ${url}/mcp
  One room   ${url}/rooms/1/mcp${development ? `\n  Console    ${url}/mcp/card/preview` : ""}
  API key    ${key}

Add it to an MCP client:
  claude mcp add --transport http rooms ${url}/mcp --header "X-API-Key: ${key}"
`);
  },
});
