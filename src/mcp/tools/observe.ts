import type { McpRequest } from "../calls/request.ts";

/** Tells observers the status of a call that is refused before its route, and why, if the status does not say. */
export function noteRefusal(
  { observation }: McpRequest,
  status: number,
  reason?: "unknown_name" | "wrong_proxy",
): void {
  if (observation) Object.assign(observation, { status, reason });
}
