import { Invalid, schemaOf, t, type TSchema } from "../schema/mod.ts";
import { readTextFile } from "../util/mod.ts";
import { describedMethod, type Description, DESCRIPTION_VERSION } from "./description.ts";
import { relayedOf, withRelayed } from "./relayed.ts";
import type { Settings } from "./settings.ts";
import type { RouteTable } from "./table.ts";

type Source = Settings["descriptionSource"];

const EMPTY: Description = { version: DESCRIPTION_VERSION, controllers: {}, types: {} };
const REMEDY = "run gen-description";

/** Loads an app's description at first use. An app without one still serves, unless it is strict. */
export class DescriptionStore {
  readonly #settings: Settings;
  readonly #table: RouteTable;
  #loading: Promise<Description> | undefined;
  /** The description, once it is there. */
  loaded: Description | undefined;

  constructor(settings: Settings, table: RouteTable) {
    this.#settings = settings;
    this.#table = table;
  }

  get(): Promise<Description> {
    if (this.#loading) return this.#loading;
    const loading: Promise<Description> = this.#load(this.#settings.descriptionSource).then((description) =>
      // It may have been replaced meanwhile.
      this.#loading === loading ? this.loaded = description : this.get()
    );
    return this.#loading = loading;
  }

  set(description: Description | undefined): void {
    this.loaded = description && this.#accept(description);
    this.#loading = this.loaded && Promise.resolve(this.loaded);
  }

  async #load(source: Source): Promise<Description> {
    const isLocation = typeof source === "string" || source instanceof URL;
    const { controllers } = this.#table;
    if (controllers.length > 0 && controllers.every(relayedOf)) return withRelayed(EMPTY, controllers);
    try {
      return this.#accept(isLocation ? await read(source) : source);
    } catch (error) {
      // Parsers go on to quote the source, over several lines.
      const [reason] = (error as Error).message.split(/:?\n/, 1);
      this.#settings.logger.warn(
        `Cannot use the description${isLocation ? ` "${source}"` : ""}: ${reason}. ` +
          `Routes ${this.#settings.strict ? "are refused" : "are served without their comments"} until you ${REMEDY}`,
      );
      return withRelayed(EMPTY, controllers);
    }
  }

  #accept(value: unknown): Description {
    const description = withRelayed(checked(value), this.#table.controllers);
    const lacking = this.#table.controllers
      .flatMap(({ actions }) => actions)
      .filter(({ controller, name }) => !describedMethod(description, controller, name))
      .map(({ controller, name }) => `${controller.className}.${name}`);
    if (lacking.length > 0) {
      const more = lacking.length > 5 ? ` and ${lacking.length - 5} more` : "";
      this.#settings.logger.warn(`The description lacks ${lacking.slice(0, 5).join(", ")}${more}: ${REMEDY}`);
    }
    return description;
  }
}

async function read(location: string | URL): Promise<unknown> {
  const text = await readTextFile(location);
  if (text === undefined) throw new Error("there is no such file");
  return String(location).endsWith(".json") ? JSON.parse(text) : (await import("../yaml/mod.ts")).parseYaml(text);
}

function checked(value: unknown): Description {
  const { version, controllers, types = {} } = Object(value);
  if (version === undefined || controllers === undefined) {
    throw new TypeError(`a description has a "version" and "controllers"`);
  }
  if (version > DESCRIPTION_VERSION) {
    throw new RangeError(`its format is version ${version}, and this release reads up to ${DESCRIPTION_VERSION}`);
  }
  // The file may have been edited by hand.
  const decoded = schemaOf(descriptionSchema()).decode({ version, controllers, types });
  if (decoded instanceof Invalid) {
    const [{ path, message }] = decoded.faults;
    throw new TypeError(`"${path.slice(1)}" is wrong (${message.toLowerCase()})`);
  }
  return Object(value).types ? value as Description : { version, controllers, types };
}

function descriptionSchema(): TSchema {
  const text = t.Optional(t.String());
  const kinds = ["value", "empty", "binary", "events", "redirect", "response"];
  const result = t.Object({
    kind: t.Union(kinds.map((kind) => t.Literal(kind))),
    status: t.Optional(t.Integer()),
    schema: t.Optional(t.Object({})),
  });
  const method = t.Object({
    doc: text,
    deprecated: text,
    params: t.Optional(t.Record(t.String(), t.String())),
    returns: t.Optional(t.Array(result)),
    undescribed: text,
  });
  const controller = t.Object({ doc: text, deprecated: text, methods: t.Record(t.String(), method) });
  return t.Object({
    version: t.Integer(),
    controllers: t.Record(t.String(), controller),
    types: t.Record(t.String(), t.Object({})),
  });
}
