import { assert } from "../tests/assert.ts";
import { inRounds, type Plan } from "./support/plan.ts";
import { median, printTable, ratio } from "./support/report.ts";
import { rpc, send } from "./support/requests.ts";
import { startServer, withServer } from "./support/server.ts";

const CALLS = 30;
const code = `let sum = 0;
  for (let id = 1; id <= ${CALLS}; id++) sum += (await tools.items_show({ id, view: "full" })).id;
  return sum;`;

export async function benchScript({ runtimes, rounds }: Plan): Promise<void> {
  const rows = [];
  for (const runtime of runtimes) {
    const [script, calls] = await withServer(startServer(runtime, "deployed-oribi"), async ({ url }) => {
      const call = async (name: string, args: object): Promise<string> =>
        (await (await send(url, rpc("2026-07-28", "tools/call", { name, arguments: args }))).json()).result.content[0]
          .text;
      const ways = [
        async () => assert.match(await call("run_read_only_script", { code }), /\b465\b/),
        async () => {
          for (let id = 1; id <= CALLS; id++) {
            assert.match(await call("items_show", { id, view: "full" }), /"status":200/);
          }
        },
      ];
      const time = async (way: () => Promise<void>): Promise<number> => {
        const started = performance.now();
        await way();
        return performance.now() - started;
      };
      await inRounds(ways, 100, time);
      return await inRounds(ways, rounds, time);
    });
    const [scriptMs, callsMs] = [script, calls].map((times) => median(times).toFixed(1));
    rows.push({
      "Runtime": runtime,
      "Script ms": scriptMs,
      "Calls ms": callsMs,
      "Script ÷ calls": ratio(script, calls),
    });
  }
  printTable(`A script of ${CALLS} calls, beside as many tool calls over loopback`, rows);
}
