import { type Place, placeOf, type Source } from "../describe/mod.ts";

/** A problem that `--check` reports. */
export interface Finding {
  readonly rule:
    | "stale"
    | "source"
    | "doc"
    | "return-type"
    | "long-description"
    | "long-name"
    | "schema"
    | "behaviour"
    | "param"
    | "instructions"
    | "minify"
    | "watcher";
  readonly message: string;
  readonly place: Place | undefined;
}

/** Where a controller, or one of its methods, is written. */
export function placeIn({ declarations }: Source, controller: string, method?: string): Place | undefined {
  const declaration = declarations.get(method === undefined ? controller : `${controller}.${method}`);
  return declaration && placeOf(declaration);
}
