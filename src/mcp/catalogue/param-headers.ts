import type { ActionInfo } from "../../core/mod.ts";
import { type JsonSchema, propertiesOf, type Schema, schemaOf } from "../../schema/mod.ts";
import type { Inputs } from "./inputs.ts";

/** An argument whose schema has `x-mcp-header`, so that clients repeat it in `Mcp-Param-<name>` for gateways. */
export interface ParamHeader {
  readonly name: string;
  /** The keys that lead from the arguments to the value. */
  readonly path: readonly string[];
}

export function paramHeadersOf(action: ActionInfo, inputs: Inputs): ParamHeader[] {
  const found: ParamHeader[] = [];
  const visit = (schema: JsonSchema, path: string[]): void => {
    for (const [key, child] of Object.entries(propertiesOf(schema))) visit(child, [...path, key]);
    const name = schema["x-mcp-header"] as string | undefined;
    if (name === undefined) return;
    const isNew = !found.some((other) => other.name.toLowerCase() === String(name).toLowerCase());
    if (
      !isNew || !/^[\w!#$%&'*+.^`|~-]+$/.test(name) || !["string", "integer", "boolean"].includes(String(schema.type))
    ) {
      throw new TypeError(
        `"${path.join(".")}" cannot have the x-mcp-header "${name}": ` +
          `use each header name once, on a string, an integer or a boolean`,
      );
    }
    found.push({ name, path });
  };
  const search = (schema: Schema, name: string) =>
    schema.adapter.has("x-mcp-header") && visit(schema.jsonSchema(), [name]);
  for (const [input, name] of inputs.names) search(schemaOf(input.schema), name);
  if (action.body) search(schemaOf(action.body), "body");
  return found;
}
