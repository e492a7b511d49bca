import { strayAnnotations } from "../../controller/mod.ts";
import {
  type ActionInfo,
  type App,
  type ControllerInfo,
  formatPattern,
  parsePattern,
  settingUp,
  type Verb,
} from "../../core/mod.ts";
import { snakeCase } from "../../util/mod.ts";
import { iconsOf, type IconSpec, type McpSpec, roleOf, specOf } from "../config/decorators.ts";
import type { McpSettings } from "../config/options.ts";
import { type ServerAccess, serverAccessOf } from "./access.ts";
import { Inputs } from "./inputs.ts";
import { portableName } from "./names.ts";
import { type ParamHeader, paramHeadersOf } from "./param-headers.ts";
import { checkedSpec, type Hints, hintsFor } from "./spec.ts";
import { UriTemplate } from "./template.ts";

/** A method as one server offers it. */
export interface Item<Kind = "tool" | "prompt" | "resource"> {
  readonly kind: Kind;
  readonly name: string;
  readonly toolbox: string;
  readonly action: ActionInfo;
  /** The method's `@Mcp`, over the defaults of its class's. */
  readonly spec: McpSpec;
  readonly icons: readonly IconSpec[];
  readonly inputs: Inputs;
}

export interface Tool extends Item<"tool"> {
  readonly hints: Hints;
  readonly isRoot: boolean;
  readonly paramHeaders: readonly ParamHeader[];
}

export interface Resource extends Item<"resource"> {
  readonly template: UriTemplate;
}

/** What one controller gives to one server. */
export interface Toolbox {
  readonly name: string;
  readonly title?: string;
  readonly controller: ControllerInfo;
  readonly tools: Tool[];
  readonly prompts: Item<"prompt">[];
  readonly resources: Resource[];
  readonly instructions: Item<"instructions">[];
}

/** The tools that the server adds itself, and when it does. */
const META_TOOLS = {
  list_toolboxes: () => true,
  open_toolbox: () => true,
  search_tools: ({ search }) => search,
  call_read_only: () => true,
  call_tool: () => true,
  run_read_only_script: ({ scripts }) => scripts !== undefined,
  run_script: ({ scripts }) => scripts?.writes === true,
} satisfies Record<string, (settings: McpSettings) => boolean>;

/** The name of one of them, without the prefix. */
export type MetaToolName = keyof typeof META_TOOLS;

/** All that one server offers. It comes from the route table alone, and has no schemas or comments yet. */
export interface Catalogue {
  readonly path: string;
  readonly name: string;
  readonly title?: string;
  readonly icons: readonly IconSpec[];
  /** Set for a controller's endpoint. */
  readonly controller?: ControllerInfo;
  readonly instructions?: Item<"instructions">;
  /** Empty where every tool is listed. */
  readonly metaTools: readonly MetaToolName[];
  /** What clients see before the name of each meta tool. */
  readonly prefix: string;
  /** The controllers' servers that are mounted with the global one. */
  readonly endpoints: readonly Catalogue[];
  readonly toolboxes: ReadonlyMap<string, Toolbox>;
  readonly tools: ReadonlyMap<string, Tool>;
  readonly prompts: ReadonlyMap<string, Item<"prompt">>;
  readonly resources: readonly Resource[];
  /** Set if any of these has `@Authenticate`. */
  readonly access: ServerAccess | undefined;
}

type Contents = Pick<Catalogue, "toolboxes" | "tools" | "prompts" | "resources" | "access">;

export function globalCatalogue(app: App, settings: McpSettings): Catalogue {
  const toolboxes = app.table.controllers
    .map((controller) => toolboxOf(controller, false, settings.forwardHeaders))
    .filter(({ tools, prompts }) => tools.length + prompts.length > 0);
  const metaTools = (Object.keys(META_TOOLS) as MetaToolName[])
    .filter((name) => settings.toolProxy && META_TOOLS[name](settings));
  const prefix = settings.toolPrefix?.replace(/[^_-]$/, "$&_") ?? "";
  const contents = contentsOf(toolboxes);
  const clash = metaTools.map((name) => contents.tools.get(prefix + name)).find(Boolean);
  if (clash) {
    throw new TypeError(
      `Cannot serve ${placeOf(clash)} as the tool "${clash.name}": that is the server's own, ` +
        `so rename it with @Mcp({ name })`,
    );
  }
  const path = formatPattern(parsePattern(settings.path));
  const { name = app.name, icons = [] } = settings;
  const endpoints = settings.endpoints ? endpointCatalogues(app, settings) : [];
  return { path, name, icons, metaTools, prefix, endpoints, ...contents };
}

export function endpointCatalogues(app: App, settings: McpSettings): Catalogue[] {
  return app.table.controllers.filter((controller) => specOf(controller).endpoint).map((controller) => {
    const toolbox = toolboxOf(controller, true, settings.forwardHeaders);
    const { endpoint } = specOf(controller);
    const { name, title, instructions: [instructions, rival] } = toolbox;
    if (rival) {
      throw new TypeError(
        `Cannot take instructions from both ${placeOf(instructions)} and ${placeOf(rival)}: keep one`,
      );
    }
    const path = formatPattern(parsePattern(`${controller.base}/${endpoint === true ? "mcp" : endpoint}`));
    const icons = iconsOf(controller);
    return {
      path,
      name,
      title,
      icons,
      controller,
      instructions,
      metaTools: [],
      prefix: "",
      endpoints: [],
      ...contentsOf([toolbox], instructions),
    };
  });
}

/** The meta tool that clients know by this name, if there is one. */
export function metaToolOf({ metaTools, prefix }: Catalogue, name: string): MetaToolName | undefined {
  const plain = name.slice(prefix.length) as MetaToolName;
  return name.startsWith(prefix) && metaTools.includes(plain) ? plain : undefined;
}

export function isListed({ metaTools }: Catalogue, tool: Tool): boolean {
  return tool.isRoot || metaTools.length === 0;
}

/** False for a tool that only cards may call. */
export function isForModel({ spec }: Item): boolean {
  return spec.visibility !== "card";
}

const VERBS_BY_PREFERENCE: readonly Verb[] = ["GET", "POST", "PUT", "PATCH", "DELETE"];

/** A controller's items, for the global server or for its own endpoint. */
function toolboxOf(controller: ControllerInfo, forEndpoint: boolean, forwardHeaders: readonly string[]): Toolbox {
  const { className, baseSegments } = controller;
  const classSpec = settingUp(className, "@Mcp", () => checkedSpec(specOf(controller), "class"));
  const { name: ownName, title, endpoint, hide = Boolean(endpoint), ...defaults } = classSpec;
  const inGroup = (name: string) => controller.group ? portableName(`${controller.group}_${name}`) : name;
  const name = ownName === undefined ? portableName(controller.name) : inGroup(ownName);
  const toolbox: Toolbox = { name, title, controller, tools: [], prompts: [], resources: [], instructions: [] };
  checkAllAreActions(controller);
  const bound = forEndpoint ? baseSegments.filter(({ kind }) => kind !== "literal").map(({ name }) => name) : [];

  for (const [method, actions] of Map.groupBy(controller.actions, (action) => action.name)) {
    settingUp(className, method, () => {
      const own = checkedSpec(specOf(actions[0]), "method");
      const spec = { ...defaults, ...own, ...defaults.meta && { meta: { ...defaults.meta, ...own.meta } } };
      if (own.summary !== undefined && spec.ui === undefined) {
        throw new TypeError(`"summary" stands for what a card shows: add "ui"`);
      }
      if (endpoint === undefined && actions.some((action) => roleOf(action) === "instructions")) {
        throw new TypeError("only an endpoint has @Instructions: give the class @Mcp({ endpoint: true })");
      }
      if (spec.hide ?? (hide && !forEndpoint)) return;
      const ownIcons = iconsOf(actions[0]);
      addItems(toolbox, actions, (kind, action) => ({
        kind,
        name: forEndpoint
          ? spec.name ?? portableName(snakeCase(method))
          : spec.name === undefined
          ? portableName(`${name}_${snakeCase(method)}`)
          : inGroup(spec.name),
        toolbox: name,
        action,
        spec,
        icons: ownIcons.length > 0 ? ownIcons : iconsOf(controller),
        inputs: new Inputs(action, bound, forwardHeaders),
      }));
    });
  }
  return toolbox;
}

/** `@Mcp` alone makes no tool, which would otherwise go unnoticed. */
function checkAllAreActions(controller: ControllerInfo): void {
  for (const [method, annotations] of strayAnnotations(controller)) {
    const spec = specOf({ annotations });
    if (spec.hide || Object.keys(spec).length === 0) continue;
    throw new TypeError(
      `Cannot serve ${controller.className}.${method} over MCP: give it a route, such as @Get or @Post, or @Prompt`,
    );
  }
}

function addItems(
  toolbox: Toolbox,
  actions: readonly ActionInfo[],
  itemFor: <const Kind>(kind: Kind, action: ActionInfo) => Item<Kind>,
): void {
  const unrouted = actions.find(({ kind }) => kind === "unrouted");
  const role = unrouted && roleOf(unrouted);
  if (role === "prompt") toolbox.prompts.push(itemFor(role, unrouted!));
  if (role === "instructions") toolbox.instructions.push(itemFor(role, unrouted!));

  const [route] = VERBS_BY_PREFERENCE.flatMap((verb) =>
    actions.filter((it) => (it.kind === "route" || role === "tool") && it.verb === verb)
  );
  const { resource } = specOf(actions[0]);
  if (resource !== undefined && route?.verb !== "GET") {
    throw new TypeError(`only a GET route can be the resource "${resource}": add @Get, or drop "resource"`);
  }
  if (!route) return;

  const tool = itemFor("tool", route);
  const { root, ui, visibility, behaviour } = tool.spec;
  toolbox.tools.push({
    ...tool,
    hints: hintsFor(route.verb, behaviour),
    isRoot: root ?? (ui !== undefined || visibility === "card"),
    paramHeaders: paramHeadersOf(route, tool.inputs),
  });
  if (resource !== undefined) {
    toolbox.resources.push({ ...tool, kind: "resource", template: new UriTemplate(resource, route, tool.inputs) });
  }
}

function contentsOf(toolboxes: readonly Toolbox[], instructions?: Item<"instructions">): Contents {
  // A URI has no namespace, so a controller that is in several groups offers its resources from the first.
  const resources = [...Map.groupBy(toolboxes, ({ controller }) => controller.class).values()]
    .flatMap(([first]) => first.resources);
  indexed("resource", resources);
  const items = [
    ...toolboxes.flatMap(({ tools, prompts }) => [...tools, ...prompts]),
    ...instructions ? [instructions] : [],
  ];
  return {
    toolboxes: indexed("toolbox", toolboxes),
    tools: indexed("tool", toolboxes.flatMap(({ tools }) => tools)),
    prompts: indexed("prompt", toolboxes.flatMap(({ prompts }) => prompts)),
    resources,
    access: serverAccessOf(items.map(({ action }) => action)),
  };
}

/** Indexes entries by name, or resources by the URIs that they match. Throws if two have one key. */
function indexed<Entry extends Item | Resource | Toolbox>(noun: string, entries: readonly Entry[]): Map<string, Entry> {
  const index = new Map<string, Entry>();
  for (const entry of entries) {
    const key = "template" in entry ? entry.template.shape : entry.name;
    const rival = index.get(key);
    if (rival) {
      const fix = "template" in entry ? "change the URI of one" : "rename one with @Mcp({ name })";
      throw new TypeError(`Cannot serve both ${placeOf(rival)} and ${placeOf(entry)} as the ${noun} "${key}": ${fix}`);
    }
    index.set(key, entry);
  }
  return index;
}

function placeOf(entry: Item<unknown> | Toolbox): string {
  return "action" in entry ? `${entry.action.controller.className}.${entry.action.name}` : entry.controller.className;
}
