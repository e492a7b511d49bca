import type { Adapter, Decoder } from "./adapter.ts";
import { Invalid } from "./invalid.ts";
import { bigInteger, bytes, date, file } from "./natives.ts";
import { type Extras, isData, kindOf, literalsOf, type Part, regExpOf } from "./part.ts";
import { toJsonSchema } from "./publish.ts";
import { withLocalReferences } from "./references.ts";
import { type Shape, Shaper } from "./shape.ts";
import { isTypeBox } from "./typebox.ts";
import { Validator } from "./validator.ts";
import {
  allSchemas,
  ANNOTATIONS,
  type Draft,
  hasOnly,
  IN_PLACE,
  isSchema,
  type JsonSchema,
  mapDeep,
  mapSubschemas,
  mapValues,
  omit,
  pick,
  propertiesOf,
} from "./walk.ts";

const NATIVES = { Date: date, bigint: bigInteger, Uint8Array: bytes };
const words = (text: string) => text.split(" ");
const BOUNDS = words("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf");
/** The keywords that are only about values of one type. */
const BY_TYPE: Record<string, string[]> = {
  string: words("minLength maxLength pattern format contentEncoding contentMediaType"),
  number: BOUNDS,
  integer: BOUNDS,
  array: words("items prefixItems additionalItems contains minContains maxContains minItems maxItems uniqueItems"),
  object: words(
    "properties required patternProperties additionalProperties propertyNames minProperties maxProperties ~filled",
  ),
  boolean: [],
  null: [],
};

const isSubschema = (value: unknown) => isSchema(value) || typeof value === "boolean";
const isText = (value: unknown) => typeof value === "string";
const listOf = (fits: (item: unknown) => boolean) => (value: unknown) => Array.isArray(value) && value.every(fits);
const mapOf = (fits: (item: unknown) => boolean) => (value: unknown) =>
  isSchema(value) && Object.values(value).every(fits);
const isType = (name: unknown) => isText(name) && (Object.hasOwn(BY_TYPE, name) || Object.hasOwn(NATIVES, name));

/** What each keyword holds. One that holds anything else would be skipped by the validator. */
const KEYWORDS = new Map(([
  ["type", (value) => [value].flat().every(isType)],
  ["$schema $id $ref $anchor $comment title description format pattern contentEncoding contentMediaType", isText],
  [`${BOUNDS.join(" ")}`, (value) => typeof value === "number" || typeof value === "bigint"],
  ["minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties", Number.isInteger],
  ["uniqueItems deprecated readOnly writeOnly", (value) => typeof value === "boolean"],
  ["not if then else contains propertyNames contentSchema", isSubschema],
  ["additionalProperties additionalItems unevaluatedProperties unevaluatedItems", isSubschema],
  ["items", (value) => [value].flat().every(isSubschema)],
  ["allOf anyOf oneOf prefixItems", listOf(isSubschema)],
  ["properties patternProperties dependentSchemas $defs definitions", mapOf(isSubschema)],
  ["required", listOf(isText)],
  ["dependentRequired", mapOf(listOf(isText))],
  ["enum examples", Array.isArray],
  ["const default", () => true],
] as [string, (value: unknown) => boolean][]).flatMap(([keys, fits]) =>
  words(keys).map((key) => [key, fits] as const)
));

/** True for an object that a schema library built. */
export function isBuilt(value: unknown): boolean {
  return isTypeBox(value) || "~standard" in Object(value) || "~kind" in Object(value);
}

/** Tells a JSON Schema from a mistake that looks like one, such as `{ name: t.String() }` or `{ items: t.Array(…) }`. */
export function isJsonSchema(value: unknown): value is JsonSchema {
  if (!isData(value)) return false;
  if ("~kind" in value || [value.type ?? value.$schema ?? value.$ref].flat().every(isText)) return true;
  const fits = ([key, held]: [string, unknown]) => KEYWORDS.get(key)?.(held) && !isBuilt(held);
  return !hasOnly(value, ANNOTATIONS) && Object.entries(value).every(fits);
}

/** The adapter for a JSON Schema that was written by hand, or built with TypeBox 1.x. */
export function jsonSchemaAdapter(given: JsonSchema): Adapter {
  allSchemas(given).forEach(assertEnforceable);
  const schema = normalized(withHiddenKeywords(given));
  return { ...adapterOver(() => schema), optional: given["~optional"] === true, planDecode };
}

/** The part of an adapter that follows from the JSON Schemas of its two directions, which must be `normalized`. */
export function adapterOver(schemaFor: (direction: "input" | "output") => JsonSchema): Adapter {
  const root = schemaFor("input");
  const parts = allSchemas(root);
  // `unevaluatedProperties` would count the properties of an opened object as declared.
  const prepareInput = parts.some((part) => "unevaluatedProperties" in part) ? (part: Draft) => part : opened;
  const isNull = ({ type, enum: values, const: fixed }: JsonSchema) =>
    type === undefined ? fixed === null || Array.isArray(values) && values.includes(null) : type === "null";
  return {
    optional: false,
    nullable: alternativesOf(root).some(isNull),
    default: root.default ?? targetOf(root, root)?.default,
    options: undefined,
    sendsCodes: true,
    has: (what) =>
      parts.some((part) =>
        what === "file"
          ? part.format === "binary"
          : what === "transform"
          ? "~codec" in part || "~refine" in part
          : part.type === what || what in part
      ),
    publish(options, withExtras) {
      const extras = new Map<JsonSchema, Extras>();
      const schema = mapDeep(schemaFor(options.direction), (part) => {
        if (!withExtras) return omit(part, HIDDEN);
        const shown = (options.direction === "output" ? strippable : prepareInput)(omit(part, HIDDEN));
        extras.set(shown, extrasOf(part));
        return shown;
      });
      return toJsonSchema(schema, options, {
        // As with `t.Module`, a definition that is not recursive is written in place in a tool's schema.
        kindOf: ({ $defs, type }) => $defs ? "Import" : type === "integer" ? "Integer" : type === "bigint" && "BigInt",
        ...withExtras && { extrasOf: (part) => extras.get(part) ?? {} },
      });
    },
    assertUsable() {},
  };
}

/** A schema and the members of its unions, through any references. */
export function alternativesOf(root: JsonSchema, schema = root): JsonSchema[] {
  const inner = [targetOf(root, schema), schema.anyOf, schema.oneOf].flat().filter(isSchema);
  return [schema, ...inner.flatMap((member) => alternativesOf(root, member))];
}

function targetOf({ $defs }: JsonSchema, { $ref }: JsonSchema): JsonSchema | undefined {
  return $ref ? ($defs as Record<string, JsonSchema>)[String($ref).slice("#/$defs/".length)] : undefined;
}

/** Keywords that are never published: TypeBox's functions, and what `vendors.ts` notes about a part. */
const HIDDEN = ["~codec", "~refine", "~optional", "~rewritten", "~opaque", "~filled"];

/** TypeBox 1.x keeps its functions in properties that copying skips. */
function withHiddenKeywords(schema: JsonSchema): JsonSchema {
  const hidden = ["~codec", "~refine"].filter((key) => key in schema).map((key) => [key, schema[key]]);
  // As with `t`, a property that TypeBox has made optional stays absent, so its default is not published.
  const filled = Object.entries(propertiesOf(schema))
    .filter(([, property]) => property.default !== undefined && !property["~optional"]).map(([key]) => key);
  if (filled.length > 0) hidden.push(["~filled", filled]);
  const inner = (child: JsonSchema, keyword: string): JsonSchema =>
    omit(withHiddenKeywords(child), keyword === "properties" && child["~optional"] ? ["default"] : []);
  return { ...mapSubschemas(schema, inner), ...Object.fromEntries(hidden) };
}

function assertEnforceable(schema: JsonSchema): void {
  if ("~standard" in schema || Object.getOwnPropertySymbols(schema).length > 0) {
    throw new TypeError("it holds a schema of another library: write the whole of it in one");
  }
  for (const [keyword, value] of Object.entries(schema)) {
    if (/^(\$(dynamic|recursive)Ref|dependencies)$/.test(keyword)) {
      throw new TypeError(`"${keyword}" cannot be enforced: use $ref, dependentRequired or dependentSchemas`);
    }
    if (value === undefined || KEYWORDS.get(keyword)?.(value) !== false) continue;
    throw new TypeError(`its "${keyword}" is not valid in JSON Schema 2020-12`);
  }
  if (schema.$schema && !/^https?:\/\/json-schema\.org\/draft(\/20|-0[67])/.test(String(schema.$schema))) {
    throw new TypeError(`the dialect "${schema.$schema}" cannot be enforced: use JSON Schema 2020-12`);
  }
  [schema.pattern ?? "", ...Object.keys(schema.patternProperties ?? {})].map(String).forEach(regExpOf);
}

/** The same schema in the forms that `t` gives, which are those that reading text and stripping know. */
export function normalized(root: JsonSchema): JsonSchema {
  const asObject = (schema: unknown) => schema === true ? {} : schema === false ? { not: {} } : schema;
  return mapDeep(withLocalReferences(root), (schema) => {
    for (const keyword of [...IN_PLACE, "prefixItems", "items", "contains", "propertyNames"]) {
      const held = schema[keyword];
      if (keyword === "items" && held === false) {
        const { length } = schema.prefixItems as unknown[] ?? [];
        schema.maxItems = Math.min(length, Number(schema.maxItems ?? length));
        if (schema.minItems === length) delete schema.items;
      }
      if (keyword in schema) schema[keyword] = Array.isArray(held) ? held.map(asObject) : asObject(held);
    }
    for (const keyword of ["properties", "patternProperties", "dependentSchemas"]) {
      if (isSchema(schema[keyword])) schema[keyword] = mapValues(schema[keyword], asObject);
    }
    return withLoneReference(withOneType(withUnionApart(schema)));
  });
}

/** Publishing writes a union of one member in its parent, which would mix their rules. */
function withUnionApart(schema: Draft): Draft {
  const { anyOf, ...rest } = schema as Part;
  const members = anyOf?.filter((member) => kindOf(member) !== "never");
  if (!members || rest.type || hasOnly(rest, [...ANNOTATIONS, ...HIDDEN, "$defs", "readOnly"])) return schema;
  const collapses = members.every(literalsOf) ||
    members.every((it) => JSON.stringify(it) === JSON.stringify(members[0]));
  return collapses ? { ...rest, allOf: [...rest.allOf ?? [], { anyOf }] } : schema;
}

/** `type: ["string", "null"]` becomes a union. */
function withOneType(schema: Draft): Draft {
  const { type: types, ...rest } = schema;
  if (!Array.isArray(types)) return schema;
  if (types.length === 1) return { ...rest, type: types[0] };
  const anyOf = types.map((type) => ({ type, ...pick(rest, BY_TYPE[type] ?? []) }));
  const shared = omit(rest, types.flatMap((type) => BY_TYPE[type] ?? []));
  return shared.anyOf ? { ...shared, allOf: [{ anyOf }, ...shared.allOf as Draft[] ?? []] } : { ...shared, anyOf };
}

/** A reference beside other rules becomes an intersection, since writing it in place would overwrite some of them. */
function withLoneReference(schema: Draft): Draft {
  const outer = [...ANNOTATIONS, ...HIDDEN, "$defs", "readOnly"];
  if (!schema.$ref || hasOnly(schema, ["$ref", ...outer])) return schema;
  const kept = pick(schema, [...outer, "unevaluatedProperties", "unevaluatedItems"]);
  const rules = omit(schema, ["$ref", ...Object.keys(kept)]);
  return { ...kept, allOf: [{ $ref: schema.$ref }, ...Object.keys(rules).length > 0 ? [rules] : []] };
}

/** Says outright that an object which lists no properties is one of any properties, so that stripping keeps them. */
function opened(part: Draft): Draft {
  const lists = ["properties", "patternProperties", "additionalProperties", "unevaluatedProperties", ...IN_PLACE];
  return part.type === "object" && !lists.some((it) => it in part) ? { ...part, additionalProperties: true } : part;
}

/** Rewrites a part of a result as an intersection of what declares its content. A mere condition would keep anything. */
function strippable(part: Draft): Draft {
  if (part.properties) part.type ??= "object";
  if (part.items ?? part.prefixItems) part.type ??= "array";
  if (!part.allOf && part.type !== "object") return part;
  const declares = (it: Part): boolean =>
    Boolean(it.properties ?? it.patternProperties ?? it.$ref) || isSchema(it.additionalProperties) ||
    (it.type ?? "object") !== "object" || [it.allOf ?? [], it.anyOf ?? [], it.oneOf ?? []].flat().some(declares);
  const { allOf = [], anyOf = [], oneOf = [], $defs, ...own } = part as Part;
  const unions = [anyOf, oneOf].map((members) => ({ anyOf: members.filter(declares) }));
  const others = [...allOf, ...unions].filter(declares);
  return { ...others.length > 0 ? { allOf: [own, ...others].filter(declares) } : opened(own), ...$defs && { $defs } };
}

function extrasOf(part: JsonSchema): Extras {
  const extras: Extras = { ...part["~codec"] as Extras };
  const native = part.type === "string" && part.format === "binary" ? file : NATIVES[part.type as keyof typeof NATIVES];
  if (native) extras.native = native(part as never);
  if (part["~rewritten"]) extras.rewritten = part["~rewritten"] as JsonSchema;
  if (part["~opaque"]) extras.opaque = true;
  if (part["~filled"]) extras.filled = part["~filled"] as string[];
  const refinements = part["~refine"] as { check(value: unknown): boolean; error(value: unknown): string }[];
  const { decode = (value) => value } = extras;
  // As a transform, a refinement sees only checked values, and gives its own message.
  if (refinements) {
    extras.decode = (value) => {
      const failed = refinements.find(({ check }) => !check(value));
      if (failed) throw new Error(failed.error(value));
      return decode(value);
    };
  }
  return extras;
}

/** Turns JSON into dates, big integers and files where the schema has them, and leaves out nothing. */
export function planRevival({ root }: Validator): Shape | undefined {
  if (!allSchemas(root).some((part: Part) => part["~extras"]?.native)) return undefined;
  return planKeeping(mapDeep(root, (part) => omit(part, ["default"])), () => true);
}

/** Plans the input pass, with no stripping of the objects that `keepsAll` picks. */
function planKeeping(root: Part, keepsAll: (object: Part) => boolean): Shape | undefined {
  const open = mapDeep(
    root,
    (part) =>
      part.type === "object" && keepsAll(part)
        ? { ...part, additionalProperties: part.additionalProperties || true }
        : part,
  );
  return new Shaper(new Validator(open), "input").plan(open);
}

/** Unlike with `t`, a value is checked before it is stripped, since a keyword may be about what stripping drops. */
function planDecode(validator: Validator): Decoder {
  const { root } = validator;
  const [revive, fits] = [planRevival(validator), validator.test(root)];
  // Where conditions declare properties too, there is no one list of those to keep.
  const shape = planKeeping(
    mapDeep(root, withFilled),
    (part) => !part.properties || [...IN_PLACE, "dependentSchemas"].some((it) => it in part),
  );
  return (json) => {
    const whole = revive ? revive(json) : json;
    if (!fits(whole)) return new Invalid(validator.faults(whole));
    const shaped = shape ? shape(whole) : whole;
    return shaped === whole || fits(shaped) ? shaped : whole;
  };
}

/** The input pass fills the defaults of required properties. */
function withFilled(part: Part): Part {
  const filled = part["~extras"]?.filled;
  return filled ? { ...part, required: [...part.required ?? [], ...filled] } : part;
}
