/**
 * Reads from an app's source what compilation erases: doc comments and return types. This entry loads the TypeScript
 * compiler, so it belongs in a build step and not in a server.
 *
 * ```ts
 * import type { App } from "@oribi/oribi";
 * import { writeDescription } from "@oribi/oribi/describe";
 *
 * declare const app: App;
 * await writeDescription(app, "mcp.yml");
 * ```
 *
 * @module
 */

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type App, engineOf } from "../../app.ts";
// A package holds only what its entries lead to, and the command line reaches the linter by a computed path.
import type {} from "../check/mod.ts";
import type { Description } from "../../description.ts";
import { stringifyYaml } from "../../yaml.ts";
import { formatPlace, toPath } from "./places.ts";
import { type DescribeOptions, readSource } from "./source.ts";

export type { DescribeOptions };

const HEADER = "# Written by gen-description. To change it, edit the source and run that again.\n";

/** Describes an app from its source. What cannot be described is a warning to the app's logger, with file and line. */
export async function generateDescription(app: App, options: DescribeOptions = {}): Promise<Description> {
  const { logger } = engineOf(app).settings;
  const { description, warnings } = await readSource(app.table, options);
  for (const { place, message } of warnings) logger.warn(place ? `${formatPlace(place)}: ${message}` : message);
  return description;
}

/**
 * Generates the description and saves it: as JSON if the path ends in `.json`, else as YAML. The default path is the
 * one that the app loads it from.
 */
export async function writeDescription(app: App, path?: string | URL, options?: DescribeOptions): Promise<Description> {
  const file = toPath(path ?? ownLocation(app));
  const description = await generateDescription(app, options);
  const text = file.endsWith(".json")
    ? `${JSON.stringify(description, null, 2)}\n`
    : HEADER + stringifyYaml(description, { lineWidth: 0 });
  // Touching a file that has not changed would restart whatever watches it.
  if (text !== await readFile(file, "utf8").catch(() => undefined)) {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  }
  return description;
}

function ownLocation(app: App): string | URL {
  const source = engineOf(app).settings.descriptionSource;
  if (typeof source === "string" || source instanceof URL) return source;
  throw new TypeError("Cannot tell where to write the description, as the app was given it as a value: pass a path");
}
