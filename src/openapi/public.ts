/**
 * An app's routes as an OpenAPI document, and a page to read and try them on.
 *
 * @module
 */
export { generateOpenApi } from "./generate.ts";
export type { OpenApiDocument } from "./options.ts";
export { mountOpenApi, type MountOpenApiOptions } from "./mount.ts";
export type { OpenApiOptions, SecurityRequirement, SecurityScheme } from "./options.ts";
