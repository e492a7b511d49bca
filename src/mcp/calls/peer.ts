import type { Context } from "../../core/mod.ts";
import type { Tool } from "../catalogue/catalogue.ts";
import type { JsonObject, JsonRpcNotification, JsonRpcRequest } from "../protocol/json-rpc.ts";
import type { InputRequest } from "./questions.ts";

/** The client's end of one message, or of one batch. A transport needs only the first three members. */
export interface Peer {
  /** Who asks: the request whose credentials, address and path params the routes get. */
  readonly context: Context;
  /** Fires when the client cancels. It is read only if something needs it. */
  readonly signal: AbortSignal;
  /** Sends a notification ahead of the response. A transport drops one that it cannot deliver. */
  notify(notification: JsonRpcNotification): void;

  /** The protocol version of a request that does not name its own. The default is the oldest. */
  readonly version?: string;
  /** The level that a legacy client has set, where the transport can remember it. The default is `info`. */
  readonly logLevel?: unknown;
  /** What the client of a session said at `initialize` that it can do. */
  readonly capabilities?: JsonObject | undefined;
  /** Sends the client of a session a request, and gives its result. It rejects with an `HttpError`. */
  readonly ask?: ((question: InputRequest) => Promise<JsonObject>) | undefined;
  /** True while the transport can answer with an `HttpError`, such as a 401. Only then does `handle` throw one. */
  readonly canRefuse?: boolean;
  /** Matches the headers of `context` that are about the message. Authentication does not see them. */
  readonly messageHeaders?: RegExp;
  /** Throws a `JsonRpcError` if what the transport was told of a request differs from the request itself. */
  checkRequest?(request: JsonRpcRequest, version: string): void;
  /** The same for the arguments of a direct tool call. `isListed` is true if `tools/list` shows the tool. */
  checkArguments?(tool: Tool, args: JsonObject, isListed: boolean): void;
  /** Called as a long call starts, so that the connection does not look dead while it is quiet. */
  keepAlive?(): void;
}
