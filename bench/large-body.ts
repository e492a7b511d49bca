import { run } from "../tests/support/processes.ts";
import { runCommand } from "../tests/support/runtimes.ts";
import type { Plan } from "./support/plan.ts";
import { median, printTable, ratio } from "./support/report.ts";

export async function benchLargeBody({ runtimes, rounds }: Plan): Promise<void> {
  const rows = [];
  for (const runtime of runtimes) {
    const { code, stdout, stderr } = await run(runCommand(runtime, "bench/servers/large-body.ts", String(rounds)));
    if (code !== 0) throw new Error(stderr);
    const [route, parse]: number[][] = JSON.parse(stdout);
    rows.push({ "Runtime": runtime, "Route ms": Math.round(median(route)), "÷ JSON.parse": ratio(route, parse) });
  }
  printTable("A body of 150,000 small objects, read, parsed and checked", rows);
}
