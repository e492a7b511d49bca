import {
  allSchemas,
  type Draft,
  freeName,
  type JsonSchema,
  mapSubschemas,
  pick,
  safeName,
  withNote,
} from "../../schema/mod.ts";
import { type Document, type Node, nodeOf, nodesOf } from "./document.ts";

const KEYWORDS = ("type enum const description deprecated format pattern minimum maximum exclusiveMinimum " +
  "exclusiveMaximum multipleOf minLength maxLength items prefixItems contains minContains maxContains minItems " +
  "maxItems uniqueItems properties required patternProperties additionalProperties unevaluatedProperties " +
  "propertyNames minProperties maxProperties dependentRequired dependentSchemas allOf anyOf oneOf not if then else")
  .split(" ");

/** Turns a document's schemas into JSON Schema 2020-12, for what is sent to the service or for what it answers. */
export class Schemas {
  /** The schemas that references lead to, by name. */
  readonly named: Record<string, JsonSchema> = Object.create(null);
  readonly #names = new Map<string, string>();
  readonly #failures = new Map<string, unknown>();
  readonly #prefix: string;

  constructor(private readonly document: Document, private readonly direction: "input" | "output") {
    this.#prefix = direction === "input" ? "#/$defs/" : "#/types/";
  }

  /** Throws if it, or any schema that it leads to, cannot be read. An input holds those as its `$defs`. */
  convert(given: unknown): JsonSchema {
    const schema = this.#converted(given);
    const reached = new Map<string, JsonSchema>([["", schema]]);
    for (const next of reached.values()) {
      for (const { $ref } of allSchemas(next)) {
        const name = String($ref).slice(this.#prefix.length);
        if ($ref && this.#failures.has(name)) throw this.#failures.get(name);
        if ($ref) reached.set(name, this.named[name]);
      }
    }
    reached.delete("");
    return this.direction === "input" && reached.size > 0 ? { ...schema, $defs: Object.fromEntries(reached) } : schema;
  }

  #converted(given: unknown): JsonSchema {
    if (given === false) return { not: {} };
    const node = nodeOf(given);
    const own = pick(node, KEYWORDS) as Draft;
    // Some documents share a whole map of properties by reference.
    if (own.properties) own.properties = this.document.resolved(own.properties);
    this.#dropOtherDirection(own, { ...node, ...own });
    let schema = mapSubschemas(modernized(own, node), (child) => this.#converted(child));
    if (typeof node.$ref === "string") schema.$ref = this.#prefix + this.#nameOf(node.$ref);
    if (node.nullable === true || node["x-nullable"] === true) schema = orNull(schema);
    // The service fills in its own defaults. Sending them would overwrite values in an update.
    const hasDefault = this.direction === "input" && node.default !== undefined && node.default !== null;
    return hasDefault ? withNote(schema, `The default is ${JSON.stringify(node.default)}.`) : schema;
  }

  #nameOf(reference: string): string {
    let name = this.#names.get(reference);
    if (name) return name;
    const last = reference.split("/").at(-1)!;
    // The bundler names a whole file by a hash.
    const wanted = /^#\/x-ext\/\w+$/.test(reference) ? `Schema_${last}` : safeName(last);
    name = freeName(wanted, (it) => it in this.named);
    this.#names.set(reference, name);
    this.named[name] = {};
    try {
      this.document.resolved({ $ref: reference });
      this.named[name] = this.#converted(this.document.target(reference));
    } catch (error) {
      this.#failures.set(name, error);
    }
    return name;
  }

  /** A request has no `readOnly` property and a response no `writeOnly` one, though `required` may list them. */
  #dropOtherDirection(schema: Draft, node: Node): void {
    const flag = this.direction === "input" ? "readOnly" : "writeOnly";
    const parts = [node, ...nodesOf(node.allOf).map((member) => this.document.resolved(member))];
    const dropped = parts.flatMap(({ properties }) => Object.entries(nodeOf(properties)))
      .filter(([, property]) => this.document.resolved(property)[flag] === true).map(([name]) => name);
    if (dropped.length === 0) return;
    const without = (part: Node): Node => ({
      ...part,
      ...Array.isArray(part.required) && { required: part.required.filter((name) => !dropped.includes(name)) },
    });
    Object.assign(schema, without(schema), schema.allOf && { allOf: nodesOf(schema.allOf).map(without) });
    if (!schema.properties) return;
    schema.properties = Object.fromEntries(Object.entries(schema.properties).filter(([key]) => !dropped.includes(key)));
  }
}

/** Rewrites the keywords of older dialects, and the slips that are common in real documents. */
function modernized(schema: Draft, node: Node): Draft {
  for (const [exclusive, bound] of [["exclusiveMinimum", "minimum"], ["exclusiveMaximum", "maximum"]]) {
    if (typeof schema[exclusive] !== "boolean") continue;
    if (schema[exclusive] && bound in schema) schema[exclusive] = schema[bound];
    delete schema[typeof schema[exclusive] === "boolean" ? exclusive : bound];
  }
  if (!Array.isArray(schema.required)) delete schema.required;
  if (typeof schema.description !== "string") delete schema.description;
  if (schema.properties) schema.type ??= "object";
  const isFile = schema.type === "file" || schema.format === "binary" ||
    node.contentMediaType !== undefined && node.contentEncoding === undefined && node.contentSchema === undefined &&
      !/^text\/|json$/.test(String(node.contentMediaType));
  if (isFile) return { ...pick(schema, ["description"]), type: "string", format: "binary" };
  if (schema.format === "byte") delete schema.format;
  if (node.format === "byte" || node.contentEncoding === "base64") schema = withNote(schema, "In base64.");
  // The members of a tagged union often overlap, since the tag is meant to tell them apart.
  if (node.discriminator && schema.oneOf && !schema.anyOf) {
    schema.anyOf = schema.oneOf;
    delete schema.oneOf;
  }
  return schema;
}

function orNull({ description, ...rules }: Draft): Draft {
  return { ...description !== undefined && { description }, anyOf: [rules, { type: "null" }] };
}
