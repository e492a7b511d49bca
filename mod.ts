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

export { createApp } from "./src/controller/mod.ts";
export type { App } from "./src/core/mod.ts";
export type { AppOptions, Limits } from "./src/core/mod.ts";
export type { Logger } from "./src/util/mod.ts";
export type { Description } from "./src/core/mod.ts";

export { Controller } from "./src/core/mod.ts";
export { Base, Delete, Get, Options, Patch, Post, Put, Socket } from "./src/controller/mod.ts";
export { After, Around, Before, ForceTls, Rescue, Skip } from "./src/controller/mod.ts";
export { Parser, Responder } from "./src/controller/mod.ts";
export type { Args } from "./src/controller/mod.ts";
export type { RouteSpec } from "./src/core/mod.ts";

export { param, type Static, type StaticDecode, t } from "./src/schema/mod.ts";
export { InvalidParamError, MissingParamError, type ParamIssue } from "./src/http/mod.ts";

export { HttpError } from "./src/http/mod.ts";
export { type Redirect, redirect, type Reply, reply } from "./src/http/mod.ts";
export { type EventStream, type ServerEvent, sse } from "./src/http/mod.ts";
export { yamlParser, yamlResponder } from "./src/http/mod.ts";
export type { Session } from "./src/http/mod.ts";
export type { ServerSocket } from "./src/http/mod.ts";

export { httpOnly, type Middleware, type RequestContext } from "./src/core/mod.ts";
export type { ActionInfo, ControllerInfo, ParamInfo, RouteTable } from "./src/core/mod.ts";
