import type { ActionInfo, ParamInfo } from "../../core/mod.ts";
import type { JsonObject } from "../protocol/json-rpc.ts";
import type { Inputs } from "./inputs.ts";

/** What a URI says, by one template. */
export interface UriMatch {
  /** The decoded text of each variable that it has. */
  readonly variables: Readonly<Record<string, string>>;
  readonly args: JsonObject;
}

/** What matching needs of the request. */
interface UriReader {
  readonly pathParams: Readonly<Record<string, string | undefined>>;
  fromText(input: ParamInfo, text: string, decode: (text: string) => string): unknown;
}

interface Variable {
  /** True if it may hold slashes, or nothing. */
  readonly isGlob: boolean;
  readonly isOptional: boolean;
  /** The literal that ends it where that first occurs, as `-` ends `a` in `{a}-{b}`. */
  readonly stop: RegExp | undefined;
}

export const MAX_URI_LENGTH = 8192;

/** A resource's URI, with the RFC 6570 expressions `{id}`, `{+path}`, `{/optional}` and a last `{?a,b}`. */
export class UriTemplate {
  /** The text without the names of variables. Two templates of one shape match the same URIs. */
  readonly shape: string;
  readonly isFixed: boolean;
  /** The text before each variable of the path, and after the last. */
  readonly #literals: RegExp[];
  readonly #variables: Variable[];
  readonly #inPath: ParamInfo[] = [];
  readonly #inQuery: ParamInfo[];
  readonly #inputs: Inputs;

  constructor(readonly text: string, action: ActionInfo, inputs: Inputs) {
    const [, path, query] = /^([a-z][a-z\d+.-]*:(?:[^{}?#\s]|\{[^{}?#&;,*:\s]+\})+)(?:\{\?([^{}]+)\})?$/i.exec(text) ??
      [];
    if (!path || /^ui:/i.test(path)) {
      throw new TypeError(
        `"${text}" is not a resource's URI: write one like "app://rooms/{id}{?q}", in any scheme but "ui"`,
      );
    }
    const inputNamed = (name: string): ParamInfo => {
      const input = action.inputs.find((it) => it.name === name && (it.in === "path" || it.in === "query"));
      if (input) return input;
      throw new TypeError(`the variable "${name}" of "${text}" is not a path or query param of the route`);
    };

    const parts = path.split(/\{([^{}]+)\}/);
    this.#literals = parts.filter((_, at) => at % 2 === 0).map(literalPattern);
    this.#variables = parts.filter((_, at) => at % 2 === 1).map((part, at, { length }) => {
      const input = inputNamed(part.replace(/^[+/]/, ""));
      this.#inPath.push(input);
      const isGlob = part[0] === "+" ||
        action.segments.some(({ kind, name }) => kind === "glob" && name === input.name);
      const stops = at + 1 < length && /^[^/]/.test(parts[2 * at + 2]);
      return { isGlob, isOptional: part[0] === "/", stop: stops ? this.#literals[at + 1] : undefined };
    });
    this.#inQuery = query?.split(",").map((name) => inputNamed(name.trim())) ?? [];
    this.#inputs = inputs;
    this.shape = path.replace(/\{[^{}]+\}/g, "{}");
    this.isFixed = this.#inPath.length + this.#inQuery.length === 0;

    const variables = [...this.#inPath, ...this.#inQuery];
    const lacking = [...inputs.names.keys()].find((input) => input.required && !variables.includes(input));
    if (lacking) throw new TypeError(`"${text}" gives no value for "${lacking.name}": add it, or make it optional`);
  }

  /** The number of literal characters. Of two templates that match a URI, the one with more wins. */
  get specificity(): number {
    return this.shape.length - 3 * this.#inPath.length;
  }

  match(uri: string, reader: UriReader): UriMatch | undefined {
    const [, path, query] = uri.length > MAX_URI_LENGTH ? [] : /^([^?#]*)(?:\?([^#]*))?$/.exec(uri) ?? [];
    const captures = path === undefined ? undefined : this.#capture(path);
    if (!captures || (query !== undefined && this.#inQuery.length === 0)) return undefined;
    try {
      const texts = [
        ...this.#inPath.map((input, at) => [input, captures[at]] as const),
        ...this.#inQuery.map((input) => [input, fieldOf(query ?? "", input.name)] as const),
      ].filter((entry): entry is [ParamInfo, string] => entry[1] !== undefined);
      const { names, bound } = this.#inputs;
      // The endpoint at /rooms/1/mcp must not serve app://rooms/2.
      const fixed = Object.entries(reader.pathParams).filter(([name]) => bound.includes(name));
      const variables = Object.fromEntries(texts.map(([{ name }, text]) => [name, decodeURIComponent(text)]));
      if (fixed.some(([name, text]) => Object.hasOwn(variables, name) && variables[name] !== text)) return undefined;
      const args = texts.filter(([input]) => names.has(input))
        .map(([input, text]) => [names.get(input), reader.fromText(input, text, decodeURIComponent)]);
      return { variables: { ...variables, ...Object.fromEntries(fixed) as object }, args: Object.fromEntries(args) };
    } catch (error) {
      if (error instanceof URIError) return undefined;
      throw error;
    }
  }

  /**
   * Gives each variable as much text as the rest allows. No variable tries the same end twice, which keeps the time
   * linear, where a regular expression for `{+a}/{+b}/{+c}.md` would take cubic time to fail.
   */
  #capture(path: string): (string | undefined)[] | undefined {
    const triedEnds: Set<number>[] = [];
    const from = (index: number, position: number): (string | undefined)[] | undefined => {
      const next = endOf(this.#literals[index], path, position);
      if (next === undefined) return undefined;
      if (index === this.#variables.length) return next === path.length ? [] : undefined;
      const { isGlob, isOptional, stop } = this.#variables[index];
      if (!isOptional || path[next] === "/") {
        const tried = triedEnds[index] ??= new Set();
        const takes = (at: number) =>
          at < path.length && (isGlob || path[at] !== "/") && !(stop && endOf(stop, path, at));
        const start = isOptional ? next + 1 : next;
        let end = start;
        while (takes(end) && !tried.has(end + 1)) end++;
        for (; end >= (isGlob ? start : start + 1) && !tried.has(end); end--) {
          tried.add(end);
          const rest = from(index + 1, end);
          if (rest) return [path.slice(start, end), ...rest];
        }
      }
      const rest = isOptional ? from(index + 1, next) : undefined;
      return rest && [undefined, ...rest];
    };
    return from(0, 0);
  }
}

/** The text of a query field, still encoded. Repeats make a list. */
function fieldOf(query: string, name: string): string | undefined {
  const values = query.split("&").map((field) => /^([^=]*)(?:=(.*))?$/s.exec(field)!)
    .filter(([, key]) => decodeURIComponent(key) === name)
    .map(([, , value = ""]) => value);
  return values.length === 0 ? undefined : values.join(",");
}

/** Some clients percent-encode a URI's letters outside ASCII, and others send them as they were listed. */
function literalPattern(literal: string): RegExp {
  const escape = (sign: string) => sign < "\x80" ? `\\${sign}` : `(?:${sign}|${encodeURIComponent(sign)})`;
  return new RegExp(literal.replace(/\W/gu, escape), "y");
}

/** Where a literal ends, if it starts at `start`. */
function endOf(literal: RegExp, text: string, start: number): number | undefined {
  literal.lastIndex = start;
  return literal.test(text) ? literal.lastIndex : undefined;
}
