import type { TSchema } from "@sinclair/typebox";
import { type TypeCheck, type ValueError, ValueErrorType } from "@sinclair/typebox/compiler";
import { Check, TransformDecode, TransformDecodeError, TransformEncode } from "@sinclair/typebox/value";
import { Checkable } from "./checkable.ts";
import { clip, expectation, type Fault, Invalid } from "./errors.ts";
import { expected } from "./expected.ts";
import { hasTransform, isNullable, isOptional, kindOf } from "./schema-kinds.ts";
import { copyOf, type Shape, Shaper } from "./shape.ts";
import { membersMeant } from "./unions.ts";

export { Invalid };

/** Enough to name every field of any form, while a huge list of bad items still gets a small answer. */
const MAX_FAULTS = 100;

/** Takes JSON values to what a method receives. */
export class Decoder {
  readonly schemas: Checkable;
  readonly #shape: Shape | undefined;
  readonly #transforms: boolean;
  #checker: TypeCheck<TSchema> | undefined;

  constructor(schema: TSchema) {
    this.schemas = new Checkable(schema);
    this.#shape = new Shaper(this.schemas, true).plan(this.schemas.root);
    this.#transforms = hasTransform(schema);
  }

  /** Strips, fills defaults, revives, checks and transforms. Gives `Invalid` for a value that does not fit. */
  decode(value: unknown): unknown {
    return this.schemas.once(() => this.#decode(value));
  }

  #decode(value: unknown): unknown {
    const shaped = this.#shape ? this.#shape(value) : value;
    const checker = this.#checker ??= this.schemas.checker(this.schemas.root);
    if (!checker.Check(shaped)) return this.#refuse(checker.Errors(shaped));
    return this.#transforms ? this.#transform(shaped) : shaped;
  }

  /** What stands in for a value that was not sent: the default, `null`, `undefined`, or `Invalid` if it is required. */
  absent(required: boolean): unknown {
    const { root } = this.schemas;
    if (root.default !== undefined) return this.decode(copyOf(root.default));
    if (required) return Invalid.because(expectation(expected(this.schemas, root), true), true);
    return isNullable(root) && !isOptional(root) ? null : undefined;
  }

  /** Throws at start-up for a default that would have clients refused for what they did not send. */
  checkDefault(name: string): void {
    const { root, references } = this.schemas;
    if (root.default === undefined || Check(root, references, this.#shape?.(root.default) ?? root.default)) return;
    throw new TypeError(`the default of "${name}" does not fit its schema: give ${expected(this.schemas, root)}`);
  }

  /** Undoes the schema's transforms. */
  encode(value: unknown): unknown {
    return this.#transforms ? TransformEncode(this.schemas.root, this.schemas.references, value) : value;
  }

  #transform(value: unknown): unknown {
    try {
      return TransformDecode(this.schemas.root, this.schemas.references, value);
    } catch (error) {
      if (!(error instanceof TransformDecodeError)) throw error;
      return new Invalid([{ path: readablePath(error.path), message: clip(error.message), missing: false }]);
    }
  }

  #refuse(errors: Iterable<ValueError>): Invalid {
    const faults = new Map<string, Fault>();
    for (const { type, schema, path, value } of this.#innermost(errors)) {
      if (faults.has(path) || (type === ValueErrorType.Intersect && faults.size > 0)) continue;
      const missing = type === ValueErrorType.ObjectRequiredProperty;
      const wanted = expected(this.schemas, schema, value);
      faults.set(path, { path: readablePath(path), message: expectation(wanted, missing), missing });
      if (faults.size === MAX_FAULTS) break;
    }
    return new Invalid([...faults.values()]);
  }

  /** Where an object or a list is plainly meant as one member of a union, the faults are inside that member. */
  *#innermost(errors: Iterable<ValueError>, prefix = ""): Iterable<Omit<ValueError, "errors" | "message">> {
    for (const { type, schema, path, value } of errors) {
      const members: TSchema[] = kindOf(schema) === "Union" && typeof value === "object" && value ? schema.anyOf : [];
      const meant = membersMeant(this.schemas, members, value);
      if (meant.length === 1) yield* this.#innermost(this.schemas.checker(meant[0]).Errors(value), prefix + path);
      else yield { type, schema, path: prefix + path, value };
    }
  }
}

/** `/guests/0/email` becomes `.guests[0].email`. */
function readablePath(pointer: string): string {
  const path = pointer.split("/").slice(1).map((step) => clip(step, 200))
    .map((step) => /^\d+$/.test(step) ? `[${step}]` : `.${step.replaceAll("~1", "/").replaceAll("~0", "~")}`)
    .join("");
  return clip(path, 2000);
}
