import { parseJson } from "../../http/mod.ts";
import { ERROR, invalidRequest, JsonRpcError } from "../protocol/json-rpc.ts";

// A body lies up to four levels deep: in the message, its params, the arguments of a proxy and those of its tool.
const MESSAGE_DEPTH = 4;

/** Gives the message or the batch in some text, or the error to answer it with. */
export function parseMessage(text: string, carrier: "body" | "line", jsonDepth: number): unknown | JsonRpcError {
  try {
    return parseJson(text, jsonDepth + MESSAGE_DEPTH, true);
  } catch (cause) {
    return cause instanceof RangeError
      ? invalidRequest(`The message is nested deeper than the limit of ${jsonDepth} levels (jsonDepth)`)
      : new JsonRpcError(ERROR.parse, `Cannot read the ${carrier} as JSON: ${(cause as Error).message}`);
  }
}
