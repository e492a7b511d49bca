import { Base, Controller, Delete, Get, HttpError, Post, Rescue, Socket, sse, t } from "@oribi/oribi";
import { Mcp, mcpCall, Prompt } from "@oribi/oribi/mcp";
import { type Json, mounted } from "../mcp/support.ts";

export class Clash extends Error {}

/** An app whose routes end in every way that a call can. `inAction` runs inside most of them. */
export function observed(observers: Json[], { mcp = {}, inAction = () => {}, ...options }: Json = {}) {
  const runs: string[] = [];
  const waiting = Promise.withResolvers<void>();
  const gate = Promise.withResolvers<void>();

  @Base("/rooms")
  class Rooms extends Controller {
    @Mcp({ resource: "app://rooms/{id}{?token}" })
    @Get("/:id/card", { params: { id: t.Integer(), token: t.Optional(t.String()) } })
    card({ id }) {
      return { id };
    }

    @Get("/:id", { params: { id: t.Integer() } })
    show({ id }) {
      runs.push("show");
      inAction();
      if (id === 404) throw new HttpError(404, "No such room");
      if (id === 409) throw new Clash("Taken");
      if (id === 500) throw new RangeError("postgres://app:hunter2@db");
      return { id };
    }

    @Post("/", { body: t.Any(), status: 201 })
    async create({ body }) {
      runs.push("create");
      await null;
      inAction();
      body.changed = true;
      return { id: 1 };
    }

    @Delete("/:id", { params: { id: t.Integer() } })
    remove() {
      runs.push("remove");
    }

    @Mcp({ resource: "app://invitations/{token}" })
    @Get("/invitations/:token")
    invitation() {
      return "Welcome";
    }

    @Get("/wait")
    async wait() {
      waiting.resolve();
      await new Promise((resolve) => this.signal.addEventListener("abort", resolve));
      throw new DOMException("Stopped", "AbortError");
    }

    @Get("/export", { params: { fails: t.Optional(t.Boolean()) }, contentType: "text/csv" })
    async *export({ fails }) {
      yield "first\n";
      await gate.promise;
      inAction();
      if (fails) throw new RangeError("The disk is gone");
      yield "last\n";
    }

    @Get("/events")
    events() {
      return sse((async function* () {
        yield { data: "first" };
        await gate.promise;
      })());
    }

    @Mcp({ hide: true })
    @Socket("/chat")
    chat(_, socket) {
      socket.addEventListener("message", () => {
        throw new RangeError("Cannot chat");
      });
    }

    @Post("/ask")
    ask() {
      return mcpCall(this).ask("who", "Who?", t.Object({ name: t.String() }));
    }

    @Prompt({ params: { topic: t.String() } })
    plan({ topic }) {
      return topic === "nothing" ? 7 : `Plan ${topic}`;
    }

    @Rescue(Clash, { status: 409 })
    clash() {
      return { taken: true };
    }
  }

  const made = mounted([Rooms, ...options.controllers ?? []] as never, mcp, { ...options, observers });
  const send = async (path: string, init?: RequestInit) =>
    await made.app.fetch(new Request(`http://app.test${path}`, init), { remoteAddr: { hostname: "192.0.2.7" } });
  return { ...made, send, runs, waiting: waiting.promise, openGate: gate.resolve };
}

export function postOf(body: unknown, headers = {}): RequestInit {
  return { method: "POST", headers: { "content-type": "application/json", ...headers }, body: JSON.stringify(body) };
}

/** The members of `actual` that `wanted` has, to compare with it. */
export function partOf(actual: Json, wanted: object): object {
  return Object.fromEntries(Object.keys(wanted).map((key) => [key, actual?.[key]]));
}
