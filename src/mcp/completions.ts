import type { JsonSchema } from "../description.ts";
import { isSchema, propertiesOf } from "../schema/mod.ts";
import type { Item } from "./catalogue/items.ts";
import { findPrompt } from "./prompts.ts";
import { invalidParams, quoted } from "./protocol/errors.ts";
import { objectParam, stringParam } from "./protocol/message.ts";
import { type Result, resultOf } from "./protocol/result.ts";
import type { Rpc } from "./rpc.ts";

const MAX_VALUES = 100;

/** Offers the values of an enum param that begin with what has been typed. */
export async function complete(rpc: Rpc): Promise<Result> {
  const argument = objectParam(rpc.params, "argument");
  const name = stringParam(argument, "name");
  const typed = stringParam(argument, "value").toLowerCase();
  const item = await findReferenced(rpc);

  const properties = propertiesOf((await rpc.site.definitions()).inputSchema(item));
  const key = [...item.inputs.names].find(([input, alias]) => alias === name || input.name === name)?.[1];
  const choices = key === undefined ? [] : [...new Set(choicesOf(properties[key]))];
  const values = choices.filter((choice) => choice.toLowerCase().startsWith(typed));
  return resultOf({
    completion: { values: values.slice(0, MAX_VALUES), total: values.length, hasMore: values.length > MAX_VALUES },
  });
}

async function findReferenced(rpc: Rpc): Promise<Item> {
  const ref = objectParam(rpc.params, "ref");
  if (ref.type === "ref/prompt") return await findPrompt(rpc, stringParam(ref, "name"));
  if (ref.type !== "ref/resource") throw invalidParams('Expected "ref.type" to be "ref/prompt" or "ref/resource"');
  const uri = stringParam(ref, "uri");
  const resource = await rpc.ifVisible(rpc.catalogue.resources.find(({ template }) => template.text === uri));
  if (resource) return resource;
  throw invalidParams(`Unknown resource template ${quoted(uri)}`);
}

function choicesOf(schema: JsonSchema): string[] {
  if (Array.isArray(schema.enum)) return schema.enum.filter((value) => value !== null).map(String);
  return [schema.anyOf, schema.items].flat().filter(isSchema).flatMap(choicesOf);
}
