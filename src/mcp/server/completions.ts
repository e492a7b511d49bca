import { isSchema, type JsonSchema, propertiesOf } from "../../schema/mod.ts";
import type { McpRequest } from "../calls/request.ts";
import type { Item } from "../catalogue/catalogue.ts";
import { invalidParams, objectParam, quoted, type Result, stringParam } from "../protocol/json-rpc.ts";
import { findPrompt } from "./prompts.ts";

const MAX_VALUES = 100;

/** Offers the values of an enum param that begin with what has been typed. */
export async function complete(request: McpRequest): Promise<Result> {
  const argument = objectParam(request.params, "argument");
  const name = stringParam(argument, "name");
  const typed = stringParam(argument, "value").toLowerCase();
  const item = await findReferenced(request);

  const properties = propertiesOf((await request.mount.definitions()).inputSchema(item));
  const key = [...item.inputs.names].find(([input, alias]) => alias === name || input.name === name)?.[1];
  const choices = key === undefined ? [] : [...new Set(choicesOf(properties[key]))];
  const values = choices.filter((choice) => choice.toLowerCase().startsWith(typed));
  const total = values.length;
  return { completion: { values: values.slice(0, MAX_VALUES), total, hasMore: total > MAX_VALUES } };
}

async function findReferenced(request: McpRequest): Promise<Item> {
  const ref = objectParam(request.params, "ref");
  if (ref.type === "ref/prompt") return await findPrompt(request, stringParam(ref, "name"));
  if (ref.type !== "ref/resource") throw invalidParams('Expected "ref.type" to be "ref/prompt" or "ref/resource"');
  const uri = stringParam(ref, "uri");
  const resource = await request.ifVisible(request.catalogue.resources.find(({ template }) => template.text === uri));
  if (resource) return resource;
  throw invalidParams(`Unknown resource template ${quoted(uri)}`);
}

function choicesOf(schema: JsonSchema): string[] {
  if (Array.isArray(schema.enum)) return schema.enum.filter((value) => value !== null).map(String);
  return [schema.anyOf, schema.items].flat().filter(isSchema).flatMap(choicesOf);
}
