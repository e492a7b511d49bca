// The app that the tests of --stdio and --server-json run.
import { runCli } from "@oribi/oribi/cli";
import { Base, Controller, createApp, ForceTls, Get, Post, t } from "@oribi/oribi";
import { apiKey, Authenticate } from "@oribi/oribi/auth";
import { Mcp, mcpCall, memoryChanges, mountMcp } from "@oribi/oribi/mcp";
import { mountOpenApi } from "@oribi/oribi/openapi";

const NOTE = "app://notes/{id}";
const changes = memoryChanges();
const key = apiKey({
  header: "X-API-Key",
  description: "Your key.",
  verify: (key) => key === "sesame" && { id: "ada" },
});

console.log("setting up");

@Base("/notes")
@Authenticate(key)
class Notes extends Controller {
  @Get("/:id", { params: { id: t.Integer() } })
  @Mcp({ resource: NOTE, subscribe: true })
  @ForceTls()
  show({ id }) {
    console.log("logged");
    console.table([{ tabled: 1 }]);
    process.stdout.write("written\n");
    mcpCall(this).progress(1, 2);
    mcpCall(this).log("debug", "quiet");
    return { id, tenant: this.request.headers.get("x-tenant"), text: "é\n\u2028" };
  }

  @Post("/:id", { params: { id: t.Integer(), text: t.Optional(t.String()) } })
  async touch({ id }) {
    await new Promise((resolve) => setTimeout(resolve, 20));
    await changes.publish(`app://notes/${id}`);
    return "touched";
  }

  @Get("/wait")
  async wait() {
    mcpCall(this).progress(1);
    await new Promise((resolve) => this.signal.addEventListener("abort", resolve));
    console.log(`cancelled ${mcpCall(this).cancelled}`);
    mcpCall(this).progress(2);
  }

  @Get("/ask")
  async ask() {
    return await mcpCall(this).ask("name", "Who?", t.Object({ name: t.String() }));
  }

  @Get("/long")
  @Mcp({ longRunning: true, maxBytes: 5_000_000 })
  async *long() {
    for (let line = 0; line < 3000; line++) yield `${"x".repeat(999)}\n`;
  }
}

@Base("/shelves/:shelf")
@Mcp({ endpoint: true })
class Shelf extends Controller {
  @Get("/", { params: { shelf: t.Integer() } })
  index({ shelf }) {
    return { shelf };
  }
}

const app = createApp({
  name: "my notes",
  version: "1.2.3",
  controllers: [Notes, Shelf],
  description: { version: 1, controllers: {}, types: {} },
  limits: { bodyBytes: 200_000 },
  publicUrl: process.env.PUBLIC_URL,
});
mountOpenApi(app, { description: "Keeps notes.\nAnd more." });
const mcp = mountMcp(app, { forwardHeaders: ["X-Tenant"], listenTimeout: Number(process.env.LISTEN) || undefined });
mcp.watch(NOTE, async (...args) => {
  const stop = await changes(...args);
  console.log("watching");
  return () => (console.log("unwatched"), stop());
});

await runCli(app, { shutdownTimeout: Number(process.env.DEADLINE ?? 60_000), onClose: () => console.log("closed") });
