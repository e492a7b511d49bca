/**
 * Ready middleware: a request log, request ids, CORS, security headers, compression, static files and health checks.
 *
 * ```ts
 * import { createApp } from "@oribi/oribi";
 * import { compression, requestId, requestLog } from "@oribi/oribi/middleware";
 *
 * const middleware = [requestId(), requestLog(), compression()];
 * export default createApp({ name: "rooms", version: "1.0.0", controllers: [], middleware });
 * ```
 *
 * @module
 */

export { compression, type CompressionOptions } from "./compression.ts";
export { cors, type CorsOptions } from "./cors.ts";
export { type HealthCheck, type HealthCheckContext, type HealthOptions, mountHealth } from "./health.ts";
export { requestId, type RequestIdOptions } from "./request-id.ts";
export { requestLog, type RequestLogOptions } from "./request-log.ts";
export { securityHeaders, type SecurityHeadersOptions } from "./security-headers.ts";
export { staticFiles, type StaticFilesOptions } from "./static-files.ts";
