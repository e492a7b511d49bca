import { allSchemas, ANNOTATIONS, hasOnly, type JsonSchema, TypeFilters } from "../schema/mod.ts";
import { describedMethod, type Description, type ResultDescription } from "./description.ts";
import type { ActionInfo } from "./table.ts";

/** Copies what a method returned with only what its return type declares. `status` is that of a `reply`. */
export type ResultFilter = ((value: unknown, status: number | undefined) => unknown) & {
  /** What the method can answer with. */
  readonly returns: readonly ResultDescription[];
  readonly filters: Pick<TypeFilters, "mayHoldBytes">;
};

/** The filters of a strict app for an action and its error handlers, by method. Throws if the description lacks one. */
export function resultFilters(action: ActionInfo, description: Description): Map<string, ResultFilter> {
  const filters = new TypeFilters(description.types);
  // What a socket or a prompt returns is not sent as a body.
  const methods = [...action.kind === "route" ? [action.name] : [], ...action.rescues.map(({ method }) => method)];
  return new Map(methods.map((method) => {
    const label = `${action.controller.className}.${method}`;
    const refuse = (reason: string): never => {
      throw new Error(`Cannot serve ${label} in a strict app: ${reason} gen-description (main.ts --mcp)`);
    };
    const { returns, undescribed } = describedMethod(description, action.controller, method) ?? {};
    if (!returns) return refuse("the description is missing or lacks its return type, so run");
    const hasSchema = method === action.name && action.response !== undefined;
    const values = returns.filter(({ kind, status }) =>
      kind === "value" && !(hasSchema && takesResponseSchema(action, status))
    );
    if (undescribed && (values.length > 0 || !hasSchema)) refuse(`${undescribed}. Then run`);
    const byStatus = new Map(values.map(({ status, anyStatus, schema = {} }) => {
      if (hasOnly(schema, ANNOTATIONS)) refuse("its return type says nothing of the result, so declare one and run");
      const lost = lostType(schema, description);
      if (lost) refuse(`the description lacks the type "${lost}", so run`);
      return [anyStatus ? "any" : status, filters.one(schema)];
    }));
    const apply = (value: unknown, status: number | undefined): unknown => {
      try {
        const filter = byStatus.get(status) ?? (status === undefined ? undefined : byStatus.get("any"));
        if (filter) return filter.apply(value);
        throw new TypeError(`its return type declares no ${status ? `reply with status ${status}` : "plain value"}`);
      } catch (cause) {
        const remedy = "Correct the type, or run gen-description if it has changed";
        throw new TypeError(`Cannot send the result of ${label}: ${(cause as Error).message}. ${remedy}`, { cause });
      }
    };
    return [method, Object.assign(apply, { returns, filters })];
  }));
}

/** False for a `reply` with a status such as 202, which may hold another type than the route's `response`. */
export function takesResponseSchema(action: Pick<ActionInfo, "status">, replied: number | undefined): boolean {
  return replied === undefined || replied <= 201 || replied === action.status;
}

/** A type that a schema leads to and the description lacks, as after a bad merge. */
function lostType(schema: JsonSchema, { types }: Description): string | undefined {
  const reached = new Set([schema]);
  for (const next of reached) {
    for (const name of allSchemas(next).flatMap(({ $ref }) => $ref ? String($ref).slice("#/types/".length) : [])) {
      if (!Object.hasOwn(types, name)) return name;
      reached.add(types[name]);
    }
  }
}
