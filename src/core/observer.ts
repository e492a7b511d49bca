import type { Observer } from "./observer-types.ts";

export { Observation, type Subject } from "./observation.ts";
export type { CallOutcome, EndedCall, ObservedCall, ObservedMessage, Observer } from "./observer-types.ts";

const HOOKS = ["start", "around", "arguments", "error", "end"] as const;

/** An observer without hooks, such as `openTelemetry` without its brackets, would see nothing and say nothing. */
export function resolveObservers(list: readonly Observer[]): readonly Observer[] {
  return Array.from(list, (observer, at) => {
    const hooks = typeof observer === "object" ? HOOKS.map((name) => observer?.[name]).filter(Boolean) : [];
    if (hooks.length > 0 && hooks.every((hook) => typeof hook === "function")) return observer;
    const fix = typeof observer === "function"
      ? `call it, as in ${(observer as () => void).name || "observer"}()`
      : `give an object with any of the functions ${HOOKS.join(", ")}`;
    throw new TypeError(`Cannot use the observer at index ${at}: ${fix}`);
  });
}
