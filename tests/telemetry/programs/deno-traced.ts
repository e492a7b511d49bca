// Run with OTEL_DENO. It serves itself a request, a tool call, and a request whose action calls `app.fetch`.
import { trace } from "@opentelemetry/api";
import { Controller, createApp, Get } from "@oribi/oribi";
import { mountMcp } from "@oribi/oribi/mcp";
import { serve } from "@oribi/oribi/serve";
import { openTelemetry } from "@oribi/oribi/telemetry";

class Rooms extends Controller {
  @Get("/:id")
  show() {
    trace.getTracer("app").startSpan("query").end();
  }

  @Get("/nested")
  async nested() {
    await app.fetch(new Request("http://app.test/rooms/1"));
  }
}

const description = { version: 1, controllers: {}, types: {} };
const app = createApp({ name: "test", version: "1", description, controllers: [Rooms], observers: [openTelemetry()] });
mountMcp(app);
const server = await serve(app, { port: 0 });
const params = { name: "rooms_show", arguments: { id: "7" }, _meta: { traceparent: process.argv[2] } };
const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
await fetch(`${server.url}/rooms/7`);
await (await fetch(`${server.url}/mcp`, { method: "POST", headers: { "content-type": "application/json" }, body }))
  .text();
await fetch(`${server.url}/rooms/nested`);
await server.close();
