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

export { type App, createApp } from "./src/app.ts";
export type { AppOptions, Limits, Logger } from "./src/settings.ts";
export type { Description } from "./src/description.ts";

export { Controller } from "./src/controller/controller.ts";
export { Base, Delete, Get, Options, Patch, Post, Put, Socket } from "./src/controller/routes.ts";
export { After, Around, Before, ForceTls, Rescue, Skip } from "./src/controller/filters.ts";
export { Parser, Responder } from "./src/controller/content.ts";
export type { Args, RouteSpec } from "./src/controller/signatures.ts";

export { param, type Static, type StaticDecode, t } from "./src/schema/mod.ts";
export { InvalidParamError, MissingParamError, type ParamIssue } from "./src/params/errors.ts";

export { HttpError } from "./src/http/errors.ts";
export { type Redirect, redirect, type Reply, reply } from "./src/http/results.ts";
export { type EventStream, type ServerEvent, sse } from "./src/http/sse.ts";
export { yamlParser, yamlResponder } from "./src/http/yaml-codec.ts";
export type { Session } from "./src/http/session.ts";
export type { ServerSocket } from "./src/http/socket.ts";

export type { Middleware, RequestContext } from "./src/pipeline/context.ts";
export type { ActionInfo, ControllerInfo, ParamInfo, RouteTable } from "./src/routing/table.ts";
