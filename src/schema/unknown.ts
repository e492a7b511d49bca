import { parseIfJson } from "../http/mod.ts";
import { stepTo } from "./invalid.ts";
import { conditionsOf, isData, kindOf, membersOf, otherProperties, type Part, requiredIn } from "./part.ts";
import { Shaper } from "./shape.ts";
import type { Validator } from "./validator.ts";
import { allSchemas } from "./walk.ts";

/** A property that was sent and that no schema declares, with the names that are declared beside it. */
export interface UnknownField {
  readonly path: string;
  readonly known: Iterable<string>;
}

/** Adds the unknown fields of a value to `found`. `path` names the value. */
export type FindUnknown = (value: unknown, path: string, found: UnknownField[]) => void;

/** The search ends here, so that a huge value gets a small answer. */
export const MAX_UNKNOWN = 20;

/**
 * Plans the search for undeclared properties, from the JSON Schema alone. It is `undefined` for a schema that can have
 * none. Given a `jsonDepth`, it also looks inside a value that was sent as JSON in a string.
 */
export function planUnknown(validator: Validator, jsonDepth: number | undefined): FindUnknown | undefined {
  if (!allSchemas(validator.root).some((part) => part.properties)) return undefined;
  const root = new Place(validator, [validator.root]);
  return (given, path, found) => {
    // In a list, each item has the whole depth to itself.
    const value = typeof given === "string" && jsonDepth ? parseIfJson(given, jsonDepth + 1, false) : given;
    root.search(value !== given && isLoneItem(validator, value) ? [value] : value, [path], found);
  };
}

/** True if an object that was sent as text is read as the only item of a list. */
function isLoneItem(validator: Validator, value: unknown): boolean {
  const members = membersOf(validator.resolve(validator.root)).map(validator.resolve);
  const list = members.find((member) => kindOf(member) === "array");
  if (!list || !isData(value)) return false;
  const shaper = new Shaper(validator, "input");
  const takes = (member: Part) => {
    const sent = member === list ? [value] : value;
    return validator.test(member)(shaper.plan(member)?.(sent) ?? sent);
  };
  return (members.find(takes) ?? list) === list;
}

/** The schemas that apply at one place in a value. What follows from them alone is worked out once. */
class Place {
  /** Those schemas with all that applies in their place. It is `undefined` if that depends on the value. */
  readonly #fixed: Part[] | undefined;
  readonly #inner = new Map<string | number, Place>();

  constructor(private readonly validator: Validator, private readonly given: readonly Part[]) {
    this.#fixed = this.#expand(undefined);
  }

  search(value: unknown, steps: (string | number)[], found: UnknownField[]): void {
    const isList = Array.isArray(value);
    if (!isList && !isData(value)) return;
    const parts = this.#fixed ?? this.#expand(value)!;
    if (parts.some((part) => part["~extras"]?.open)) return;
    const tupleLength = isList ? Math.max(0, ...parts.map((part) => part.prefixItems?.length ?? 0)) : 0;
    for (const key of isList ? value.keys() : Object.keys(value)) {
      if (found.length >= MAX_UNKNOWN) return;
      const place = this.#at(parts, typeof key === "number" ? Math.min(key, tupleLength) : key);
      const inner = (value as Record<string | number, unknown>)[key];
      if (place && typeof inner === "object") {
        steps.push(key);
        place.search(inner, steps, found);
        steps.pop();
      } else if (!place && !isList && parts.some((part) => part.properties)) {
        const known = parts.flatMap((part) => Object.keys(part.properties ?? {}));
        found.push({ path: steps[0] + [...steps.slice(1), key].map(stepTo).join(""), known });
      }
    }
  }

  /** The place of a property or an item, if any schema declares it. */
  #at(parts: Part[], key: string | number): Place | undefined {
    let place = this.#inner.get(key);
    if (place) return place;
    const declares = (part: Part) => typeof key === "number" || Object.hasOwn(part.properties ?? {}, key);
    const inner = parts.flatMap<Part>((part) => {
      if (typeof key === "number") return part.prefixItems?.[key] ?? part.items ?? [];
      return declares(part)
        ? part.properties![key]
        : otherProperties(part)?.(key) ?? (requiredIn(part).includes(key) ? {} : []);
    });
    if (inner.length === 0) return undefined;
    place = new Place(this.validator, inner);
    // A record's keys are the caller's, and so are not kept.
    if (this.#fixed && parts.some(declares)) this.#inner.set(key, place);
    return place;
  }

  /** Of a union, only the members that the value is meant as count. Without a value, a real choice gives `undefined`. */
  #expand(value: unknown): Part[] | undefined {
    const { validator } = this;
    const parts = new Set(this.given.map(validator.resolve));
    for (const part of parts) {
      let inner = conditionsOf(part);
      if (kindOf(part) === "union" && inner.filter((member) => !isScalar(member)).length > 1) {
        if (value === undefined) return undefined;
        inner = validator.meant(part, value);
        if (inner.some((member) => kindOf(validator.resolve(member)) === "any" && !member.properties)) return [];
      }
      for (const member of inner) parts.add(validator.resolve(member));
    }
    return [...parts];
  }
}

function isScalar({ type }: Part): boolean {
  return typeof type === "string" && type !== "object" && type !== "array";
}
