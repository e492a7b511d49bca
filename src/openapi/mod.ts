// The OpenAPI document and its page.

export { generateOpenApi } from "./generate.ts";
export { mountedOpenApiOptions } from "./mounted.ts";
export type { OpenApiDocument } from "./options.ts";
