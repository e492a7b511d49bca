import { conditionsOf, kindOf, otherProperties, type Part, requiredIn } from "./part.ts";
import type { Validator } from "./validator.ts";

/** The schemas that apply at one place in a value. What follows from them alone is worked out once. */
export class Place {
  /** Those schemas with all that applies in their place. It is `undefined` if that depends on the value. */
  readonly #fixed: Part[] | undefined;
  readonly #inner = new Map<string | number, Place>();

  constructor(private readonly validator: Validator, private readonly given: readonly Part[]) {
    this.#fixed = this.#expand(undefined);
  }

  /** The schemas that say what a list or an object here holds. There are none where it is kept as it is. */
  partsFor(value: object): Part[] {
    const parts = this.#fixed ?? this.#expand(value)!;
    return parts.some((part) => part["~extras"]?.open) ? [] : parts;
  }

  refuses(value: unknown): boolean {
    return this.given.every((part) => !part["~extras"]?.rewritten && !this.validator.test(part)(value));
  }

  /** The place of a property or an item, if any schema declares it. */
  at(parts: Part[], step: string | number): Place | undefined {
    // The items past a tuple's own all have one place.
    const key = typeof step === "string" ? step : Math.min(step, Math.max(0, ...parts.map(tupleLengthOf)));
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

function tupleLengthOf({ prefixItems }: Part): number {
  return prefixItems?.length ?? 0;
}
