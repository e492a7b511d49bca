import { claimName } from "./named-types.ts";
import { allSchemas, type Draft, IN_PLACE, isSchema, type JsonSchema, mapSubschemas, omit } from "./walk.ts";

/** The address of a schema that has no `$id`, against which relative ones are resolved. Nothing is ever fetched. */
const BASE = "schema:/";
const NAMING = ["$id", "$anchor", "$dynamicAnchor", "$schema", "$defs", "definitions"];
/** The name of a definition that a library numbered. */
const GENERATED_NAME = /^(__schema)?\d+$/;

/**
 * Copies a JSON Schema so that every `$ref` names a member of the root's `$defs`, whether it was a pointer, an anchor or
 * an `$id`. Throws for a reference that leads out of the schema, or in a circle.
 */
export function withLocalReferences(root: JsonSchema): JsonSchema {
  const addresses = new Map<string, JsonSchema>();
  const bases = new Map<unknown, string>();
  const index = (schema: JsonSchema, outer: string): JsonSchema => {
    const base = typeof schema.$id === "string" ? new URL(schema.$id, outer).href.replace(/#$/, "") : outer;
    bases.set(schema, base);
    if (schema === root || base !== outer) addresses.set(base, schema);
    for (const anchor of [schema.$anchor, schema.$dynamicAnchor]) {
      if (anchor) addresses.set(`${base}#${anchor}`, schema);
    }
    return mapSubschemas(schema, (child) => index(child, base));
  };
  index(root, BASE);

  const [$defs, names, taken] = [{} as Record<string, JsonSchema>, new Map<unknown, string>(), new Set<string>()];
  function referTo(target: JsonSchema | boolean, wanted: unknown): string {
    if (!names.has(target)) {
      const word = String(wanted ?? "").replace(/^.*[/:](?=.)|\.json$/g, "").replace(/[^\w.-]/g, "_");
      const name = claimName(!word || GENERATED_NAME.test(word) ? "Node" : word, taken);
      names.set(target, name);
      $defs[name] = isSchema(target) ? rewrite(target) : target ? {} : { not: {} };
    }
    return `#/$defs/${names.get(target)}`;
  }

  function follow(ref: string, base: string): string {
    const [address, fragment = ""] = (URL.parse(ref, base)?.href ?? ref).split("#");
    const steps = decodeURIComponent(fragment).split("/").map((it) => it.replaceAll("~1", "/").replaceAll("~0", "~"));
    const start = addresses.get(steps[0] ? `${address}#${fragment}` : address);
    const target = steps.slice(1).reduce<unknown>(
      (at, key) => Object.getOwnPropertyDescriptor(at ?? {}, key)?.value,
      start,
    );
    if (typeof target === "boolean") return referTo(target, steps.at(-1));
    if (!isSchema(target)) throw new TypeError(`the $ref "${ref}" is not in the schema: put its target in $defs`);
    if (!bases.has(target)) index(target, address);
    return referTo(target, target.$id ?? (steps.at(-1) || target.title));
  }

  function rewrite(schema: JsonSchema): Draft {
    const copy = mapSubschemas(omit(schema, NAMING), named);
    if (typeof schema.$ref === "string") copy.$ref = follow(schema.$ref, bases.get(schema)!);
    return copy;
  }

  /** A schema with an `$id` keeps its name in OpenAPI. */
  const named = (schema: JsonSchema) => schema.$id ? { $ref: referTo(schema, schema.$id) } : rewrite(schema);

  const copy = named(root);
  if (names.size === 0) return copy;
  for (const definition of Object.values($defs)) assertEnds(definition, $defs, []);

  const own = names.has(root) ? { $ref: referTo(root, "") } : copy;
  return { ...own, $defs };
}

/** A circle of references that never enters a property or an item would be followed for ever. */
function assertEnds(schema: JsonSchema, $defs: Record<string, JsonSchema>, path: unknown[]): void {
  if (!allSchemas(schema).some(({ $ref }) => $ref)) return;
  const { $ref } = schema;
  if ($ref && path.includes($ref)) throw new TypeError(`the $ref "${$ref}" leads back to itself`);
  if ($ref) assertEnds($defs[String($ref).slice("#/$defs/".length)], $defs, [...path, $ref]);
  const inner = [...IN_PLACE.map((keyword) => schema[keyword]), Object.values(schema.dependentSchemas ?? {})];
  for (const child of inner.flat().filter(isSchema)) assertEnds(child, $defs, path);
}
