// Turns an OpenAPI document into controllers that call its service. The package's entry is in tooling/gateway.

export { fromOpenApi } from "./from-openapi.ts";
export type { FromOpenApiOptions, UpstreamValues } from "./options.ts";
