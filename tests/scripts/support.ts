import { once } from "node:events";
import { Base, Controller, Get, HttpError, Post, t } from "@oribi/oribi";
import { apiKey, Authenticate, callerOf, Public, Scopes } from "@oribi/oribi/auth";
import { Mcp, mcpCall } from "@oribi/oribi/mcp";
import { sandbox } from "@oribi/oribi/mcp/scripts";
import { RateLimit } from "@oribi/oribi/rate-limit";
import { mounted } from "../mcp/support.ts";

const KEYS = { "ada-key": { id: "ada", scopes: ["write"] }, "bob-key": { id: "bob" } };

@Base("/notes")
@Authenticate(apiKey({ header: "X-API-Key", verify: (key) => KEYS[key] }))
@Public()
export class Notes extends Controller {
  @Get("/", { params: { offset: t.Integer({ default: 0 }), limit: t.Integer({ default: 2 }) } })
  index({ offset, limit }) {
    this.response.headers.set("x-total-count", String(this.services.notes.length));
    return this.services.notes.slice(offset, offset + limit);
  }

  @Get("/:id", { params: { id: t.Integer() } })
  show({ id }) {
    if (!this.services.notes[id]) throw new HttpError(404, "There is no such note");
    return this.services.notes[id];
  }

  @Post("/", { body: t.Object({ text: t.String() }), status: 201 })
  @Scopes("write")
  create({ body }) {
    return this.services.notes.push({ ...body, by: callerOf(this).id });
  }

  @Get("/scarce")
  @RateLimit({ limit: 2, per: 3_600_000 })
  scarce() {
    return "ok";
  }

  @Get("/large")
  large() {
    return Array(20_000).fill("0123456789");
  }

  @Get("/exact", { params: { id: t.BigInt() } })
  exact({ id }) {
    return new Response(`{"id":${id + 1n}}`, { headers: { "content-type": "application/json" } });
  }

  @Get("/wait")
  async wait() {
    const { events } = this.services;
    events.push("waiting");
    await once(this.signal, "abort");
    events.push("aborted");
  }

  @Get("/ask")
  ask() {
    return mcpCall(this).ask("name", "Who?", t.Object({ name: t.String() }));
  }

  @Get("/hidden")
  @Mcp({ hide: true })
  hidden() {}

  @Get("/pin")
  @Mcp({ visibility: "card" })
  pin() {}
}

export function scripted(context, limits = {}, options = {}, appOptions = {}) {
  const scripts = sandbox({ writes: true, timeout: 60_000, ...limits });
  context.after(scripts.close);
  const services = { notes: ["a", "b", "c", "d", "e"].map((text) => ({ text })), events: [] };
  const made = mounted([Notes], { scripts, ...options }, { services, ...appOptions });
  const as = (key) => made.client.with({ headers: { "x-api-key": key } });
  return {
    ...made,
    ...services,
    as,
    read: (code) => made.client.data("run_read_only_script", { code }),
    write: (code, key = "ada-key") => as(key).data("run_script", { code }),
  };
}
