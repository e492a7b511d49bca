import type { Description } from "../../core/mod.ts";
import type { Outline } from "./outline.ts";

/** What a server tells the loop behind `--dev`. */
export type Report = Made | { readonly dev: "listening"; readonly port: number };

/** The app is made, and waits for `Go`. */
export interface Made {
  readonly dev: "made";
  /** Absent if the app needs no description from its source. */
  readonly outline?: Outline;
  /** Where to save the description. */
  readonly file?: string;
}

/** The loop's answer. */
export interface Go {
  readonly dev: "go";
  readonly description?: Description;
  /** The port that the last server had. */
  readonly port?: number;
}
