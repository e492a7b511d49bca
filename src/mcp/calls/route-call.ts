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
import { discardBody, essenceOf, HttpError, timeSlices, toBytes } from "../../http/mod.ts";
import { andThen, type MaybePromise } from "../../util/mod.ts";
import type { Item } from "../catalogue/catalogue.ts";
import { isReadByModel, maxBytesOf } from "../catalogue/spec.ts";
import { TEXT_TYPE } from "../protocol/content.ts";
import type { JsonObject } from "../protocol/json-rpc.ts";
import { isJsonType, isSuccess, type Output, readOutput } from "./output.ts";
import type { McpRequest } from "./request.ts";
import { type Answers, openAnswers, subjectOf } from "./request-state.ts";

/** One run of an action for an MCP request. The core takes it in place of an HTTP request. */
export class RouteCall implements Call {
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
  readonly #args: JsonObject;

  // The rest lets a route put a question to the client, through `mcpCall`. A plain call uses none of it.

  /** What `mcpCall` gives the route, once that has asked for it. */
  controls: object | undefined;
  /** What a `requestState` of this call is bound to. */
  subject: string | undefined;
  /** What the client has answered in the earlier rounds of this call. */
  answers: Answers | undefined;
  /** Set when a question ends the run. It is thrown in place of whatever the route then answers. */
  interruption: Error | undefined;
  /** Stops the reading of a streamed output. */
  onInterrupt: (() => void) | undefined;
  /** Why a question could not be put. A stream that throws it has sent its status already, so it is kept here. */
  askError: Error | undefined;

  constructor(readonly request: McpRequest, readonly item: Item<string>, args: JsonObject, name: string = item.name) {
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
}

/** Runs an item's action through the app's pipeline, and reads its output. It stays synchronous if the route does. */
export function callRoute(
  request: McpRequest,
  item: Item<string>,
  args: JsonObject,
  name?: string,
): MaybePromise<Output> {
  const call = new RouteCall(request, item, args, name);
  call.observation = request.observation;
  if (item.spec.longRunning) request.peer.keepAlive?.();
  call.subject = subjectOf(request);
  const { inputResponses, requestState } = request.params;
  // Only a call that is repeated with the answers to a question has either.
  if (inputResponses === undefined && requestState === undefined) return run(call);
  return openAnswers(request, call.subject).then((answers) => run(Object.assign(call, { answers })));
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
