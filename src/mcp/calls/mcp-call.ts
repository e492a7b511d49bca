import { contextOf, type Controller } from "../../core/mod.ts";
import type { AnySchema, Infer, StaticDecode, TObject } from "../../schema/mod.ts";
import { JOB, type Job, type JobCall } from "../../tasks/mod.ts";
import { invalidParams } from "../protocol/json-rpc.ts";
import { META } from "../protocol/versions.ts";
import { ask, type Asker, type InputRequest, type InputResponse, requestInput } from "./questions.ts";
import { RouteCall } from "./route-call.ts";
import { askerOfJob, type Origin } from "./task-client.ts";

/** What a route can do because it runs for an MCP client. */
export interface McpCall {
  /** The protocol version of the request. */
  readonly protocolVersion: string;
  /** What the client says that it can do. Before 2026-07-28 it is empty without a session. */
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

const LEVELS: readonly unknown[] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/** The MCP call that a controller is running for, or `undefined` over plain HTTP. */
export function mcpCall(controller: Controller): McpCall | undefined {
  const { call, settings } = contextOf(controller);
  if (call instanceof RouteCall) return (call.controls ??= controlsFor(call)) as McpCall;
  const job = (call as JobCall | undefined)?.[JOB];
  return job?.origin && controlsForJob(job, settings.strict);
}

export function checkLogLevel(level: unknown): void {
  if (!LEVELS.includes(level)) throw invalidParams(`Expected the log level to be one of ${LEVELS.join(", ")}`);
}

function controlsFor(call: RouteCall): McpCall {
  const { request } = call;
  // Without a session, what `logging/setLevel` said cannot be remembered.
  const threshold = LEVELS.indexOf(request.isModern ? request.meta[META.logLevel] : request.peer.logLevel ?? "info");
  // A route that runs only to admit a subscriber must not send anything on their stream.
  const maySend = request.message.method !== "subscriptions/listen";
  return {
    protocolVersion: request.version,
    ...questionsOf(call.asker),
    get cancelled() {
      return request.signal.aborted;
    },
    get full() {
      return call.full;
    },
    progress: (done, total, message) => void (maySend && call.progress(done, total, message)),
    log(level, data, logger): void {
      if (!maySend || threshold < 0 || LEVELS.indexOf(level) < threshold) return;
      request.notify("notifications/message", { level, logger, data: data ?? null });
    },
  };
}

/** The protocol has no logs for tasks. */
function controlsForJob(job: Job, isStrict: boolean): McpCall {
  return {
    protocolVersion: (job.origin as Origin).version,
    ...questionsOf(askerOfJob(job, isStrict)),
    get cancelled() {
      return job.signal.aborted;
    },
    full: false,
    progress: job.progress,
    log(): void {},
  };
}

function questionsOf(asker: Asker): Pick<McpCall, "capabilities" | "ask" | "requestInput"> {
  return {
    capabilities: asker.capabilities,
    ask: (key: string, message: string, schema: AnySchema) => ask(asker, key, message, schema) as never,
    requestInput: (requests) => requestInput(asker, requests) as never,
  };
}
