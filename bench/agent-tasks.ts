// Plays tasks by a fixed script of calls, and counts what an agent's context would hold. No model chooses the calls.
import { deepStrictEqual } from "node:assert";
import type { App } from "@oribi/oribi";
import { mountMcp } from "@oribi/oribi/mcp";
import { sandbox } from "@oribi/oribi/mcp/scripts";
import { mcpClient } from "@oribi/oribi/testing";
import { encode } from "gpt-tokenizer";
import { API_KEY, type Task, type Workplace, WORKPLACES } from "./support/agent-work.ts";
import { printTable } from "./support/report.ts";

const scripts = sandbox({ writes: true });
const MODES = { Flat: { toolProxy: false }, Toolboxes: { search: true }, Scripts: { search: true, scripts } };
type Mode = keyof typeof MODES;

const AsyncFunction = (async () => {}).constructor as new (...source: string[]) => (tools: object) => Promise<unknown>;
const tokensIn = (text: string): number => encode(text).length;

async function play(app: App, mode: Mode, { find, code, writes }: Task) {
  const client = mcpClient(app, { path: `/${mode}`, headers: { "X-API-Key": API_KEY } });
  const { instructions = "" } = await client.request<{ instructions?: string }>("server/discover");
  const list = tokensIn(JSON.stringify(await client.listTools()));
  const cost = { calls: 0, tokens: list + tokensIn(instructions), list };
  const call = async (name: string, args: object): Promise<string> => {
    const { content: [{ text = "" }], isError } = await client.callTool(name, { ...args });
    if (isError) throw new Error(`${name} failed: ${text}`);
    cost.calls++;
    cost.tokens += tokensIn(name + JSON.stringify(args) + text);
    return text;
  };

  if (mode !== "Flat") {
    const found = await call("name" in find ? "open_toolbox" : "search_tools", find);
    const unseen = [...code.matchAll(/tools\.(\w+)/g)].find(([, name]) => !found.includes(name));
    if (unseen) throw new Error(`${JSON.stringify(find)} did not show ${unseen[1]}`);
  }
  if (mode === "Scripts") {
    return { cost, answer: JSON.parse(await call(writes ? "run_script" : "run_read_only_script", { code })).result };
  }
  // Without scripts the same steps are made one call at a time, and the model's own arithmetic counts as free.
  const tools = new Proxy({}, {
    get(_, name: string) {
      const response = async (args = {}) =>
        JSON.parse(await (mode === "Flat" ? call(name, args) : call("call_tool", { name, arguments: args })));
      return Object.assign(async (args?: object) => (await response(args)).body, { response });
    },
  });
  return { cost, answer: await new AsyncFunction("tools", code)(tools) };
}

async function measure({ title, open, tasks }: Workplace): Promise<void> {
  const modes = Object.keys(MODES) as Mode[];
  // An app for each, so that a write in one does not change what another finds.
  const apps = modes.map((mode) => {
    const app = open();
    const uiBase = new URL("../examples/rooms/cards/", import.meta.url);
    mountMcp(app, { ...MODES[mode], path: `/${mode}`, endpoints: false, uiBase });
    return app;
  });
  const rows = [];
  let lists: number[] = [];
  for (const task of tasks) {
    const plays = [];
    for (const [at, mode] of modes.entries()) plays.push(await play(apps[at], mode, task));
    for (const { answer } of plays) deepStrictEqual(answer, plays[0].answer);
    const cells = plays.map(({ cost }, at) => [modes[at], `${cost.calls} / ${cost.tokens.toLocaleString("en")}`]);
    const best = Math.min(plays[0].cost.tokens, plays[1].cost.tokens);
    rows.push({
      Task: task.title,
      ...Object.fromEntries(cells),
      "Scripts ÷ best other": (plays[2].cost.tokens / best).toFixed(2),
    });
    lists = plays.map(({ cost }) => cost.list);
  }
  const listCells = modes.map((mode, at) => [mode, lists[at].toLocaleString("en")]);
  printTable(`${title}: calls / tokens`, [...rows, {
    Task: "`tools/list` alone",
    ...Object.fromEntries(listCells),
    "Scripts ÷ best other": "",
  }]);
}

export async function benchAgentTasks(): Promise<void> {
  for (const workplace of WORKPLACES) await measure(workplace);
  await scripts.close();
}
