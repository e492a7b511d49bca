// How a tool call meets a background route: before its job is queued, and inside the job.
import { HttpError } from "../../http/mod.ts";
import type { Job, Task, TaskClient } from "../../tasks/mod.ts";
import { ERROR, isObject, type JsonObject, JsonRpcError, type Result } from "../protocol/json-rpc.ts";
import { TASKS_EXTENSION } from "../protocol/versions.ts";
import { cannotAsk, EarlyResult, type Interruptible } from "./interruption.ts";
import { type Asker, type Questions, unwinding } from "./questions.ts";
import type { McpRequest } from "./request.ts";

/** What is stored of a call with its task. */
export type Origin = {
  readonly version: string;
  readonly capabilities: JsonObject;
  readonly canBeAsked: boolean;
  /** The tool, and what shapes its result. */
  readonly name: string;
  readonly shaping: McpRequest["shaping"];
};

const POLL_INTERVAL = 1000;

export function taskClientOf(
  call: Interruptible & { progress(done: number, total?: number, message?: string): void },
  name: string,
): TaskClient {
  const { request, asker } = call;
  const { version, script, shaping } = request;
  const capabilities = capabilitiesToAsk(asker.capabilities);
  const origin: Origin = {
    version,
    capabilities,
    canBeAsked: request.canBeAsked || script !== undefined,
    name,
    shaping,
  };
  const wantsTask = request.takesTasks && request.message.method === "tools/call" && !script;
  if (!wantsTask) request.peer.keepAlive?.();
  return {
    wantsTask,
    origin,
    answers: [...call.answers ?? []],
    created: (task) => void (call.interruption ??= new EarlyResult({ ...wireTask(task), resultType: "task" })),
    progress: ({ done, total, message }) => call.progress(done, total, message),
    cannotWait: () =>
      request.isModern && !script ? call.interrupt(lacksTasks()) : new HttpError(
        400,
        `Cannot wait for "${name}": call it directly, from a client that has MCP's tasks extension`,
      ),
    asked: ({ questions, answers }) => call.suspend(questions as Questions, new Map(answers)),
    failed: ({ status, code, message, data }) =>
      code === undefined ? new HttpError(status, message) : asker.refuse(new JsonRpcError(code, message, data)),
  };
}

/** Only what decides which questions may be put, so that a client cannot have much stored. */
export function capabilitiesToAsk(declared: JsonObject): JsonObject {
  const among = (names: string[], given: unknown) => names.filter((name) => isObject(Object(given)[name]));
  const featuresOf = (kind: string) => among(["form", "url", "tools"], declared[kind]).map((feature) => [feature, {}]);
  const kinds = among(["elicitation", "sampling", "roots"], declared);
  return Object.fromEntries(kinds.map((kind) => [kind, Object.fromEntries(featuresOf(kind))]));
}

export function askerOfJob(job: Job, isStrict: boolean): Asker {
  const { capabilities, canBeAsked } = job.origin as Origin;
  return {
    capabilities,
    isStrict,
    answers: new Map(job.answers),
    used: new Map(),
    checkCanAsk(): void {
      if (!canBeAsked) throw cannotAsk();
    },
    suspend(questions): Promise<Error> {
      job.interrupt({ questions });
      return Promise.resolve(unwinding("Input required"));
    },
    refuse({ code, message, data }): Error {
      job.interrupt({ failure: { status: 400, code, message, data } });
      return unwinding(message);
    },
  };
}

export function lacksTasks(): JsonRpcError {
  const requiredCapabilities = { extensions: { [TASKS_EXTENSION]: {} } };
  return new JsonRpcError(ERROR.missingCapability, `This needs the extension "${TASKS_EXTENSION}"`, {
    requiredCapabilities,
  });
}

/** The members that a task has on the wire in every state. */
export function wireTask({ id, state, createdAt, updatedAt, keep, progress, failure }: Task): Result {
  const done = progress &&
    (progress.total === undefined ? `${progress.done}` : `${progress.done} of ${progress.total}`);
  const sofar = state === "working" && progress ? [done, progress.message].filter(Boolean).join(": ") : undefined;
  return {
    taskId: id,
    status: state === "queued" ? "working" : state,
    statusMessage: failure?.message ?? (state === "queued" ? "Waiting to start" : sofar),
    createdAt: new Date(createdAt).toISOString(),
    lastUpdatedAt: new Date(updatedAt).toISOString(),
    // It counts from the creation, while a task is kept from its end.
    ttlMs: Math.max(0, updatedAt - createdAt) + keep,
    pollIntervalMs: POLL_INTERVAL,
  };
}
