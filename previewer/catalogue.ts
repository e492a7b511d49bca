// All that an MCP server offers, found as a client would find it.
import { request } from "./client.ts";
import type { Config, Data, Item, Schema, Tool, ToolResult } from "./types.ts";

export interface Toolbox {
  readonly name: string;
  readonly description?: string;
  readonly tools: readonly Item[];
  /** What opening it gives a model, all pages joined. */
  readonly seen: string;
}

export interface Catalogue {
  /** What `tools/list` holds, which is all that a real host knows of. */
  readonly listed: readonly Item[];
  /** They are opened at the first call. */
  toolboxes(): Promise<readonly Toolbox[]>;
  find(name: unknown, kind?: Item["kind"]): Promise<Item | undefined>;
}

export async function loadCatalogue(config: Config): Promise<Catalogue> {
  const listed = (await request<{ tools: Tool[] }>(config, "tools/list")).tools.map((tool) => toolItem(tool));
  let opened: Promise<Toolbox[]> | undefined;
  const toolboxes = () => opened ??= openToolboxes(config, listed);
  return {
    listed,
    toolboxes,
    async find(name, kind = "tool") {
      const among = (items: readonly Item[]) => items.find((item) => item.name === name);
      if (kind !== "tool") return among(await (kind === "prompt" ? loadPrompts : loadResources)(config));
      return among(listed) ?? among((await toolboxes()).flatMap(({ tools }) => tools));
    },
  };
}

function toolItem(tool: Tool, seen = JSON.stringify(tool)): Item {
  return { ...tool, kind: "tool", seen };
}

async function openToolboxes(config: Config, listed: readonly Tool[]): Promise<Toolbox[]> {
  const opener = listed.find(({ name, inputSchema }) =>
    name.endsWith("open_toolbox") && inputSchema.properties?.cursor
  );
  if (!opener) return [];
  const call = (name: string, input: Data) => request<ToolResult>(config, "tools/call", { name, arguments: input });
  const index = await call(opener.name.replace(/open_toolbox$/, "list_toolboxes"), {});
  // With scripts a model gets TypeScript, and the forms need JSON Schema.
  const hasSignatures = opener.inputSchema.properties!.schemas !== undefined;

  const open = async (heading: { name: string }): Promise<Toolbox> => {
    const [tools, texts]: [Tool[], string[]] = [[], []];
    let cursor: unknown;
    do {
      const page = await call(opener.name, { name: heading.name, cursor, ...hasSignatures && { schemas: true } });
      tools.push(...page.structuredContent?.tools as Tool[] ?? []);
      if (!hasSignatures) texts.push(textOf(page));
      cursor = page.structuredContent?.nextCursor;
    } while (cursor !== undefined);
    while (hasSignatures && (texts.length === 0 || cursor)) {
      texts.push(textOf(await call(opener.name, { name: heading.name, cursor })));
      cursor = /"cursor" set to "([\w-]+)"\.$/.exec(texts.at(-1)!)?.[1];
    }
    const seen = texts.join("\n");
    const signatures = hasSignatures ? seen.split(/\n(?=\/[*/])/) : [];
    const signatureOf = ({ name }: Tool) => signatures.find((text) => /\n"?([\w-]+)/.exec(text)?.[1] === name);
    return { ...heading, seen, tools: tools.map((tool) => toolItem(tool, signatureOf(tool))) };
  };
  return Promise.all((index.structuredContent?.toolboxes as { name: string }[] ?? []).map(open));
}

function textOf({ content }: ToolResult): string {
  return content?.[0]?.text ?? "";
}

interface Argument {
  readonly name: string;
  readonly description?: string;
  readonly required?: boolean;
}

export async function loadPrompts(config: Config): Promise<Item[]> {
  const { prompts } = await request<{ prompts: (Tool & { arguments: Argument[] })[] }>(config, "prompts/list");
  return prompts.map((prompt) => readingItem("prompt", prompt, prompt.arguments));
}

export async function loadResources(config: Config): Promise<Item[]> {
  type Entry = Tool & { uri?: string; uriTemplate?: string };
  const [{ resources }, { resourceTemplates }] = await Promise.all([
    request<{ resources: Entry[] }>(config, "resources/list"),
    request<{ resourceTemplates: Entry[] }>(config, "resources/templates/list"),
  ]);
  return [...resources, ...resourceTemplates].filter(({ uri }) => !uri?.startsWith("ui://")).map((entry) => {
    const uri = entry.uri ?? entry.uriTemplate!;
    const variables = [...uri.matchAll(EXPRESSION)].flatMap(([, operator, names]) =>
      names.split(",").map((name) => ({ name: name.trim(), required: operator === "" || operator === "+" }))
    );
    return { ...readingItem("resource", entry, variables), uri };
  });
}

function readingItem(kind: Item["kind"], entry: Tool, inputs: readonly Argument[]): Item {
  const inputSchema: Schema = {
    properties: Object.fromEntries(inputs.map(({ name, description }) => [name, { type: "string", description }])),
    required: inputs.filter(({ required }) => required).map(({ name }) => name),
  };
  return { ...entry, kind, inputSchema, annotations: { readOnlyHint: true }, seen: JSON.stringify(entry) };
}

const EXPRESSION = /\{([+/?]?)([^{}]+)\}/g;

/** A template's URI for these values. */
export function expand(template: string, values: Data): string {
  return template.replace(EXPRESSION, (_, operator: string, list: string) => {
    const names = list.split(",").map((name) => name.trim()).filter((name) => values[name] !== undefined);
    const encoded = (name: string) => encodeURIComponent(String(values[name]));
    if (names.length === 0) return "";
    if (operator === "?") return `?${names.map((name) => `${name}=${encoded(name)}`).join("&")}`;
    return operator === "+" ? encodeURI(String(values[names[0]])) : operator + encoded(names[0]);
  });
}

/** True for the server's own tools that take a script. */
export function takesScript({ name, inputSchema }: Tool): boolean {
  return /run_(read_only_)?script$/.test(name) && inputSchema.properties?.code !== undefined;
}

export function cardUri(tool: Tool): string | undefined {
  return tool._meta?.ui?.resourceUri;
}

/** A card's path under `uiBase`. */
export function cardName(uri: string): string {
  return decodeURIComponent(uri.replace(/^ui:\/\/|\?.*/g, ""));
}

export function isVisibleTo(caller: "model" | "app", tool: Tool): boolean {
  return tool._meta?.ui?.visibility?.includes(caller) ?? true;
}

export function writes(tool: Tool): boolean {
  return tool.annotations?.readOnlyHint !== true;
}
