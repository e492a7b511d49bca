import { contextOf, type Controller } from "../../core/mod.ts";
import { HttpError, toExactJson } from "../../http/mod.ts";
import {
  adopt,
  type AnySchema,
  type Infer,
  Invalid,
  settled,
  type StaticDecode,
  type TObject,
} from "../../schema/mod.ts";
import type { ContentBlock } from "../protocol/content.ts";
import { RawJson } from "../protocol/json.ts";
import {
  EMPTY,
  ERROR,
  invalidParams,
  isId,
  isObject,
  type JsonObject,
  JsonRpcError,
  quoted,
  type Result,
} from "../protocol/json-rpc.ts";
import { META, MODERN_VERSIONS } from "../protocol/versions.ts";
import { decodeForm, formOf } from "./form.ts";
import { type Answers, sealAnswers } from "./request-state.ts";
import { RouteCall } from "./route-call.ts";

/** What a route can do because it runs for an MCP client. */
export interface McpCall {
  /** The protocol version of the request. */
  readonly protocolVersion: string;
  /** What the client says that it can do. It is empty before 2026-07-28, where only `initialize` says so. */
  readonly capabilities: Readonly<Record<string, unknown>>;
  /** True once the client has given up on the call. */
  readonly cancelled: boolean;
  /** True once the output has reached `maxBytes`, so that no more of it is read. */
  readonly full: boolean;
  /** Reports how far the work is, if the client asked to know. A report that is no further than the last is dropped. */
  progress(done: number, total?: number, message?: string): void;
  /** Sends a log message, if the client wants those of this level. */
  log(level: LogLevel, data: unknown, logger?: string): void;
  /**
   * Asks the user to fill in a form, and gives the answer, or `undefined` if they decline. The first time it throws,
   * and the route runs again from the top with the answer. So ask before changing anything.
   */
  ask<Schema extends TObject>(key: string, message: string, schema: Schema): Promise<StaticDecode<Schema> | undefined>;
  /** The same with a schema of another library. */
  ask<const Schema extends AnySchema>(key: string, message: string, schema: Schema): Promise<Infer<Schema> | undefined>;
  /** Like `ask`, for several requests at once and of any kind. Gives the client's responses under the same keys. */
  requestInput<const Requests extends Readonly<Record<string, InputRequest>>>(
    requests: Requests,
  ): Promise<{ [Key in keyof Requests]: InputResponse<Requests[Key]["method"]> }>;
}

/** The severities of RFC 5424. */
export type LogLevel = "debug" | "info" | "notice" | "warning" | "error" | "critical" | "alert" | "emergency";

/** Something to ask of the client, as the protocol writes it. */
export interface InputRequest {
  /** Asks the user, asks the client's model, or asks for its folders. */
  readonly method: "elicitation/create" | "sampling/createMessage" | "roots/list";
  /** The method's params. */
  readonly params?: Readonly<Record<string, unknown>>;
}

/** The client's response to an {@linkcode InputRequest} with this method. */
export type InputResponse<Method extends InputRequest["method"]> = {
  "elicitation/create": { action: "accept" | "decline" | "cancel"; content?: Record<string, unknown> };
  "sampling/createMessage": { role: "user" | "assistant"; content: ContentBlock | ContentBlock[]; model: string };
  "roots/list": { roots: { uri: string; name?: string }[] };
}[Method];

/** Ends a request with questions in place of its result. */
export class InputRequired extends Error {
  constructor(readonly result: Result) {
    super("Input required");
  }
}

const KINDS = {
  "elicitation/create": {
    capability: "elicitation",
    fits: ({ action, content }: JsonObject) =>
      ["accept", "decline", "cancel"].includes(action as string) && isObject(content ?? EMPTY),
  },
  "sampling/createMessage": { capability: "sampling", fits: ({ content }: JsonObject) => content instanceof Object },
  "roots/list": { capability: "roots", fits: ({ roots }: JsonObject) => Array.isArray(roots) && roots.every(isObject) },
} as const;

const METHODS_THAT_MAY_ASK = ["tools/call", "prompts/get", "resources/read"];
const LEVELS: readonly unknown[] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/** The MCP call that a controller is running for, or `undefined` over plain HTTP. */
export function mcpCall(controller: Controller): McpCall | undefined {
  const call = contextOf(controller).call;
  return call instanceof RouteCall ? (call.controls ??= controlsFor(call)) as McpCall : undefined;
}

export function checkLogLevel(level: unknown): void {
  if (!LEVELS.includes(level)) throw invalidParams(`Expected the log level to be one of ${LEVELS.join(", ")}`);
}

function controlsFor(call: RouteCall): McpCall {
  const { request } = call;
  const { progressToken, [META.capabilities]: capabilities } = request.meta;
  const threshold = LEVELS.indexOf(request.isModern ? request.meta[META.logLevel] : request.peer.logLevel ?? "info");
  // A route that runs only to admit a subscriber must not send anything on their stream.
  const maySend = request.message.method !== "subscriptions/listen";
  // Only the answers that the route asks for are carried into the next round.
  const used: Answers = new Map();
  let furthest = -Infinity;
  return {
    protocolVersion: request.version,
    capabilities: isObject(capabilities) ? capabilities : {},
    get cancelled() {
      return request.signal.aborted;
    },
    get full() {
      return call.full;
    },
    progress(progress, total, message): void {
      if (!maySend || !isId(progressToken) || !Number.isFinite(progress) || progress <= furthest) return;
      furthest = progress;
      const params = { progressToken, progress, total: Number.isFinite(total) ? total : undefined, message };
      request.notify("notifications/progress", params);
    },
    log(level, data, logger): void {
      if (!maySend || threshold < 0 || LEVELS.indexOf(level) < threshold) return;
      request.notify("notifications/message", { level, logger, data: data ?? null });
    },
    ask: (key: string, message: string, schema: AnySchema) => ask(call, used, key, message, schema) as never,
    requestInput: (requests) => requestInput(call, used, requests) as never,
  };
}

async function ask(call: RouteCall, used: Answers, key: string, message: string, given: AnySchema): Promise<unknown> {
  const schema = adopt(given, `the form of ${quoted(key)}`, "t.Object({ … })");
  const params = { mode: "form", message, requestedSchema: formOf(schema) };
  const { [key]: response } = await requestInput(call, used, { [key]: { method: "elicitation/create", params } });
  if (response.action !== "accept") return undefined;
  const answer = await settled(decodeForm(schema, (response.content ?? EMPTY) as JsonObject, call.request.isStrict));
  if (!(answer instanceof Invalid)) return answer;
  const faults = answer.faults.map(({ path, message }) => `"${path.slice(1)}": ${message}`).join("; ");
  throw interrupt(call, invalidParams(`The answer to ${quoted(key)} does not fit the question: ${faults}`));
}

async function requestInput(call: RouteCall, used: Answers, questions: Readonly<Record<string, InputRequest>>) {
  const { request, answers } = call;
  // Nobody could answer in the middle of a script.
  if (request.script) throw interrupt(call, new InputRequired({}));
  if (!request.isModern || !METHODS_THAT_MAY_ASK.includes(request.message.method)) {
    const detail = `Cannot ask for input: that takes a call from a client of MCP ${MODERN_VERSIONS[0]}`;
    throw call.askError = new HttpError(400, detail);
  }
  const open: [string, InputRequest][] = [];
  for (const [key, question] of Object.entries(questions)) {
    const answer = answers?.get(key);
    if (!answer) open.push([key, question]);
    else if (KINDS[question.method].fits(answer)) used.set(key, answer);
    else throw interrupt(call, invalidParams(`The answer to ${quoted(key)} is no result of ${question.method}`));
  }
  if (open.length === 0) {
    return Object.fromEntries(Object.keys(questions).map((key) => [key, structuredClone(used.get(key)!)]));
  }

  const lacking = lackingCapabilities(request.meta[META.capabilities] as JsonObject, open.map(([, it]) => it));
  if (lacking) throw interrupt(call, lacking);
  // Written here, so that params that are not JSON throw in the route that gave them.
  const inputRequests = new RawJson(toExactJson(Object.fromEntries(open)));
  const requestState = await sealAnswers(request, call.subject, used);
  throw interrupt(call, new InputRequired({ inputRequests, requestState, resultType: "input_required" }));
}

/** Gives the error that unwinds the route, so that its transaction rolls back. As an `HttpError`, it is not logged. */
function interrupt(call: RouteCall, outcome: Error): HttpError {
  call.interruption ??= outcome;
  call.onInterrupt?.();
  return new HttpError(428, outcome.message);
}

function lackingCapabilities(declared: JsonObject, questions: readonly InputRequest[]): JsonRpcError | undefined {
  const required: Record<string, object> = {};
  for (const { method, params } of questions) {
    const { capability } = KINDS[method];
    const offered = declared[capability];
    const mode = params?.mode === "url" ? "url" : "form";
    const feature = method === "elicitation/create" ? mode : params?.tools ? "tools" : undefined;
    // An empty `elicitation` stands for forms.
    const isImplied = isObject(offered) && (feature === undefined || (feature === "form" && !offered.url));
    if (isImplied || (isObject(offered) && offered[feature!])) continue;
    const mustBeNamed = feature !== undefined && (feature !== "form" || isObject(offered));
    required[capability] = { ...required[capability], ...mustBeNamed && { [feature]: {} } };
  }
  const names = Object.keys(required).map((name) => `"${name}"`).join(" and ");
  const message = `Cannot ask for input: the client lacks the capability ${names}`;
  return names ? new JsonRpcError(ERROR.missingCapability, message, { requiredCapabilities: required }) : undefined;
}
