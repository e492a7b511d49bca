// What background routes add to the document.
import type { Settings } from "../core/mod.ts";
import { JSON_TYPE, PROBLEM_TYPE } from "../http/mod.ts";
import { claimName, type JsonSchema, mapValues } from "../schema/mod.ts";
import { accessToTasks, laneOf, TASK_STATES, tasksOf } from "../tasks/mod.ts";
import type { Answer, Header, OperationObject, Parameter } from "./model.ts";
import { byStatus, resultsOf } from "./responses.ts";
import { requirementsOf } from "./security.ts";
import type { Sources } from "./sources.ts";

const text = (description: string, more?: JsonSchema): JsonSchema => ({ type: "string", description, ...more });

const TASK: JsonSchema = {
  $id: "BackgroundTask",
  description: "Work that goes on after its request has been answered",
  type: "object",
  properties: {
    id: text("Names the task"),
    state: text("A task that is `completed` has a result, which may be an error", { enum: TASK_STATES }),
    progress: {
      type: "object",
      description: "How far the work is, if it has said",
      properties: {
        done: { type: "number", description: "The work that is done" },
        total: { type: "number", description: "All the work, if that is known" },
        message: text("What is being done"),
      },
      required: ["done"],
    },
    createdAt: text("When it was accepted", { format: "date-time" }),
    updatedAt: text("When it last changed", { format: "date-time" }),
    error: text("Why it failed"),
    result: text("The path of its result, once it has ended"),
  },
  required: ["id", "state", "createdAt", "updatedAt"],
};

const PREFER: Parameter = {
  name: "Prefer",
  in: "header",
  description: "`respond-async` gets a task to follow, in place of waiting for the result",
  schema: { type: "string" },
};
const ID: Parameter = {
  name: "id",
  in: "path",
  required: true,
  description: "The task's id",
  schema: { type: "string" },
};
const LOCATION: Header = { description: "Where to follow the task", required: true, schema: { type: "string" } };
const RETRY_AFTER = { "Retry-After": { description: "The seconds to wait", schema: { type: "integer" } } };

export const TASKS_TAG = { name: "tasks", description: "Following and cancelling the work of background routes." };

function taskAnswer(status: number, description: string, sources: Sources): Answer {
  return { status, description, content: { [JSON_TYPE]: { schema: sources.output(TASK) } } };
}

/** An operation's params and successes, with those that it has for being a background route. */
export function asBackground(
  sources: Sources,
  parameters: Parameter[],
): { parameters: Parameter[]; results: Answer[] } {
  const lane = laneOf(sources.action, sources.settings);
  if (!lane) return { parameters, results: resultsOf(sources) };
  const accepted = { ...taskAnswer(202, "The work is queued as a task", sources), headers: { Location: LOCATION } };
  if (!lane.wait) return { parameters, results: [accepted] };
  const hasOwn = parameters.some((it) => it.in === "header" && it.name.toLowerCase() === "prefer");
  return { parameters: hasOwn ? parameters : [...parameters, PREFER], results: [...resultsOf(sources), accepted] };
}

/** The operations that `mountTasks` serves, each with its path and verb. `errorsOf` gives those of one route. */
export function taskOperations(
  all: readonly Sources[],
  settings: Settings,
  problem: JsonSchema,
  errorsOf: (sources: Sources) => Answer[],
  takenIds: Set<string>,
): { path: string; verb: string; operation: OperationObject }[] {
  const [tasks, routes] = [tasksOf(settings), all.filter(({ action }) => laneOf(action, settings))];
  if (!tasks || routes.length === 0) return [];
  const access = accessToTasks(settings);
  const error = (status: Answer["status"], description: string, headers?: Answer["headers"]): Answer => (
    { status, description, headers, content: { [PROBLEM_TYPE]: { schema: routes[0].output(problem) } } }
  );
  const refusals = access?.schemes.flatMap((scheme) => scheme.refusals?.(settings) ?? []) ?? [];
  const errors = [
    ...access ? [error(401, "The credentials are absent or wrong")] : [],
    ...refusals.map(({ status, description }) => error(status, description)),
    error(404, "There is no such task, or it has expired, or it is another caller's"),
    error(503, "The tasks cannot be reached now", RETRY_AFTER),
    error("default", "Any other error"),
  ];
  const operation = (verb: string, path: string, id: string, summary: string, answers: Answer[]) => ({
    path: `${tasks.path}/{id}${path}`,
    verb,
    operation: {
      operationId: claimName(`tasks_${id}`, takenIds),
      tags: [TASKS_TAG.name],
      summary,
      security: access && requirementsOf(access, {}, settings),
      parameters: [ID],
      responses: byStatus([...answers, ...errors]),
    },
  });
  // A header that one route always sends is not sent by the others.
  const results = routes.flatMap((route) => [...resultsOf(route), ...errorsOf(route)]).map(({ headers, ...answer }) => (
    {
      ...answer,
      headers: routes.length > 1 && headers ? mapValues(headers, (it) => ({ ...it, required: undefined })) : headers,
    }
  ));
  return [
    operation("get", "", "show", "Shows a task's state and progress.", [taskAnswer(200, "The task", routes[0])]),
    operation("get", "/result", "result", "Gives the response of a task's route.", [
      ...results,
      error(409, "The task has not ended", RETRY_AFTER),
      error(410, "The task was cancelled"),
    ]),
    operation("delete", "", "cancel", "Cancels a task, unless it has ended.", [{ status: 204 }]),
  ];
}
