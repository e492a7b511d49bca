import type { ParamInfo } from "../../core/mod.ts";
import { HttpError, parseIfJson } from "../../http/mod.ts";
import { failureOf, isSuccess, valueOf } from "../calls/output.ts";
import type { McpRequest } from "../calls/request.ts";
import { callRoute } from "../calls/route-call.ts";
import type { Item } from "../catalogue/catalogue.ts";
import { takesText } from "../catalogue/inputs.ts";
import { blockFor, checkBlock } from "../protocol/content.ts";
import { invalidParams, type JsonObject, objectParam, quoted, type Result, stringParam } from "../protocol/json-rpc.ts";
import { nearestNames, suggesting } from "../tools/nearest.ts";
import { note, UNKNOWN_NAME } from "../tools/observe.ts";
import { refusalOf, unknownIn } from "../tools/unknown.ts";

export async function listPrompts(request: McpRequest): Promise<Result> {
  const definitions = await request.mount.definitions();
  const prompts = await request.visibleAmong(request.catalogue.prompts.values());
  return request.cacheable({ prompts: prompts.map((prompt) => definitions.prompt(prompt, request)) });
}

export async function getPrompt(request: McpRequest): Promise<Result> {
  const prompt = await findPrompt(request, stringParam(request.params, "name"));
  const given = objectParam(request.params, "arguments");
  const unknown = request.isStrict && unknownIn(request, prompt, given);
  if (unknown) throw invalidParams(refusalOf(unknown));
  const output = await callRoute(request, prompt, argumentsFor(request, prompt, given));
  if (!isSuccess(output)) throw failureOf(output);
  const description = (await request.mount.definitions()).textOf(prompt);
  return { description, messages: messagesOf(request, prompt, valueOf(output)) };
}

export async function findPrompt(request: McpRequest, name: string): Promise<Item<"prompt">> {
  const { prompts } = request.catalogue;
  const prompt = await request.ifVisible(prompts.get(name));
  if (prompt) return prompt;
  note(request, UNKNOWN_NAME);
  const nearest = nearestNames(name, await request.visibleAmong(prompts.values()));
  throw invalidParams(suggesting(`Unknown prompt ${quoted(name)}`, nearest), { nearest });
}

function argumentsFor(request: McpRequest, { inputs }: Item, given: JsonObject): JsonObject {
  const entries = [...inputs.names].filter(([, name]) => Object.hasOwn(given, name))
    .map((
      [input, name],
    ) => [name, typeof given[name] === "string" ? fromForm(request, input, given[name]) : given[name]]);
  return Object.fromEntries(entries);
}

/** A prompt's arguments are typed into a form by a person, who puts spaces after the commas of a list. */
function fromForm(request: McpRequest, input: ParamInfo, typed: string): unknown {
  const keepsSpaces = input.options.convert || takesText(input.schema);
  const tidy = (text: string) => keepsSpaces ? text : text.trim();
  // The route reads a list in JSON by itself.
  if (Array.isArray(parseIfJson(typed, Infinity, false))) return tidy(typed);
  try {
    return request.fromText(input, tidy(typed), tidy);
  } catch (error) {
    throw error instanceof HttpError ? invalidParams(error.message) : error;
  }
}

function messagesOf({ version }: McpRequest, { action }: Item, value: unknown): object[] {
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
