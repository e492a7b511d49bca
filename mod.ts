/**
 * Oribi's core: controllers, params, filters and the app. One typed method with a doc comment is an HTTP route here,
 * an operation in `./openapi` and a tool in `./mcp`.
 *
 * ```ts
 * import { Base, Controller, createApp, Get } from "@oribi/oribi";
 *
 * @Base("/greetings")
 * class Greetings extends Controller {
 *   @Get("/:name")
 *   show({ name }: { name: string }): string {
 *     return `Hello, ${name}`;
 *   }
 * }
 *
 * export default createApp({ name: "greetings", version: "1.0.0", controllers: [Greetings] });
 * ```
 *
 * @module
 */

// The app.
export { createApp, type Group, group, type GroupMember, type GroupOptions } from "./src/controller/mod.ts";
export type {
  App,
  AppOptions,
  ControllerDescription,
  Description,
  InGroup,
  Limits,
  MethodDescription,
  ResultDescription,
} from "./src/core/mod.ts";
export type { Logger } from "./src/util/mod.ts";

// Controllers and their decorators.
export { Controller, type ControllerClass, type Params, rawBody, type RouteSpec } from "./src/core/mod.ts";
export { Base, Delete, Get, Options, Patch, Post, Put, Socket } from "./src/controller/mod.ts";
export { After, Around, Before, ForceTls, Parser, Rescue, Responder, Skip } from "./src/controller/mod.ts";
export type { Args, ControllerDecorator, FilterSpec, RescueSpec, RouteDecorator, Scope } from "./src/controller/mod.ts";

// Schemas.
export { param, t } from "./src/schema/mod.ts";
export type {
  AnySchema,
  FileOptions,
  Infer,
  Integer,
  JsonSchema,
  ParamOptions,
  PlainSchema,
  StandardSchema,
  Static,
  StaticDecode,
  TFile,
  TObject,
  TSchema,
} from "./src/schema/mod.ts";

// Errors and responses.
export { HttpError, InvalidParamError, type IssueCode, MissingParamError, type ParamIssue } from "./src/http/mod.ts";
export { type EventStream, type Redirect, redirect, type Reply, reply, type ServerEvent, sse } from "./src/http/mod.ts";
export {
  type ResponderFunction,
  type ResponseSettings,
  type Validators,
  yamlParser,
  yamlResponder,
} from "./src/http/mod.ts";
export type { CookieOptions, ResponseCookies, Session, SessionOptions } from "./src/http/mod.ts";
export type { ServerSocket, ServerSocketEvents } from "./src/http/mod.ts";

// Middleware and plain routes.
export { type CallLabel, type FetchHandler, httpOnly, type Middleware, type RequestContext } from "./src/core/mod.ts";
export { type ContextKey, contextKey } from "./src/core/mod.ts";

// The route table.
export type {
  ActionInfo,
  Annotation,
  ControllerInfo,
  ErrorClass,
  FilterInfo,
  ParamInfo,
  RescueInfo,
  RouteTable,
  Segment,
  Verb,
} from "./src/core/mod.ts";
