import { type Controller, exchangeOf } from "../../controller/controller.ts";
import { isId, isObject } from "../protocol/message.ts";
import { notificationMessage } from "../protocol/result.ts";
import { META } from "../protocol/versions.ts";
import type { StaticDecode, TObject } from "../../schema/mod.ts";
import { Invocation } from "./invocation.ts";
import { isAtLeast, type LogLevel } from "./log-levels.ts";
import { ask, type InputRequest, type InputResponse, requestInput } from "./questions.ts";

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
  /** Like `ask`, for several requests at once and of any kind. Gives the client's responses under the same keys. */
  requestInput<const Requests extends Readonly<Record<string, InputRequest>>>(
    requests: Requests,
  ): Promise<{ [Key in keyof Requests]: InputResponse<Requests[Key]["method"]> }>;
}

/** The MCP call that a controller is running for, or `undefined` over plain HTTP. */
export function mcpCall(controller: Controller): McpCall | undefined {
  const invocation = exchangeOf(controller).call?.data;
  return invocation instanceof Invocation ? invocation.face ??= faceOf(invocation) : undefined;
}

function faceOf(invocation: Invocation): McpCall {
  const { rpc } = invocation;
  const { progressToken, [META.capabilities]: capabilities } = rpc.meta;
  // What `logging/setLevel` said cannot be remembered.
  const logLevel = rpc.isModern ? rpc.meta[META.logLevel] : "info";
  // The read that admits a subscriber must not speak on their stream.
  const events = () => rpc.method === "subscriptions/listen" ? undefined : rpc.reply.events();
  let furthest = -Infinity;
  return {
    protocolVersion: rpc.version,
    capabilities: isObject(capabilities) ? capabilities : {},
    get cancelled() {
      return rpc.isModern && rpc.exchange.signal.aborted;
    },
    get full() {
      return invocation.full;
    },
    progress(progress, total, message): void {
      if (!isId(progressToken) || !Number.isFinite(progress) || progress <= furthest) return;
      furthest = progress;
      const stream = events();
      const params = { progressToken, progress, total: Number.isFinite(total) ? total : undefined, message };
      stream?.notify(notificationMessage("notifications/progress", params), stream.isBehind ? invocation : undefined);
    },
    log(level, data, logger): void {
      const stream = isAtLeast(level, logLevel) ? events() : undefined;
      if (!stream || stream.isBehind) return;
      stream.notify(notificationMessage("notifications/message", { level, logger, data: data ?? null }));
    },
    ask: (key, message, schema) => ask(invocation, key, message, schema) as never,
    requestInput: (requests) => requestInput(invocation, requests) as never,
  };
}
