import { test } from "node:test";
import { Base, Controller, createApp, Post, t as types } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { until } from "../support/processes.ts";
import { listen } from "../support/serving.ts";
import { openRaw } from "./raw.ts";

@Base("/")
class Reports extends Controller<AbortSignal[]> {
  @Post("/", { body: types.String() })
  async *create(): AsyncGenerator<string> {
    const { signal } = this;
    this.services.push(signal);
    yield await new Promise<string>((resolve) => signal.addEventListener("abort", () => resolve("late")));
  }
}

test("a large POST that works inside a generator hears its client leave", async (t) => {
  const signals: AbortSignal[] = [];
  const app = createApp({ name: "reports", version: "1", controllers: [Reports], services: signals });
  const raw = await openRaw(await listen(t, app));
  const body = JSON.stringify("x".repeat(5000));
  raw.request("POST /", { "content-type": "application/json", "content-length": body.length }, body);
  await until(() => signals.length);
  assert.equal(signals[0].aborted, false);
  raw.socket.destroy();
  await until(() => signals[0].aborted);
});
