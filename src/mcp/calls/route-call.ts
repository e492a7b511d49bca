import {
  type ActionInfo,
  type Call,
  type CallLabel,
  type Context,
  type Credentials,
  type Observation,
  type ParamInfo,
  problemFor,
  TextResponse,
} from "../../core/mod.ts";
import { discardBody, essenceOf, HttpError, isJsonType, timeSlices, toBytes } from "../../http/mod.ts";
import type { TaskClient } from "../../tasks/mod.ts";
import { andThen, type MaybePromise } from "../../util/mod.ts";
import type { Item } from "../catalogue/catalogue.ts";
import { isReadByModel, maxBytesOf } from "../catalogue/spec.ts";
import { TEXT_TYPE } from "../protocol/content.ts";
import { isId, type JsonObject } from "../protocol/json-rpc.ts";
import { confirm } from "./confirm.ts";
import { InputRequired, Interruptible } from "./interruption.ts";
import { isSuccess, type Output, readOutput } from "./output.ts";
import type { Answers } from "./questions.ts";
import type { McpRequest } from "./request.ts";
import { openAnswers, subjectOf } from "./request-state.ts";
import { taskClientOf } from "./task-client.ts";

const MAX_ROUNDS = 100;

/** One run of an action for an MCP request. The core takes it in place of an HTTP request. */
export class RouteCall extends Interruptible implements Call {
  readonly parent: Context;
  readonly label: CallLabel;
  readonly target: ActionInfo;
  readonly body: unknown;
  readonly forwardHeaders: readonly string[];
  readonly credentials: Credentials | undefined;
  observation: Observation | undefined;
  /** True once the output has reached its limit. */
  full = false;
  skipped = true;
  /** What `mcpCall` gives the route, once that has asked for it. */
  controls: object | undefined;
  readonly #args: JsonObject;

  constructor(request: McpRequest, readonly item: Item<string>, args: JsonObject, name: string = item.name) {
    super(request);
    this.parent = request.peer.context;
    this.label = { kind: item.kind, name };
    this.target = item.action;
    this.body = item.inputs.bodyOf(args, request.limits.jsonDepth);
    this.forwardHeaders = request.settings.forwardHeaders;
    this.credentials = request.mount.authentication?.credentialsOf((request.script ?? request).peer);
    this.#args = args;
  }

  value(input: ParamInfo): unknown {
    return this.item.inputs.valueOf(input, this.#args, this.parent);
  }

  signal(): AbortSignal {
    return this.request.signal;
  }

  /** The protocol has progress only rise, also from one round of questions to the next. */
  progress(progress: number, total?: number, message?: string): void {
    const { request } = this;
    const { progressToken } = request.meta;
    if (!isId(progressToken) || !Number.isFinite(progress) || progress <= request.furthest) return;
    request.furthest = progress;
    request.notify("notifications/progress", {
      progressToken,
      progress,
      total: Number.isFinite(total) ? total : undefined,
      message,
    });
  }

  /** For a background route. */
  taskClient(): TaskClient {
    return taskClientOf(this, this.item.name);
  }
}

/** Runs an item's action through the app's pipeline, and reads its output. It stays synchronous if the route does. */
export function callRoute(
  request: McpRequest,
  item: Item<string>,
  args: JsonObject,
  name?: string,
): MaybePromise<Output> {
  const isConversation = !request.isModern && request.peer.ask !== undefined && !request.script;
  const round = (answers: Answers | undefined, subject?: string): MaybePromise<Output> => {
    // A route may change the values that it is given, and the next round needs them as they came.
    // The texts of a prompt or a resource are read anew each time.
    const values = isConversation && item.kind === "tool" ? structuredClone(args) : args;
    const call = new RouteCall(request, item, values, name);
    call.observation = request.observation;
    call.subject = subject;
    call.answers = answers;
    if (!item.spec.confirm || item.kind !== "tool") return run(call);
    return confirm(call.asker, item, args).then(() => run(call), (error) => {
      // A client that cannot be asked is told so in a tool error, for its model to pass on.
      if (call.interruption instanceof InputRequired) throw call.interruption;
      return problemFor(call.parent, error);
    });
  };
  if (item.spec.longRunning) request.peer.keepAlive?.();
  if (!request.isModern) return isConversation ? converse(request, round) : round(undefined);
  const subject = subjectOf(request);
  const { inputResponses, requestState } = request.params;
  // Only a call that is repeated with the answers to a question has either.
  if (inputResponses === undefined && requestState === undefined) return round(undefined, subject);
  return openAnswers(request, subject).then((answers) => round(answers, subject));
}

/** Does for the client of a session what a modern one does itself: gets the answers, and calls again. */
async function converse(request: McpRequest, round: (answers: Answers) => MaybePromise<Output>): Promise<Output> {
  let answers: Answers = new Map();
  for (let count = 0; count < MAX_ROUNDS; count++) {
    try {
      return await round(answers);
    } catch (error) {
      if (!(error instanceof InputRequired)) throw error;
      answers = new Map(error.answers);
      try {
        for (const [key, question] of Object.entries(error.questions)) {
          answers.set(key, await request.peer.ask!(question));
        }
      } catch (failure) {
        return problemFor(request.peer.context, failure);
      }
    }
  }
  throw new TypeError(`A route asked in more than ${MAX_ROUNDS} rounds: give each question the same key in every run`);
}

function run(call: RouteCall): MaybePromise<Output> {
  return andThen(call.request.mount.pipeline.call(call), (outcome) => {
    if (outcome instanceof TextResponse) return review(call, outcome);
    return readOutput(call.item, outcome, bodyOf(call, outcome), () => call.full)
      .then((output) => review(call, output), (error) => review(call, problemFor(call.parent, error)));
  });
}

/** Deals with a route that asked a question, was skipped by a filter, or wants the caller to sign in. */
function review({ request, interruption, skipped }: RouteCall, output: Output): MaybePromise<Output> {
  if (interruption) {
    output.spool?.discard();
    throw interruption;
  }
  if (skipped && output.status < 400) return { ...output, skipped };
  if (output.status !== 401 && output.status !== 403) return output;
  return andThen(request.mount.authentication?.reviewRefusal(request.peer, output), () => output);
}

/** The chunks of a response's body, until its end, the item's limit or a cancellation. */
async function* bodyOf(call: RouteCall, response: Response): AsyncGenerator<Uint8Array> {
  const reader = response.body?.getReader();
  if (!reader) return;
  const { item: { kind, spec }, request: { peer, settings, script } } = call;
  const type = essenceOf(response.headers.get("content-type") ?? "");
  // JSON is read whole so that it can be shortened and stay valid. Other text for a model is cut as it is read.
  const isCut = kind === "tool" && !script && isReadByModel(spec) && TEXT_TYPE.test(type) && !isJsonType(type);
  // Not `call.signal()`: after a timeout the client is still there, and part of a body must not pass for all of it.
  // Events may never end, so they stop when the client leaves, even if that is no cancellation.
  const signals = type === "text/event-stream" ? [peer.signal, call.parent.disconnected] : [peer.signal];
  const stop = () => void reader.cancel().catch(() => {});
  for (const signal of signals) signal.addEventListener("abort", stop);
  // A streaming action throws to ask the client for input. Stop reading then, and report no error.
  call.onInterrupt = stop;
  const turnIfDue = timeSlices();
  try {
    let room = isCut ? settings.maxResultBytes : maxBytesOf(spec);
    while (!call.full && !signals.some(({ aborted }) => aborted)) {
      const { done, value } = await reader.read().catch((cause) => {
        throw call.askError ?? new HttpError(500, "The route failed before the end of its output", { cause });
      });
      if (done) return;
      const chunk = toBytes(value);
      call.full = chunk.byteLength > room;
      if (chunk.byteLength > 0) yield chunk.subarray(0, room);
      room -= chunk.byteLength;
      await turnIfDue();
    }
  } finally {
    for (const signal of signals) signal.removeEventListener("abort", stop);
    stop();
  }
}

/** Runs an action only to learn whether this caller may. */
export async function isPermitted(request: McpRequest, item: Item, args: JsonObject, name: string): Promise<boolean> {
  const call = new RouteCall(request, item, args, name);
  const outcome = await request.mount.pipeline.call(call);
  discardBody(outcome);
  await request.mount.authentication?.reviewRefusal(request.peer, outcome);
  return isSuccess(outcome) && !call.skipped && !call.interruption;
}
