// deno task bench [NAME…] [--runtime deno|bun] [--rounds 31] [--seconds 0.25] [--baseline COMMIT]

import { cpus } from "node:os";
import process from "node:process";
import { parseArgs } from "node:util";
import { run } from "../tests/support/processes.ts";
import { findProgram } from "../tests/support/programs.ts";
import { bunPath, type Runtime } from "../tests/support/runtimes.ts";
import { benchAgentTasks } from "./agent-tasks.ts";
import { benchCostlyInput } from "./costly-input.ts";
import { benchDevLoop } from "./dev-loop.ts";
import { benchLargeApp } from "./large-app.ts";
import { benchLargeBody } from "./large-body.ts";
import { benchListenStreams } from "./listen-streams.ts";
import { benchLongCall } from "./long-call.ts";
import { benchMemory } from "./memory.ts";
import { benchScript } from "./script.ts";
import { benchStartUp } from "./start-up.ts";
import { checkOut } from "./support/baseline.ts";
import type { Plan } from "./support/plan.ts";
import { CONNECTIONS } from "./support/wrk.ts";
import {
  benchBatching,
  benchDeployedBulk,
  benchDeployedCall,
  benchDeployedGet,
  benchDeployedList,
  benchDeployedPost,
  benchGet,
  benchLegacyCall,
  benchMiddlewareCall,
  benchModernCall,
  benchPost,
  benchRoutes,
  benchZod,
} from "./throughput.ts";

const BENCHMARKS = new Map<string, (plan: Plan) => Promise<void>>(Object.entries({
  "deployed-get": benchDeployedGet,
  "deployed-post": benchDeployedPost,
  "deployed-list": benchDeployedList,
  "deployed-bulk": benchDeployedBulk,
  "deployed-call": benchDeployedCall,
  "large-body": benchLargeBody,
  "script": benchScript,
  "get": benchGet,
  "post": benchPost,
  "zod": benchZod,
  "batching": benchBatching,
  "routes": benchRoutes,
  "call": benchModernCall,
  "middleware-call": benchMiddlewareCall,
  "legacy-call": benchLegacyCall,
  "start-up": benchStartUp,
  "memory": benchMemory,
  "long-call": benchLongCall,
  "listen": benchListenStreams,
  "large-app": benchLargeApp,
  "agent-tasks": benchAgentTasks,
  "dev-loop": benchDevLoop,
  "costly-input": benchCostlyInput,
}));

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    runtime: { type: "string", multiple: true, default: ["deno", "bun"] },
    // Many short rounds, so that a machine whose speed drifts treats all servers alike.
    rounds: { type: "string", default: "31" },
    seconds: { type: "string", default: "0.25" },
    baseline: { type: "string" },
  },
});
const plan = { runtimes: values.runtime as Runtime[], rounds: Number(values.rounds), seconds: Number(values.seconds) };
const chosen = (positionals.length > 0 ? positionals : [...BENCHMARKS.keys()])
  .map((name) =>
    BENCHMARKS.get(name) ?? fail(`There is no benchmark "${name}": use ${[...BENCHMARKS.keys()].join(", ")}`)
  );

if (plan.runtimes.some((name) => name !== "deno" && name !== "bun")) fail("--runtime takes deno or bun");
if (!(Number.isInteger(plan.rounds) && plan.rounds > 0)) fail("--rounds takes a whole number above 0");
if (!(plan.seconds >= 0.1 && plan.seconds <= 600)) fail("--seconds takes a number from 0.1 to 600");
if (!findProgram("wrk") || !findProgram("taskset") || cpus().length < 2) {
  fail("The benchmark needs Linux, two cores, taskset and wrk (on Debian: apt-get install wrk)");
}

// This process only waits, and must do so away from the servers' core.
await run(["taskset", "-a", "-p", "-c", "1", String(process.pid)]);
const bunVersion = (await run([bunPath, "--version"])).stdout.trim();
console.log(`${cpus()[0].model}, Deno ${process.versions.deno}, Bun ${bunVersion}`);
console.log(`${plan.rounds} rounds of ${plan.seconds} s, ${CONNECTIONS} connections`);
const baseline = values.baseline === undefined ? undefined : checkOut(values.baseline);
for (const benchmark of chosen) await benchmark({ ...plan, baseline });
