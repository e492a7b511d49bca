import type { OpenApiOptions } from "./options.ts";

/** The key under which `mountOpenApi` leaves its options in `pipeline.mounted`. */
export const MOUNTED_OPENAPI: unique symbol = Symbol("oribi.openapi");

/** The options of an app's first `mountOpenApi`, so that `--docs` writes the document that the app serves. */
export function mountedOpenApiOptions(
  pipeline: { readonly mounted: ReadonlyMap<symbol, unknown[]> },
): OpenApiOptions | undefined {
  return pipeline.mounted.get(MOUNTED_OPENAPI)?.[0] as OpenApiOptions | undefined;
}
