// Runs a tool, a prompt or a resource to its end: through its questions, and through its task if it becomes one.
import { expand } from "./catalogue.ts";
import { request, rpcError } from "./client.ts";
import { isData } from "./elements.ts";
import type { Inspector } from "./inspector.ts";
import { ask } from "./questions.ts";
import type { Config, Data, Item, Message, Schema, ToolResult } from "./types.ts";

const POLL_MS = 300;

export interface Run {
  readonly config: Config;
  readonly inspector: Inspector;
  /** Stops the call, and cancels its task. */
  readonly signal?: AbortSignal;
  /** Told how far the work is, in words. */
  readonly onProgress?: (text: string) => void;
}

export const METHODS = { tool: "tools/call", prompt: "prompts/get", resource: "resources/read" };

export async function runItem(run: Run, item: Item, input: unknown): Promise<ToolResult> {
  const { config, inspector, signal } = run;
  const params = item.uri ? { uri: expand(item.uri, input as Data) } : { name: item.name, arguments: input };
  const onNotification = ({ method, params = {} }: Message): void => {
    const isProgress = method === "notifications/progress";
    const note = isProgress ? progressText(params) : typeof params.data === "string" ? params.data : undefined;
    inspector.log({ source: "app", title: method!, note, data: params });
    if (isProgress) run.onProgress?.(note!);
  };
  const options = { mirrored: mirroredParams(item.inputSchema, input), signal, onNotification };
  for (let answers = {};;) {
    const result = await request(config, METHODS[item.kind], { ...params, ...answers }, options);
    if (result.resultType === "task") return await follow(run, result);
    if (result.resultType !== "input_required") return result;
    answers = { inputResponses: await answer(run, result), requestState: result.requestState };
  }
}

async function follow(run: Run, task: Data): Promise<ToolResult> {
  const { config, inspector, signal } = run;
  const { taskId } = task;
  const cancel = () => void request(config, "tasks/cancel", { taskId }).catch(() => {});
  signal?.addEventListener("abort", cancel);
  try {
    for (let shown;; task = await request(config, "tasks/get", { taskId }, { signal })) {
      const note = [task.status, task.statusMessage].filter(Boolean).join(": ");
      if (note !== shown) inspector.log({ source: "app", title: "task", note: shown = note, data: task });
      run.onProgress?.(`The task is ${note}`);
      if (task.result) return task.result as ToolResult;
      if (task.status === "cancelled") throw new Error("The task was cancelled");
      if (isData(task.error)) throw rpcError(Number(task.error.code), `The task failed: ${task.error.message}`);
      if (!task.inputRequests) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      else await request(config, "tasks/update", { taskId, inputResponses: await answer(run, task) }, { signal });
    }
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}

async function answer({ inspector, signal }: Run, { inputRequests }: Data): Promise<Data> {
  const responses: Data = {};
  for (const [key, { method, params = {} }] of Object.entries(inputRequests as Record<string, Message>)) {
    inspector.log({ source: "app", title: method!, note: key, data: params });
    responses[key] = await ask(String(params.message), params.requestedSchema as Schema, signal);
  }
  return responses;
}

function progressText({ progress, total, message }: Data): string {
  return [total === undefined ? String(progress) : `${progress} of ${total}`, message].filter(Boolean).join(": ");
}

/** The arguments that the schema wants repeated as headers. */
function mirroredParams(schema: Schema, value: unknown): [string, unknown][] {
  if (schema["x-mcp-header"]) return [[`mcp-param-${schema["x-mcp-header"]}`, value]];
  if (!isData(value)) return [];
  return Object.entries(schema.properties ?? {}).flatMap(([name, property]) => mirroredParams(property, value[name]));
}
