import { parseJson, toExactJson } from "../../http/mod.ts";
import { isObject } from "../protocol/json-rpc.ts";

/** The fields wanted at one level. */
interface Selection {
  readonly path: string;
  isWhole?: boolean;
  readonly fields: Map<string, Selection>;
}

const MAX_NAMES_IN_NOTE = 30;

/** Keeps the named fields of a JSON body. A dot leads into an object, and a list stands for each of its items. */
export function selectFields(json: string, paths: readonly string[]): { json: string; note: string | undefined } {
  // The keys of the last object at each level that the body has.
  const reached = new Map<Selection, string[]>();
  const found = new Set<Selection>();

  const pick = (value: unknown, level: Selection): unknown => {
    found.add(level);
    if (level.isWhole) return value;
    if (Array.isArray(value)) return value.map((item) => pick(item, level));
    if (!isObject(value)) return value;
    const keys = Object.keys(value);
    reached.set(level, keys);
    const kept = keys.filter((key) => level.fields.has(key));
    return Object.fromEntries(kept.map((key) => [key, pick(value[key], level.fields.get(key)!)]));
  };

  const selected = toExactJson(pick(parseJson(json, Infinity, true), selectionOf(paths)));
  for (const [{ fields }, keys] of reached) {
    const missed = fields.values().find((field) => !found.has(field));
    if (!missed) continue;
    // Without a note, a misspelt field would look like one that has no value.
    const others = keys.slice(0, MAX_NAMES_IN_NOTE).join(", ");
    return { json: selected, note: `There is no field "${missed.path}". Beside it are: ${others}.` };
  }
  return { json: selected, note: undefined };
}

function selectionOf(paths: readonly string[]): Selection {
  const root: Selection = { path: "", fields: new Map() };
  for (const path of paths) {
    let level = root;
    for (const key of path.split(".")) {
      const inner = level === root ? key : `${level.path}.${key}`;
      if (!level.fields.has(key)) level.fields.set(key, { path: inner, fields: new Map() });
      level = level.fields.get(key)!;
    }
    level.isWhole = true;
  }
  return root;
}
