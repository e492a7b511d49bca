// Turns a tool's input schema into form fields, and the text in those fields or in a link into arguments.
import { isData, parseJson } from "./elements.ts";
import { isSetting } from "./link.ts";
import type { Data, Schema } from "./types.ts";

export type Kind = "group" | "choice" | "integer" | "number" | "date" | "date-time" | "text" | "list" | "json";

export interface Field {
  /** The path with dots, such as `body.title`. */
  readonly name: string;
  /** The last part of the path. */
  readonly key: string;
  readonly kind: Kind;
  readonly schema: Schema;
  readonly required: boolean;
  readonly nullable: boolean;
  readonly children: readonly Field[];
  readonly isCode?: boolean;
}

/** The text of each field, by name. */
export type Texts = Map<string, string>;

export interface Reading {
  readonly input: Data;
  /** What is wrong, by the field's name. */
  readonly invalid: Map<string, string>;
  readonly missing: string[];
}

export function fieldsOf(parent: Schema, prefix = ""): Field[] {
  return Object.entries(parent.properties ?? {}).map(([key, declared]) => {
    const members = (declared.anyOf ?? [declared]).filter(({ type }) => type !== "null");
    const schema = members.length === 1 ? { ...members[0], ...declared } : declared;
    const kind = kindOf(schema);
    return {
      name: prefix + key,
      key,
      kind,
      schema,
      required: parent.required?.includes(key) ?? false,
      nullable: (declared.anyOf ?? [declared]).some(({ type }) => [type].flat().includes("null")),
      children: kind === "group" ? fieldsOf(schema, `${prefix}${key}.`) : [],
    };
  });
}

function kindOf(schema: Schema): Kind {
  const types = [schema.type].flat().filter((type) => type !== "null");
  const type = types.length === 1 ? types[0] : undefined;
  if (schema.enum || type === "boolean") return "choice";
  if (type === "integer" || type === "number") return type;
  if (type === "string") return schema.format === "date" || schema.format === "date-time" ? schema.format : "text";
  if (type === "array") return ["group", "list", "json"].includes(kindOf(schema.items ?? {})) ? "json" : "list";
  return type === "object" && Object.keys(schema.properties ?? {}).length > 0 ? "group" : "json";
}

export function flatten(fields: readonly Field[]): Field[] {
  return fields.flatMap((field) => [field, ...flatten(field.children)]);
}

/** The text of the first example of each required field that has one, by the field's name. */
export function examplesOf(fields: readonly Field[]): [string, string][] {
  return fields.filter(({ required }) => required).flatMap(({ name, kind, schema: { examples }, children }) =>
    kind === "group" ? examplesOf(children) : examples?.length ? [[name, asText(examples[0])] as [string, string]] : []
  );
}

export function choicesOf(schema: Schema): readonly unknown[] {
  return schema.enum ?? [true, false];
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** A field's name in the query. It gets the prefix `arg.` if one of the page's settings has that name. */
export function queryName(name: string): string {
  return isSetting(name) || name.startsWith("arg.") ? `arg.${name}` : name;
}

export function textsFromQuery(fields: readonly Field[], query: URLSearchParams): Texts {
  const texts: Texts = new Map();
  const fill = (field: Field, value: unknown): void => {
    if (field.kind !== "group" || !isData(value)) texts.set(field.name, asText(value));
    else for (const child of field.children) if (Object.hasOwn(value, child.key)) fill(child, value[child.key]);
  };
  for (const field of flatten(fields)) {
    const given = query.getAll(queryName(field.name));
    if (given.length === 0) continue;
    if (field.kind === "list") texts.set(field.name, given.join(","));
    else fill(field, field.kind === "group" ? parseJson(given[0]) ?? given[0] : given[0]);
  }
  return texts;
}

/** The value that a text stands for. Bounds and formats are left to the server, which knows them all. */
function parseValue(schema: Schema, text: string): unknown {
  const kind = kindOf(schema);
  const expected = (what: string) => new Error(`Expected ${what}, not ${JSON.stringify(text)}`);
  if (kind === "text" || kind === "date" || kind === "date-time") return text;
  if (kind === "group") throw expected("a JSON object");
  if (kind === "choice") {
    const choices = choicesOf(schema);
    const index = choices.map(asText).indexOf(choiceText(schema, text));
    if (index < 0) throw expected(`one of ${choices.map(asText).join(", ")}`);
    return choices[index];
  }
  if (kind === "integer" || kind === "number") {
    const number = /^\s*-?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i.test(text) ? Number(text) : NaN;
    if (kind === "integer" ? Number.isSafeInteger(number) : Number.isFinite(number)) return number;
    throw expected(kind === "integer" ? "a whole number" : "a number");
  }
  const json = parseJson(text);
  if (kind === "list") {
    return Array.isArray(json) ? json : text.split(",").map((item) => parseValue(schema.items ?? {}, item.trim()));
  }
  if (json !== undefined) return json;
  // A union may take plain text, which should need no quotes.
  if (schema.type !== "array" && schema.type !== "object" && !/^\s*[[{]/.test(text)) return text;
  throw new Error("Expected valid JSON");
}

/** The choice that a text names in any letter case, else the text. */
export function choiceText(schema: Schema, text: string): string {
  const names = choicesOf(schema).map(asText);
  return names.includes(text) ? text : names.find((name) => name.toLowerCase() === text.toLowerCase()) ?? text;
}

/** Reads the arguments. An empty field is left out, and so is an optional group with nothing in it. */
export function readFields(fields: readonly Field[], texts: Texts): Reading {
  const invalid = new Map<string, string>();
  const missing: string[] = [];
  const read = (field: Field): unknown => {
    const text = texts.get(field.name);
    if (text === "null" && field.nullable) return null;
    try {
      if (text) return parseValue(field.schema, text);
    } catch (error) {
      return void invalid.set(field.name, (error as Error).message);
    }
    if (flatten(field.children).some(({ name }) => texts.get(name))) return readAll(field.children);
    if (!field.required) return undefined;
    if (field.nullable) return null;
    if (field.kind === "group") return readAll(field.children);
    return field.schema.default === undefined ? void missing.push(field.name) : field.schema.default;
  };
  const readAll = (members: readonly Field[]): Data =>
    Object.fromEntries(members.map((field) => [field.key, read(field)]).filter(([, value]) => value !== undefined));
  return { input: readAll(fields), invalid, missing };
}
