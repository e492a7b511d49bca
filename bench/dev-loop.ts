import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pack, succeed } from "../tests/package/support.ts";
import { startCommand, until } from "../tests/support/processes.ts";
import { bunPath, root, runCommand, type Runtime } from "../tests/support/runtimes.ts";
import { inRounds, type Plan } from "./support/plan.ts";
import { median, printTable, ratio } from "./support/report.ts";

/** The time between two saves, in which the loop ends its check of the types. */
const PAUSE = 4000;
const compilerOptions = {
  strict: true,
  skipLibCheck: true,
  allowImportingTsExtensions: true,
  module: "nodenext",
  types: ["node"],
};

/** The example as a user's project, where Oribi is an installed package that the compiler need not check. */
async function install(folder: string): Promise<void> {
  cpSync(join(root, "examples/rooms"), folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["main.ts"] }));
  await succeed([bunPath, "add", await pack(folder), "@types/node", "redis", "@opentelemetry/api"], folder);
}

/** A developer's machine has more than the one core that this process keeps to. */
const onBothCores = (
  runtime: Runtime,
  ...args: [string, ...string[]]
) => ["taskset", "-c", "0,1", ...runCommand(runtime, ...args)];

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

async function measure(runtime: Runtime, cwd: string, rounds: number): Promise<Record<string, string>> {
  const { url, stop } = await startCommand(onBothCores(runtime, "main.ts", "--dev"), { cwd });
  const file = join(cwd, "controllers/bookings.ts");
  const served = () => fetch(`${url}/openapi.json`).then((response) => response.text(), () => "");
  const save = () => {
    const comment = `Books a room ${crypto.randomUUID()}.`;
    writeFileSync(file, readFileSync(file, "utf8").replace(/Books a room.*/, comment));
    return until(async () => (await served()).includes(comment), 60_000);
  };
  const cold = () => succeed(onBothCores(runtime, "main.ts", "--mcp", "cold.yml"), cwd);
  const tsc = () => succeed(onBothCores(runtime, "node_modules/typescript/lib/tsc.js", "--noEmit"), cwd);
  try {
    const [saves, colds, checks] = await inRounds([save, cold, tsc], rounds, async (work) => {
      await sleep(PAUSE);
      return seconds(work);
    });
    return {
      "Runtime": runtime,
      "Save, s": median(saves).toFixed(2),
      "Cold, s": median(colds).toFixed(2),
      "tsc, s": median(checks).toFixed(2),
      "Save ÷ cold": ratio(saves, colds),
      "Cold ÷ tsc": ratio(colds, checks),
    };
  } finally {
    await stop();
  }
}

export async function benchDevLoop({ runtimes, rounds }: Plan): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "oribi-bench-"));
  try {
    await install(folder);
    const rows = [];
    for (const runtime of runtimes) rows.push(await measure(runtime, folder, Math.min(rounds, 7)));
    printTable("From a save to the new description, and a cold gen-description", rows);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
