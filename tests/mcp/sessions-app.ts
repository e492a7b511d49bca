// An app with sessions. As a program, it is one of several instances on Redis.
import { once } from "node:events";
import { Base, Controller, createApp, Delete, Get, Post, t } from "@oribi/oribi";
import { apiKey, Authenticate, Public } from "@oribi/oribi/auth";
import { runCli } from "@oribi/oribi/cli";
import { Mcp, mcpCall, memoryChanges, mountMcp } from "@oribi/oribi/mcp";
import { redisChanges } from "@oribi/oribi/mcp/redis";
import { redisBackend } from "@oribi/oribi/redis";
import { createClient } from "redis";

const NOTE = "app://notes/{id}";
const word = t.Object({ word: t.String() });

@Base("/notes")
@Authenticate(apiKey({ header: "X-API-Key", verify: (key) => ({ id: key.split("-")[0] }) }))
@Public()
class Notes extends Controller {
  @Get("/:id")
  @Mcp({ resource: NOTE, subscribe: true })
  show({ id }) {
    mcpCall(this).log("debug", "quiet");
    return id === "locked" ? new Response(null, { status: 403 }) : process.pid;
  }

  @Post("/:id")
  touch({ id }) {
    return this.services.changes.publish(`app://notes/${id}`);
  }

  @Delete("/:id")
  @Mcp({ confirm: true })
  destroy({ id }) {
    this.services.log(`deleted ${id}`);
  }

  @Post("/quiz")
  async quiz() {
    const call = mcpCall(this);
    const first = await call.ask("first", "First?", word);
    const sampling = { method: "sampling/createMessage", params: { messages: [], maxTokens: 5 } };
    const { idea, folders } = await call.requestInput({ idea: sampling, folders: { method: "roots/list" } });
    return [first?.word, idea.content.text, folders.roots[0].uri];
  }

  @Post("/wait")
  async wait() {
    mcpCall(this).progress(1);
    await once(this.signal, "abort");
    this.services.log("cancelled");
  }
}

export function notesApp(log, options = {}, { changes = memoryChanges(), ...appOptions } = {}) {
  const methods = { show: {}, touch: {}, destroy: {}, quiz: {}, wait: {} };
  const description = { version: 1, controllers: { notes: { methods } } };
  const app = createApp({
    name: "notes",
    version: "1.0.0",
    controllers: [Notes],
    services: { changes, log },
    description,
    ...appOptions,
  });
  mountMcp(app, { sessions: true, updateDebounce: 0, ...options }).watch(NOTE, changes);
  return app;
}

if (import.meta.main) {
  const client = await createClient({ url: process.env.REDIS_URL }).on("error", () => {}).connect();
  const shared = {
    backend: redisBackend(client, { timeout: 30_000 }),
    changes: redisChanges(client, { timeout: 30_000 }),
  };
  await runCli(notesApp(console.log, {}, shared));
}
