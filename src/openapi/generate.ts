import type { App } from "../core/mod.ts";
import { checkOptions } from "../util/mod.ts";
import { checkContent, OPENAPI_RULES, type OpenApiDocument, type OpenApiOptions } from "./options.ts";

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
