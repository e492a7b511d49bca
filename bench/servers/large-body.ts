// Prints the times of a route that takes a large body, and of parsing that body alone.

import process from "node:process";
import { Base, Controller, createApp, Post, t } from "@oribi/oribi";
import { inRounds } from "../support/plan.ts";

@Base("/items")
class Items extends Controller {
  @Post("/", { body: t.Array(t.Object({ id: t.Integer(), name: t.String(), price: t.Number() })) })
  create({ body }: { body: unknown[] }): number {
    return body.length;
  }
}

const app = createApp({ name: "bench", version: "1.0.0", controllers: [Items] });
const items = Array.from({ length: 150_000 }, (_, id) => ({ id, name: `Item ${id}`, price: id + 0.5 }));
const body = new TextEncoder().encode(JSON.stringify(items));
const text = new TextDecoder().decode(body);
const init = { method: "POST", headers: { "content-type": "application/json" }, body };
const ways = [
  async () => await (await app.fetch(new Request("http://localhost/items", init))).json(),
  () => JSON.parse(text).length,
];

async function time(way: () => unknown): Promise<number> {
  const started = performance.now();
  if (await way() !== items.length) throw new Error("The body was not read whole");
  return performance.now() - started;
}

await inRounds(ways, 3, time);
console.log(JSON.stringify(await inRounds(ways, Number(process.argv[2]), time)));
