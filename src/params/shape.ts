import { Kind, TransformKind, type TSchema } from "@sinclair/typebox";
import type { Checkable } from "./checkable.ts";
import { REVIVERS, writtenAsBase64 } from "./revive.ts";
import { hasTransform, isSchema, kindOf } from "./schema-kinds.ts";
import { couldBe, type Data, isData, membersMeant } from "./unions.ts";

/** Results by reference and value. Without it, each level of a recursive union would multiply the work. */
type Memo = Map<TSchema, Map<unknown, unknown>>;

/** Copies a value without the properties that its schema lacks. What does not fit stays, for the check to refuse. */
export type Shape = (value: unknown, memo?: Memo) => unknown;

/** Plans shapes. Inbound ones also fill defaults and revive dates and the like. `undefined` means nothing to do. */
export class Shaper {
  readonly #referenced = new Map<TSchema, Shape | undefined>();

  constructor(private readonly schemas: Checkable, private readonly inbound: boolean) {}

  plan(schema: TSchema): Shape | undefined {
    const shape = this.#plan(schema);
    const transform = this.inbound ? undefined : Reflect.get(schema, TransformKind);
    const encode = (transform?.own ?? transform)?.Encode;
    return encode ? (value, memo) => shape ? shape(encode(value), memo) : encode(value) : shape;
  }

  #misfit(value: unknown, wanted: string): unknown {
    return this.inbound ? value : misfit(wanted);
  }

  #plan(schema: TSchema): Shape | undefined {
    switch (kindOf(schema)) {
      case "Object":
      case "Record":
        return this.#object(schema);
      case "Array":
        return this.#array(schema);
      case "Tuple":
        return this.#tuple(schema);
      case "Union":
        return this.#union(schema);
      case "Intersect":
        return this.#intersect(schema);
      case "Ref":
        return this.#reference(this.schemas.resolve(schema));
      case "Uint8Array":
        return this.inbound ? REVIVERS.get("Uint8Array") : (value) => scalar(writtenAsBase64(value));
      case "Any":
      case "Unknown":
      case "Not":
        return undefined;
      default:
        return this.inbound ? REVIVERS.get(kindOf(schema)) : scalar;
    }
  }

  #object(schema: TSchema): Shape {
    const { inbound } = this;
    const declared: Record<string, TSchema> = schema.properties ?? {};
    const properties = Object.entries(declared).map(([key, property]) => ({
      key,
      shape: this.plan(property),
      fallback: inbound && schema.required?.includes(key) ? property.default : undefined,
      inherited: key in Object.prototype,
    }));
    const others = this.#otherProperties(schema);
    // An absent `constructor` must not be found on the prototype.
    const bare = properties.some(({ inherited }) => inherited);
    return (value, memo) => {
      if (!isData(value) || (!inbound && (Symbol.iterator in value || value instanceof Promise))) {
        return this.#misfit(value, "an object");
      }
      const shaped: Data = bare ? Object.create(null) : {};
      for (const { key, shape, fallback, inherited } of properties) {
        let property = inherited && !Object.hasOwn(value, key) ? undefined : value[key];
        if (property === undefined) property = copyOf(fallback);
        if (property !== undefined) shaped[key] = shape ? shape(property, memo) : property;
      }
      if (others.length === 0) return shaped;
      for (const key of Object.keys(value)) {
        const rule = Object.hasOwn(declared, key) ? undefined : others.find(({ pattern }) => pattern.test(key));
        if (rule && typeof value[key] !== "function") {
          setOwn(shaped, key, rule.shape ? rule.shape(value[key], memo) : value[key]);
        }
      }
      return shaped;
    };
  }

  #otherProperties({ patternProperties = {}, additionalProperties }: TSchema): { pattern: RegExp; shape?: Shape }[] {
    const rules = Object.entries<unknown>(patternProperties);
    if (additionalProperties) rules.push(["", additionalProperties]);
    return rules.map(([pattern, schema]) => (
      { pattern: new RegExp(pattern), shape: isSchema(schema) ? this.plan(schema) : undefined }
    ));
  }

  #array(schema: TSchema): Shape | undefined {
    const shape = this.plan(schema.items);
    if (!this.inbound) {
      return (value, memo) =>
        Array.isArray(value) ? Array.from(value, (item) => shape ? shape(item, memo) : item) : misfit("a list");
    }
    return shape && ((value, memo) => Array.isArray(value) ? value.map((item) => shape(item, memo)) : value);
  }

  #tuple(schema: TSchema): Shape {
    const shapes: (Shape | undefined)[] = (schema.items ?? []).map((item: TSchema) => this.plan(item));
    return (value, memo) =>
      Array.isArray(value) && (this.inbound || value.length === shapes.length)
        ? Array.from(value, (item, at) => shapes[at] ? shapes[at](item, memo) : item)
        : this.#misfit(value, `a list of ${shapes.length} items`);
  }

  /** Takes the first member that fits, but among objects the one that keeps the most, so that nothing is lost. */
  #union(schema: TSchema): Shape | undefined {
    const { schemas, inbound } = this;
    const members: TSchema[] = schema.anyOf;
    const shapes = new Map(members.map((member) => [member, this.plan(member)]));
    if (!shapes.values().some(Boolean)) return undefined;
    return (value, memo) => {
      const meant = !inbound && hasTransform(schema) ? members : membersMeant(schemas, members, value);
      if (meant.length === 1) return shapes.get(meant[0])?.(value, memo) ?? value;
      memo ??= new Map();
      const results = meant.map((member) => {
        try {
          return shapes.get(member) ? shapes.get(member)!(value, memo) : value;
        } catch (error) {
          if (inbound) throw error;
          return MISFIT;
        }
      });
      const fitting = results.filter((result, at) => result !== MISFIT && schemas.checker(meant[at]).Check(result));
      if (fitting.length === 0) {
        if (inbound) return results.length ? results[0] : value;
        if (isScalar(value) && members.some((member) => couldBe(schemas, member, ""))) return value;
        throw new TypeError("Cannot strip the result: it fits no member of a union in the route's response schema");
      }
      if (fitting.length === 1) return fitting[0];
      const scores = fitting.map((result) => countKept(value, result));
      return fitting[scores.indexOf(Math.max(...scores))];
    };
  }

  #intersect(schema: TSchema): Shape {
    const shapes = (schema.allOf as TSchema[]).flatMap((member) => this.plan(member) ?? []);
    const { unevaluatedProperties: additionalProperties } = schema;
    const others = additionalProperties && this.#object({ additionalProperties } as never);
    return (value, memo) => {
      const shaped = shapes.length ? shapes.map((shape) => shape(value, memo)).reduce(merge) : value;
      if (!others || !isData(value)) return shaped;
      const rest = Object.entries(value).filter(([key]) => !Object.hasOwn(shaped as Data, key));
      return { ...others(Object.fromEntries(rest), memo), ...shaped as Data };
    };
  }

  #reference(target: TSchema): Shape {
    const referenced = this.#referenced;
    if (!referenced.has(target)) {
      referenced.set(target, undefined);
      referenced.set(target, this.plan(target));
    }
    return (value, memo) => {
      const shape = referenced.get(target);
      if (!shape || !memo) return shape ? shape(value) : value;
      const known = memo.get(target) ?? memo.set(target, new Map()).get(target)!;
      if (!known.has(value)) known.set(value, shape(value, memo));
      return known.get(value);
    };
  }
}

const MISFIT = Symbol("misfit");

function misfit(wanted: string): never {
  throw new TypeError(`Cannot send the result: the route's response schema expects ${wanted}`);
}

function isScalar(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "function";
  const json = (value as { toJSON?(): unknown }).toJSON?.() ?? (value instanceof Date ? null : value);
  return typeof json !== "object" || json === null;
}

function scalar(value: unknown): unknown {
  return isScalar(value) ? value : misfit("a single value, and not an object or a list");
}

/** True if a value, or an item of it, has the properties of an object that the schema is made of. */
export function resembles(schemas: Checkable, part: TSchema, value: unknown): boolean {
  if (Array.isArray(value)) return value.some((item) => resembles(schemas, part, item));
  if (!isData(value)) return false;
  const { anyOf = [], allOf = [], items = [], properties = {}, required = [] } = schemas.resolve(part);
  const has = (key: string) => value[key] !== undefined;
  return required.every(has) && Object.keys(properties).some(has) ||
    [anyOf, allOf, items].flat().some((inner) => inner[Kind] !== "Ref" && resembles(schemas, inner, value));
}

export function copyOf(value: unknown): unknown {
  return typeof value === "object" ? structuredClone(value) : value;
}

/** Assigning to `__proto__` would set the prototype. */
function setOwn(target: Data, key: string, value: unknown): void {
  if (key !== "__proto__") target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

function merge(one: unknown, other: unknown): unknown {
  if (one === other) return one;
  if (Array.isArray(one) && Array.isArray(other)) return one.map((item, at) => merge(item, other[at]));
  if (!isData(one) || !isData(other)) return typeof one === "string" ? other : one;
  const merged = { ...one };
  for (const [key, value] of Object.entries(other)) {
    setOwn(merged, key, Object.hasOwn(one, key) ? merge(one[key], value) : value);
  }
  return merged;
}

/** How many of a value's properties, at any depth, a shaped copy still has. */
function countKept(value: unknown, shaped: unknown): number {
  if (!(isData(shaped) || Array.isArray(shaped)) || typeof value !== "object" || value === null) return 0;
  return Object.entries(shaped).reduce(
    (count, [key, inner]) => count + (key in value ? 1 + countKept((value as Data)[key], inner) : 0),
    0,
  );
}
