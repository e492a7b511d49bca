import { realpath } from "node:fs/promises";
import { argv } from "node:process";
import type ts from "typescript";
import {
  type App,
  type ControllerDescription,
  type Description,
  DESCRIPTION_VERSION,
  type MethodDescription,
} from "../../core/mod.ts";
import { checkOptions, is } from "../../util/mod.ts";
import { ClassIndex, type SourceClass } from "./classes.ts";
import { type Comment, commentAbove, parseComment } from "./comments.ts";
import { type ControllerOutline, type MethodOutline, type Outline, outlineOf } from "../outline/mod.ts";
import { placeOf, toPath, type Warning } from "./places.ts";
import { Compiler } from "./program.ts";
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
  const outline = outlineOf(app);
  checkOptions("generateDescription", options, { entry: is.location, docs: is.object });
  const { entry = argv[1], docs = {} } = options;
  checkKeys(docs, outline);
  const file = await realpath(toPath(entry)).catch((cause) => {
    throw new Error(`Cannot read the source "${entry}": set "entry" to the file that creates the app`, { cause });
  });
  return describeProgram(new Compiler(file).compile(), outline, docs);
}

/** Describes the app with this outline from a program that holds its source. */
export function describeProgram(program: ts.Program, outline: Outline, docs: DescribeOptions["docs"] = {}): Source {
  const { strict } = outline;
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

  function describeController(controller: ControllerOutline): Partial<Record<keyof ControllerDescription, unknown>> {
    const found = classes.find(controller, warn);
    const { doc, deprecated } = comment(controller.name, found ? [found.declaration] : []) ?? {};
    const methods = controller.methods.map((method) => [method.name, describeMethod(controller, found, method)]);
    return { doc, deprecated, methods: Object.fromEntries(methods) };
  }

  function describeMethod(
    controller: ControllerOutline,
    found: SourceClass | undefined,
    { name, keys, returnsBody, routes }: MethodOutline,
  ): Partial<Record<keyof MethodDescription, unknown>> {
    const method = found?.method(name);
    const { doc, deprecated, params = [] } = comment(`${controller.name}.${name}`, method?.declarations ?? []) ?? {};
    const known = params.filter(([key]) => keys.includes(key));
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

  const controllers = outline.controllers.map((controller) => [controller.name, describeController(controller)]);
  // `finish` names the types, and stringifying then calls each `toJSON` and drops what is `undefined`.
  const description = JSON.parse(JSON.stringify({
    version: DESCRIPTION_VERSION,
    controllers: Object.fromEntries(controllers),
    types: types.finish(),
  }));
  return { description, warnings: [...warnings.values()], declarations };
}

function checkKeys(docs: Readonly<Record<string, string>>, { controllers }: Outline): void {
  const keys = new Set(controllers.flatMap((controller) => [
    controller.name,
    ...controller.methods.map(({ name }) => `${controller.name}.${name}`),
  ]));
  const unknown = Object.keys(docs).find((key) => !keys.has(key));
  if (unknown === undefined) return;
  throw new TypeError(
    `Cannot use the docs for "${unknown}": name a controller or one of its methods, as in "${[...keys].at(1)}"`,
  );
}
