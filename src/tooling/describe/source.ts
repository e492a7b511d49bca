import { realpath } from "node:fs/promises";
import { argv } from "node:process";
import type ts from "typescript";
import {
  type ActionInfo,
  type App,
  type ControllerDescription,
  type ControllerInfo,
  type Description,
  DESCRIPTION_VERSION,
  type MethodDescription,
  pipelineOf,
  type RouteTable,
} from "../../core/mod.ts";
import { checkOptions, is } from "../../util/mod.ts";
import { ClassIndex, type SourceClass } from "./classes.ts";
import { type Comment, commentAbove, parseComment } from "./comments.ts";
import { placeOf, toPath, type Warning } from "./places.ts";
import { compile } from "./program.ts";
import { resultsOf } from "./results.ts";
import { warnOfUndeclared } from "./undeclared.ts";
import { WireTypes } from "./wire-types.ts";

/** Where a description comes from. */
export interface DescribeOptions {
  /** A file from which imports lead to every controller. The default is the running program's main file. */
  readonly entry?: string | URL;
  /**
   * Text to use in place of doc comments, for controllers that a function makes or that you cannot edit. A key is a
   * controller's name, such as `rooms`, or that and a method, such as `rooms.index`. The text may hold tags.
   */
  readonly docs?: Readonly<Record<string, string>>;
}

/** What `readSource` finds in an app's source. */
export interface Source {
  readonly description: Description;
  readonly warnings: readonly Warning[];
  /** The declaration of each controller and method, by a key such as `rooms` or `rooms.index`. */
  readonly declarations: ReadonlyMap<string, ts.Declaration>;
}

export async function readSource(app: App, options: DescribeOptions): Promise<Source> {
  const { table, settings: { strict } } = pipelineOf(app);
  checkOptions("generateDescription", options, { entry: is.location, docs: is.object });
  const { entry = argv[1], docs = {} } = options;
  checkKeys(docs, table);
  const program = compile(
    await realpath(toPath(entry)).catch((cause) => {
      throw new Error(`Cannot read the source "${entry}": set "entry" to the file that creates the app`, { cause });
    }),
  );
  const warnings = new Map<string, Warning>();
  const declarations = new Map<string, ts.Declaration>();
  const warn = (message: string, node?: ts.Node): void => {
    const warning = { message, place: node && placeOf(node) };
    // An inherited method is read once for each controller.
    warnings.set(JSON.stringify(warning), warning);
  };
  const classes = new ClassIndex(program);
  const types = new WireTypes(program, warn, strict);

  function comment(key: string, nodes: readonly ts.Declaration[]): Comment | undefined {
    if (nodes.length > 0) declarations.set(key, nodes[0]);
    return Object.hasOwn(docs, key) ? parseComment(docs[key]) : nodes.map(commentAbove).find(Boolean);
  }

  function describeController(controller: ControllerInfo): Partial<Record<keyof ControllerDescription, unknown>> {
    const found = classes.find(controller, warn);
    const { doc, deprecated } = comment(controller.name, found ? [found.declaration] : []) ?? {};
    const methods = [...methodsOf(controller)].map(([name, role]) =>
      [name, describeMethod(controller, found, name, role)] as const
    );
    return { doc, deprecated, methods: Object.fromEntries(methods) };
  }

  function describeMethod(
    controller: ControllerInfo,
    found: SourceClass | undefined,
    name: string,
    { keys, returnsBody, routes }: Role,
  ): Partial<Record<keyof MethodDescription, unknown>> {
    const method = found?.method(name);
    const { doc, deprecated, params = [] } = comment(`${controller.name}.${name}`, method?.declarations ?? []) ?? {};
    const known = params.filter(([key]) => keys.has(key));
    const sends = returnsBody ? method : undefined;
    // A strict app sends only what is declared.
    if (sends && !strict) warnOfUndeclared(sends, routes, program, warn);
    return {
      doc,
      params: known.length > 0 ? Object.fromEntries(known) : undefined,
      deprecated,
      returns: sends && resultsOf(sends, routes, types),
      undescribed: sends && { toJSON: () => types.gapIn(sends) },
    };
  }

  const controllers = table.controllers.map((controller) => [controller.name, describeController(controller)]);
  // `finish` names the types, and stringifying then calls each `toJSON` and drops what is `undefined`.
  const description = JSON.parse(JSON.stringify({
    version: DESCRIPTION_VERSION,
    controllers: Object.fromEntries(controllers),
    types: types.finish(),
  }));
  return { description, warnings: [...warnings.values()], declarations };
}

/** What a method does in its controller. */
interface Role {
  /** The keys of its arguments. */
  readonly keys: Set<string>;
  readonly routes: ActionInfo[];
  /** True if what it returns is the body of a response. */
  returnsBody: boolean;
}

function methodsOf({ actions }: ControllerInfo): Map<string, Role> {
  const roles = new Map<string, Role>();
  const add = (name: string, params: ActionInfo["params"], returnsBody: boolean): Role => {
    const role = roles.get(name) ?? { keys: new Set(), routes: [], returnsBody };
    for (const { key } of params) role.keys.add(key);
    role.returnsBody ||= returnsBody;
    roles.set(name, role);
    return role;
  };
  for (const action of actions) {
    // A method may also describe a param that it leaves to a filter, such as one in the base path.
    const role = add(action.name, [...action.params, ...action.inputs], action.kind === "route");
    role.routes.push(action);
    if (action.body) role.keys.add("body");
  }
  for (const { filters, rescues } of actions) {
    for (const { method, params } of filters) add(method, params, false);
    for (const { method, params } of rescues) add(method, params, true);
  }
  return roles;
}

function checkKeys(docs: Readonly<Record<string, string>>, { controllers }: RouteTable): void {
  const keys = new Set(controllers.flatMap((controller) => [
    controller.name,
    ...methodsOf(controller).keys().map((method) => `${controller.name}.${method}`),
  ]));
  const unknown = Object.keys(docs).find((key) => !keys.has(key));
  if (unknown === undefined) return;
  throw new TypeError(
    `Cannot use the docs for "${unknown}": name a controller or one of its methods, as in "${[...keys].at(1)}"`,
  );
}
