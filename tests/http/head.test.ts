import { test } from "node:test";
import { Base, Controller, Get } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { appOf } from "../support/requests.ts";
import { listen } from "../support/serving.ts";

test("HEAD states the length that GET would have, or none", async (t) => {
  @Base("/")
  class Things extends Controller {
    @Get("/response")
    made() {
      return new Response("hello");
    }
    @Get("/measured")
    measured() {
      return new Response("hello", { headers: { "content-length": "5" } });
    }
    @Get("/stream")
    async *stream() {
      yield "hello";
    }
    @Get("/value")
    value() {
      return "abc";
    }
    @Get("/nothing")
    nothing() {}
  }
  const url = await listen(t, appOf([Things]).app);
  const answers = [];
  for (const path of ["response", "measured", "stream", "value", "nothing"]) {
    const response = await fetch(`${url}/${path}`, { method: "HEAD" });
    answers.push([response.status, response.headers.get("content-length"), await response.text()]);
  }
  assert.deepEqual(answers.slice(0, 4), [[200, null, ""], [200, "5", ""], [200, null, ""], [200, "5", ""]]);
  assert.equal(answers[4][0], 204);
});
