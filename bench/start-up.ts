import { inRounds, type Plan } from "./support/plan.ts";
import { median, printTable, ratio } from "./support/report.ts";
import { get, send, verify } from "./support/requests.ts";
import { startServer, withServer } from "./support/server.ts";

export async function benchStartUp({ runtimes, rounds, baseline }: Plan): Promise<void> {
  const ours = [{ label: "Oribi", server: "oribi" }, { label: "Oribi with MCP", server: "oribi-mcp" }];
  const earlier = baseline ? ours.map((it) => ({ ...it, ...baseline, label: `${it.label} ${baseline.label}` })) : [];
  const entrants = [{ label: "Elysia", server: "elysia" }, ...ours, ...earlier];
  const rows = [];
  for (const runtime of runtimes) {
    const timeToAnswer = ({ server, checkout }: { server: string; checkout?: string }): Promise<number> =>
      withServer(
        startServer(runtime, server, { ROUTES: "1000", COLD_START: "1" }, checkout),
        async ({ url, spawnedAt }) => {
          await (await send(url, get)).text();
          const elapsed = performance.now() - spawnedAt;
          await verify(url, get);
          return elapsed;
        },
      );
    // The first start fills the runtime's caches.
    await inRounds(entrants, 1, timeToAnswer);
    const times = await inRounds(entrants, rounds, timeToAnswer);
    rows.push(...entrants.map(({ label }, at) => ({
      "Runtime": runtime,
      "Server": label,
      "ms": Math.round(median(times[at])),
      "This ÷ Elysia": at === 0 ? "" : ratio(times[at], times[0]),
      ...baseline && { "Today ÷ this": at > ours.length ? ratio(times[at - ours.length], times[at]) : "" },
    })));
  }
  printTable("From start to the first answer, with 1,000 routes", rows);
}
