// Takes bodies in each way that Oribi reads one, and tells how much memory that has taken.
import { Base, Controller, createApp, Get, Post, t } from "@oribi/oribi";
import { mountMcp } from "@oribi/oribi/mcp";
import { serve } from "@oribi/oribi/serve";

let started = 0;
// The peak that the system keeps would start at that of the parent process.
let peak = 0;
const peakMib = () => (peak = Math.max(peak, process.memoryUsage().rss)) / 2 ** 20;
setInterval(peakMib, 10);

@Base("/")
class Bodies extends Controller {
  @Post("/parsed", { body: t.Object({ text: t.String() }) })
  parsed({ body }) {
    return body.text.length;
  }

  @Post("/own", { maxBodyBytes: 1_000_000 })
  async own() {
    return (await this.request.json()).text.length;
  }

  @Get("/usage")
  usage() {
    return { started, peakMib: peakMib() };
  }
}

const app = createApp({
  name: "memory",
  version: "1.0.0",
  controllers: [Bodies],
  middleware: [(request, next) => (request.method === "POST" && started++, next())],
});
mountMcp(app);
console.log((await serve(app, { port: 0 })).url);
