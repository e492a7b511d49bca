import { existsSync } from "node:fs";
import { inRounds, type Plan } from "./support/plan.ts";
import { median, printTable, ratio } from "./support/report.ts";
import { bulk, fromPage, get, list, post, toolCall, verify, type Workload } from "./support/requests.ts";
import { type Server, startServer } from "./support/server.ts";
import { load } from "./support/wrk.ts";

interface Entrant {
  readonly label: string;
  readonly server: string;
  readonly workload: Workload;
  readonly env?: Record<string, string>;
  readonly checkout?: string;
}

const WARM_UP_SECONDS = 3;

/** Measures some servers side by side. The first ones, `ours` of them, are compared with each of the rest. */
function race(title: string, usual: readonly Entrant[], ours = 1): (plan: Plan) => Promise<void> {
  return async ({ runtimes, rounds, seconds, baseline }) => {
    const earlier = baseline &&
      usual.slice(0, ours).filter(({ server }) => existsSync(`${baseline.checkout}/bench/servers/${server}.ts`)).map((
        it,
      ) => ({ ...it, ...baseline, label: `${it.label} ${baseline.label}` }));
    const entrants = [...usual, ...earlier ?? []];
    const rows = [];
    for (const runtime of runtimes) {
      const running: (Server & Entrant)[] = [];
      try {
        for (const entrant of entrants) {
          const server = await startServer(runtime, entrant.server, entrant.env, entrant.checkout);
          running.push({ ...server, ...entrant });
          await verify(server.url, entrant.workload);
          await load(server.url, entrant.workload, WARM_UP_SECONDS);
        }
        const samples = await inRounds(running, rounds, ({ url, workload }) => load(url, workload, seconds));
        const rates = samples.map((own) => own.map(({ rate }) => rate));
        rows.push(...running.map(({ label, memory }, at) => ({
          "Runtime": runtime,
          "Server": label,
          "Requests/s": Math.round(median(rates[at])).toLocaleString("en"),
          "p99 ms": median(samples[at].map(({ p99 }) => p99)).toFixed(1),
          "Peak MiB": Math.round(memory("VmHWM")),
          ...Object.fromEntries(
            entrants.slice(0, ours).map((
              own,
              index,
            ) => [`${own.label} ÷ this`, at < ours ? "" : ratio(rates[index], rates[at])]),
          ),
        })));
      } finally {
        await Promise.all(running.map((server) => server.stop()));
      }
    }
    printTable(title, rows);
  };
}

function frameworks(workload: Workload): Entrant[] {
  return [
    { label: "Oribi", server: "oribi", workload },
    { label: "Elysia", server: "elysia", workload },
    { label: "Hono", server: "hono", workload },
    { label: "Hono, checks by hand", server: "hono", workload, env: { BY_HAND: "1" } },
    { label: "bare", server: "bare", workload },
  ];
}

function deployed(workload: Workload): Entrant[] {
  return ["Oribi", "Elysia", "Hono"]
    .map((label) => ({ label, server: `deployed-${label.toLowerCase()}`, workload: fromPage(workload) }));
}

export const benchDeployedGet = race("Deployed: the GET", deployed(get));
export const benchDeployedPost = race("Deployed: the POST", deployed(post));
export const benchDeployedList = race("Deployed: a list of 100 rows", deployed(list));
export const benchDeployedBulk = race("Deployed: a body of 1,000 items", deployed(bulk));

export const benchDeployedCall = race("Deployed: tools/call of the GET", [
  { label: "Oribi", server: "deployed-oribi", workload: toolCall("2026-07-28") },
  { label: "Oribi over HTTP", server: "deployed-oribi", workload: get },
  { label: "official server, key only", server: "official", workload: toolCall("2026-07-28") },
]);

export const benchGet = race("GET with an integer path param, a query param and an auth filter", frameworks(get));

export const benchPost = race("POST with a validated JSON body and the filter", frameworks(post));

export const benchZod = race("The POST, with its body checked by Zod", [
  { label: "Oribi", server: "oribi-zod", workload: post },
  { label: "Hono", server: "hono-zod", workload: post },
]);

export const benchBatching = race("The POST, with and without the batching that serve does", [
  { label: "batched", server: "batching", workload: post, env: { BATCHED: "1" } },
  { label: "unbatched", server: "batching", workload: post },
]);

export const benchRoutes = race("The GET among 1,000 routes", [
  { label: "1,000 routes", server: "oribi", workload: get, env: { ROUTES: "1000" } },
  { label: "10 routes", server: "oribi", workload: get },
]);

export const benchModernCall = race("tools/call of the GET, 2026-07-28", [
  { label: "Oribi", server: "oribi-mcp", workload: toolCall("2026-07-28") },
  { label: "Oribi by proxy", server: "oribi-mcp", workload: toolCall("2026-07-28", "call_read_only") },
  { label: "official server", server: "official", workload: toolCall("2026-07-28") },
  { label: "bare", server: "bare", workload: toolCall("2026-07-28") },
], 2);

export const benchMiddlewareCall = race("tools/call of the GET, with a request id and CORS", [
  { label: "Oribi", server: "oribi-mcp", workload: toolCall("2026-07-28"), env: { MIDDLEWARE: "1" } },
  { label: "Oribi, no middleware", server: "oribi-mcp", workload: toolCall("2026-07-28") },
  { label: "official server, no middleware", server: "official", workload: toolCall("2026-07-28") },
]);

const legacyCall = toolCall("2025-06-18");
// The protocol has clients accept an event stream too, which mcp-lite then sends. Its plain JSON is faster.
const legacyJsonCall = { ...legacyCall, headers: { ...legacyCall.headers, accept: "application/json" } };

export const benchLegacyCall = race("tools/call of the GET, 2025-06-18", [
  { label: "Oribi", server: "oribi-mcp", workload: legacyCall },
  { label: "mcp-lite", server: "mcp-lite", workload: legacyCall },
  { label: "mcp-lite, JSON only", server: "mcp-lite", workload: legacyJsonCall },
]);
