import { test } from "node:test";
import { inBatches } from "../../src/runtime/batching.ts";
import { assert } from "../assert.ts";

function batched() {
  const started = [];
  const answer = inBatches((_request, id) => (started.push(id), new Response(String(id))));
  return { started, send: (method, id) => answer(new Request("http://localhost/", { method }), id) };
}

const upTo = (count) => Array.from({ length: count }, (_, id) => id);

test("the posts of one turn start together and in order, and each gets its own answer", async () => {
  const { started, send } = batched();
  for (let turn = 0; turn < 2; turn++) {
    const answers = upTo(8).map((id) => send("POST", id));
    send("GET", "read");
    assert.deepEqual(started, ["read"]);
    const texts = await Promise.all(answers.map(async (answer) => Number(await (await answer).text())));
    assert.deepEqual([started.splice(0).slice(1), texts], [upTo(8), upTo(8)]);
  }
});

test("after a small batch, posts start at once for a while", async () => {
  const { started, send } = batched();
  await send("POST", "alone");
  const answers = upTo(25).map((id) => send("POST", id));
  assert.deepEqual(started, ["alone", ...upTo(24)]);
  await Promise.all(answers);
  assert.equal(started.at(-1), 24);
});
