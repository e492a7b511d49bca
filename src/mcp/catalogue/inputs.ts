import { type ActionInfo, CALL_ACCEPT, type Context, type ParamInfo, Text } from "../../core/mod.ts";
import { decodeSegment, JSON_TYPE, parseIfJson, splitList } from "../../http/mod.ts";
import {
  type FindUnknown,
  type JsonSchema,
  pick,
  planUnknown,
  planWithoutNulls,
  portableSchema,
  schemaOf,
  type TSchema,
  type UnknownField,
} from "../../schema/mod.ts";
import type { JsonObject } from "../protocol/json-rpc.ts";
import { isPortableName, portableName } from "./names.ts";

// Routes trust these because a proxy or a browser wrote them, so they come from the caller's request.
const CONNECTION_HEADER = /^(host|origin|forwarded|x-forwarded-.*|x-real-ip|content-length)$/;
const CALL_HEADERS = new Map([["accept", CALL_ACCEPT], ["content-type", JSON_TYPE]]);
const KINDS_SENT_AS_TEXT = ["string", "date", "bigint", "bytes", "any"];

/** Says where each input of an action comes from in an MCP call: an argument, the endpoint's URL or a header. */
export class Inputs {
  /** The name of each input that is an argument. */
  readonly names: Map<ParamInfo, string> = new Map();
  /** Those names, and `body` if the action has one. */
  readonly keys: ReadonlySet<string>;
  readonly #action: ActionInfo;
  #withoutNulls: Map<TSchema, (value: unknown) => unknown> | undefined;
  #structured: { name: string; find: FindUnknown }[] | undefined;

  /** `bound` names the path params that the endpoint's URL supplies. */
  constructor(action: ActionInfo, readonly bound: readonly string[], forwardHeaders: readonly string[]) {
    this.#action = action;
    const isArgument = ({ name, in: place }: ParamInfo) => {
      if (place !== "header") return place !== "path" || !bound.includes(name);
      const header = name.toLowerCase();
      return !forwardHeaders.includes(header) && !CONNECTION_HEADER.test(header) && !CALL_HEADERS.has(header);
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

  valueOf(input: ParamInfo, args: JsonObject, caller: Context): unknown {
    const name = this.names.get(input);
    if (name !== undefined) {
      const value = Object.hasOwn(args, name) ? args[name] : undefined;
      return input.options.convert ? value : this.#dropNulls(input.schema, value);
    }
    if (input.in === "header") {
      const header = input.name.toLowerCase();
      return CALL_HEADERS.get(header) ?? caller.header(header) ?? undefined;
    }
    const text = caller.capture(input.name);
    return text === undefined ? undefined : fromText(input, text, (item) => decodeSegment(input.name, item));
  }

  /** Adds to `found` the fields inside the arguments that no schema declares. */
  findUnknown(args: JsonObject, jsonDepth: number, found: UnknownField[]): void {
    const { body } = this.#action;
    this.#structured ??= [...this.names].filter(([input]) => !input.options.convert)
      .map(([{ schema }, name]) => ({ name, schema })).concat(body ? { name: "body", schema: body } : [])
      .flatMap(({ name, schema }) => {
        const find = planUnknown(schemaOf(schema).validator, takesText(schema) ? undefined : jsonDepth);
        return find ? { name, find } : [];
      });
    for (const { name, find } of this.#structured) if (Object.hasOwn(args, name)) find(args[name], name, found);
  }

  /** Models often send a body as JSON in a string, and `null` for one that they mean to leave out. */
  bodyOf(args: JsonObject, jsonDepth: number): unknown {
    const schema = this.#action.body;
    if (!schema) return undefined;
    const { body } = args;
    if (body === null) {
      return schemaOf(schema).kinds.some((kind) => kind === "null" || kind === "any") ? null : undefined;
    }
    const isParsed = typeof body !== "string" || takesText(schema);
    return this.#dropNulls(schema, isParsed ? body : parseIfJson(body, jsonDepth, true));
  }

  /** Models send `null` for an optional field too. */
  #dropNulls(schema: TSchema, value: unknown): unknown {
    if (typeof value !== "object" || value === null) return value;
    const plans = this.#withoutNulls ??= new Map();
    if (!plans.has(schema)) plans.set(schema, planWithoutNulls(schemaOf(schema).validator));
    return plans.get(schema)(value);
  }
}

/** Text from a URI or a prompt's form. A list is split before it is decoded, so that `%2C` stays inside its item. */
export function fromText(input: ParamInfo, text: string, decode: (text: string) => string): Text {
  const isList = !input.options.convert && schemaOf(input.schema).kinds.includes("array");
  return new Text(isList ? splitList(input.name, text).map(decode) : decode(text));
}

export function takesText(schema: TSchema): boolean {
  return schemaOf(schema).kinds.some((kind) => KINDS_SENT_AS_TEXT.includes(kind));
}

export function paramSchema({ schema, options }: ParamInfo, definitions: Record<string, JsonSchema>): JsonSchema {
  // The schema of a param with `convert` is about what comes out of that function, and text goes in.
  if (options.convert) {
    return { type: "string", ...pick(schemaOf(schema).jsonSchema(), ["description", "x-mcp-header"]) };
  }
  return portableSchema(schema, definitions);
}
