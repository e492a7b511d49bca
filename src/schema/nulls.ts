import { isData } from "./part.ts";
import { Place } from "./place.ts";
import type { Validator } from "./validator.ts";

/** Plans the removal, at any depth, of each `null` that stands for an optional property that cannot be null. */
export function planWithoutNulls(validator: Validator): (value: unknown) => unknown {
  const root = new Place(validator, [validator.root]);
  return (value) => holdsNull(value) ? withoutNulls(root, value) : value;
}

function holdsNull(value: unknown): boolean {
  if (typeof value !== "object") return false;
  return value === null || (Array.isArray(value) ? value : Object.values(value)).some(holdsNull);
}

function withoutNulls(here: Place | undefined, value: unknown): unknown {
  if (!here || !(Array.isArray(value) || isData(value))) return value;
  const parts = here.partsFor(value);
  if (Array.isArray(value)) return value.map((item, at) => withoutNulls(here.at(parts, at), item));
  const isOptional = (key: string) =>
    parts.some(({ properties }) => properties && Object.hasOwn(properties, key)) &&
    !parts.some(({ required }) => Array.isArray(required) && required.includes(key));
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key, inner]) => inner !== null || !isOptional(key) || !here.at(parts, key)!.refuses(null))
      .map(([key, inner]) => [key, withoutNulls(here.at(parts, key), inner)]),
  );
}
