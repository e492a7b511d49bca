import { HttpError, InvalidParamError, JSON_TYPE, OCTET_STREAM } from "../../http/mod.ts";
import { encodeBody, type Encoded, type Pair, textOf } from "../common/mod.ts";
import { nodeOf } from "./document.ts";
import type { Imported, Listed, Parameter } from "./operations.ts";
import { escape, expand, pairsOf, styleOf, verbatim } from "./styles.ts";

type Args = Readonly<Record<string, unknown>>;

const MAX_PATH = 8192;

/** Tells whether a path would reach another operation than the one that it was made for. */
export class Paths {
  readonly #templates: { method: string; path: string; pattern: RegExp; literal: number }[];

  constructor(operations: readonly Listed[]) {
    this.#templates = operations.map(({ method, path }) => {
      const texts = path.replace(/\/$/, "").split(/\{[^{}]*\}/);
      const pattern = new RegExp(`^${texts.map(RegExp.escape).join("[^/]+")}/?$`);
      return { method, path, pattern, literal: texts.join("").length };
    });
  }

  /** A server prefers the path that spells more out, and some decode `%2F` before they choose. */
  rivalOf({ method, path }: Imported, decoded: string): string | undefined {
    const own = this.#templates.find((it) => it.method === method && it.path === path)!;
    const least = own.pattern.test(decoded) ? own.literal : -1;
    return this.#templates
      .find((it) => it !== own && it.method === method && it.literal > least && it.pattern.test(decoded))?.path;
  }
}

export function pathOf(operation: Imported, args: Args, paths: Paths): string {
  const fill = (encode: typeof escape) =>
    operation.path.replace(/\{([^{}]*)\}/g, (_, name) => {
      const parameter = operation.parameters.find((it) => it.in === "path" && it.name === name)!;
      const text = expand(name, args[parameter.key], parameter, verbatim);
      if (text !== "" && !/(^|[/\\])\.{1,2}([/\\;]|$)/.test(text)) {
        return expand(name, args[parameter.key], parameter, encode);
      }
      throw invalid(parameter, 'Expected a value that is not empty, and has no "." or ".." between slashes');
    });
  const path = fill(escape);
  if (path.length > MAX_PATH) throw new HttpError(414, `The path is longer than the limit of ${MAX_PATH} characters`);
  const rival = paths.rivalOf(operation, fill(verbatim));
  if (rival === undefined) return path;
  throw new HttpError(400, `Cannot call ${operation.method} ${operation.path}: these values make the path ${rival}`);
}

/** The escaped pairs of the query or of the cookie. */
export function pairsIn(place: "query" | "cookie", { parameters }: Imported, args: Args): Pair[] {
  return parameters.filter((it) => it.in === place).flatMap((it) => pairsOf(it.name, args[it.key], it, escape));
}

export function headersOf(operation: Imported, args: Args): Headers {
  const headers = new Headers({ accept: operation.accept });
  for (const parameter of operation.parameters) {
    const value = args[parameter.key];
    if (parameter.in !== "header" || value === undefined || value === null) continue;
    const text = expand(parameter.name, value, parameter, verbatim);
    if (/[^\t -~]/.test(text)) throw invalid(parameter, "Expected printable ASCII, since it is sent as a header");
    headers.set(parameter.name, text);
  }
  return headers;
}

export function bodyOf({ body }: Imported, value: unknown): Encoded {
  if (!body || value === undefined) return {};
  const encodingOf = (name: string) => nodeOf(body.encoding[name]);
  const type = value instanceof Blob && body.type === OCTET_STREAM && value.type || body.type;
  return encodeBody(type, value, {
    pairs: (name, field) => pairsOf(name, field, styleOf("query", encodingOf(name)), verbatim),
    parts(name, field) {
      const { contentType, style } = encodingOf(name);
      if (style) return pairsOf(name, field, styleOf("query", encodingOf(name)), verbatim);
      const items = contentType === JSON_TYPE && field !== null ? [field] : [field ?? []].flat();
      return items.map((item) => [name, item instanceof Blob ? item : textOf(item)]);
    },
  });
}

function invalid({ key, in: place }: Parameter, message: string): InvalidParamError {
  return new InvalidParamError([{ name: key, in: place === "path" ? "path" : "query", message }]);
}
