import { type Fields, splitList } from "../http/fields.ts";
import type { Exchange } from "../pipeline/exchange.ts";
import type { ActionInfo, ParamInfo } from "../routing/table.ts";
import { Decoder } from "./decoder.ts";
import { clip, Invalid, Issues } from "./errors.ts";
import {
  type Convert,
  convertRaw,
  isBlankList,
  type Raw,
  takesAnyText,
  takesEmptyText,
  TextConverter,
} from "./from-text.ts";
import { isSameInput } from "./param.ts";
import { isNullable, kindOf } from "./schema-kinds.ts";
import { paramText } from "./to-text.ts";

export type Arguments = Record<string, unknown>;

/** Finds, converts and checks one param. */
export class ParamReader {
  /** True for a key such as `constructor`, which must not be found on the prototype when the param is absent. */
  readonly shadows: boolean;
  readonly #input: ParamInfo;
  readonly #decoder: Decoder;
  readonly #converter: TextConverter;
  readonly #single: Convert;
  readonly #list: ((items: readonly Raw[]) => unknown) | undefined;
  readonly #headerName: string | undefined;
  readonly #emptyIsAbsent: boolean;
  readonly #nullable: boolean;
  /** True for a plain `t.String()`, which any text fits as it is. */
  readonly #takesAnyText: boolean;

  constructor(readonly param: ParamInfo, action: ActionInfo, jsonDepth: number) {
    const { schema, options, required } = param;
    this.shadows = param.key in Object.prototype;
    this.#input = action.inputs.find((input) => isSameInput(input, param))!;
    this.#decoder = new Decoder(schema);
    const { schemas } = this.#decoder;
    this.#converter = new TextConverter(schemas, options, jsonDepth);
    this.#single = options.convert ? guarded(options.convert) : this.#converter.single(schemas.root);
    this.#list = options.convert ? undefined : this.#converter.list(schemas.root);
    this.#headerName = param.in === "header" ? param.name.toLowerCase() : undefined;
    this.#emptyIsAbsent = !required && !takesEmptyText(schemas.root);
    this.#nullable = isNullable(schema);
    this.#takesAnyText = !options.convert && takesAnyText(schemas.root);
  }

  /** Gives the value, `undefined` for an absent optional one, or `Invalid`. */
  read(exchange: Exchange, form: Fields | undefined): unknown {
    const { pinned } = exchange;
    if (pinned?.supplies(this.#input, this.#headerName)) return this.#fromJson(pinned.call.value(this.#input));
    if (this.#list) return this.#fromList(this.#findList(exchange, form));
    const raw = this.#findOne(exchange, form);
    return this.#takesAnyText && typeof raw === "string" ? raw : this.#fromRaw(raw);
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

  #fromRaw(raw: Raw | undefined): unknown {
    if (raw === undefined || (raw === "" && this.#emptyIsAbsent)) return this.#absent();
    const value = convertRaw(this.#single, raw);
    const decoded = value instanceof Invalid ? value : this.#decoder.decode(value);
    return decoded instanceof Invalid ? this.#withRadix(decoded) : decoded;
  }

  #fromList(items: readonly Raw[] | undefined): unknown {
    if (items === undefined || (isBlankList(items) && this.#emptyIsAbsent)) return this.#absent();
    return this.#decoder.decode(this.#list!(isBlankList(items) ? [] : items));
  }

  #fromJson(value: unknown): unknown {
    if (this.#takesAnyText && typeof value === "string") return value;
    if (value === undefined || (value === null && !this.#nullable)) return this.#absent();
    if (value !== null && this.param.options.convert) return this.#fromRaw(paramText(this.#input, value));
    const decoded = this.#decoder.decode(value);
    if (!(decoded instanceof Invalid)) return decoded;
    // Models send numbers and lists as strings, and two methods may read one input with different schemas.
    if (typeof value !== "string" && this.param.schema === this.#input.schema) return decoded;
    const text = paramText(this.#input, value);
    if (!this.#list) return this.#fromRaw(text);
    return text.startsWith("[") ? this.#decoder.decode(this.#converter.json(text)) : this.#fromList([text]);
  }

  #absent(): unknown {
    return this.#decoder.absent(this.param.required);
  }

  #withRadix(invalid: Invalid): Invalid {
    const { radix } = this.param.options;
    if (radix === undefined || kindOf(this.#decoder.schemas.root) === "Union") return invalid;
    return new Invalid(invalid.faults.map((fault) => ({ ...fault, message: `${fault.message} in base ${radix}` })));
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

function guarded(convert: (text: string) => unknown): Convert {
  return (text) => {
    try {
      const value = convert(text);
      return value === undefined ? Invalid.because("Expected text in the form that this param takes") : value;
    } catch (error) {
      return Invalid.because(clip(error instanceof Error ? error.message : String(error)));
    }
  };
}
