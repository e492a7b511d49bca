import type { AnyResponse, Context } from "../core/mod.ts";
import { HttpError, vary } from "../http/mod.ts";
import type { MaybePromise } from "../util/mod.ts";
import type { Engine } from "./engine.ts";
import type { ClientCall, Lane, TaskClient } from "./lanes.ts";
import { linkTo, viewOf } from "./routes.ts";
import { hasEnded, type Task } from "./task.ts";

/** Queues a request that has passed its guards and before filters, and answers with the task or with its result. */
export async function handOff(
  engine: Engine,
  lane: Lane,
  context: Context,
  validate: () => MaybePromise<void>,
): Promise<AnyResponse> {
  const client = (context.call as ClientCall | undefined)?.taskClient?.();
  const isPreferred = !context.call && prefersAsync(context.header("prefer"));
  const wantsTask = client ? client.wantsTask : isPreferred || (!lane.wait && !context.call);
  if (client && !wantsTask && !lane.wait) throw client.cannotWait();

  const body = await engine.inputs.buffer(context);
  // Stored first, since validation may change a call's values in place.
  const input = await engine.inputs.store(context, body);
  await validate();
  // From here a 503 for the route's timeout would hide a job that runs.
  context.deadline?.lift();
  const task = await engine.create(lane, context, input, client);
  if (!context.call && lane.wait) vary(context.response.headers, "Prefer");
  if (!wantsTask) return await waitFor(engine, task, context, client);

  client?.created(task);
  const headers = {
    location: linkTo(task, engine, context),
    "cache-control": "no-store",
    ...isPreferred && { "preference-applied": "respond-async" },
  };
  return Response.json(viewOf(task, engine, context), { status: 202, headers });
}

/** RFC 7240: a list, in any letter case, whose members may have parameters. */
function prefersAsync(header: string | null): boolean {
  return header?.split(",").some((item) => item.split(";")[0].trim().toLowerCase() === "respond-async") ?? false;
}

async function waitFor(
  engine: Engine,
  { id }: Task,
  context: Context,
  client: TaskClient | undefined,
): Promise<Response> {
  const { signal, adapter } = context;
  try {
    for await (const task of engine.follow(id, signal)) {
      if (task.progress) client?.progress(task.progress);
      if (task.state === "input_required") throw await client!.asked(task);
      if (!hasEnded(task)) continue;
      const result = await engine.resultOf(task);
      if (result && context.call) context.call.skipped = result.skipped;
      if (result) return result.response;
      const { failure = { status: 503, message: "The task was cancelled" } } = task;
      throw client?.failed(failure) ?? new HttpError(failure.status, failure.message);
    }
    signal.throwIfAborted();
    throw new HttpError(503, "The task has expired");
  } finally {
    // A caller who leaves stops the job, as with any route. One who is cut off by a deploy has not left.
    if (!(signal.aborted && adapter.closing)) await engine.forget(id);
  }
}
