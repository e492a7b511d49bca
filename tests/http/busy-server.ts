// Streams that wait for nothing, and end once another request has been served. Their last word says whether one was.
import { Base, Controller, createApp, Get, sse } from "@oribi/oribi";
import { Mcp, mountMcp } from "@oribi/oribi/mcp";
import { compression } from "@oribi/oribi/middleware";
import { serve } from "@oribi/oribi/serve";

let heard = false;

async function* busy() {
  heard = false;
  // This request goes over a socket, so only a turn of the event loop can serve it.
  fetch(`${server.url}/other`).then((response) => response.body?.cancel());
  for (let chunk = 0; chunk < 3000 && !heard; chunk++) {
    for (const start = Date.now(); Date.now() === start;);
    yield ".";
  }
  yield heard ? "shared" : "starved";
}

function busyStream() {
  const chunks = busy();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(new TextEncoder().encode(value));
    },
  }, { highWaterMark: 0 });
}

@Base("/")
class Busy extends Controller {
  @Get("/other")
  other() {
    heard = true;
  }

  @Get("/generator", { contentType: "text/plain" })
  generator() {
    return busy();
  }

  @Get("/stream", { contentType: "text/plain" })
  stream() {
    return busyStream();
  }

  @Get("/events")
  events() {
    return sse(busy());
  }

  @Get("/long", { contentType: "text/plain" })
  @Mcp({ longRunning: true })
  long() {
    return busy();
  }

  @Get("/response")
  own() {
    return new Response(busyStream(), { headers: { "content-type": "text/plain" } });
  }
}

const compress = compression({ minBytes: 1 });
const app = createApp({
  name: "busy",
  version: "1.0.0",
  controllers: [Busy],
  middleware: [(request, next, context) => request.url.endsWith("?gzip") ? compress(request, next, context) : next()],
});
mountMcp(app, { toolProxy: false });
const server = await serve(app, { port: 0 });
console.log(server.url);
