// What a running app tells the compiler. This folder does not load the compiler, so a server can use it.

export type { Go, Made, Report } from "./messages.ts";
export { type ControllerOutline, type MethodOutline, type Outline, outlineOf, type RouteOutline } from "./outline.ts";
