import { type NamedType, type NamedTypes, safeName } from "./named-types.ts";
import type { Extras } from "./part.ts";
import { tidyRecord, tidyTuple, tidyUnion } from "./tidy.ts";
import {
  allSchemas,
  ANNOTATIONS,
  type Draft,
  isSchema,
  type JsonSchema,
  mapSubschemas,
  omit,
  pick,
  propertiesOf,
  requiredOf,
} from "./walk.ts";
import { type FileForm, hasNoJsonForm, wireForm, wireValue, withSafeBounds } from "./wire-forms.ts";

export interface PublishOptions {
  /** Receives the named types that the result refers to. */
  readonly types: NamedTypes;
  /** In an input, a required property that has a default need not be sent. */
  readonly direction: "input" | "output";
  /** `json` unless told otherwise. */
  readonly files?: FileForm;
  /** The description's types, for a schema that refers to them as `#/types/<name>`. */
  readonly sourceTypes?: Readonly<Record<string, JsonSchema>>;
  /** The name for a recursive type that has none. */
  readonly fallbackName?: string;
}

/** What a schema library knows about its schemas that their keywords do not say. */
interface Dialect {
  /** The name of the builder that made a schema, such as `Record`. */
  kindOf?(schema: JsonSchema): unknown;
  /** Given only when the result is for the validator, as is `checkedAs`. */
  extrasOf?(schema: JsonSchema): Extras;
  /** What stands in for a schema whose keywords only describe. */
  checkedAs?(schema: JsonSchema): JsonSchema | undefined;
}

/** Something that a `$ref` can name. */
interface Target {
  readonly name: string;
  readonly schema: JsonSchema;
  readonly scope: Scope;
  /** Tells it from its namesakes. */
  readonly identity: string;
  readonly keptInDefs?: boolean;
  readonly fromSource?: boolean;
}

type Scope = (ref: string) => Target | undefined;

// TypeBox numbers recursive types as it makes them, so such an `$id` changes when unrelated code does.
const GENERATED_ID = /^T\d+$/;

/**
 * Turns a TypeBox schema, or a plain JSON Schema, into the JSON Schema 2020-12 of its values on the wire. Whatever has a
 * name goes to `options.types` and leaves a reference. Keywords that need no change, known or not, are kept.
 */
export function toJsonSchema(root: JsonSchema, options: PublishOptions, dialect: Dialect = {}): JsonSchema {
  const { types, direction, files = "json", sourceTypes = {}, fallbackName = "Node" } = options;
  const { kindOf, extrasOf, checkedAs } = dialect;
  // Types that read alike may differ in their extras, such as a transform.
  const ids = new Map<JsonSchema, string>();
  const identify = (schema: JsonSchema, keywords: JsonSchema) =>
    extrasOf ? ids.get(schema) ?? ids.set(schema, String(ids.size)).get(schema)! : fingerprint(keywords);

  const outermost: Scope = (ref) => {
    if (ref === "#") return targetFor(root, outermost);
    const name = ref.startsWith("#/types/") ? pointerName(ref.slice("#/types/".length), sourceTypes) : undefined;
    if (name !== undefined) {
      return { name, schema: sourceTypes[name], scope: outermost, identity: `source ${name}`, fromSource: true };
    }
    const schema = allSchemas(root).find((child) => child.$id === ref || `#${child.$anchor}` === ref);
    return schema && targetFor(schema, outermost);
  };

  function targetFor(schema: JsonSchema, outer: Scope): Target {
    const id = typeof schema.$id === "string" && !GENERATED_ID.test(schema.$id) ? schema.$id : undefined;
    const name = id?.replace(/^.*\/(?=.)/, "") ?? schema.title as string | undefined ?? fallbackName;
    // Copies that differ only in what is said about them, as `t.Optional` and spreading make, are one type.
    const identity = identify(schema, omit(schema, ANNOTATIONS));
    const target: Target = { name, schema, identity, scope: (ref) => ref === schema.$id ? target : outer(ref) };
    return target;
  }

  function register({ name, schema, scope, identity, keptInDefs = false, fromSource }: Target): NamedType {
    return types.add(
      `${direction} ${files} ${identity}`,
      { name: safeName(name), origin: fromSource ? "source" : direction, keptInDefs },
      // A default belongs to the place of use.
      () => convertUnnamed(schema, scope, ["default"]),
    );
  }

  function convert(schema: JsonSchema, scope: Scope): JsonSchema {
    if (typeof schema.$id !== "string") return convertUnnamed(schema, scope);
    const type = register(targetFor(schema, scope));
    const own = Object.entries(wireValue(pick(schema, ANNOTATIONS)) as Draft);
    const differing = own.filter(([keyword, value]) => fingerprint(value) !== fingerprint(type.schema[keyword]));
    return { $ref: type.ref, ...Object.fromEntries(differing) };
  }

  function convertUnnamed(schema: JsonSchema, scope: Scope, leftOut: string[] = []): JsonSchema {
    const published = checkedAs?.(schema) ?? convertKeywords(schema, scope, leftOut);
    const extras = extrasOf?.(schema) ?? {};
    if (Object.keys(extras).length === 0) return published;
    // A union of one, or a reference, stands for a part that may have extras of its own.
    const wraps = published["~extras"] || published.$ref;
    const part = wraps ? { anyOf: [published], ...pick(published, ["default"]) } : published;
    // The id keeps apart members of a union whose JSON is the same.
    return { ...part, "~extras": { ...extras, id: identify(schema, schema) } };
  }

  function convertKeywords(schema: JsonSchema, outer: Scope, leftOut: string[]): JsonSchema {
    const kind = kindOf?.(schema);
    const scope = withDefinitions(schema, outer, kind !== "Import");
    const { $ref, ...own } = omit(schema, ["$id", "$schema", "$defs", "definitions", ...leftOut]);
    let result = mapSubschemas(own, (child) => convert(child, scope), wireValue);
    for (const keyword in result) if (result[keyword] === undefined) delete result[keyword];
    if (typeof $ref === "string") {
      // A reference to something that is not at hand could be anything.
      const target = scope($ref);
      if (target) result = { $ref: register(target).ref, ...wireValue(pick(target.schema, ["default"]))!, ...result };
    }
    if (isSchema(schema.properties)) result = withSendableProperties(result, schema, direction);
    if (kind === "Object" && !extrasOf) result = withoutIdleDefaults(result, schema);
    if (kind === "Record") result = tidyRecord(result);
    // Plain keywords among a builder's options mean just what they say.
    if (direction === "input" && (kind === "Integer" || !kindOf?.(root))) result = withSafeBounds(result);
    return tidyUnion(tidyTuple(wireForm(result, files)));
  }

  function withDefinitions(schema: JsonSchema, outer: Scope, keptInDefs: boolean): Scope {
    const keyword = isSchema(schema.$defs) ? "$defs" : "definitions";
    const definitions = schema[keyword];
    if (!isSchema(definitions)) return outer;
    const group = identify(definitions, definitions);
    const targets = new Map<string, Target>();
    const scope: Scope = (ref) => targets.get(ref) ?? outer(ref);
    for (const [name, member] of Object.entries(definitions)) {
      if (!isSchema(member)) continue;
      const target = { name, schema: member, scope, identity: `${name} in ${group}`, keptInDefs };
      const token = name.replaceAll("~", "~0").replaceAll("/", "~1");
      const refs = [`#/${keyword}/${token}`, `#/${keyword}/${encodeURIComponent(token)}`];
      if (member.$id) refs.push(String(member.$id));
      if (member.$anchor) refs.push(`#${member.$anchor}`);
      for (const ref of refs) targets.set(ref, target);
    }
    if (keptInDefs) { for (const target of targets.values()) register(target); }
    return scope;
  }

  return convert(root, outermost);
}

/** Drops the properties that JSON cannot carry, and requires only those that are always there. */
function withSendableProperties(result: Draft, original: JsonSchema, direction: "input" | "output"): Draft {
  const properties = propertiesOf(original);
  const unsendable = Object.keys(properties).filter((name) => hasNoJsonForm(properties[name]));
  const converted = propertiesOf(result);
  const required = requiredOf(result).filter((name) =>
    !Object.hasOwn(properties, name) ||
    !(mayBeUndefined(properties[name]) || direction === "input" && converted[name].default !== undefined)
  );
  const object = { ...result, properties: omit(converted, unsendable), required };
  return required.length > 0 ? object : omit(object, ["required"]);
}

/** An optional property of a `t.Object`, as `t.Partial` makes, stays absent if it is not sent, whatever its default. */
function withoutIdleDefaults(result: Draft, original: JsonSchema): Draft {
  const bare = (schema: JsonSchema): JsonSchema => ({
    ...omit(schema, ["default"]),
    ...Array.isArray(schema.anyOf) && { anyOf: schema.anyOf.map(bare) },
  });
  const properties = Object.entries(propertiesOf(result))
    .map(([name, schema]) => [name, requiredOf(original).includes(name) ? schema : bare(schema)]);
  return { ...result, properties: Object.fromEntries(properties) };
}

function mayBeUndefined(schema: JsonSchema): boolean {
  return hasNoJsonForm(schema) || Array.isArray(schema.anyOf) && schema.anyOf.some(mayBeUndefined);
}

function pointerName(token: string, names: JsonSchema): string | undefined {
  if (Object.hasOwn(names, token)) return token;
  const name = decodeURIComponent(token).replaceAll("~1", "/").replaceAll("~0", "~");
  return Object.hasOwn(names, name) ? name : undefined;
}

function fingerprint(value: unknown): string {
  return JSON.stringify(value, (_key, item) => typeof item === "bigint" ? `${item}n` : item);
}
