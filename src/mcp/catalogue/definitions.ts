import type MiniSearch from "minisearch";
import { type ControllerInfo, describedMethod, type Description } from "../../core/mod.ts";
import { type JsonSchema, propertiesOf, requiredOf, Validator } from "../../schema/mod.ts";
import type { CardFolder } from "../config/cards.ts";
import type { IconSpec } from "../config/decorators.ts";
import { OLDEST_VERSION } from "../protocol/versions.ts";
import type { Item, Resource, Tool } from "./catalogue.ts";
import { inputSchemaOf, outputSchemaOf } from "./schemas.ts";
import { type Signature, Signatures } from "./signatures.ts";

const CALL_DIRECTLY = "Call this tool directly to show its card to the user. The proxy gives only its data.";

/** The client that a definition is for. */
export interface Audience {
  readonly version: string;
  /** The host by which it reaches the server. */
  readonly host: string;
}

/** The entries that clients get for tools, prompts and resources, from one description. Schemas are made lazily. */
export class Definitions {
  readonly inputSchema: (item: Item) => JsonSchema;
  /** `undefined` unless `outputSchemas` is on and the return type is known. */
  readonly outputSchema: (tool: Tool) => JsonSchema | undefined;
  /** Checks an envelope against that schema, as a client would. */
  readonly outputCheck: (tool: Tool) => ((envelope: unknown) => boolean) | undefined;
  /** The tool in TypeScript, as a script calls it. */
  readonly signature: (tool: Tool) => Signature;
  /** Its name and arguments alone. */
  readonly usage: (tool: Tool) => string;
  /** Made at the first `search_tools`. */
  searchIndex: Promise<MiniSearch> | undefined;
  readonly #cards: CardFolder | undefined;

  constructor(
    readonly description: Description,
    hasOutputSchemas: boolean,
    cards: CardFolder | undefined,
    strict: boolean,
  ) {
    this.#cards = cards;
    this.inputSchema = remembered((item) => inputSchemaOf(item, description, strict));
    this.outputSchema = remembered((tool) => hasOutputSchemas ? outputSchemaOf(tool, description) : undefined);
    this.outputCheck = remembered((tool) => {
      const schema = this.outputSchema(tool);
      return schema && new Validator(schema, true).test(schema);
    });
    const signatures = new Signatures(description);
    this.signature = remembered((tool) => {
      const notes = [
        !tool.hints.readOnlyHint && "@writes",
        showsCard(tool) && "Call it directly to show its card.",
        tool.spec.confirm && "It asks the user, so no script can call it.",
      ];
      return signatures.of(tool, this.inputSchema(tool), [this.textOf(tool), ...notes].filter(Boolean).join(" "));
    });
    this.usage = remembered((tool) => signatures.usageOf(tool, this.inputSchema(tool)));
  }

  /** The method's doc comment. A tool without one has its route, since some clients refuse it otherwise. */
  textOf({ kind, action }: Item): string | undefined {
    const method = describedMethod(this.description, action.controller, action.name);
    const text = method?.doc || (kind === "tool" ? `${action.verb} ${action.path}` : undefined);
    const deprecated = method?.deprecated ?? this.description.controllers[action.controller.name]?.deprecated;
    return deprecated === undefined
      ? text
      : `${text ?? ""}\n\nDeprecated${deprecated ? `: ${deprecated}` : "."}`.trim();
  }

  classText(controller: ControllerInfo): string | undefined {
    return this.description.controllers[controller.name]?.doc;
  }

  /** A tool's entry in `tools/list`. */
  tool(tool: Tool, audience: Audience): object {
    return Object.assign(this.#common(tool, audience), {
      inputSchema: this.inputSchema(tool),
      outputSchema: audience.version === OLDEST_VERSION ? undefined : this.outputSchema(tool),
      annotations: { title: tool.spec.title, ...tool.hints },
      _meta: this.#meta(tool),
    });
  }

  /** A tool as `open_toolbox` and `search_tools` show it to a model. */
  toolboxEntry(tool: Tool, prefix: string): object {
    return {
      name: tool.name,
      title: tool.spec.title,
      description: this.textOf(tool),
      inputSchema: this.inputSchema(tool),
      annotations: tool.hints,
      proxy: prefix + (tool.hints.readOnlyHint ? "call_read_only" : "call_tool"),
      note: showsCard(tool) ? CALL_DIRECTLY : undefined,
      _meta: this.#meta(tool),
    };
  }

  prompt(prompt: Item<"prompt">, audience: Audience): object {
    const schema = this.inputSchema(prompt);
    const required = requiredOf(schema);
    const args = Object.entries(propertiesOf(schema))
      .map(([name, { title, description }]) => ({ name, title, description, required: required.includes(name) }));
    return { ...this.#common(prompt, audience), arguments: args };
  }

  resource(resource: Resource, audience: Audience): object {
    const { template, spec, action } = resource;
    return {
      [template.isFixed ? "uri" : "uriTemplate"]: template.text,
      ...this.#common(resource, audience),
      mimeType: spec.mimeType ?? action.contentType,
    };
  }

  icons(icons: readonly IconSpec[], audience: Audience): IconSpec[] | undefined {
    if (icons.length === 0) return undefined;
    return icons.map((icon) => {
      if (/^(https|data):/i.test(icon.src)) return icon;
      const onHost = new URL(`https://${audience.host}/${icon.src.replace(/^\/+/, "")}`);
      return { ...icon, src: this.#cards?.dataUri(icon.src) ?? onHost.href };
    });
  }

  #meta(tool: Tool): object | undefined {
    const { ui, visibility, meta } = tool.spec;
    const resourceUri = ui === undefined ? undefined : this.#cards!.card(ui).uri;
    const forHost = { resourceUri, visibility: visibility && [visibility === "card" ? "app" : "model"] };
    if (!resourceUri && !visibility) return meta;
    // Older hosts read the flat key.
    return { ...meta, ui: { ...meta?.ui as object, ...forHost }, "ui/resourceUri": resourceUri };
  }

  #common(item: Item, audience: Audience): object {
    const { name, spec: { title }, icons } = item;
    return { name, title, description: this.textOf(item), icons: this.icons(icons, audience) };
  }
}

/** A host shows only the card of the tool that it called, which it knows from the list. */
function showsCard({ isRoot, spec }: Tool): boolean {
  return isRoot && spec.ui !== undefined;
}

function remembered<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => {
    if (!values.has(key)) values.set(key, make(key));
    return values.get(key)!;
  };
}
