import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type App, type Description, pipelineOf } from "../../core/mod.ts";
import { stringifyYaml } from "../../yaml/mod.ts";
import { formatPlace, toPath } from "./places.ts";
import { type DescribeOptions, readSource } from "./source.ts";

const HEADER = "# Written by gen-description. To change it, edit the source and run that again.\n";

/** Describes an app from its source. What cannot be described is a warning to the app's logger, with file and line. */
export async function generateDescription(app: App, options: DescribeOptions = {}): Promise<Description> {
  const { logger } = pipelineOf(app).settings;
  const { description, warnings } = await readSource(app, options);
  for (const { place, message } of warnings) logger.warn(place ? `${formatPlace(place)}: ${message}` : message);
  return description;
}

/**
 * Generates the description and saves it: as JSON if the path ends in `.json`, else as YAML. The default path is the
 * one that the app loads it from.
 */
export async function writeDescription(app: App, path?: string | URL, options?: DescribeOptions): Promise<Description> {
  const file = toPath(path ?? configuredLocation(app));
  const description = await generateDescription(app, options);
  await saveDescription(description, file);
  return description;
}

export async function saveDescription(description: Description, file: string): Promise<void> {
  const text = file.endsWith(".json")
    ? `${JSON.stringify(description, null, 2)}\n`
    : HEADER + stringifyYaml(description, { lineWidth: 0 });
  // Touching a file that has not changed would restart whatever watches it.
  if (text !== await readFile(file, "utf8").catch(() => undefined)) {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  }
}

function configuredLocation(app: App): string | URL {
  const source = pipelineOf(app).settings.descriptionSource;
  if (typeof source === "string" || source instanceof URL) return source;
  throw new TypeError("Cannot tell where to write the description, as the app was given it as a value: pass a path");
}
