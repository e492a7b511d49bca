import type { App } from "../app.ts";
import { checkOptions } from "../options.ts";
import { checkContent, OPENAPI_RULES, type OpenApiOptions } from "./options.ts";

/** An OpenAPI document, as plain JSON data. */
export type OpenApiDocument = {
  /** The version of OpenAPI. */
  openapi: "3.1.0" | "3.0.3";
  /** The API's title, version and the like. */
  info: { title: string; version: string; [field: string]: unknown };
  /** The operations, by path and then by verb in lower case. */
  paths: Record<string, Record<string, { operationId: string; [field: string]: unknown }>>;
  /** The named types and the security schemes. */
  components: { schemas: Record<string, Record<string, unknown>>; securitySchemes?: Record<string, unknown> };
  [field: string]: unknown;
};

/**
 * Describes an app's routes as an OpenAPI document. Comments and return types come from the app's description.
 *
 * ```ts
 * import type { App } from "@oribi/oribi";
 * import { generateOpenApi } from "@oribi/oribi/openapi";
 *
 * declare const app: App;
 * const document = await generateOpenApi(app, { openapi: "3.0.3", title: "Rooms" });
 * ```
 */
export async function generateOpenApi(app: App, options: OpenApiOptions = {}): Promise<OpenApiDocument> {
  checkOptions("generateOpenApi", options, OPENAPI_RULES);
  checkContent(options);
  const [{ buildDocument }, description] = await Promise.all([import("./document.ts"), app.getDescription()]);
  return buildDocument(app, description, options);
}
