import process from "node:process";
import { inBatches } from "../../src/runtime/batching.ts";
import { app } from "./oribi-app.ts";
import { listen } from "./work.ts";

listen(process.env.BATCHED ? inBatches<void>(app.fetch) : app.fetch);
