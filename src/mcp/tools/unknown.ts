import { knownNames, MAX_UNKNOWN, type UnknownField } from "../../schema/mod.ts";
import type { McpRequest } from "../calls/request.ts";
import type { Item, Tool } from "../catalogue/catalogue.ts";
import { type JsonObject, quoted } from "../protocol/json-rpc.ts";
import { isMisspelling } from "./nearest.ts";

/** The arguments, and the fields inside them, that an item does not declare. It is `undefined` if there are none. */
export function unknownIn(
  { limits }: McpRequest,
  { inputs }: Item,
  args: JsonObject,
  earlier?: readonly UnknownField[],
): UnknownField[] | undefined {
  const found = unknownNames(args, inputs.keys);
  if (earlier) found.push(...earlier);
  inputs.findUnknown(args, limits.jsonDepth, found);
  return found.length > 0 ? found : undefined;
}

export function unknownNames(args: JsonObject, known: ReadonlySet<string>): UnknownField[] {
  const found: UnknownField[] = [];
  for (const path in args) if (!known.has(path) && found.push({ path, known }) === MAX_UNKNOWN) break;
  return found;
}

/** Without `strict`, an unknown argument is ignored, unless it is plainly meant for one that the call then lacks. */
export function faultInNames(
  { isStrict, limits }: McpRequest,
  { inputs, action }: Tool,
  args: JsonObject,
  unknown: readonly UnknownField[],
): string | undefined {
  if (isStrict) return refusalOf(unknown);
  let count = 0;
  for (const key of Object.keys(args)) {
    if (inputs.keys.has(key) || action.inputs.some(({ name }) => name === key)) continue;
    if (++count > limits.fields) {
      return `The call has more unknown arguments than the limit of ${limits.fields} (fields)`;
    }
    const meant = inputs.keys.values().find((name) => !Object.hasOwn(args, name) && isMisspelling(key, name));
    if (meant) return `Unknown argument ${quoted(key)}: did you mean "${meant}"?`;
  }
  return undefined;
}

export function refusalOf(unknown: readonly UnknownField[]): string {
  return `The call did not run. ${listed(unknown)}`;
}

/** Names each unknown field, and once for each object the names that it takes. */
export function listed(unknown: readonly UnknownField[]): string {
  const sentences = Map.groupBy(unknown, ({ known }) => knownNames(known)).entries()
    .map(([wanted, fields]) => `Unknown ${fields.map(({ path }) => quoted(path)).join(", ")}: expected ${wanted}.`);
  return [...sentences, ...unknown.length >= MAX_UNKNOWN ? ["There may be more."] : []].join(" ");
}
