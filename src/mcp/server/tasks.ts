// The tasks extension: `tasks/get`, `tasks/update`, `tasks/cancel`, and the notifications of a listen stream.
import { HttpError } from "../../http/mod.ts";
import { hasEnded, laneName, type MountedTasks, type Task, tasksOf } from "../../tasks/mod.ts";
import { readOutput } from "../calls/output.ts";
import { checkAnswers } from "../calls/questions.ts";
import type { McpRequest } from "../calls/request.ts";
import { lacksTasks, type Origin, wireTask } from "../calls/task-client.ts";
import type { Tool } from "../catalogue/catalogue.ts";
import { ERROR, invalidParams, JsonRpcError, quoted, type Result, stringParam } from "../protocol/json-rpc.ts";
import { toolResult } from "../tools/result.ts";

export interface FoundTask {
  readonly tasks: MountedTasks;
  readonly task: Task;
  readonly tool: Tool;
}

export const getTask = taskMethod(detailsOf);

export const updateTask = taskMethod(async ({ params, limits }, { tasks, task }) => {
  await tasks.answer(task, checkAnswers(params.inputResponses, limits.fields));
  return {};
});

export const cancelTask = taskMethod(async (_request, { tasks, task }) => {
  await tasks.cancel(task);
  return {};
});

function taskMethod(answer: (request: McpRequest, found: FoundTask) => Promise<Result>) {
  return async (request: McpRequest): Promise<Result> => {
    if (!tasksOf(request.mount.pipeline.settings)) {
      throw new JsonRpcError(
        ERROR.methodNotFound,
        `Unknown method ${quoted(request.message.method)}: this server has no tasks`,
      );
    }
    if (!request.takesTasks) throw lacksTasks();
    const found = await findTask(request, stringParam(request.params, "taskId"));
    if (!found) throw invalidParams("There is no such task, or it has expired");
    return await answer(request, found).catch(asRpcError);
  };
}

/** The task, if it is this caller's and came from a tool that they may see on this server. */
export async function findTask(request: McpRequest, id: string): Promise<FoundTask | undefined> {
  const tasks = tasksOf(request.mount.pipeline.settings);
  const task = await tasks?.find(id, request.peer.context).catch(asRpcError);
  const tool = task?.origin && await request.ifVisible(request.catalogue.tools.get((task.origin as Origin).name));
  return tool && laneName(tool.action) === task.lane ? { tasks: tasks!, task, tool } : undefined;
}

/** Sends a task's state now and at each change, until its end or the signal. */
export async function reportTask(
  request: McpRequest,
  found: FoundTask,
  _meta: object,
  signal: AbortSignal,
): Promise<void> {
  for await (const task of found.tasks.follow(found.task.id, signal)) {
    request.notify("notifications/tasks", { ...await detailsOf(request, { ...found, task }), _meta });
    if (hasEnded(task)) return;
  }
}

async function detailsOf(request: McpRequest, found: FoundTask): Promise<Result> {
  const { task } = found;
  if (task.state === "completed") return { ...wireTask(task), result: await resultOf(request, found) };
  const { code = ERROR.internal, message, data } = task.failure ?? {};
  return { ...wireTask(task), inputRequests: task.questions, error: task.failure && { code, message, data } };
}

async function resultOf(request: McpRequest, { tasks, task, tool }: FoundTask): Promise<Result> {
  const stored = await tasks.resultOf(task);
  if (!stored) throw invalidParams("The task has expired");
  const { response, skipped } = stored;
  // The result is in memory already, and a spool cannot be sent inside a task.
  const output = await readOutput({ ...tool, spec: {} }, response, response.body ?? new Blob().stream(), () => false);
  const shaping = (task.origin as Origin).shaping!;
  const fits = shaping.select?.length ? undefined : (await request.mount.definitions()).outputCheck(tool);
  const result = toolResult(request, tool, { ...output, skipped: skipped && output.status < 400 }, {
    ...shaping,
    fits,
  });
  return { ...result, resultType: "complete" };
}

function asRpcError(error: unknown): never {
  if (!(error instanceof HttpError)) throw error;
  throw new JsonRpcError(error.status < 500 ? ERROR.invalidParams : ERROR.internal, error.message, {
    status: error.status,
  });
}
