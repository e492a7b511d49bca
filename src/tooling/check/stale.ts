import { isDeepStrictEqual } from "node:util";
import { describedMethod, type Description, type RouteTable } from "../../core/mod.ts";
import type { Source } from "../describe/mod.ts";
import { type Finding, placeIn } from "./findings.ts";

/** Where the description that the app loads differs from what its source says now. */
export function staleFindings(saved: Description, source: Source, table: RouteTable): Finding[] {
  const fresh = source.description;
  const findings: Finding[] = [];
  const stale = (problem: string, place?: Finding["place"]): void => {
    findings.push({ rule: "stale", message: `The description ${problem}: run gen-description`, place });
  };
  if (Object.keys(saved.controllers).length === 0 && table.controllers.length > 0) {
    stale("is missing or empty");
    return findings;
  }

  for (const controller of table.controllers) {
    const { name, className } = controller;
    const [before, now] = [saved.controllers[name], fresh.controllers[name]];
    if (!before || before.doc !== now.doc || before.deprecated !== now.deprecated) {
      stale(before ? `of ${className} is out of date` : `lacks ${className}`, placeIn(source, name));
    }
    if (!before) continue;
    for (const [method, described] of Object.entries(now.methods)) {
      const old = describedMethod(saved, controller, method);
      if (isDeepStrictEqual(old, described)) continue;
      const label = `${className}.${method}`;
      stale(old ? `of ${label} is out of date` : `lacks ${label}`, placeIn(source, name, method));
    }
    for (const method of removedKeys(before.methods, now.methods)) stale(`still has ${className}.${method}`);
  }
  for (const name of removedKeys(saved.controllers, fresh.controllers)) stale(`still has the controller "${name}"`);
  for (const [name, schema] of Object.entries(saved.types)) {
    // An added or removed type is already reported for the methods that return it.
    if (name in fresh.types && !isDeepStrictEqual(schema, fresh.types[name])) {
      stale(`of the type "${name}" is out of date`);
    }
  }
  return findings;
}

function removedKeys(before: object, now: object): string[] {
  return Object.keys(before).filter((key) => !Object.hasOwn(now, key));
}
