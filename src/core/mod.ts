// Operations, the router, the pipeline and the app. It uses Web APIs only, and knows nothing of MCP or OpenAPI.

export {
  type AsyncContext,
  asyncContext,
  fetchAdapter,
  type RunInContext,
  type ServerAdapter,
  type Upgrade,
} from "./adapter.ts";
export { type App, buildApp, type InGroup, type MethodName, pipelineOf, servedAs } from "./app.ts";
export * from "./backend.ts";
export { type Call, CALL_ACCEPT, CallContext, Text } from "./call.ts";
export * from "./caller.ts";
export { Context } from "./context.ts";
export { type ContextKey, contextKey } from "./context-key.ts";
export { contextOf, Controller, type ControllerClass } from "./controller.ts";
export {
  type ControllerDescription,
  describedMethod,
  type Description,
  DESCRIPTION_VERSION,
  type MethodDescription,
  type ResultDescription,
} from "./description.ts";
export { requireOwnOrigin, requireTls } from "./guards.ts";
export { type InputSource, Json } from "./input.ts";
export { inputDoc } from "./input-doc.ts";
export { type ListedError, listedErrors, listedRescues, rescueFor } from "./listed-errors.ts";
export { acceptedTypes, fileTypes, isOneOf, offeredTypes, valueTypes } from "./media-types.ts";
export {
  type CallLabel,
  type FetchHandler,
  GROUP_MIDDLEWARE,
  httpOnly,
  type Middleware,
  type RequestContext,
} from "./middleware.ts";
export * from "./observer.ts";
export {
  defineGroup,
  type Implementation,
  type OperationDefinition,
  type OperationGroup,
  type RouteSpec,
  settingUp,
} from "./operation.ts";
export { isImplied, type Params } from "./params.ts";
export { inputFor, paramText, pathFor } from "./path-for.ts";
export { formatPattern, formsOf, joinPath, parsePattern } from "./pattern.ts";
export { Pipeline } from "./pipeline.ts";
export {
  type Guard,
  type HandOff,
  isRepeatable,
  POLICY,
  type Policy,
  type Refusal,
  REPEATABLE,
  type Requirement,
} from "./policy.ts";
export { problemFor } from "./problem.ts";
export { BinaryBody, rawBody, readAndPutBack } from "./raw-body.ts";
export { type Change, type RecordFields, type Records, States, StoreFull } from "./records.ts";
export { type AnyResponse, TextResponse, toResponse } from "./response.ts";
export { resultSchema, sentSchema } from "./result-schema.ts";
export { ANY_VERB } from "./router.ts";
export {
  type AppOptions,
  type GivenOptions,
  type Limits,
  resolveMiddleware,
  resolveSettings,
  type Settings,
} from "./settings.ts";
export { addService, delayShutdown, type Role, type Service, servicesOf, shutdownDelayOf } from "./shutdown.ts";
export { streamFor } from "./stream.ts";
export { takesResponseSchema } from "./strict-results.ts";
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
} from "./table.ts";
export { Deadline } from "./timeout.ts";
export { RELAYED, type Relayed, relayedOf } from "./relayed.ts";
export { fromSteps, type RequestHead, type Steps } from "./steps.ts";
