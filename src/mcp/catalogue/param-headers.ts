import type { ActionInfo } from "../../core/mod.ts";
import { type JsonSchema, mapSubschemas, omit, portableSchema, propertiesOf, schemaOf } from "../../schema/mod.ts";
import { type Inputs, paramSchema } from "./inputs.ts";

/** An argument whose schema has `x-mcp-header`, so that clients repeat it in `Mcp-Param-<name>` for gateways. */
export interface ParamHeader {
  readonly name: string;
  /** The keys that lead from the arguments to the value. */
  readonly path: readonly string[];
}

const KEYWORD = "x-mcp-header";

/** Reads the schemas as clients get them, and throws for a use of the keyword that would make them drop the tool. */
export function paramHeadersOf(action: ActionInfo, inputs: Inputs): ParamHeader[] {
  const found: ParamHeader[] = [];

  /** `within` is the first keyword on the way here, other than `properties`. */
  const visit = (schema: JsonSchema, path: string[], within?: string): JsonSchema => {
    for (const [key, child] of Object.entries(propertiesOf(schema))) visit(child, [...path, key], within);
    mapSubschemas(omit(schema, ["properties"]), (child, keyword) => visit(child, path, within ?? keyword));
    if (schema[KEYWORD] === undefined) return schema;
    const fault = faultIn(schema, within, found);
    if (fault) throw new TypeError(`"${path.join(".")}" cannot have the ${KEYWORD} "${schema[KEYWORD]}": ${fault}`);
    found.push({ name: schema[KEYWORD] as string, path });
    return schema;
  };
  const search = (declared: JsonSchema, name: string, publish: ($defs: Record<string, JsonSchema>) => JsonSchema) => {
    const $defs = {};
    if (schemaOf(declared).adapter.has(KEYWORD)) visit({ ...publish($defs), $defs }, [name]);
  };
  for (const [input, name] of inputs.names) search(input.schema, name, ($defs) => paramSchema(input, $defs));
  if (action.body) search(action.body, "body", ($defs) => portableSchema(action.body!, $defs));
  return found;
}

function faultIn(schema: JsonSchema, within: string | undefined, others: readonly ParamHeader[]): string | undefined {
  const name = schema[KEYWORD];
  if (within) return `it is inside "${within}", and a header can stand only for a property of plain objects`;
  if (typeof name !== "string" || !/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return "that is no name for a header";
  if (others.some((other) => other.name.toLowerCase() === name.toLowerCase())) return "use each header name once";
  const isFit = schema.type === "string" || schema.type === "integer" || schema.type === "boolean";
  return isFit ? undefined : "use it on a string, an integer or a boolean, which may be optional but not null";
}
