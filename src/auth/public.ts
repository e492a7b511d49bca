/**
 * Says who may call a route. The check, the OpenAPI document and MCP's sign-in all come from that one declaration.
 *
 * ```ts
 * import { Controller, Delete, Get } from "@oribi/oribi";
 * import { Authenticate, bearerJwt, callerOf, Public, Scopes } from "@oribi/oribi/auth";
 *
 * const token = bearerJwt({ issuer: "https://login.example.com", audience: "https://notes.example.com/mcp" });
 *
 * @Authenticate(token)
 * export class Notes extends Controller {
 *   @Get("/") @Public() index(): string { return `Hello, ${callerOf(this)?.id ?? "stranger"}`; }
 *   @Delete("/") @Scopes("admin") clear(): void {}
 * }
 * ```
 *
 * @module
 */

export type { Caller } from "../core/mod.ts";
export { bearerJwt, type BearerJwtOptions, type JwtCaller } from "./bearer-jwt.ts";
export { type CallerOf, callerOf, requireCaller } from "./caller-of.ts";
export { type AccessDecorator, Authenticate, Public, Scopes } from "./decorators.ts";
export type { Scheme, SchemeOptions, Verify, VerifyContext } from "./scheme.ts";
export {
  apiKey,
  type ApiKeyOptions,
  httpAuth,
  type HttpAuthOptions,
  sessionAuth,
  type SessionAuthOptions,
} from "./schemes.ts";
