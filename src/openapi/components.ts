import {
  claimName,
  type JsonSchema,
  mapDeep,
  mapValues,
  type NamedType,
  type NamedTypes,
  omit,
  propertiesOf,
  requiredOf,
  withDiscriminator,
  withoutSafeBounds,
} from "../schema/mod.ts";

/** The named types of a document, each once and under its final name. */
interface Components {
  readonly schemas: Record<string, JsonSchema>;
  /** Points a schema's references at the components. */
  link(schema: JsonSchema): JsonSchema;
}

// Of the types that want one name, the first by origin gets it. The others' names say where they differ.
const ORIGINS = ["output", "source", "input"];
const SUFFIXES = { output: "", source: "Result", input: "Input" };

/** Collects the types that some schemas use. */
export function collectComponents(used: JsonSchema[], types: NamedTypes): Components {
  const reachable = types.reachableFrom(...used);
  const all = types.all.filter((type) => reachable.has(type))
    .sort((a, b) => ORIGINS.indexOf(a.origin) - ORIGINS.indexOf(b.origin));
  const standIns = equalTypes(all, types);
  for (const type of all.filter(({ origin }) => origin === "source")) {
    const declared = all.find((other) => other.origin !== "source" && isStaticOf(type, other, types));
    if (declared) standIns.set(type, standIns.get(declared)!);
  }
  const standInFor = (type: NamedType): NamedType => standIns.get(standIns.get(type)!)!;
  const names = namesOf([...new Set(all.map(standInFor))]);

  const pointerTo = (name: string | undefined): string => `#/components/schemas/${name}`;
  const byRef = new Map([
    ...all.map((type) => [type.ref, type] as const),
    ...[...names].map(([type, name]) => [pointerTo(name), type] as const),
  ]);
  const link = (schema: JsonSchema): JsonSchema =>
    mapDeep(schema, (child) => {
      const type = types.target(child);
      // Every reference is a pointer by now, and two copies of one anchor would be invalid.
      const linked = omit(child, ["$anchor"]);
      if (type) return { ...linked, $ref: pointerTo(names.get(standInFor(type))) };
      return withDiscriminator(linked, (ref) => byRef.get(ref)?.schema);
    });
  // A type that goes both ways stays one component, which states the bounds of an input.
  const inputs = new Map(all.filter(({ origin }) => origin === "input").map((type) => [standInFor(type), type]));
  const entries = [...names].map(([type, name]) => [name, link((inputs.get(type) ?? type).schema)] as const);
  return { schemas: Object.fromEntries(entries.sort(([a], [b]) => a < b ? -1 : 1)), link };
}

/**
 * Maps each type to the first that has the same name and content. Types may refer to each other in cycles, so all
 * namesakes start out as equal, and groups are split until the members of each agree.
 */
function equalTypes(all: readonly NamedType[], types: NamedTypes): Map<NamedType, NamedType> {
  const group = (keyOf: (type: NamedType) => string): Map<NamedType, NamedType> =>
    new Map([...Map.groupBy(all, keyOf).values()].flatMap((members) => members.map((type) => [type, members[0]])));
  for (let firsts = group(({ name }) => name);;) {
    const known = firsts;
    const byGroup = (child: JsonSchema): JsonSchema => ({
      ...withoutSafeBounds(child),
      $ref: known.get(types.target(child)!)?.ref,
    });
    firsts = group((type) => known.get(type)!.ref + JSON.stringify(mapDeep(type.schema, byGroup)));
    if (all.every((type) => firsts.get(type) === known.get(type))) return firsts;
  }
}

/**
 * True if a type from the source is what TypeScript keeps of a schema, as with `type Room = Static<typeof Room>`: the
 * same name and structure, without formats and bounds.
 */
function isStaticOf(type: NamedType, declared: NamedType, types: NamedTypes): boolean {
  const outline = (schema: JsonSchema, path: readonly NamedType[]): unknown => {
    const target = types.target(schema);
    if (target) return path.includes(target) ? path.indexOf(target) : outline(target.schema, [...path, target]);
    const below = (child: unknown): unknown => typeof child === "object" ? outline(child as JsonSchema, path) : null;
    const members = (schema.anyOf as JsonSchema[] | undefined)?.map(below) ??
      (Array.isArray(schema.type) ? schema.type.map((type) => below({ ...schema, type })) : undefined);
    if (members) return members.map((member) => JSON.stringify(member)).sort();
    if (schema.type === "null") return "null";
    return [
      schema.type === "integer" ? "number" : schema.type,
      ("const" in schema ? [schema.const] : schema.enum as unknown[] | undefined)?.toSorted(),
      Object.entries(mapValues(propertiesOf(schema), below)).sort(([a], [b]) => a < b ? -1 : 1),
      requiredOf(schema).toSorted(),
      [schema.items, schema.additionalProperties, schema.prefixItems, schema.allOf].flat().map(below),
    ];
  };
  return type.name === declared.name &&
    JSON.stringify(outline(type.schema, [type])) === JSON.stringify(outline(declared.schema, [declared]));
}

function namesOf(distinct: readonly NamedType[]): Map<NamedType, string> {
  const groups = Map.groupBy(distinct, ({ name }) => name);
  const taken = new Set(groups.keys());
  const names = new Map<NamedType, string>();
  for (const [name, [first, ...others]] of groups) {
    names.set(first, name);
    for (const type of others) {
      const wanted = type.origin === first.origin ? name : name + SUFFIXES[type.origin];
      names.set(type, claimName(wanted, taken));
    }
  }
  return names;
}
