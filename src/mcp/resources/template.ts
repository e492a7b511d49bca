import type { Exchange } from "../../pipeline/exchange.ts";
import type { ActionInfo, ParamInfo } from "../../routing/table.ts";
import { fromText, type Inputs } from "../catalogue/inputs.ts";
import type { JsonObject } from "../protocol/message.ts";

/** What a URI says, by one template. */
export interface UriMatch {
  /** The decoded text of each variable that it has. */
  readonly variables: Readonly<Record<string, string>>;
  readonly args: JsonObject;
}

export const MAX_URI_LENGTH = 8192;

/** A resource's URI, with the RFC 6570 expressions `{id}`, `{+path}`, `{/optional}` and a last `{?a,b}`. */
export class UriTemplate {
  /** The text without the names of variables. Two templates of one shape match the same URIs. */
  readonly shape: string;
  readonly isFixed: boolean;
  readonly #pattern: RegExp;
  readonly #inPath: ParamInfo[] = [];
  readonly #inQuery: ParamInfo[];
  readonly #inputs: Inputs;

  constructor(readonly text: string, action: ActionInfo, inputs: Inputs) {
    const [, path, query] =
      /^([a-z][a-z\d+.-]*:(?:[^{}?#\s]|\{[+/]?[^{}?#&;,*:\s]+\})+)(?:\{\?([^{}]+)\})?$/i.exec(text) ?? [];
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

    const parts = path.split(/\{(.+?)\}/);
    const source = parts.map((part, at) => {
      if (at % 2 === 0) return literalSource(part);
      const input = inputNamed(part.replace(/^[+/]/, ""));
      this.#inPath.push(input);
      const isGlob = part[0] === "+" ||
        action.segments.some(({ kind, name }) => kind === "glob" && name === input.name);
      // Stopping at the next literal leaves one way to match, so the time is linear in the URI's length.
      const next = at + 2 < parts.length ? parts[at + 1] : "";
      const stop = next === "" || next[0] === "/" ? "" : `(?!${literalSource(next)})`;
      const value = isGlob ? `((?:${stop}[^])*)` : `((?:${stop}[^/])+)`;
      return part[0] === "/" ? `(?:/${value})?` : value;
    });
    this.#pattern = new RegExp(`^${source.join("")}$`);
    this.#inQuery = query?.split(",").map((name) => inputNamed(name.trim())) ?? [];
    this.#inputs = inputs;
    this.shape = path.replace(/\{.+?\}/g, "{}");
    this.isFixed = this.#inPath.length + this.#inQuery.length === 0;

    const variables = [...this.#inPath, ...this.#inQuery];
    const lacking = [...inputs.names.keys()].find((input) => input.required && !variables.includes(input));
    if (lacking) throw new TypeError(`"${text}" gives no value for "${lacking.name}": add it, or make it optional`);
  }

  /** The characters that a URI must have. Of two templates that match, the one with more is meant. */
  get specificity(): number {
    return this.shape.length - 3 * this.#inPath.length;
  }

  match(uri: string, caller: Exchange): UriMatch | undefined {
    const [, path, query] = uri.length > MAX_URI_LENGTH ? [] : /^([^?#]*)(?:\?([^#]*))?$/.exec(uri) ?? [];
    const captures = path === undefined ? null : this.#pattern.exec(path);
    if (!captures || (query !== undefined && this.#inQuery.length === 0)) return undefined;
    try {
      const texts = [
        ...this.#inPath.map((input, at) => [input, captures[at + 1]] as const),
        ...this.#inQuery.map((input) => [input, fieldOf(query ?? "", input.name)] as const),
      ].filter((entry): entry is [ParamInfo, string] => entry[1] !== undefined);
      const { names, bound } = this.#inputs;
      // An endpoint serves only what its own URL is about.
      const fixed = Object.entries(caller.params).filter(([name]) => bound.includes(name));
      const variables = Object.fromEntries(texts.map(([{ name }, text]) => [name, decodeURIComponent(text)]));
      if (fixed.some(([name, text]) => Object.hasOwn(variables, name) && variables[name] !== text)) return undefined;
      const args = texts.filter(([input]) => names.has(input))
        .map(([input, text]) => [names.get(input), fromText(input, text, caller, decodeURIComponent)]);
      return { variables: { ...variables, ...Object.fromEntries(fixed) as object }, args: Object.fromEntries(args) };
    } catch (error) {
      if (error instanceof URIError) return undefined;
      throw error;
    }
  }
}

/** The text of a query field, still encoded. Repeats make a list. */
function fieldOf(query: string, name: string): string | undefined {
  const values = query.split("&").map((field) => /^([^=]*)=?(.*)$/s.exec(field)!)
    .filter(([, key]) => decodeURIComponent(key) === name)
    .map(([, , value]) => value);
  return values.length === 0 ? undefined : values.join(",");
}

/** Some clients percent-encode a URI's letters outside ASCII, and others send them as they were listed. */
function literalSource(literal: string): string {
  return literal.replace(/\W/gu, (sign) => sign < "\x80" ? `\\${sign}` : `(?:${sign}|${encodeURIComponent(sign)})`);
}
