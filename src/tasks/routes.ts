// The HTTP routes of tasks.
import { identify } from "../auth/mod.ts";
import { type AnyResponse, type Context, type Pipeline, requireTls } from "../core/mod.ts";
import { HttpError } from "../http/mod.ts";
import { accessToTasks, lanesOf, type MountedTasks } from "./lanes.ts";
import { hasEnded, type Task } from "./task.ts";

const NO_STORE = { "cache-control": "no-store" };

export function linkTo({ id }: Task, { path }: MountedTasks, { settings }: Context): string {
  return `${settings.publicPath}${path}/${id}`;
}

/** A task as a client sees it. */
export function viewOf(task: Task, tasks: MountedTasks, context: Context): object {
  const { id, state, progress, failure } = task;
  const [createdAt, updatedAt] = [task.createdAt, task.updatedAt].map((time) => new Date(time).toISOString());
  const result = hasEnded(task) && state !== "cancelled" ? `${linkTo(task, tasks, context)}/result` : undefined;
  return { id, state, progress, createdAt, updatedAt, error: failure?.message, result };
}

export function mountRoutes(pipeline: Pipeline, tasks: MountedTasks): void {
  const access = accessToTasks(pipeline.settings);
  const lanes = lanesOf(pipeline.settings);
  const forcesTls = lanes.length > 0 && lanes.every(({ actions }) => actions[0].forceTls);
  const mount = (
    verb: string,
    path: string,
    answer: (task: Task, context: Context) => Promise<AnyResponse> | AnyResponse,
  ) =>
    pipeline.mount(verb, `${tasks.path}/:id${path}`, async (context) => {
      const redirect = forcesTls && requireTls(context);
      if (redirect) return redirect;
      if (access) await identify(context, access);
      const task = await tasks.find(context.params.id!, context);
      if (!task) throw new HttpError(404, "There is no such task, or it has expired");
      return await answer(task, context);
    });

  mount(
    "GET",
    "",
    (task, context) =>
      Response.json(viewOf(task, tasks, context), {
        headers: { ...NO_STORE, ...!hasEnded(task) && { "retry-after": "1" } },
      }),
  );
  mount("GET", "/result", async (task) => {
    if (!hasEnded(task)) {
      throw new HttpError(409, `The task has not ended: it is ${task.state}`, { headers: { "retry-after": "1" } });
    }
    const { response } = await tasks.resultOf(task) ?? {};
    if (!response) throw new HttpError(task.failure?.status ?? 410, task.failure?.message ?? "The task was cancelled");
    // What the route said of caching was about its own URL.
    response.headers.set("cache-control", "no-store");
    return response;
  });
  mount("DELETE", "", async (task) => {
    await tasks.cancel(task);
    return new Response(null, { status: 204 });
  });
}
