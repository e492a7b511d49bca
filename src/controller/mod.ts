// Decorators and inheritance, which turn classes into operations.

export { Parser, Responder } from "./content.ts";
export { createApp } from "./create-app.ts";
export { annotate, checkCalled, declareUnrouted, defaultControllerName, ownDeclarations } from "./declarations.ts";
export { After, Around, Before, ForceTls, Rescue, Skip } from "./filters.ts";
export { strayAnnotations } from "./lineage.ts";
export { Base, Delete, Get, Options, Patch, Post, Put, Socket } from "./routes.ts";
export type { Args, MethodDecorator, NoSpec } from "./signatures.ts";
