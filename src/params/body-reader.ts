import { Kind } from "@sinclair/typebox";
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
import type { Limits } from "../settings.ts";
import { Decoder } from "./decoder.ts";
import { clip, malformedBody } from "./errors.ts";
import { formConverter } from "./from-form.ts";
import { type Convert, TextConverter } from "./from-text.ts";
import { contains, kindOf, membersOf } from "./schema-kinds.ts";

/** Reads, parses and checks the body of one route. */
export class BodyReader {
  readonly #decoder: Decoder;
  readonly #exactIntegers: boolean;
  readonly #takesText: boolean;
  #fromForm: ((form: Fields) => unknown) | undefined;
  #fromText: Convert | undefined;

  constructor(private readonly action: ActionInfo, private readonly codecs: Codecs, private readonly limits: Limits) {
    this.#decoder = new Decoder(action.body!);
    const { schemas } = this.#decoder;
    this.#exactIntegers = contains(schemas.root, (part) => part[Kind] === "BigInt");
    this.#takesText = membersOf(schemas.resolve(schemas.root)).map((member) => schemas.resolve(member))
      .some((member) => !["Object", "Record", "Intersect", "Array", "Tuple", "Null"].includes(kindOf(member)));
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
        if (this.#takesText) return readText(exchange, type, limit, (text) => use(this.#parsePlain(text)));
    }
    if (exchange.request.body === null || exchange.header("content-length") === "0") return use(undefined);
    const accepted = action.controller.consumes.filter((type) => type !== "text/plain" || this.#takesText).join(", ");
    throw new HttpError(415, `Cannot read a body of type "${clip(essenceOf(type!))}": send ${accepted}`, {
      headers: { accept: accepted },
    });
  }

  /** Gives what the action receives, or `Invalid`. */
  decode(parsed: unknown): unknown {
    const decoder = this.#decoder;
    if (parsed instanceof Fields) {
      return decoder.decode((this.#fromForm ??= formConverter(decoder.schemas, this.limits.jsonDepth))(parsed));
    }
    return parsed === undefined ? decoder.absent(this.action.bodyRequired) : decoder.decode(parsed);
  }

  /** Plain text is read as a param would be. */
  #parsePlain(text: string): unknown {
    const { schemas } = this.#decoder;
    return (this.#fromText ??= new TextConverter(schemas, {}, this.limits.jsonDepth).single(schemas.root))(text);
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
