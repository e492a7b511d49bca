import { test } from "node:test";
import { Base, Controller, Get, HttpError, t } from "@oribi/oribi";
import { cors, requestId, requestLog, securityHeaders } from "@oribi/oribi/middleware";
import { assert } from "../assert.ts";
import { mounted } from "../mcp/support.ts";

const ORIGIN = "https://app.example.com";

@Base("/it")
class It extends Controller {
  @Get("/value/:id", { params: { id: t.String(), token: t.Optional(t.String()) } })
  value({ id }) {
    return { id };
  }

  @Get("/own")
  own() {
    this.response.headers.set("x-frame-options", "DENY");
    this.response.headers.set("vary", "Cookie");
    return "text";
  }

  @Get("/fixed")
  fixed() {
    return Response.redirect("http://localhost/it/own");
  }

  @Get("/none")
  async none() {
    await Promise.resolve();
  }

  @Get("/failure")
  failure() {
    throw new HttpError(409);
  }
}

test("built-in middleware answers and logs alike whether the pipeline runs it or other middleware calls it", async () => {
  const through = async (wrap) => {
    const all = [
      requestId({ generate: () => "id" }),
      requestLog({ format: "json" }),
      cors({ origins: [ORIGIN] }),
      securityHeaders(),
    ];
    const { app, client, logged } = mounted([It], { toolProxy: false }, { middleware: all.map(wrap) });
    const answers = [];
    for (const method of ["GET", "HEAD", "OPTIONS"]) {
      for (const path of ["value/1", "own", "fixed", "none", "failure", "unknown"]) {
        const headers = { origin: ORIGIN, "access-control-request-method": "GET" };
        const response = await app.fetch(new Request(`http://localhost/it/${path}`, { method, headers }));
        assert.equal(response.headers.get("access-control-allow-origin"), ORIGIN);
        answers.push([response.status, [...response.headers], await response.text()]);
      }
    }
    await client.call("it_value", { id: "Zoë 1", token: "secret" });
    return [answers, logged.info.map((line) => ({ ...JSON.parse(line), time: 0, ms: 0 }))];
  };
  const called = (middleware) => (...args) => middleware(...args);
  const direct = await through((middleware) => middleware);
  assert.equal(direct[1].at(-2).path, "/it/value/Zo%C3%AB%201?token=[FILTERED]");
  assert.deepEqual(await through(called), direct);
  assert.deepEqual(await through((middleware, at) => at % 2 ? called(middleware) : middleware), direct);
});
