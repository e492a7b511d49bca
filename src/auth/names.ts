import type { Settings } from "../core/mod.ts";
import type { Scheme, SchemeDefinition } from "./scheme.ts";

// By an app's settings, so that two apps share nothing.
const NAMES = new WeakMap<Settings, Map<Scheme, string>>();

/** The schemes that an app uses, each with a name of its own, in the order of their first use. */
export function schemeNames(settings: Settings): ReadonlyMap<Scheme, string> {
  return NAMES.get(settings) ?? new Map();
}

/** Gives a scheme its name in an app. No two share one, since the name keeps their callers' ids apart. */
export function register(scheme: SchemeDefinition, settings: Settings): void {
  const names = NAMES.get(settings) ?? new Map<Scheme, string>();
  if (names.has(scheme)) return;
  scheme.describe(settings);
  const taken = new Set(names.values());
  if (scheme.isNamed && taken.has(scheme.name)) {
    throw new TypeError(`two schemes have the name "${scheme.name}": rename one, or use one scheme in both places`);
  }
  let { name } = scheme;
  for (let count = 2; taken.has(name); count++) name = `${scheme.name}_${count}`;
  NAMES.set(settings, names.set(scheme, name));
}
