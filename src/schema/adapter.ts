import type { PublishOptions } from "./publish.ts";
import type { ParamOptions } from "./t.ts";
import type { Validator } from "./validator.ts";
import type { JsonSchema } from "./walk.ts";

/** Takes JSON to what a method receives, to `Invalid`, or to `Pending`. */
export type Decoder = (json: unknown) => unknown;

/** What Oribi needs from a schema library. All but `publish` and `planDecode` is asked at start-up. */
export interface Adapter {
  readonly optional: boolean;
  readonly nullable: boolean;
  readonly default: unknown;
  readonly options: ParamOptions | undefined;
  /** True if issues have a `code` in an app that is not strict, too. */
  readonly sendsCodes?: boolean;
  /** True if the library has the defaults, and so is asked to decode `undefined` for an optional value that is absent. */
  readonly decodesAbsent?: boolean;
  /** True if the schema has such a value, a transform or an extension keyword at any depth. */
  has(what: "file" | "bigint" | "any" | "unknown" | "transform" | `x-${string}`): boolean;
  /** The JSON Schema. The validator asks for it `withExtras`. */
  publish(options: PublishOptions, withExtras: boolean): JsonSchema;
  /** Throws if the schema cannot be enforced. */
  assertUsable(name: string, direction: "input" | "output"): void;
  /** For a library whose values are not decoded as those of `t` are. */
  planDecode?(validator: Validator): Decoder;
  /** For a library that undoes its own transforms. */
  encodeArgument?(value: unknown): unknown;
}
