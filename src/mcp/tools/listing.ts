import { Buffer } from "node:buffer";
import type { McpRequest } from "../calls/request.ts";
import type { Catalogue, Tool, Toolbox } from "../catalogue/catalogue.ts";
import type { Definitions } from "../catalogue/definitions.ts";
import { oneLine } from "../catalogue/typescript.ts";
import type { McpSettings } from "../config/options.ts";
import type { Result } from "../protocol/json-rpc.ts";
import { dataResult, textBlock } from "./result.ts";

interface Heading {
  readonly name: string;
  readonly title: string | undefined;
  readonly description: string | undefined;
}

/** Some tools of one toolbox, or the matches of a search. */
export interface Page extends Partial<Heading> {
  /** JSON entries, or TypeScript. */
  readonly tools: readonly unknown[];
  readonly prompts?: readonly string[];
  readonly nextCursor?: string;
  readonly note?: string;
}

type Pages = Page | { readonly toolboxes: readonly Page[]; readonly note: string | undefined };

const TOOLS_PER_PAGE = 50;
// Room for the cursor, and the note that goes with it.
const PAGING_BYTES = 300;

/** The tools that one result shows, within `maxResultBytes`. With scripts they are TypeScript, and otherwise JSON. */
export class Listing {
  readonly isTypeScript: boolean;
  readonly #prefix: string;
  readonly #definitions: Definitions;
  readonly #declared = new Set<string>();
  #room: number;
  #isEmpty = true;

  constructor({ prefix }: Catalogue, settings: McpSettings, definitions: Definitions, wantsSchemas: unknown) {
    this.isTypeScript = settings.scripts !== undefined && wantsSchemas !== true && wantsSchemas !== "true";
    this.#prefix = prefix;
    this.#definitions = definitions;
    this.#room = settings.maxResultBytes - '{"tools":[]}'.length;
  }

  get isOverfull(): boolean {
    return this.#room < 0;
  }

  /** Takes the room for something else that the result holds. */
  reserve(value: unknown, more = 0): void {
    this.#room -= sizeOf(value) + more;
  }

  /** A toolbox, from one tool on. */
  pageOf(toolbox: Toolbox, start: number): Page {
    const heading = headingOf(toolbox, this.#definitions);
    const prompts = toolbox.prompts.map(({ name }) => name);
    this.reserve([heading, prompts], PAGING_BYTES);
    const tools = this.entriesOf(toolbox.tools.slice(start, start + TOOLS_PER_PAGE));
    const end = start + tools.length;
    const page = { ...heading, tools, prompts };
    if (end === toolbox.tools.length) return page;
    const nextCursor = toolbox.tools[end].name;
    const cursor = this.isTypeScript ? nextCursor : "nextCursor";
    const note = `${
      toolbox.tools.length - end
    } more tools: call ${this.#prefix}open_toolbox again with "cursor" set to "${cursor}".`;
    return { ...page, nextCursor, note };
  }

  /** The entries of the first tools that fit. A result has at least one, as half a schema would be of no use. */
  entriesOf(tools: readonly Tool[]): unknown[] {
    const entries: unknown[] = [];
    for (const tool of tools) {
      const signature = this.isTypeScript ? this.#definitions.signature(tool) : undefined;
      const types = signature?.types.filter((type) => !this.#declared.has(type)) ?? [];
      const entry = signature
        ? [signature.text, ...types].join("\n")
        : this.#definitions.toolboxEntry(tool, this.#prefix);
      const size = sizeOf(entry) + 1;
      if (size > this.#room && !this.#isEmpty) break;
      this.#room -= size;
      this.#isEmpty = false;
      for (const type of types) this.#declared.add(type);
      entries.push(entry);
    }
    return entries;
  }

  /** TypeScript has no `structuredContent`, since some clients would show that to the model in its place. */
  result(request: McpRequest, pages: Pages): Result {
    return this.isTypeScript ? { content: [textBlock(this.textOf(pages))] } : dataResult(request, pages);
  }

  textOf(pages: Pages): string {
    const comment = (text: string | false | undefined) => text ? [`// ${oneLine(text)}`] : [];
    if ("toolboxes" in pages) {
      return [...pages.toolboxes.map((page) => this.textOf(page)), ...comment(pages.note)].join("\n\n");
    }
    const { name, title, description = title, tools, prompts = [], note } = pages;
    return [
      ...comment(name && `Toolbox ${name}${description ? `: ${description}` : ""}`),
      ...tools,
      ...comment(prompts.length > 0 && `Prompts: ${prompts.join(", ")}`),
      ...comment(note),
    ].join("\n");
  }
}

export function headingOf({ name, title, controller }: Toolbox, definitions: Definitions): Heading {
  return { name, title, description: definitions.classText(controller) };
}

function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
