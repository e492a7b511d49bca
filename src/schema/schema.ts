import type { Adapter } from "./adapter.ts";
import { faultAt, Invalid } from "./invalid.ts";
import { inlineTypes, NamedTypes } from "./named-types.ts";
import { kindOf, membersOf } from "./part.ts";
import { type PublishOptions, toJsonSchema } from "./publish.ts";
import { copyOf, resembles, type Shape, ShapeError, Shaper, TransformError } from "./shape.ts";
import { isTypeBox, typeBoxAdapter } from "./typebox.ts";
import { Validator } from "./validator.ts";
import type { JsonSchema } from "./walk.ts";
import type { FileForm } from "./wire-forms.ts";

/** Where the JSON Schema of another library's schema keeps its adapter. See `adopt.ts`. */
export const ADAPTER = Symbol.for("oribi.adapter");

/** For a schema in the route table. It costs nothing until it is used, and what is planned then is kept in the result. */
export function schemaOf(declared: unknown, strict = false): Schema {
  const adapter = isTypeBox(declared) ? typeBoxAdapter(declared) : Object(declared)[ADAPTER];
  if (adapter) return new Schema(adapter, strict);
  throw new TypeError("it is not a schema: build it with t, as in t.String()");
}

/** The JSON Schema of a declared schema, or of a type from the description, for a document that names its types. */
export function publish(schema: JsonSchema, options: PublishOptions): JsonSchema {
  return isTypeBox(schema) || ADAPTER in schema
    ? schemaOf(schema).adapter.publish(options, false)
    : toJsonSchema(schema, options);
}

/** A declared schema, whatever library made it: what it publishes, and the check that is compiled from that. */
export class Schema {
  #validator: Validator | undefined;
  #outputValidator: Validator | undefined;
  #decode: Shape | undefined;
  #encode: Shape | undefined;

  /** With `strict`, all standard formats are checked. */
  constructor(readonly adapter: Adapter, private readonly strict = false) {}

  /** False if the value may be absent. */
  get required(): boolean {
    return !this.adapter.optional && this.adapter.default === undefined && !this.adapter.nullable;
  }

  /** The JSON Schema of what comes in or goes out, standing alone. */
  jsonSchema(direction: "input" | "output" = "input", files?: FileForm, withExtras = false): JsonSchema {
    const [types, $defs] = [new NamedTypes(), {} as Record<string, JsonSchema>];
    const published = this.adapter.publish({ types, direction, files }, withExtras);
    if (types.all.length === 0) return published;
    const { $ref, ...own } = inlineTypes(published, types, $defs);
    return { ...$defs[String($ref).slice("#/$defs/".length)], ...own, ...Object.keys($defs).length > 0 && { $defs } };
  }

  /** The check of what comes in. */
  get validator(): Validator {
    return this.#validator ??= new Validator(this.jsonSchema("input", "json", true), this.strict);
  }

  /** Takes JSON to what a method receives, `Invalid` or `Pending`: strips, fills, revives, checks and transforms. */
  decode(json: unknown): unknown {
    return (this.#decode ??= this.#planDecode())(json);
  }

  /** What stands in for a value that was not sent: the default, `null`, `undefined`, or `Invalid` if it is required. */
  absent(required: boolean): unknown {
    const { adapter } = this;
    if (adapter.default !== undefined) return this.decode(copyOf(adapter.default));
    if (required) return new Invalid([faultAt("", this.validator.expected(), "missing")]);
    const value = adapter.nullable && !adapter.optional ? null : undefined;
    return adapter.decodesAbsent ? this.decode(value) : value;
  }

  /** Takes a result to a value that holds only what is declared. Throws if it has another shape. */
  encode(value: unknown): unknown {
    return (this.#encode ??= new Shaper(this.#output, "output").plan(this.#output.root) ?? ((it) => it))(value);
  }

  /** For a result that may be of another type, which is left as it is. */
  encodeIfAlike(value: unknown): unknown {
    const validator = this.#output;
    if (resembles(validator, value)) return this.encode(value);
    try {
      const encoded = this.encode(value);
      const faults = kindOf(validator.root) === "union" ? [] : validator.faults(encoded);
      return faults.some(({ missing }) => missing) ? value : encoded;
    } catch {
      return value;
    }
  }

  /** Takes a method's argument back to what a caller sends. One of another shape is left for the route to refuse. */
  encodeArgument(value: unknown): unknown {
    if (this.adapter.encodeArgument) return this.adapter.encodeArgument(value);
    try {
      return this.adapter.has("transform") ? this.encode(value) : value;
    } catch (error) {
      if (error instanceof ShapeError) return value;
      throw error;
    }
  }

  /** The kinds of value that it takes, such as `string`, `date`, `object` or `any`. */
  get kinds(): string[] {
    const { root, resolve } = this.validator;
    return membersOf(resolve(root)).map((member) => kindOf(resolve(member)));
  }

  /** Throws at start-up for a schema that could not serve a request, or whose default it would itself refuse. */
  assertUsable(name: string, direction: "input" | "output"): void {
    this.adapter.assertUsable(name, direction);
    const fallback = direction === "input" ? this.adapter.default : undefined;
    if (fallback === undefined) return;
    const { validator } = this;
    if (validator.accepts(new Shaper(validator, "input").plan(validator.root)?.(fallback) ?? fallback)) return;
    throw new TypeError(`the default of "${name}" does not fit its schema: give ${validator.expected()}`);
  }

  get #output(): Validator {
    return this.#outputValidator ??= new Validator(this.jsonSchema("output", "json", true), this.strict);
  }

  #planDecode(): Shape {
    const { validator } = this;
    const check = this.adapter.planDecode?.(validator) ?? planCheck(validator);
    const transform = this.adapter.has("transform") && new Shaper(validator, "transform").plan(validator.root);
    return validator.remembering((json) => {
      const value = check(json);
      if (value instanceof Invalid) return value;
      try {
        return transform ? transform(value) : value;
      } catch (error) {
        if (error instanceof TransformError) return Invalid.because(error.message, error.path);
        throw error;
      }
    });
  }
}

function planCheck(validator: Validator): Shape {
  const shape = new Shaper(validator, "input").plan(validator.root);
  const fits = validator.test(validator.root);
  return (json) => {
    const value = shape ? shape(json) : json;
    return fits(value) ? value : new Invalid(validator.faults(value));
  };
}
