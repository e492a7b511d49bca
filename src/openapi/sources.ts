import {
  type ActionInfo,
  describedMethod,
  type Description,
  type MethodDescription,
  type Pipeline,
  type Refusal,
  type Settings,
} from "../core/mod.ts";
import { type FileForm, type JsonSchema, type NamedTypes, publish } from "../schema/mod.ts";

/** What the parts of one operation are made from. */
export class Sources {
  constructor(
    readonly action: ActionInfo,
    readonly types: NamedTypes,
    readonly description: Description,
    private readonly pipeline: Pipeline,
  ) {}

  get settings(): Settings {
    return this.pipeline.settings;
  }

  /** The errors of the action's guards. */
  get refusals(): Refusal[] {
    return this.pipeline.refusalsOf(this.action);
  }

  /** What the source says about the action, or about one of its filters or error handlers. */
  described(method: string = this.action.name): MethodDescription {
    return describedMethod(this.description, this.action.controller, method) ?? {};
  }

  /** The `@param` text for one of a method's arguments. */
  paramDoc(method: string, key: string): string | undefined {
    const { params = {} } = this.described(method);
    return Object.hasOwn(params, key) ? params[key] : undefined;
  }

  input(schema: JsonSchema, files: FileForm = "json"): JsonSchema {
    return publish(schema, { types: this.types, direction: "input", files, fallbackName: this.#nodeName });
  }

  output(schema: JsonSchema): JsonSchema {
    const { types, description: { types: sourceTypes } } = this;
    return publish(schema, { types, direction: "output", sourceTypes, fallbackName: this.#nodeName });
  }

  get #nodeName(): string {
    return `${pascalCase(this.action.controller.name)}Node`;
  }
}

function pascalCase(snake: string): string {
  return snake.replace(/(?:^|_)(.)/g, (_match, letter: string) => letter.toUpperCase());
}
