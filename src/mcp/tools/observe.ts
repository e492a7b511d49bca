import type { Observation } from "../../core/mod.ts";
import type { McpRequest } from "../calls/request.ts";

/** Tells the app's observers, if it has any, what only a method can know of a request. */
export function note(request: McpRequest, facts: Partial<Pick<Observation, "status" | "reason" | "operation">>): void {
  if (request.observation) Object.assign(request.observation, facts);
}

export const UNKNOWN_NAME = { status: 404, reason: "unknown_name" };
export const WRONG_PROXY = { status: 403, reason: "wrong_proxy" };
