import {
  checkDepth,
  checkYamlSize,
  type Codecs,
  essenceOf,
  Fields,
  HttpError,
  JSON_TYPE,
  malformedBody,
  parseJson,
  type ParserEntry,
  parserFor,
  readBytes,
  readForm,
  readText,
  refuseCompressed,
} from "../http/mod.ts";
import { type Schema, schemaOf, TextReader } from "../schema/mod.ts";
import { clip, type MaybePromise } from "../util/mod.ts";
import { BinaryBody } from "./raw-body.ts";
import type { Context } from "./context.ts";
import { acceptedTypes, isOneOf, takesText } from "./media-types.ts";
import { fieldNames } from "./params.ts";
import type { Limits } from "./settings.ts";
import type { ActionInfo } from "./table.ts";

/** Reads, parses and checks the body of one route. */
export class BodyReader {
  readonly #schema: Schema;
  readonly #text: TextReader;
  readonly #exactIntegers: boolean;
  readonly #takesText: boolean;
  readonly #binary: BinaryBody | undefined;
  readonly #accepted: readonly string[] | undefined;

  constructor(
    private readonly action: ActionInfo,
    private readonly codecs: Codecs,
    private readonly limits: Limits,
    strict: boolean,
  ) {
    this.#schema = schemaOf(action.body, strict);
    this.#text = new TextReader(this.#schema, limits.jsonDepth);
    this.#exactIntegers = this.#schema.adapter.has("bigint");
    this.#binary = BinaryBody.of(action);
    this.#takesText = takesText(this.#schema.kinds);
    this.#accepted = acceptedTypes(action, strict);
  }

  /** Hands `use` the parsed body, `Fields` for a form, or `undefined`. `atHand` is its text, if that is known. */
  parse<Result>(
    context: Context,
    atHand: string | undefined,
    use: (content: unknown) => MaybePromise<Result>,
  ): MaybePromise<Result> {
    const { action, limits } = this;
    const type = context.header("content-type");
    const parser = parserFor(this.codecs, type);
    const limit = action.maxBodyBytes ?? limits.bodyBytes;
    // A call's body is JSON whatever the route accepts over HTTP, and meets the same schema.
    if (this.#accepted && !context.call && !isOneOf(this.#accepted, type || parser!.type)) {
      return use(refuseUnlessEmpty(context, this.#accepted));
    }
    // Compressed bytes never parse as JSON, so the commonest body is spared the look at one more header.
    if (parser?.reads !== "json") refuseCompressed(context);
    if (this.#binary?.takes(type) && !(parser && "parse" in parser)) return this.#binary.read(context, limit).then(use);
    switch (parser?.reads) {
      case "json":
        // A code unit takes at most three bytes, so most text needs no measuring.
        if (atHand !== undefined && atHand.length * 3 <= limit) return use(this.#parseJson(atHand));
        return readText(context, type, limit, (text) => use(this.#parseJson(text)));
      case "form":
        return readForm(context, limits, action.maxBodyBytes).then(use);
      case "text":
        return readText(context, type, limit, (text) => this.#parseWith(parser, text).then(use));
      case "bytes":
        return readBytes(context, limit).then((bytes) => this.#parseWith(parser, bytes)).then(use);
      case "plain":
        if (this.#takesText) return readText(context, type, limit, (text) => use(this.#text.convert(text)));
    }
    const readable = this.#binary?.isAlone
      ? [...this.#binary.types, JSON_TYPE]
      : action.controller.consumes.filter((type) => type !== "text/plain" || this.#takesText);
    return use(refuseUnlessEmpty(context, readable));
  }

  /** Gives what the action receives, or `Invalid`. */
  decode(parsed: unknown): unknown {
    if (parsed instanceof Fields) return this.#text.readForm(parsed, fieldNames(this.action));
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

/** Throws 415 for a body whose type is not among `accepted`. Clients put any type on a request that has none. */
export function refuseUnlessEmpty(context: Context, accepted: readonly string[]): undefined {
  if (context.request.body === null || context.header("content-length") === "0") return undefined;
  const [type, accept] = [context.header("content-type"), accepted.join(", ")];
  const subject = type ? `of type "${clip(essenceOf(type))}"` : "without a Content-Type";
  const remedy = accept ? `send ${accept}` : "send the params in the query";
  throw new HttpError(415, `Cannot read a body ${subject}: ${remedy}`, { headers: { accept } });
}

function unreadable(format: string, error: unknown): Error {
  // Parsers go on to quote the source, over several lines.
  const [reason] = String(error instanceof Error ? error.message : error).split(/:?\n/, 1);
  return malformedBody(`Cannot read it as ${format}: ${reason}`);
}
