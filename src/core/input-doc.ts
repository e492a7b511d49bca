import { describedMethod, type Description } from "./description.ts";
import { isSameInput } from "./params.ts";
import type { ActionInfo, ParamInfo } from "./table.ts";

/**
 * What is said about an input apart from its own schema. Several methods may read it, so that is the first `@param` or
 * schema description that any of them has.
 */
export function inputDoc(description: Description, action: ActionInfo, input: ParamInfo): string | undefined {
  const readers = [action, ...action.filters, ...action.rescues].flatMap(({ params }) => params)
    .filter((param) => isSameInput(param, input));
  for (const { owner, key, schema } of [input, ...readers]) {
    const { params = {} } = describedMethod(description, action.controller, owner) ?? {};
    if (Object.hasOwn(params, key)) return params[key];
    if (schema !== input.schema && schema.description) return schema.description;
  }
}
