import { JSON_TYPE } from "../../http/codecs.ts";
import { splitList } from "../../http/fields.ts";
import { parseIfJson } from "../../http/json.ts";
import { decodeSegment } from "../../params/param-reader.ts";
import type { Exchange } from "../../pipeline/exchange.ts";
import { INNER_ACCEPT } from "../../pipeline/inner-request.ts";
import type { ActionInfo, ParamInfo } from "../../routing/table.ts";
import { schemaOf, TextReader, type TSchema } from "../../schema/mod.ts";
import { isObject, type JsonObject } from "../protocol/json-rpc.ts";
import { isPortableName, portableName } from "./names.ts";

// Routes trust these because a proxy or a browser wrote them, so they come from the caller's request.
const CONNECTION_HEADER = /^(host|origin|forwarded|x-forwarded-.*|x-real-ip|content-length)$/;
const INNER_HEADERS = new Map([["accept", INNER_ACCEPT], ["content-type", JSON_TYPE]]);
const KINDS_SENT_AS_TEXT = ["string", "date", "bigint", "bytes", "any"];

/** Says where each input of an action comes from in an MCP call: an argument, the endpoint's URL or a header. */
export class Inputs {
  /** The name of each input that is an argument. */
  readonly names: Map<ParamInfo, string> = new Map();
  /** Those names, and `body` if the action has one. */
  readonly keys: ReadonlySet<string>;
  readonly #action: ActionInfo;

  /** `bound` names the path params that the endpoint's URL supplies. */
  constructor(action: ActionInfo, readonly bound: readonly string[], forwardHeaders: readonly string[]) {
    this.#action = action;
    const isArgument = ({ name, in: place }: ParamInfo) => {
      if (place !== "header") return place !== "path" || !bound.includes(name);
      const header = name.toLowerCase();
      return !forwardHeaders.includes(header) && !CONNECTION_HEADER.test(header) && !INNER_HEADERS.has(header);
    };
    const inputs = action.inputs.filter(isArgument);
    const taken = this.keys = new Set(action.body ? ["body"] : []);
    for (const input of inputs) {
      // Errors, links and OpenAPI use an input's own name, so an alias must not be the name of another input.
      const isFree = (name: string) =>
        isPortableName(name) && !taken.has(name) && (name === input.name || inputs.every((it) => it.name !== name));
      let name = [input.name, input.key, portableName(input.name)].find(isFree);
      for (let count = 2; name === undefined; count++) name = [portableName(`${input.name}_${count}`)].find(isFree);
      taken.add(name);
      this.names.set(input, name);
    }
  }

  valueOf(input: ParamInfo, args: JsonObject, caller: Exchange): unknown {
    const name = this.names.get(input);
    if (name !== undefined) {
      const value = Object.hasOwn(args, name) ? args[name] : undefined;
      // A message's long integers are read as big ones, which a value of no set type would not be over HTTP.
      return hasBigInt(value) && !schemaOf(input.schema).adapter.has("bigint") ? withNumbers(value) : value;
    }
    if (input.in === "header") {
      const header = input.name.toLowerCase();
      return INNER_HEADERS.get(header) ?? caller.header(header) ?? undefined;
    }
    const text = caller.capture(input.name);
    return text === undefined ? undefined : fromText(input, text, caller, (item) => decodeSegment(input.name, item));
  }

  /** Models often send a body as JSON in a string, and `null` for one that they mean to leave out. */
  bodyOf(args: JsonObject, jsonDepth: number): unknown {
    const schema = this.#action.body;
    if (!schema) return undefined;
    const { body } = args;
    if (body === null) {
      return schemaOf(schema).kinds.some((kind) => kind === "null" || kind === "any") ? null : undefined;
    }
    return typeof body !== "string" || takesText(schema) ? body : parseIfJson(body, jsonDepth, true);
  }
}

/** The value of text from a URI or a prompt's form, as a query would give it. Plain values are left to the route. */
export function fromText(input: ParamInfo, text: string, caller: Exchange, decode: (text: string) => string): unknown {
  const { options } = input;
  const schema = schemaOf(input.schema);
  const { kinds } = schema;
  if (options.convert || text === "" || (kinds.length === 1 && kinds[0] !== "array")) return decode(text);
  const { convert, convertList } = new TextReader(schema, caller.settings.limits.jsonDepth, options);
  return convertList ? convertList(splitList(input.name, text).map(decode)) : convert(decode(text));
}

function hasBigInt(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasBigInt);
  return isObject(value) ? Object.keys(value).some((key) => hasBigInt(value[key])) : typeof value === "bigint";
}

function withNumbers(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withNumbers);
  if (isObject(value)) return Object.fromEntries(Object.keys(value).map((key) => [key, withNumbers(value[key])]));
  return typeof value === "bigint" ? Number(value) : value;
}

export function takesText(schema: TSchema): boolean {
  return schemaOf(schema).kinds.some((kind) => KINDS_SENT_AS_TEXT.includes(kind));
}
