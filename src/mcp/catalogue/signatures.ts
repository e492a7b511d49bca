import { type ActionInfo, describedMethod, type Description, sentSchema } from "../../core/mod.ts";
import { claimName, type JsonSchema, NamedTypes, propertiesOf, publish, requiredOf } from "../../schema/mod.ts";
import { TEXT_TYPE } from "../protocol/content.ts";
import type { Tool } from "./catalogue.ts";
import { keyOf, oneLine, type Style, typeOf } from "./typescript.ts";

/** A tool in TypeScript. */
export interface Signature {
  readonly text: string;
  /** The declarations of the types that it names, which a list of tools shows once. */
  readonly types: readonly string[];
}

interface Declaration {
  readonly name: string;
  readonly uses: Set<Declaration>;
  text: string;
}

const FILE = "{ type: string, data: string /* base64 */ }";

/** Writes the tools of one description in TypeScript. A named type has one name in all of them. */
export class Signatures {
  readonly #types = new NamedTypes();
  readonly #declarations = new Map<string, Declaration>();
  readonly #names = new Set<string>();

  constructor(readonly description: Description) {}

  of(tool: Tool, input: JsonSchema, comment: string): Signature {
    const uses = new Set<Declaration>();
    const text = `/** ${oneLine(comment)} */\n${this.#call(tool, input, uses)}: ${this.#result(tool.action, uses)}`;
    return { text, types: textsOf(uses) };
  }

  usageOf(tool: Tool, input: JsonSchema): string {
    const uses = new Set<Declaration>();
    return [this.#call(tool, input, uses), ...textsOf(uses)].join("\n");
  }

  #call({ name }: Tool, input: JsonSchema, uses: Set<Declaration>): string {
    if (Object.keys(propertiesOf(input)).length === 0) return `${keyOf(name)}()`;
    const definitions = Object(input.$defs) as Record<string, JsonSchema>;
    const styleFor = (uses: Set<Declaration>): Style => ({
      showsBounds: true,
      nameOf: ({ $ref }) => {
        const key = String($ref).slice("#/$defs/".length);
        return this.#declare(JSON.stringify([key, definitions]), `${key}Input`, definitions[key] ?? {}, uses, styleFor);
      },
    });
    return `${keyOf(name)}(args${requiredOf(input).length > 0 ? "" : "?"}: ${typeOf(input, styleFor(uses))})`;
  }

  /** What a script gets from a call that succeeds. */
  #result(action: ActionInfo, uses: Set<Declaration>): string {
    const types = this.#types;
    const styleFor = (uses: Set<Declaration>): Style => ({
      showsBounds: false,
      nameOf: (reference) => {
        const type = types.target(reference);
        return type ? this.#declare(type.ref, type.name, type.schema, uses, styleFor) : "unknown";
      },
    });
    const options = { types, direction: "output", sourceTypes: this.description.types } as const;
    const returns = describedMethod(this.description, action.controller, action.name)?.returns ?? [{ kind: "value" }];
    const members = returns.filter(({ status }) => (status ?? action.status ?? 200) < 400).map((result) => {
      if (result.kind === "empty" || result.kind === "redirect") return "null";
      if (result.kind === "events") return "string";
      if (result.kind === "binary") return action.contentType ? typeOfBytes(action.contentType) : `string | ${FILE}`;
      const schema = sentSchema(action, result, types, (schema) => publish(schema, options));
      return schema ? typeOf(schema, styleFor(uses)) : "unknown";
    });
    return members.includes("unknown") ? "unknown" : [...new Set(members)].join(" | ") || "never";
  }

  /** Adds a named type to `uses`, and gives its name. It is written when first met, and may refer to itself. */
  #declare(
    identity: string,
    wanted: string,
    schema: JsonSchema,
    uses: Set<Declaration>,
    styleFor: (uses: Set<Declaration>) => Style,
  ): string {
    let declaration = this.#declarations.get(identity);
    if (!declaration) {
      const name = claimName(wanted.replace(/^(?=\d)|[^\w$]/g, "_"), this.#names);
      this.#declarations.set(identity, declaration = { name, uses: new Set(), text: "" });
      declaration.text = `type ${name} = ${typeOf(schema, styleFor(declaration.uses))}`;
    }
    uses.add(declaration);
    return declaration.name;
  }
}

function typeOfBytes(contentType: string): string {
  const [type] = contentType.split(";");
  return /[/+]json$/.test(type) ? "unknown" : TEXT_TYPE.test(type) ? "string" : FILE;
}

function textsOf(uses: Set<Declaration>): string[] {
  // A set's loop also visits what is added on the way.
  for (const declaration of uses) for (const used of declaration.uses) uses.add(used);
  return [...uses].map(({ text }) => text);
}
