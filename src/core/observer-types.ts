import type { Caller } from "./caller.ts";
import type { ActionInfo } from "./table.ts";

/** A call, as an observer sees it. Every hook gets the same object, so it can be the key of a `WeakMap`. */
export interface ObservedCall {
  /** How it came: `http`, `tool`, `prompt`, `resource`, `mcp` for any other message, `job` or `probe`. */
  readonly kind: string;
  /**
   * The app's own name for what is called, such as `GET /rooms/:id`, `rooms_show` or `tools/list`. It is `undefined` if
   * the app has no such thing, so a client cannot add to its values.
   */
  readonly operation: string | undefined;
  /** What the client asked for, in its own words: a path, a tool's or a prompt's name, a URI or a message's method. */
  readonly target: string;
  /** The HTTP method, or the message's method. */
  readonly method: string;
  /** The template that the path or the URI fits, such as `/rooms/:id`. */
  readonly route: string | undefined;
  /** The controller action that it is meant for, even if it is refused first. */
  readonly action: ActionInfo | undefined;
  /** Who calls, once authentication has found out. */
  readonly caller: Caller | undefined;
  /** The name of the scheme that admitted the caller. Two schemes may give one id to different callers. */
  readonly scheme: string | undefined;
  /** The request that brought it, with its credentials. Read it as the call starts, and leave its body alone. */
  readonly request: Request;
  /** The URL of that request as the client wrote it, unless it is malformed. */
  readonly url: URL | undefined;
  /** The client's address, through the proxies that `trustProxy` names. */
  readonly clientIp: string | undefined;
  /** The request's id, once middleware has set it. */
  readonly requestId: string | undefined;
  /** Set if the call is a JSON-RPC message. */
  readonly message: ObservedMessage | undefined;
  /** The call that brought this one, such as the HTTP request of a tool call. */
  readonly parent: ObservedCall | undefined;
  /** When it started, in milliseconds since 1970. */
  readonly startTime: number;
  /** The id of its trace. A tracing observer sets it for the others. */
  traceId: string | undefined;
  /** Its span as a `traceparent` header. A tracing observer sets it, so that a job can continue the trace. */
  traceparent?: string | undefined;
}

/** What is particular to a call that is a JSON-RPC message. */
export interface ObservedMessage {
  /** Its id as text. A notification has none. */
  readonly id: string | undefined;
  /** The protocol version, if it is one that the server speaks. */
  readonly version: string | undefined;
  /** What the client sent beside the params, such as `traceparent`. */
  readonly meta: Readonly<Record<string, unknown>>;
  /** The tool through which the real one was called, such as `call_tool`. */
  readonly proxy: string | undefined;
  /** The code of the JSON-RPC error that it was answered with. */
  readonly errorCode: number | undefined;
  /** True if it was answered with a result that is marked as an error. */
  readonly isError: boolean;
}

/**
 * How a call ended. `refused` is the caller's fault and `failed` the server's. A `cancelled` call stopped because its
 * client left, and one that `asked` put a question to the client, which is to call again with the answer.
 */
export type CallOutcome = "ok" | "refused" | "failed" | "cancelled" | "asked";

/** A call that is over. */
export interface EndedCall extends ObservedCall {
  /** How it ended. */
  readonly outcome: CallOutcome;
  /** The HTTP status. A message has that of its route, or the nearest one if it reached none. */
  readonly status: number;
  /** Why it was refused, where the status does not say: `unknown_name`, `wrong_proxy` or `skipped`. */
  readonly reason: string | undefined;
  /** What was thrown, whether or not `@Rescue` answered it. */
  readonly error: unknown;
  /** In milliseconds. It includes the sending of a stream. */
  readonly duration: number;
  /** True if the client left, or cancelled, before the end. */
  readonly clientLeft: boolean;
  /** How many messages it carried. Each of those is a call too. */
  readonly messages: number;
}

/** Watches an app's calls. No hook is waited for, and one that throws or rejects is logged and changes nothing. */
export interface Observer {
  /** A call starts, before any middleware. */
  start?(call: ObservedCall): unknown;
  /** Gives the call an async context: call `run` at once, as in `storage.run(value, run)`. The call runs once anyway. */
  around?(call: ObservedCall, run: () => void): unknown;
  /** The call's arguments are known, without those from headers. Copy what you keep, as the action may change them. */
  arguments?(call: ObservedCall, args: Readonly<Record<string, unknown>>): unknown;
  /** Nothing handled this error. A WebSocket's errors come after its call has ended. */
  error?(call: ObservedCall, error: unknown): unknown;
  /** A call is over. */
  end?(call: EndedCall): unknown;
}
