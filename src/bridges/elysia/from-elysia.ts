import { type AnyElysia, Elysia } from "elysia";
import {
  type App,
  type AppOptions,
  buildApp,
  type ControllerDescription,
  defineGroup,
  DESCRIPTION_VERSION,
  formatPattern,
  resolveSettings,
  type Verb,
} from "../../core/mod.ts";
import { mcpAnnotation, type McpSpec } from "../../mcp/mod.ts";
import { checkKeys, listPaths, toolboxesOf } from "../common/mod.ts";
import { revealAddresses } from "./addresses.ts";
import { forwardingTo } from "./forward.ts";
import { RouteFinder } from "./route-finder.ts";
import { type ElysiaRoute, routesOf } from "./routes.ts";

/** The settings of the app that stands for an Elysia app, and what Elysia's routes cannot say of themselves. */
export interface FromElysiaOptions extends Partial<Omit<AppOptions, "description" | "session">> {
  /** What each toolbox is for, by its name. The default lists its paths. */
  readonly toolboxes?: Readonly<Record<string, string>>;
  /** What `@Mcp` would say, by a route such as `"GET /rooms/:id"` or by a toolbox's name. */
  readonly mcp?: Readonly<Record<string, McpSpec>>;
}

/**
 * Makes an app whose routes are those that an Elysia app has now, for `mountMcp` to offer as toolboxes. Schemas and
 * `detail` describe the tools. A call goes through `elysia.handle`, so its hooks, guards and validation all run.
 */
export function fromElysia(elysia: AnyElysia, options: FromElysiaOptions = {}): App {
  const { name = elysia.config.name || "elysia", version = "0.0.0", toolboxes = {}, mcp = {}, ...settings } = options;
  const routes = routesOf(elysia, (message) => (settings.logger ?? console).warn(message));
  const groups = toolboxesOf(routes);
  checkKeys("toolboxes", toolboxes, [...groups.keys()]);
  checkKeys("mcp", mcp, [...groups.keys(), ...routes.map(labelOf)]);

  const docs = new Map(Object.entries(toolboxes));
  const described = [...groups].map(([toolbox, methods]): [string, ControllerDescription] => [toolbox, {
    doc: docs.get(toolbox) ?? listPaths([...methods.values()]),
    methods: Object.fromEntries([...methods].map(([method, route]) => [method, route.described])),
  }]);
  const description = { version: DESCRIPTION_VERSION, controllers: Object.fromEntries(described), types: {} };
  const finder = new RouteFinder(elysia);
  const addresses = revealAddresses(elysia);
  const annotationsOf = (key: string) => Object.hasOwn(mcp, key) ? [mcpAnnotation(mcp[key])] : [];
  const groupOf = (name: string, routes: ReadonlyMap<string, ElysiaRoute>) =>
    defineGroup(
      {
        name,
        nameIsStable: true,
        className: name,
        class: classNamed(name),
        base: "/",
        annotations: annotationsOf(name),
      },
      Array.from(routes, ([method, route]) => ({
        name: method,
        kind: "route",
        verb: route.method as Verb,
        path: formatPattern(route.segments),
        spec: { params: route.params, body: route.body, meta: { elysia: route } },
        annotations: annotationsOf(labelOf(route)),
      })),
      forwardingTo(elysia, finder, addresses, routes.keys()),
    );
  return buildApp(
    resolveSettings({ ...settings, name, version, description }),
    [...groups].map((it) => groupOf(...it)),
  );
}

/** The route table tells controllers apart by their class. That it extends `Elysia` marks the routes as Elysia's. */
function classNamed(name: string): new () => object {
  return Object.defineProperty(class extends Elysia {}, "name", { value: name });
}

function labelOf({ method, path }: ElysiaRoute): string {
  return `${method} ${path.replace(/(?<=.)\/$/, "")}`;
}
