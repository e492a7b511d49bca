import type { Observation } from "../../core/mod.ts";
import type { McpRequest } from "../calls/request.ts";
import type { Item } from "../catalogue/catalogue.ts";

/** Tells the app's observers, if it has any, what only a method can know of a request. */
export function note(request: McpRequest, facts: Partial<Pick<Observation, "status" | "reason" | "operation">>): void {
  if (request.observation) Object.assign(request.observation, facts);
}

/** Every name under which a client might send a header's value, rightly or not. */
export function headerArguments(item: Item | undefined): string[] {
  const inputs = item?.action.inputs.filter((input) => input.in === "header") ?? [];
  return inputs.flatMap((input) => [input.key, input.name, item!.inputs.names.get(input) ?? input.name]);
}

export const UNKNOWN_NAME = { status: 404, reason: "unknown_name" };
export const WRONG_PROXY = { status: 403, reason: "wrong_proxy" };
