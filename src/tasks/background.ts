import { annotate, checkCalled } from "../controller/mod.ts";
import { addService, type App, type HandOff, pipelineOf, POLICY, type Policy, type Settings } from "../core/mod.ts";
import { checkOptions } from "../util/mod.ts";
import { Engine } from "./engine.ts";
import { handOff } from "./hand-off.ts";
import { type Lane, laneName, registries, type Registry } from "./lanes.ts";
import {
  BACKGROUND_RULES,
  type BackgroundOptions,
  resolveTasksOptions,
  TASKS_RULES,
  type TasksOptions,
} from "./options.ts";
import { mountRoutes } from "./routes.ts";

/** A decorator for an action. */
export type BackgroundDecorator = (method: unknown, context: ClassMethodDecoratorContext) => void;

const OPTIONS = Symbol.for("oribi.background");
const UNAVAILABLE = {
  status: 503,
  description: "The queue is full or out of reach, or the task ran out of time",
  headers: { "Retry-After": { description: "The seconds to wait", type: "integer" } },
} as const;

/**
 * Runs an action as a job, apart from its request. Guards, before filters and validation come first. The caller then
 * gets a task to follow, or waits for the ordinary result. The app must call {@linkcode mountTasks}.
 */
export function Background(options: BackgroundOptions = {}): BackgroundDecorator {
  checkCalled("Background", arguments);
  checkOptions("@Background", options, BACKGROUND_RULES);
  return (_method, context) => {
    if (context.kind !== "method") throw new TypeError("@Background goes on a method");
    annotate(context, POLICY, policy);
    annotate(context, OPTIONS, options);
  };
}

const policy: Policy = (action, settings) => {
  if (action.kind !== "route") throw new TypeError("only a route can have @Background, and not a socket or a prompt");
  const given = action.annotations.findLast(({ key }) => key === OPTIONS)!.value as BackgroundOptions;
  const { timeout = 900_000, attempts, concurrency = 4, keep = 3_600_000, wait = true } = given;
  const registry = registryOf(settings);
  const name = laneName(action);
  const lane: Lane = registry.lanes.get(name) ?? { name, actions: [], timeout, attempts, concurrency, keep, wait };
  registry.lanes.set(name, lane);
  lane.actions.push(action);
  const toQueue: HandOff = (context, validate) => handOff(engineOf(registry), lane, context, validate);
  return [{ stage: "authorization", handOff: toQueue, refusals: [UNAVAILABLE] }];
};

function registryOf(settings: Settings): Registry {
  const known = registries.get(settings);
  if (known) return known;
  const registry: Registry = { lanes: new Map() };
  registries.set(settings, registry);
  addService(settings, {
    check(role): void {
      engineOf(registry);
      if (role === "server" || settings.backend) return;
      throw new TypeError(
        `Cannot run background tasks ${role === "jobs" ? "in a process of their own" : "with several workers"}: ` +
          "share them with createApp({ backend: redisBackend(client) })",
      );
    },
    start: (role) => engineOf(registry).start(role === "jobs"),
    closing: () => engineOf(registry).leaveJobsToOthers(),
    stop: (timeout) => engineOf(registry).stop(timeout),
  });
  return registry;
}

function engineOf({ tasks, lanes }: Registry): Engine {
  if (tasks) return tasks as Engine;
  throw new TypeError(`Cannot run ${[...lanes.keys()][0]} in the background: call mountTasks(app)`);
}

/** Runs the app's `@Background` routes, and adds `/tasks/:id`, at which their callers follow and cancel them. */
export function mountTasks(app: App, options: TasksOptions = {}): void {
  checkOptions("mountTasks", options, TASKS_RULES);
  const pipeline = pipelineOf(app);
  const registry = registryOf(pipeline.settings);
  if (registry.tasks) throw new TypeError("Cannot mount tasks twice: an app has one set of them");
  if (options.jobs === false && !pipeline.settings.backend) {
    throw new TypeError(
      "Cannot leave jobs to other processes: share them with createApp({ backend: redisBackend(client) })",
    );
  }
  registry.tasks = new Engine(pipeline, resolveTasksOptions(options), registry.lanes);
  mountRoutes(pipeline, registry.tasks);
}
