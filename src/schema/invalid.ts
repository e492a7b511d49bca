import { type IssueCode, MISSING } from "../http/mod.ts";
import { clip } from "../util/mod.ts";

export type { IssueCode };

/** A fault in a value. `path` is empty for the value itself, else like `.guests[0].email`. */
export interface Fault {
  readonly path: string;
  readonly message: string;
  readonly missing: boolean;
  readonly code: IssueCode;
}

/** What reading gives in place of a value that it refuses. Returned, since all faults are reported together. */
export class Invalid {
  constructor(readonly faults: readonly Fault[]) {}

  static because(message: string, path = ""): Invalid {
    return new Invalid([{ path: clip(path, 2000), message: clip(message), missing: false, code: "invalid" }]);
  }
}

/** What reading gives while an async refinement runs. A bare promise could be the value that a transform made. */
export class Pending {
  /** `promise` gives the value, or `Invalid`. */
  constructor(readonly promise: Promise<unknown>) {
    // Another value may throw before this one is awaited.
    promise.catch(() => {});
  }
}

/** Reads a value another way if it is refused, at once or later. */
export function ifInvalid(value: unknown, otherwise: (refusal: Invalid) => unknown): unknown {
  if (value instanceof Pending) return new Pending(value.promise.then((it) => settled(ifInvalid(it, otherwise))));
  return value instanceof Invalid ? otherwise(value) : value;
}

/** What to await for the value that was read. */
export function settled(value: unknown): unknown {
  return value instanceof Pending ? value.promise : value;
}

/** The fault of a value that is absent, or is not what is `wanted`. */
export function faultAt(path: string, wanted: string, code: IssueCode): Fault {
  const missing = code === "missing";
  return {
    path: clip(path, 2000),
    message: missing ? `${MISSING}expected ${wanted}` : `Expected ${wanted}`,
    missing,
    code,
  };
}

/** One step of a fault's path. */
export function stepTo(key: string | number): string {
  const text = clip(String(key), 200);
  return /^\d+$/.test(text) ? `[${text}]` : `.${text}`;
}
