// Decorators and inheritance, which turn classes into operations.

export { Parser, Responder } from "./content.ts";
export { createApp } from "./create-app.ts";
export {
  annotate,
  checkCalled,
  declareUnrouted,
  defaultControllerName,
  ownDeclarations,
  type Scope,
} from "./declarations.ts";
export { After, Around, Before, type FilterSpec, ForceTls, Rescue, type RescueSpec, Skip } from "./filters.ts";
export { lineageOf, strayAnnotations } from "./lineage.ts";
export { Base, Delete, Get, Options, Patch, Post, Put, type RouteDecorator, Socket } from "./routes.ts";
export type { Args, ControllerDecorator, MethodDecorator, NoSpec } from "./signatures.ts";
export { type Group, group, type GroupMember, type GroupOptions } from "./group.ts";
export { type ActionDefinition, type AnyDecorator, defineController } from "./define-controller.ts";
