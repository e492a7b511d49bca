import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import ts from "typescript";

type Imports = Readonly<Record<string, string>>;

/** The part of `deno.json` that says where imports lead. */
interface Config {
  readonly imports?: Imports;
  readonly scopes?: Readonly<Record<string, Imports>>;
  readonly importMap?: string;
}

/** An import map's scope: the imports for files whose URL starts with `prefix`. */
interface Scope {
  readonly prefix: string;
  readonly imports: Imports;
  readonly base: URL;
}

/** The import maps of a project. In a workspace, a member's own comes before the root's. */
export class ImportMaps {
  readonly #entry: string;
  readonly #sys: ts.System;
  readonly #byFolder = new Map<string, Scope[]>();

  constructor(entry: string, sys: ts.System) {
    this.#sys = sys;
    this.#entry = entry;
  }

  /** Maps a specifier by the longest key that equals it or is a path prefix of it. A path becomes a `file:` URL. */
  apply(specifier: string, importer: string): string {
    const { href } = pathToFileURL(importer);
    for (const { prefix, imports, base } of [importer, this.#entry].flatMap((file) => this.#scopesAt(dirname(file)))) {
      const [key] = Object.keys(href.startsWith(prefix) ? imports : {})
        .filter((key) => specifier === key || specifier.startsWith(key.endsWith("/") ? key : `${key}/`))
        .sort((one, other) => other.length - one.length);
      if (key === undefined) continue;
      const target = imports[key] + specifier.slice(key.length);
      return /^[./]/.test(target) ? new URL(target, base).href : target;
    }
    return specifier;
  }

  #scopesAt(folder: string): Scope[] {
    if (!this.#byFolder.has(folder)) {
      this.#byFolder.set(folder, [
        ...readScopes(folder, this.#sys),
        ...dirname(folder) === folder ? [] : this.#scopesAt(dirname(folder)),
      ]);
    }
    return this.#byFolder.get(folder)!;
  }
}

/** The scopes of the `deno.json` in a folder, the narrowest first. */
function readScopes(folder: string, sys: ts.System): Scope[] {
  const file = ["deno.json", "deno.jsonc"].map((name) => join(folder, name)).find((file) => sys.fileExists(file));
  if (!file) return [];
  const { importMap } = readConfig(file, sys);
  const mapFile = importMap ? resolve(folder, importMap) : file;
  const { imports = {}, scopes = {} } = readConfig(mapFile, sys);
  const base = pathToFileURL(mapFile);
  return Object.entries(scopes).map(([prefix, imports]) => ({ prefix: new URL(prefix, base).href, imports, base }))
    .concat({ prefix: "", imports, base })
    .sort((one, other) => other.prefix.length - one.prefix.length);
}

function readConfig(file: string, sys: ts.System): Config {
  const { config, error } = ts.readConfigFile(file, sys.readFile);
  if (error) throw new SyntaxError(`Cannot read "${file}": ${ts.flattenDiagnosticMessageText(error.messageText, " ")}`);
  return config;
}
