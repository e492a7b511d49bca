import { Controller } from "../../core/mod.ts";
import { freeName } from "../../schema/mod.ts";
import { snakeCase } from "../../util/mod.ts";
import type { ElysiaRoute } from "./routes.ts";

/** Groups routes by their first tag, or else by the start of their paths, and gives each the name of a method. */
export function toolboxesOf(routes: readonly ElysiaRoute[]): Map<string, Map<string, ElysiaRoute>> {
  const groups = Map.groupBy(routes, (route) => identifier(route.tag ?? "") || wordsOf(route).subject || "root");
  return new Map([...groups].map(([toolbox, members]) => {
    const methods = new Map<string, ElysiaRoute>();
    for (const route of members) {
      // A name that a controller could not have is avoided too, since tools are known by these names.
      const name = freeName(methodName(route, toolbox), (it) => methods.has(it) || it in Controller.prototype);
      methods.set(name, route);
    }
    return [toolbox, methods];
  }));
}

function methodName(route: ElysiaRoute, toolbox: string): string {
  const id = identifier(route.operationId ?? "");
  if (id) return id.startsWith(`${toolbox}_`) ? id.slice(toolbox.length + 1) : id;
  const { words } = wordsOf(route);
  return [route.method.toLowerCase(), ...words.filter((_, at) => at !== words.indexOf(toolbox))].join("_");
}

/** The words of a path, apart from a leading `/api/v1`, and the first of them that is not a param. */
function wordsOf({ segments }: ElysiaRoute): { words: string[]; subject: string | undefined } {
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
