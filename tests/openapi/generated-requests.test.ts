import { test } from "node:test";
import { createApp } from "@oribi/oribi";
import { generateDescription } from "@oribi/oribi/describe";
import { createRoomsApp } from "../../examples/rooms/app.ts";
import { assert } from "../assert.ts";
import { recordingLogger } from "../support/serving.ts";
import { tryOperations } from "./contract.ts";
import { Parcels, Reports } from "./fixtures/depot.ts";
import { documentsOf } from "./support.ts";

/** Refusals alone would say nothing of an operation's results. */
const neverSucceeded = (seen) => Object.keys(seen).filter((id) => seen[id].every((status) => status >= 400));

test("the example takes what its document allows, and answers as that says", async () => {
  const logger = recordingLogger();
  const app = createRoomsApp({ apiKey: "key", secret: "s".repeat(40), development: true, logger });
  const seen = await tryOperations(app, (await documentsOf(app)).v31, { runs: 8, headers: { "x-api-key": "key" } });
  assert.deepEqual(neverSucceeded(seen), ["sessions_sign_in", "tasks_show", "tasks_cancel", "tasks_result"]);
  assert.deepEqual([logger.lines.warn, logger.lines.error], [[], []]);
});

test("so does an app with every kind of route, strict or not", async () => {
  const logger = recordingLogger();
  const options = { name: "depot", version: "1.0.0", controllers: [Parcels, Reports], development: true, logger };
  const entry = new URL("./fixtures/depot.ts", import.meta.url);
  const description = await generateDescription(createApp(options), { entry });
  for (const strict of [true, false]) {
    const app = createApp({ ...options, description, strict });
    const seen = await tryOperations(app, (await documentsOf(app)).v31, { runs: 15 });
    assert.deepEqual(neverSucceeded(seen), []);
  }
  assert.deepEqual([logger.lines.warn, logger.lines.error], [[], []]);
});
