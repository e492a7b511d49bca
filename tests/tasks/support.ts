import { once } from "node:events";
import { Base, Before, Controller, Get, HttpError, param, Post, t } from "@oribi/oribi";
import { apiKey, Authenticate, callerOf, Scopes } from "@oribi/oribi/auth";
import { mcpCall } from "@oribi/oribi/mcp";
import { RateLimit } from "@oribi/oribi/rate-limit";
import { serve } from "@oribi/oribi/serve";
import { Background, mountTasks, taskOf } from "@oribi/oribi/tasks";
import { mounted, rawClient } from "../mcp/support.ts";
import { until } from "../support/processes.ts";

export const PATIENCE = 60_000;
export const TASKS = { extensions: { "io.modelcontextprotocol/tasks": {} } };

// Two keys of one caller stand for a token that has been refreshed.
const KEYS = { "ada-old": "ada", "ada-new": "ada", "bob-key": "bob", "eve-key": "eve" };
const verify = (key) => KEYS[key] && { id: KEYS[key], scopes: KEYS[key] === "eve" ? [] : ["reports"] };
const word = t.Object({ word: t.String() });

function reports(options) {
  @Base("/reports")
  @Authenticate(apiKey({ header: "X-API-Key", verify }))
  @Scopes("reports")
  class Reports extends Controller {
    @Before({ params: { tenant: param(t.Optional(t.String()), { header: "X-Tenant" }) } })
    findTenant({ tenant }) {
      if (tenant === "closed") throw new HttpError(403, "That tenant is closed");
      this.tenant = tenant;
    }

    @Post("/:kind", {
      params: { kind: t.String(), at: t.Optional(t.Date()) },
      body: t.Object({ text: t.String() }),
      status: 201,
    })
    @Background(options)
    @RateLimit({ limit: 8, per: 3_600_000 })
    create({ kind, at, body }) {
      this.services.events.push("ran");
      this.response.headers.set("x-pages", "2");
      const key = this.request.headers.get("x-api-key");
      return { kind, year: at?.getUTCFullYear(), ...body, by: callerOf(this).id, tenant: this.tenant, key };
    }

    @Post("/gated")
    @Background(options)
    async gated() {
      const { events, gate } = this.services;
      taskOf(this).progress(1, 2, "Half");
      events.push("started");
      await Promise.race([gate.promise, once(this.signal, "abort")]);
      events.push(this.signal.aborted ? this.signal.reason.name : "finished");
      return "done";
    }

    @Post("/upload", { params: { file: t.File() } })
    @Background(options)
    upload({ file }) {
      return new Blob([file, file], { type: "application/pdf" });
    }

    @Get("/broken", { params: { status: t.Optional(t.Integer()) } })
    @Background(options)
    broken({ status }) {
      throw status ? new HttpError(status, "No good") : new Error("A secret cause");
    }

    @Post("/quiz")
    @Background(options)
    async quiz() {
      const first = await mcpCall(this).ask("first", "First?", word);
      return [first?.word, (await mcpCall(this).ask("second", "Second?", word))?.word];
    }
  }
  return Reports;
}

export async function serveReports(context, appOptions = {}, { background, tasks, mcp, shutdownTimeout = 0 } = {}) {
  const services = { events: [], gate: Promise.withResolvers() };
  const secrets = ["s".repeat(32)];
  const { app, logged } = mounted([reports(background)], { secrets, ...mcp }, { services, ...appOptions });
  mountTasks(app, { secrets, ...tasks });
  const server = await serve(app, { port: 0, shutdownTimeout });
  context.after(server.close);

  async function send(method, path, { key = "ada-old", json, headers, ...init } = {}) {
    const all = { ...key && { "x-api-key": key }, ...json && { "content-type": "application/json" }, ...headers };
    const response = await fetch(server.url + path, {
      method,
      headers: all,
      body: json && JSON.stringify(json),
      ...init,
    });
    const text = await response.text();
    const body = response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
    return { status: response.status, headers: response.headers, body };
  }
  const start = (path, init = {}) =>
    send(init.method ?? "POST", path, { ...init, headers: { prefer: "respond-async", ...init.headers } });
  const stateOf = async (id) => (await send("GET", `/tasks/${id}`)).body;
  return {
    app,
    server,
    logged,
    ...services,
    send,
    start,
    reaching: (id, test) => until(async () => [await stateOf(id)].find(test), PATIENCE),
    agent: (options = {}, key = "ada-old") => rawClient(server.url, { ...options, headers: { "x-api-key": key } }),
  };
}
