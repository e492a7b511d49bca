import { parseIfJson } from "../http/mod.ts";
import { stepTo } from "./invalid.ts";
import { isData, kindOf, membersOf, type Part } from "./part.ts";
import { Place } from "./place.ts";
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
    search(root, value !== given && isLoneItem(validator, value) ? [value] : value, [path], found);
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

function search(here: Place, value: unknown, steps: (string | number)[], found: UnknownField[]): void {
  const isList = Array.isArray(value);
  if (!isList && !isData(value)) return;
  const parts = here.partsFor(value);
  if (parts.length === 0) return;
  for (const key of isList ? value.keys() : Object.keys(value)) {
    if (found.length >= MAX_UNKNOWN) return;
    const place = here.at(parts, key);
    const inner = (value as Record<string | number, unknown>)[key];
    if (place && typeof inner === "object") {
      steps.push(key);
      search(place, inner, steps, found);
      steps.pop();
    } else if (!place && !isList && parts.some((part) => part.properties)) {
      const known = parts.flatMap((part) => Object.keys(part.properties ?? {}));
      found.push({ path: steps[0] + [...steps.slice(1), key].map(stepTo).join(""), known });
    }
  }
}
