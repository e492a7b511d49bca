import { distance } from "fastest-levenshtein";
import { Controller, type Segment } from "../../core/mod.ts";
import { freeName } from "../../schema/mod.ts";
import { snakeCase } from "../../util/mod.ts";

/** What another framework or a document says of a route, as far as its names go. */
export interface ForeignRoute {
  readonly method: string;
  readonly path: string;
  readonly segments: readonly Segment[];
  readonly tag: string | undefined;
  readonly operationId: string | undefined;
}

/** Groups routes by their first tag, or else by the start of their paths, and gives each the name of a method. */
export function toolboxesOf<Route extends ForeignRoute>(
  routes: readonly Route[],
  prototype: object = Controller.prototype,
): Map<string, Map<string, Route>> {
  const tools = new Set<string>();
  const groups = Map.groupBy(routes, (route) => identifier(route.tag ?? "") || wordsOf(route).subject || "root");
  return new Map([...groups].map(([toolbox, members]) => {
    const methods = new Map<string, Route>();
    for (const route of members) {
      // A name that a controller could not have is avoided too, since tools are known by these names.
      const name = freeName(methodName(route, toolbox), (it) => tools.has(`${toolbox}_${it}`) || it in prototype);
      tools.add(`${toolbox}_${name}`);
      methods.set(name, route);
    }
    return [toolbox, methods];
  }));
}

function methodName(route: ForeignRoute, toolbox: string): string {
  const id = identifier(route.operationId ?? "");
  if (id) return id.startsWith(`${toolbox}_`) ? id.slice(toolbox.length + 1) : id;
  const { words } = wordsOf(route);
  return [route.method.toLowerCase(), ...words.filter((_, at) => at !== words.indexOf(toolbox))].join("_");
}

/** The words of a path, apart from a leading `/api/v1`, and the first of them that is not a param. */
function wordsOf({ segments }: ForeignRoute): { words: string[]; subject: string | undefined } {
  const start = segments.findIndex(({ kind, name }) => kind !== "literal" || !/^(api|v\d+)$/i.test(name));
  const parts = segments.slice(Math.max(start, 0)).map(({ kind, name }) => ({ kind, word: identifier(name) }))
    .filter(({ word }) => word !== "");
  return {
    words: parts.map(({ kind, word }) => kind === "literal" ? word : `by_${word}`),
    subject: parts.find(({ kind }) => kind === "literal")?.word,
  };
}

function identifier(text: string): string {
  return snakeCase(text.normalize("NFKD").replace(/\p{M}/gu, "")).match(/[a-z\d]+/g)?.join("_") ?? "";
}

/** Stands for the description of a toolbox that has none. */
export function listPaths(routes: readonly ForeignRoute[]): string {
  const paths = [...new Set(routes.map(({ path }) => path))];
  return `The routes ${paths.slice(0, 5).join(", ")}${paths.length > 5 ? ` and ${paths.length - 5} more` : ""}`;
}

/** A misspelt key would leave a route in sight that was meant to be hidden. */
export function checkKeys(option: string, given: object, known: readonly string[]): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  const nearest = known.length > 40 ? known.toSorted((a, b) => distance(unknown, a) - distance(unknown, b)) : known;
  const names = nearest.slice(0, known.length > 40 ? 5 : 40).map((it) => `"${it}"`).join(", ");
  throw new TypeError(
    `Cannot use "${unknown}" in "${option}": name one ${known.length > 40 ? "such as" : "of"} ${names}`,
  );
}
