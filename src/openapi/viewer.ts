import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import process from "node:process";
import { pathToFileURL } from "node:url";
import type { Viewer } from "./page.ts";
import { RAPIDOC } from "./rapidoc.ts";
import { SWAGGER_UI } from "./swagger-ui.ts";

/** A viewer with its files, by their names beside the page: the text that the app serves, or a URL elsewhere. */
export interface LoadedViewer {
  readonly viewer: Viewer;
  readonly files: ReadonlyMap<string, string | URL>;
}

/** The viewer whose script is at `location`, or else the first that is installed. */
export async function loadViewer(location: string | URL | undefined): Promise<LoadedViewer> {
  if (location !== undefined) {
    const script = /^(https?|file):/.test(String(location)) ? new URL(location) : pathToFileURL(String(location));
    return await load(script.pathname.endsWith("/swagger-ui-bundle.js") ? SWAGGER_UI : RAPIDOC, script);
  }
  const causes = [];
  for (const viewer of [SWAGGER_UI, RAPIDOC]) {
    try {
      return await load(viewer, installedScript(viewer));
    } catch (error) {
      // An old Swagger UI that another package brought in lacks a file, so it is passed over too.
      causes.push((error as Error).message);
    }
  }
  throw new Error(causes.join(", and "));
}

async function load(viewer: Viewer, script: URL): Promise<LoadedViewer> {
  const files = new Map<string, string | URL>(Object.entries(viewer.additions));
  for (const [name, location] of Object.entries({ "viewer.js": script, ...viewer.siblings })) {
    const url = new URL(location, script);
    files.set(name, url.protocol === "file:" ? await readFile(url, "utf8") : url);
  }
  return { viewer, files };
}

// The package is never imported, so that a bundler neither needs it nor takes it in.
function installedScript(viewer: Viewer): URL {
  for (const start of [import.meta.url, `${process.cwd()}/`]) {
    try {
      return pathToFileURL(createRequire(start).resolve(viewer.script));
    } catch {
      // A module that is loaded from a registry or compiled into a program has no folder of its own to search from.
    }
  }
  throw new Error(`the package "${viewer.package}" is not installed`);
}
