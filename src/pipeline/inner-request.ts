import { JSON_TYPE } from "../http/codecs.ts";
import { Fields } from "../http/fields.ts";
import { toExactJson } from "../http/json.ts";
import { Issues } from "../params/errors.ts";
import { paramText } from "../params/to-text.ts";
import { buildPath, isUnfitForPath } from "../routing/path-for.ts";
import type { ActionInfo, ParamInfo } from "../routing/table.ts";
import { Invalid } from "../schema/mod.ts";
import type { Call } from "./call.ts";
import type { Exchange } from "./exchange.ts";

export const INNER_ACCEPT = "application/json, */*;q=0.1";

const FIT_FOR_HEADER = /^[\t\x20-\x7e\x80-\xff]*$/;

/** The request that an in-process call stands for. It answers for the `Request` until something needs the real one. */
export class InnerRequest {
  readonly call: Call;
  readonly #exchange: Exchange;
  readonly #action: ActionInfo | undefined;
  #built: Request | undefined;

  constructor(call: Call, exchange: Exchange) {
    this.call = call;
    this.#exchange = exchange;
    this.#action = typeof call.target === "string" ? undefined : call.target;
  }

  get method(): string {
    return this.#action?.verb ?? "GET";
  }

  /** The body's text, for as long as there is no `Request` to read it from. */
  get unsentBody(): string | undefined {
    return this.#exchange.hasRequest ? undefined : this.#body() ?? "";
  }

  header(name: string): string | null {
    if (name === "accept") return INNER_ACCEPT;
    if (name === "content-type") return this.#hasBody() ? JSON_TYPE : null;
    if (name === "host" || this.call.forwardHeaders.includes(name)) return this.call.parent.header(name);
    const input = this.#action?.inputs.find((input) => input.in === "header" && input.name.toLowerCase() === name);
    return (input && this.#text(input)) ?? null;
  }

  /** False if the request must be read for this input: a forwarded header, or one that middleware has changed. */
  supplies(input: ParamInfo, headerName: string | undefined): boolean {
    const exchange = this.#exchange;
    if (headerName !== undefined) {
      if (this.call.forwardHeaders.includes(headerName)) return false;
      return !exchange.hasRequest || exchange.header(headerName) === (this.#text(input) ?? null);
    }
    if (input.in !== "query" || !this.#built || exchange.rawUrl === this.#built.url) return true;
    const asBuilt = Fields.parse(new URL(this.#built.url).search, 1, Infinity, "query");
    return String(exchange.query.list(input.name)) === String(asBuilt.list(input.name));
  }

  /** Refuses the values that no request could carry. */
  check(): void {
    let issues: Issues | undefined;
    for (const input of this.#action!.inputs) {
      const fault = input.in === "path" ? this.#pathFault(input) : input.in === "header" && this.#headerFault(input);
      if (fault) (issues ??= new Issues()).add(input.name, input.in, Invalid.because(fault));
    }
    if (issues) throw issues.toError();
  }

  pathParams(): Record<string, string | undefined> {
    const inputs = this.#action!.inputs.filter((input) => input.in === "path");
    return Object.fromEntries(inputs.map((input) => [input.name, this.#text(input)]));
  }

  build(): Request {
    const { call, method } = this;
    const action = this.#action;
    const own = action?.inputs.filter((input) => input.in === "header").map(({ name }) => name.toLowerCase()) ?? [];
    const headers = new Headers();
    for (const name of ["accept", "content-type", "host", ...call.forwardHeaders, ...own]) {
      const value = this.header(name);
      // Deno's own trimming takes quadratic time, and a tool's argument can be long.
      if (value !== null) headers.set(name, value.replace(/^[\t ]+|(?<![\t ])[\t ]+$/g, ""));
    }
    const path = action ? buildPath(action, (input) => call.value(input)) : call.target;
    return this.#built = new Request(new URL(call.parent.rawUrl).origin + path, {
      method,
      headers,
      body: this.#body(),
    });
  }

  #headerFault(input: ParamInfo): string | undefined {
    if (this.call.forwardHeaders.includes(input.name.toLowerCase())) return undefined;
    const isFit = FIT_FOR_HEADER.test(this.#text(input) ?? "");
    return isFit ? undefined : "Expected text that a header can carry: one line, in Latin-1";
  }

  #pathFault(input: ParamInfo): string | undefined {
    const text = typeof this.call.value(input) === "number" ? undefined : this.#text(input);
    if (text === undefined) return undefined;
    const segment = this.#action!.segments.find(({ kind, name }) => kind !== "literal" && name === input.name)!;
    return isUnfitForPath(segment, text) ? 'Expected text that a path can carry: not empty, "." or ".."' : undefined;
  }

  #text(input: ParamInfo): string | undefined {
    const value = this.call.value(input);
    return value === undefined || value === null ? undefined : paramText(input, value);
  }

  #hasBody(): boolean {
    return this.call.body !== undefined && this.method !== "GET";
  }

  #body(): string | undefined {
    return this.#hasBody() ? toExactJson(this.call.body) : undefined;
  }
}
