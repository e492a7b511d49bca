import { allSchemas, type Draft, type JsonSchema, mapDeep, omit } from "./walk.ts";

/** The most schemas that a type may hold and still be written out at several places. */
const MAX_COPIED = 100;

/** A schema that others refer to by name. */
export interface NamedType {
  /** The `$ref` that stands for it until it is inlined or given its place in a document. */
  readonly ref: string;
  /** The name that it would like. Other types may want the same one. */
  readonly name: string;
  /** A schema for requests or for responses, or a type that was read from the source. */
  readonly origin: "input" | "output" | "source";
  /** True for a member of a `$defs` that the user wrote, which is never inlined. */
  readonly keptInDefs: boolean;
  schema: JsonSchema;
}

/** The named types met while converting schemas. */
export class NamedTypes {
  readonly #byIdentity = new Map<string, NamedType>();
  readonly #byRef = new Map<unknown, NamedType>();

  get all(): NamedType[] {
    return [...this.#byRef.values()];
  }

  /** Gives the type with this identity, and runs `define` only if it is new. `define` may ask for the same type. */
  add(identity: string, facts: Omit<NamedType, "ref" | "schema">, define: () => JsonSchema): NamedType {
    let type = this.#byIdentity.get(identity);
    if (!type) {
      type = { ...facts, ref: `#/named/${this.#byRef.size}`, schema: {} };
      this.#byIdentity.set(identity, type);
      this.#byRef.set(type.ref, type);
      type.schema = define();
    }
    return type;
  }

  /** The type that a schema refers to, if it does. */
  target(schema: JsonSchema): NamedType | undefined {
    return this.#byRef.get(schema.$ref);
  }

  /** Follows a schema's own reference, keeping the keywords beside it. */
  resolve(schema: JsonSchema): JsonSchema {
    const type = this.target(schema);
    if (!type) return schema;
    const { $ref: _, ...siblings } = schema;
    return { ...type.schema, ...siblings };
  }

  /** Every type that some schemas refer to, at any depth. */
  reachableFrom(...schemas: JsonSchema[]): Set<NamedType> {
    const found = new Set<NamedType>();
    const visit = (schema: JsonSchema): void => {
      for (const type of allSchemas(schema).map((child) => this.target(child))) if (type) found.add(type);
    };
    schemas.forEach(visit);
    for (const type of found) visit(type.schema);
    return found;
  }
}

/** Makes a name fit for a JSON pointer and for OpenAPI: `Page<Room>` gives `Page_Room`. */
export function safeName(name: string): string {
  const words = name.replaceAll("[]", "List").normalize("NFKD").replace(/\p{M}/gu, "").match(/[A-Za-z0-9._-]+/g);
  return words?.join("_") ?? "Type";
}

/** The wanted name, or the first of `name_2`, `name_3` and so on that is not taken. */
export function freeName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let count = 2; isTaken(name); count++) name = `${wanted}_${count}`;
  return name;
}

/** Finds a free name, and adds it to those that are taken. */
export function claimName(wanted: string, taken: Set<string>): string {
  const name = freeName(wanted, (name) => taken.has(name));
  taken.add(name);
  return name;
}

/**
 * Makes a schema stand alone. Named types are written out in place, except those that are recursive or that the user
 * put in `$defs`: these are added to `definitions`, which the caller puts at the root as `$defs`. `finish` rewrites
 * each schema of the result, innermost first, and must change nothing when it sees one again.
 */
export function inlineTypes(
  schema: JsonSchema,
  types: NamedTypes,
  definitions: Record<string, JsonSchema>,
  finish: (schema: Draft) => JsonSchema = (schema) => schema,
): JsonSchema {
  const hoisted = types.all.filter((type) => type.keptInDefs || types.reachableFrom(type.schema).has(type));
  hoisted.push(...tooLargeToCopy(types, hoisted));

  // `definitions` may hold other types of the same names, from another param.
  for (let attempt = 1;; attempt++) {
    const names = distinctNames(hoisted, attempt === 1 ? "" : `_${attempt}`);
    const expand = (root: JsonSchema): JsonSchema =>
      mapDeep(root, (child) => {
        const type = types.target(child);
        if (!type) return finish(child);
        if (names.has(type)) return { ...child, $ref: `#/$defs/${names.get(type)}` };
        // An anchor may appear only once, and nothing refers to it any more.
        return finish({ ...omit(expand(type.schema), ["$anchor"]), ...omit(child, ["$ref"]) });
      });
    const added = [...names].map(([type, name]) => [name, expand(type.schema)] as const);
    const clashes = added.some(([name, definition]) =>
      name in definitions && JSON.stringify(definitions[name]) !== JSON.stringify(definition)
    );
    if (clashes) continue;
    for (const [name, definition] of added) definitions[name] = definition;
    return expand(schema);
  }
}

/** Written out at each use, types that use each other twice would double in size at every level. */
function tooLargeToCopy(types: NamedTypes, hoisted: readonly NamedType[]): NamedType[] {
  const sizes = new Map(hoisted.map((type) => [type, 1]));
  const uses = Map.groupBy(types.all.flatMap(({ schema }) => allSchemas(schema)), (part) => types.target(part));
  const large: NamedType[] = [];
  const sizeOf = (type: NamedType | undefined): number => {
    if (!type || sizes.has(type)) return sizes.get(type!) ?? 1;
    const size = allSchemas(type.schema).reduce((sum, part) => sum + sizeOf(types.target(part)), 0);
    const isLarge = size > MAX_COPIED && uses.has(type) && uses.get(type)!.length > 1;
    if (isLarge) large.push(type);
    return sizes.set(type, isLarge ? 1 : size).get(type)!;
  };
  types.all.forEach(sizeOf);
  return large;
}

function distinctNames(types: readonly NamedType[], suffix: string): Map<NamedType, string> {
  return new Map(types.map((type, index) => {
    const namesakes = types.slice(0, index).filter(({ name }) => name === type.name).length;
    return [type, `${type.name}${namesakes === 0 ? "" : `-${namesakes + 1}`}${suffix}`];
  }));
}
