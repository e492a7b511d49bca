import { readBytes, readText } from "../http/body.ts";
import { type Codecs, essenceOf, type ParserEntry, parserFor } from "../http/codecs.ts";
import { HttpError } from "../http/errors.ts";
import { Fields } from "../http/fields.ts";
import { readForm } from "../http/form.ts";
import { checkDepth, parseJson } from "../http/json.ts";
import { checkYamlSize } from "../http/yaml-codec.ts";
import type { Exchange } from "../pipeline/exchange.ts";
import type { MaybePromise } from "../pipeline/outcome.ts";
import type { ActionInfo } from "../routing/table.ts";
import { clip, type Schema, schemaOf, TextReader } from "../schema/mod.ts";
import type { Limits } from "../settings.ts";
import { malformedBody } from "./errors.ts";

/** Reads, parses and checks the body of one route. */
export class BodyReader {
  readonly #schema: Schema;
  readonly #text: TextReader;
  readonly #exactIntegers: boolean;
  readonly #takesText: boolean;

  constructor(private readonly action: ActionInfo, private readonly codecs: Codecs, private readonly limits: Limits) {
    this.#schema = schemaOf(action.body);
    this.#text = new TextReader(this.#schema, limits.jsonDepth);
    this.#exactIntegers = this.#schema.adapter.has("bigint");
    this.#takesText = this.#schema.kinds.some((kind) => !["object", "intersection", "array", "null"].includes(kind));
  }

  /** Hands `use` the parsed body, `Fields` for a form, or `undefined` if there is none. */
  parse<Result>(exchange: Exchange, use: (content: unknown) => MaybePromise<Result>): MaybePromise<Result> {
    const { action, limits } = this;
    const type = exchange.header("content-type");
    const parser = parserFor(this.codecs, type);
    const limit = action.maxBodyBytes ?? limits.bodyBytes;
    switch (parser?.reads) {
      case "json":
        return readText(exchange, type, limit, (text) => use(this.#parseJson(text)));
      case "form":
        return readForm(exchange, action.maxBodyBytes).then(use);
      case "text":
        return readText(exchange, type, limit, (text) => this.#parseWith(parser, text).then(use));
      case "bytes":
        return readBytes(exchange, limit).then((bytes) => this.#parseWith(parser, bytes)).then(use);
      case "plain":
        if (this.#takesText) return readText(exchange, type, limit, (text) => use(this.#text.convert(text)));
    }
    if (exchange.request.body === null || exchange.header("content-length") === "0") return use(undefined);
    const accepted = action.controller.consumes.filter((type) => type !== "text/plain" || this.#takesText).join(", ");
    throw new HttpError(415, `Cannot read a body of type "${clip(essenceOf(type!))}": send ${accepted}`, {
      headers: { accept: accepted },
    });
  }

  /** Gives what the action receives, or `Invalid`. */
  decode(parsed: unknown): unknown {
    if (parsed instanceof Fields) return this.#text.readForm(parsed);
    return parsed === undefined ? this.#schema.absent(this.action.bodyRequired) : this.#schema.decode(parsed);
  }

  #parseJson(text: string): unknown {
    try {
      return text === "" ? undefined : parseJson(text, this.limits.jsonDepth, this.#exactIntegers);
    } catch (error) {
      throw unreadable("JSON", error);
    }
  }

  async #parseWith(parser: ParserEntry & { parse: unknown }, content: string | Uint8Array): Promise<unknown> {
    if (content.length === 0) return undefined;
    try {
      if (typeof content === "string" && this.action.maxBodyBytes === undefined) checkYamlSize(parser, content);
      const value = await (parser.parse as (content: unknown) => unknown)(content);
      checkDepth(value, this.limits.jsonDepth);
      return value;
    } catch (error) {
      throw error instanceof HttpError ? error : unreadable(parser.type, error);
    }
  }
}

function unreadable(format: string, error: unknown): Error {
  // Parsers go on to quote the source, over several lines.
  const [reason] = String(error instanceof Error ? error.message : error).split(/:?\n/, 1);
  return malformedBody(`Cannot read it as ${format}: ${reason}`);
}
