import type { Call, CallLabel } from "../../pipeline/call.ts";
import type { Exchange } from "../../pipeline/exchange.ts";
import type { ActionInfo, ParamInfo } from "../../routing/table.ts";
import type { Item } from "../catalogue/items.ts";
import type { JsonObject } from "../protocol/message.ts";
import type { Rpc } from "../rpc.ts";
import type { McpCall } from "./mcp-call.ts";

/** One run of an action on behalf of an MCP request. */
export class Invocation implements Call {
  readonly rpc: Rpc;
  readonly item: Item<string>;
  readonly parent: Exchange;
  readonly label: CallLabel;
  readonly target: ActionInfo;
  readonly body: unknown;
  readonly forwardHeaders: readonly string[];
  /** What `mcpCall` gives, once something has asked for it. */
  face: McpCall | undefined;
  /** The client's answers to questions, by key. */
  answers: ReadonlyMap<string, JsonObject> | undefined;
  /** Set when a question ends the run. It is thrown in place of whatever the route then answers. */
  interruption: Error | undefined;
  /** Stops the reading of a streamed output. */
  onInterrupt: (() => void) | undefined;
  /** Why a question could not be put. A producer that throws it is too late to choose its own status. */
  refusal: Error | undefined;
  /** True once the output has reached its limit. */
  full = false;
  skipped = true;
  readonly #args: JsonObject;
  #used: Map<string, JsonObject> | undefined;

  constructor(rpc: Rpc, item: Item<string>, args: JsonObject, name: string = item.name) {
    this.rpc = rpc;
    this.item = item;
    this.parent = rpc.exchange;
    this.label = { kind: item.kind, name };
    this.target = item.action;
    this.body = item.inputs.bodyOf(args, rpc.exchange.settings.limits.jsonDepth);
    this.forwardHeaders = rpc.settings.forwardHeaders;
    this.#args = args;
  }

  get data(): unknown {
    return this;
  }

  /** The answers that the route has asked for. Only these are carried into the next round. */
  get used(): Map<string, JsonObject> {
    return this.#used ??= new Map();
  }

  value(input: ParamInfo): unknown {
    return this.item.inputs.valueOf(input, this.#args, this.parent);
  }

  /** Before the modern protocol, a lost connection does not mean that the client has given up. */
  signal(): AbortSignal {
    return this.rpc.isModern ? this.parent.signal : new AbortController().signal;
  }
}
