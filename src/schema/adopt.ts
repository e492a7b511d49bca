import type { Adapter } from "./adapter.ts";
import type { AnySchema } from "./declared.ts";
import { isBuilt, isJsonSchema, jsonSchemaAdapter } from "./json-schema.ts";
import { ADAPTER, Schema } from "./schema.ts";
import { isStandard, standardAdapter } from "./standard.ts";
import { PARAM_OPTIONS, type ParamOptions, type TSchema, WRAPPED } from "./t.ts";
import { isTypeBox } from "./typebox.ts";
import type { JsonSchema } from "./walk.ts";
import { wireValue } from "./wire-forms.ts";

/** Converting is the slow part of start-up, and a filter's schemas are met again at each of its actions. */
const adopted = new WeakMap<object, TSchema>();

/** True for one schema, where a record of them is wanted. */
export function isOneSchema(value: object): boolean {
  return isBuilt(value) || typeof (value as JsonSchema).type === "string" && "properties" in value;
}

/**
 * A declared schema as the route table holds it. One of `t` stays as it is. One of another library becomes its JSON
 * Schema, which carries the adapter. Throws for anything else, in words about the `subject`.
 */
export function adopt(declared: AnySchema, subject: string, example: string): TSchema {
  if (isTypeBox(declared)) return declared;
  let schema = adopted.get(declared);
  if (schema) return schema;
  try {
    const adapter = adapterFor(declared);
    if (adapter) schema = { ...new Schema(adapter).jsonSchema("input", "declared"), [ADAPTER]: adapter } as never;
  } catch (cause) {
    throw new TypeError(`cannot use ${subject}: ${(cause as Error).message}`, { cause });
  }
  if (!schema) throw new TypeError(`${subject} is not a schema: build it with t, as in ${example}`);
  adopted.set(declared, schema);
  return schema;
}

function adapterFor(declared: unknown): Adapter | undefined {
  const { [WRAPPED]: inner, [PARAM_OPTIONS]: options } = Object(declared);
  if (inner) {
    const adapter = adapterFor(inner);
    return adapter && { ...adapter, options: options as ParamOptions };
  }
  if (isStandard(declared)) return standardAdapter(declared);
  if (!Array.isArray(declared)) return isJsonSchema(declared) ? jsonSchemaAdapter(declared) : undefined;

  // ArkType's `optional()` and `default()`.
  const [type, operator, given] = declared;
  if (!isStandard(type) || operator !== "?" && operator !== "=") return undefined;
  const adapter = standardAdapter(type);
  const fallback = typeof given === "function" ? given : () => given;
  return {
    ...adapter,
    optional: true,
    decodesAbsent: operator === "=",
    publish: (...args) => ({ ...adapter.publish(...args), ...operator === "=" && { default: wireValue(fallback()) } }),
    planDecode(validator) {
      const decode = adapter.planDecode!(validator);
      return (json) => decode(json === undefined ? fallback() : json);
    },
  };
}
