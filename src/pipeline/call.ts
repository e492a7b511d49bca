import type { ActionInfo, ParamInfo } from "../routing/table.ts";
import type { Exchange } from "./exchange.ts";

/** What an in-process request stands for, such as `{ kind: "tool", name: "rooms_show" }`. */
export interface CallLabel {
  /** `tool`, `prompt`, `resource`, `instructions` or `probe`. */
  readonly kind: string;
  /** The tool's or the prompt's name, the resource's URI, or the probe's path. */
  readonly name: string;
}

/**
 * A request made in-process on behalf of another. It takes that one's host, protocol, address and request id, and
 * runs through the same middleware and pipeline. Its `Request` object is built only if something asks for it.
 */
export interface Call {
  readonly parent: Exchange;
  readonly label: CallLabel;
  /** The action to run, whatever the values hold, or a path and query for the router to match as a GET. */
  readonly target: ActionInfo | string;
  /**
   * The JSON value of one of the target's `inputs`, or `undefined`. It reaches the action as it is. A string that
   * does not fit the schema is read as it would be in a URL, and `null` is absent unless the schema takes it.
   */
  value(input: ParamInfo): unknown;
  /** The body as a JSON value, or `undefined`. */
  readonly body: unknown;
  /** The lower-case names of the parent's headers that the request carries too. No value can replace them. */
  readonly forwardHeaders: readonly string[];
  /** Makes the controller's `signal`, when that is first read. */
  signal(): AbortSignal;
  /** Set by the pipeline: true if the request was routed to an action, which then did not run. */
  skipped: boolean;
  /** The caller's own data, which `exchangeOf(controller).call` gives back. */
  readonly data: unknown;
}
