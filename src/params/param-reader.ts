import { type Fields, splitList } from "../http/fields.ts";
import { parseIfJson } from "../http/json.ts";
import type { Exchange } from "../pipeline/exchange.ts";
import type { ActionInfo, ParamInfo } from "../routing/table.ts";
import { Invalid, type Raw, type Schema, schemaOf, TextReader } from "../schema/mod.ts";
import { Issues } from "./errors.ts";
import { isSameInput } from "./param.ts";
import { paramText } from "./to-text.ts";

export type Arguments = Record<string, unknown>;

/** Finds, converts and checks one param. */
export class ParamReader {
  /** True for a key such as `constructor`, which must not be found on the prototype when the param is absent. */
  readonly shadows: boolean;
  readonly #input: ParamInfo;
  readonly #schema: Schema;
  readonly #text: TextReader;
  readonly #headerName: string | undefined;
  readonly #nullable: boolean;

  constructor(readonly param: ParamInfo, action: ActionInfo, private readonly jsonDepth: number) {
    this.shadows = param.key in Object.prototype;
    this.#input = action.inputs.find((input) => isSameInput(input, param))!;
    this.#schema = schemaOf(param.schema);
    this.#text = new TextReader(this.#schema, jsonDepth, param.options, param.required);
    this.#headerName = param.in === "header" ? param.name.toLowerCase() : undefined;
    this.#nullable = this.#schema.adapter.nullable;
  }

  /** Gives the value, `undefined` for an absent optional one, or `Invalid`. */
  read(exchange: Exchange, form: Fields | undefined): unknown {
    const { pinned } = exchange;
    if (pinned?.supplies(this.#input, this.#headerName)) return this.#fromJson(pinned.call.value(this.#input));
    const text = this.#text;
    return text.convertList ? text.readList(this.#findList(exchange, form)) : text.read(this.#findOne(exchange, form));
  }

  /** True if nothing but form data is left to supply it. */
  needsForm(exchange: Exchange): boolean {
    return !this.#headerName && this.#findOne(exchange, undefined) === undefined;
  }

  #findOne(exchange: Exchange, form: Fields | undefined): Raw | undefined {
    if (this.#headerName) return exchange.header(this.#headerName) ?? undefined;
    const { name, in: place } = this.param;
    const captured = place === "path" ? exchange.capture(name) : undefined;
    return captured === undefined ? exchange.query.first(name) ?? form?.first(name) : decodeSegment(name, captured);
  }

  #findList(exchange: Exchange, form: Fields | undefined): Raw[] | undefined {
    const { name, in: place } = this.param;
    if (this.#headerName) return splitList(name, exchange.header(this.#headerName))?.map((item) => item.trim());
    const captured = place === "path" ? exchange.capture(name) : undefined;
    return splitList(name, captured)?.map((item) => decodeSegment(name, item)) ?? exchange.query.list(name) ??
      form?.list(name);
  }

  #fromJson(value: unknown): unknown {
    const reader = this.#text;
    if (reader.takesAnyText && typeof value === "string") return value;
    if (value === undefined || (value === null && !this.#nullable)) return this.#schema.absent(this.param.required);
    if (value !== null && this.param.options.convert) return reader.read(paramText(this.#input, value));
    const decoded = this.#schema.decode(value);
    if (!(decoded instanceof Invalid)) return decoded;
    // Models send numbers and lists as strings, and two methods may read one input with different schemas.
    if (typeof value !== "string" && this.param.schema === this.#input.schema) return decoded;
    const text = paramText(this.#input, value);
    if (!reader.convertList) return reader.read(text);
    return text.startsWith("[")
      ? this.#schema.decode(parseIfJson(text, this.jsonDepth, false))
      : reader.readList([text]);
  }
}

/** Reads params into `args`, and gives the issues so far. */
export function readParams(
  readers: readonly ParamReader[],
  args: Arguments,
  exchange: Exchange,
  form?: Fields,
  issues?: Issues,
): Issues | undefined {
  for (const reader of readers) {
    const value = reader.read(exchange, form);
    if (value instanceof Invalid) (issues ??= new Issues()).add(reader.param.name, reader.param.in, value);
    else if (value !== undefined || reader.shadows) args[reader.param.key] = value;
  }
  return issues;
}

/** The arguments of a method that does not see the body. */
export function readArguments(readers: readonly ParamReader[], exchange: Exchange): Arguments {
  const args = {};
  const issues = readParams(readers, args, exchange);
  if (issues) throw issues.toError();
  return args;
}

export function decodeSegment(name: string, text: string): string {
  try {
    return text.includes("%") ? decodeURIComponent(text) : text;
  } catch {
    throw new Issues().add(name, "path", Invalid.because("Expected text in percent-encoded UTF-8")).toError();
  }
}
