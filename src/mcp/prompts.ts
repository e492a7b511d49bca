import { HttpError } from "../http/errors.ts";
import type { Exchange } from "../pipeline/exchange.ts";
import type { ParamInfo } from "../routing/table.ts";
import { invoke } from "./calls/invoke.ts";
import { failureOf, isSuccess, valueOf } from "./calls/output.ts";
import { fromText, takesText } from "./catalogue/inputs.ts";
import type { Item } from "./catalogue/items.ts";
import { blockFor, checkBlock } from "./content.ts";
import { nearestNames, suggesting } from "./nearest.ts";
import { invalidParams, quoted } from "./protocol/errors.ts";
import { type JsonObject, objectParam, stringParam } from "./protocol/message.ts";
import { membersOf, type Result, resultOf } from "./protocol/result.ts";
import type { Rpc } from "./rpc.ts";

export async function listPrompts(rpc: Rpc): Promise<Result> {
  const definitions = await rpc.site.definitions();
  const prompts = await rpc.visibleAmong(rpc.catalogue.prompts.values());
  return rpc.cacheable(membersOf({ prompts: prompts.map((prompt) => definitions.prompt(prompt, rpc)) }));
}

export async function getPrompt(rpc: Rpc): Promise<Result> {
  const prompt = await findPrompt(rpc, stringParam(rpc.params, "name"));
  const output = await invoke(rpc, prompt, argumentsFor(rpc, prompt));
  if (!isSuccess(output)) throw failureOf(output);
  const description = (await rpc.site.definitions()).textOf(prompt);
  return resultOf({ description, messages: messagesOf(rpc, prompt, valueOf(output)) });
}

export async function findPrompt(rpc: Rpc, name: string): Promise<Item<"prompt">> {
  const { prompts } = rpc.catalogue;
  const prompt = await rpc.ifVisible(prompts.get(name));
  if (prompt) return prompt;
  const nearest = nearestNames(name, await rpc.visibleAmong(prompts.values()));
  throw invalidParams(suggesting(`Unknown prompt ${quoted(name)}`, nearest), { nearest });
}

function argumentsFor({ params, exchange }: Rpc, { inputs }: Item): JsonObject {
  const given = objectParam(params, "arguments");
  const entries = [...inputs.names].filter(([, name]) => Object.hasOwn(given, name)).map(([input, name]) => {
    const value = given[name];
    return [name, typeof value === "string" ? fromForm(input, value, exchange) : value];
  });
  return Object.fromEntries(entries);
}

/** A prompt's arguments are typed into a form by a person, who puts spaces after the commas of a list. */
function fromForm(input: ParamInfo, typed: string, caller: Exchange): unknown {
  const keepsSpaces = input.options.convert || takesText(input.schema);
  const tidy = (text: string) => keepsSpaces ? text : text.trim();
  try {
    // The route reads a list in JSON by itself.
    return isJsonList(typed) ? tidy(typed) : fromText(input, tidy(typed), caller, tidy);
  } catch (error) {
    throw error instanceof HttpError ? invalidParams(error.message) : error;
  }
}

function isJsonList(text: string): boolean {
  try {
    return Array.isArray(JSON.parse(text));
  } catch {
    return false;
  }
}

function messagesOf({ version }: Rpc, { action }: Item, value: unknown): object[] {
  const messages = typeof value === "string" ? [{ role: "user", content: value }] : value;
  if (!Array.isArray(messages) || !messages.every((message) => ["user", "assistant"].includes(message?.role))) {
    throw new TypeError(
      `Cannot use what ${action.controller.className}.${action.name} returned as a prompt: ` +
        `return a string, or a list of { role, content }`,
    );
  }
  return messages.map(({ role, content }) => {
    const block = typeof content === "string" ? { type: "text", text: content } : content;
    checkBlock(block);
    return { role, content: blockFor(version, block) };
  });
}
