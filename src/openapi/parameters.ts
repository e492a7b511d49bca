import { inputDoc, type ParamInfo } from "../core/mod.ts";
import { ANNOTATIONS, isSchema, type JsonSchema, type NamedTypes, omit, pick } from "../schema/mod.ts";
import type { Parameter } from "./model.ts";
import type { Placement } from "./placements.ts";
import type { Sources } from "./sources.ts";

/** The path, query and header params of one form of a route. */
export function parametersOf(inputs: readonly ParamInfo[], { pathNames }: Placement, sources: Sources): Parameter[] {
  return inputs.flatMap((input): Parameter[] => {
    if (input.in === "form") return [];
    if (input.in !== "path") return [parameter(input, input.name, input.in, sources)];
    const name = pathNames.get(input.name);
    if (name !== undefined) return [parameter(input, name, "path", sources)];
    // This form lacks the segment, so a value that must be given has to come in the query.
    return input.required ? [parameter(input, input.name, "query", sources)] : [];
  });
}

function parameter(input: ParamInfo, name: string, place: Parameter["in"], sources: Sources): Parameter {
  const { types, action } = sources;
  const { schema, note } = textSchema(input, sources.input(input.schema), types);
  const resolved = types.resolve(schema);
  const isGlob = place === "path" && action.segments.some((part) => part.kind === "glob" && part.name === input.name);
  const doc = inputDoc(sources.description, action, input);
  const description = [
    // A description that the schema was not given is a note, such as a date's bounds.
    schema.description && !input.schema.description && doc,
    schema.description ?? doc ?? resolved.description,
    note,
    isGlob && "The rest of the path, which may hold slashes.",
  ].filter(Boolean).join("\n\n");
  const examples = examplesOf(resolved).map((example) => typed(example, schema, types));
  const bare = omit(schema, ["description", "examples", "example", "deprecated"]);
  const isJson = membersOf(schema, types).every(({ type }) => type === "object");
  return {
    name,
    in: place,
    description: description || undefined,
    required: place === "path" || input.required || undefined,
    deprecated: schema.deprecated ? true : undefined,
    ...isJson ? { content: { "application/json": { schema: bare } } } : { schema: bare },
    // A query repeats the name, since `URLSearchParams` would escape the commas between items.
    explode: membersOf(schema, types).some(({ type }) => type === "array") ? place === "query" : undefined,
    ...!isJson && examples.length === 1 && { example: examples[0] },
    ...!isJson && examples.length > 1 &&
      { examples: Object.fromEntries(examples.map((value, index) => [`example${index + 1}`, { value }])) },
  };
}

/** Where a param's options change how it is written, its schema is that of the text. */
function textSchema(
  { options }: ParamInfo,
  schema: JsonSchema,
  types: NamedTypes,
): { schema: JsonSchema; note?: string } {
  const { convert, radix = 10, trueValue } = options;
  const resolved = types.resolve(schema);
  const text = (write: (value: unknown) => unknown, keywords: JsonSchema = {}): JsonSchema => {
    const one = { type: "string", ...keywords };
    return {
      ...pick(resolved, ["description", "deprecated"]),
      ...resolved.type === "array" && !convert ? { type: "array", items: one } : one,
      examples: examplesOf(resolved).map(write).filter((example) => example !== undefined),
      default: write(resolved.default),
    };
  };
  const textOnly = (value: unknown): unknown => typeof value === "string" ? value : undefined;

  if (convert) return { schema: omit(text(textOnly), ["default"]) };
  if (trueValue !== undefined) {
    const schema = text((value) => value === true ? trueValue : textOnly(value));
    return { schema, note: `\`${trueValue}\` is true, and any other text is false.` };
  }
  if (radix === 10) return withJsonItems(schema, types) ?? { schema };
  const digits = (value: unknown): unknown => typeof value === "number" ? value.toString(radix) : textOnly(value);
  return { schema: text(digits), note: `An integer in base ${radix}.` };
}

/** OpenAPI has no style for a list of objects or of lists, whose items the app reads as JSON. */
function withJsonItems(schema: JsonSchema, types: NamedTypes): { schema: JsonSchema; note: string } | undefined {
  const [list, ...others] = membersOf(schema, types);
  if (others.length > 0 || list?.type !== "array" || !isSchema(list.items)) return undefined;
  const items = membersOf(list.items, types);
  if (items.length === 0 || !items.every(({ type }) => type === "object" || type === "array")) return undefined;
  const declared = { ...list, ...pick(schema, ANNOTATIONS) };
  const write = (value: unknown): unknown => Array.isArray(value) ? value.map((item) => JSON.stringify(item)) : value;
  return {
    schema: {
      ...declared,
      items: { type: "string", contentMediaType: "application/json", contentSchema: list.items },
      examples: examplesOf(declared).map(write),
      default: write(declared.default),
    },
    note: "Each item is JSON.",
  };
}

function examplesOf({ examples, example }: JsonSchema): unknown[] {
  return Array.isArray(examples) ? examples : example === undefined ? [] : [example];
}

/** The alternatives that a schema allows, apart from `null`. */
export function membersOf(schema: JsonSchema, types: NamedTypes): JsonSchema[] {
  const resolved = types.resolve(schema);
  const members = resolved.anyOf ?? resolved.oneOf;
  if (resolved.type === undefined && Array.isArray(members)) {
    return members.filter(isSchema).flatMap((member) => membersOf(member, types));
  }
  return resolved.type === "null" ? [] : [resolved];
}

/** Gives an example that is written as it would be in a URL the type that its schema asks for. */
function typed(example: unknown, schema: JsonSchema, types: NamedTypes): unknown {
  const members = membersOf(schema, types);
  if (members.length !== 1) return example;
  const [{ type, items }] = members;
  if (type === "array") {
    const list = typeof example === "string" ? example.split(",") : [example].flat();
    return list.map((item) => typed(item, isSchema(items) ? items : {}, types));
  }
  if (type === "string" && typeof example === "number") return String(example);
  if (typeof example !== "string") return example;
  if (type === "boolean" && /^(true|false)$/.test(example)) return example === "true";
  return (type === "integer" || type === "number") && /^-?\d+(\.\d+)?$/.test(example) ? Number(example) : example;
}
