import { MISSING } from "../http/mod.ts";
import { clip } from "../util/mod.ts";

/** A fault in a value. `path` is empty for the value itself, else like `.guests[0].email`. */
export interface Fault {
  readonly path: string;
  readonly message: string;
  readonly missing: boolean;
}

/** What reading gives in place of a value that it refuses. Returned, since all faults are reported together. */
export class Invalid {
  constructor(readonly faults: readonly Fault[]) {}

  static because(message: string, path = ""): Invalid {
    return new Invalid([{ path: clip(path, 2000), message: clip(message), missing: false }]);
  }
}

/** The fault of a value that is absent, or is not what is `wanted`. */
export function faultAt(path: string, wanted: string, missing: boolean): Fault {
  return { path: clip(path, 2000), message: missing ? `${MISSING}expected ${wanted}` : `Expected ${wanted}`, missing };
}

/** One step of a fault's path. */
export function stepTo(key: string | number): string {
  const text = clip(String(key), 200);
  return /^\d+$/.test(text) ? `[${text}]` : `.${text}`;
}
