import { dirname, join, resolve } from "node:path";
import ts from "typescript";
import { isRemote } from "./places.ts";

/** What `ts.resolveModuleName` needs for the imports of one package. */
export interface Resolution {
  readonly options: ts.CompilerOptions;
  readonly cache: ts.ModuleResolutionCache;
}

/** One `tsconfig.json`. */
interface Project {
  readonly options: ts.CompilerOptions;
  readonly files: ReadonlySet<string>;
  readonly references: readonly string[];
}

/** What a folder takes from the settings in it and above it. */
interface Folder {
  readonly tsconfig?: string;
  /** The files that a `deno.json` names in `compilerOptions.types`. */
  readonly types: readonly string[];
}

/** The packages of an app, each with the path aliases and the global declarations of its own settings. */
export class Workspace {
  readonly #sys: ts.System;
  readonly #entry: string;
  readonly #folders = new Map<string, Folder>();
  readonly #projects = new Map<string, Project>();
  readonly #resolutions = new Map<Project | undefined, Resolution>();
  readonly #globals = new Map<Project, string[]>();

  constructor(entry: string, sys: ts.System) {
    this.#sys = sys;
    this.#entry = entry.replaceAll("\\", "/");
  }

  /** The compiler options of the package that holds the entry. */
  get options(): ts.CompilerOptions {
    return this.#projectOf(this.#entry)?.options ?? {};
  }

  /** How a file's imports are resolved: by its own package's aliases if that has any, else by the entry's. */
  resolutionFor(importer: string, programOptions: ts.CompilerOptions): Resolution {
    const own = this.#projectOf(importer);
    const project = own?.options.paths || own?.options.baseUrl ? own : undefined;
    if (!this.#resolutions.has(project)) {
      // `pathsBasePath` is the folder that `paths` start from.
      const { paths, baseUrl, pathsBasePath } = project?.options ?? programOptions;
      const options = { ...programOptions, paths, baseUrl, pathsBasePath };
      const cache = ts.createModuleResolutionCache(dirname(this.#entry), (name) => name, options);
      this.#resolutions.set(project, { options, cache });
    }
    return this.#resolutions.get(project)!;
  }

  /** The files that declare types without being imported, in the packages that hold these files. */
  globalsFor(files: readonly string[]): string[] {
    const own = files.filter(isInWorkspace);
    const projects = new Set(own.flatMap((file) => this.#projectOf(file) ?? []));
    for (const project of projects) {
      if (!this.#globals.has(project)) {
        this.#globals.set(
          project,
          [...project.files].filter((file) => declaresGlobally(file, this.#sys)),
        );
      }
    }
    const named = own.flatMap((file) => this.#folder(dirname(file)).types);
    return [...new Set([...projects].flatMap((project) => this.#globals.get(project)!).concat(named))].sort();
  }

  /** The nearest `tsconfig.json`, or that of its `references` which includes the file. */
  #projectOf(file: string): Project | undefined {
    const path = isInWorkspace(file) || file === this.#entry ? this.#folder(dirname(file)).tsconfig : undefined;
    if (!path) return undefined;
    const nearest = this.#project(path);
    if (nearest.files.has(file)) return nearest;
    return nearest.references.values().map((path) => this.#project(path)).find(({ files }) => files.has(file)) ??
      nearest;
  }

  #project(path: string): Project {
    if (!this.#projects.has(path)) {
      const { options, fileNames, projectReferences = [] } = ts
        .parseJsonConfigFileContent(this.#read(path), this.#sys, dirname(path), undefined, path);
      const references = projectReferences.map(ts.resolveProjectReferencePath).filter(this.#sys.fileExists);
      this.#projects.set(path, { options, files: new Set(fileNames), references });
    }
    return this.#projects.get(path)!;
  }

  #folder(path: string): Folder {
    if (!this.#folders.has(path)) {
      const outer = dirname(path) === path ? { types: [] } : this.#folder(dirname(path));
      const find = (...names: string[]) => names.map((name) => join(path, name)).find(this.#sys.fileExists);
      const denoJson = find("deno.json", "deno.jsonc");
      const named = denoJson && this.#read(denoJson).compilerOptions?.types || [];
      const types = [...outer.types, ...named.map((name) => resolve(path, name)).filter(this.#sys.fileExists)];
      this.#folders.set(path, { tsconfig: find("tsconfig.json") ?? (outer as Folder).tsconfig, types });
    }
    return this.#folders.get(path)!;
  }

  #read(file: string): { readonly compilerOptions?: { readonly types?: readonly string[] } } {
    const { config, error } = ts.readConfigFile(file, this.#sys.readFile);
    if (!error) return config;
    throw new SyntaxError(`Cannot read "${file}": ${ts.flattenDiagnosticMessageText(error.messageText, " ")}`);
  }
}

/** False for an installed package. One that is linked from the workspace is known by its real path. */
export function isInWorkspace(file: string): boolean {
  return !isRemote(file) && !/\/node_modules\/|\/npm\/[^/]+\/(@[^/]+\/)?[^/]+\/\d+\.\d+\.\d+/.test(file);
}

/** Goes by the text, since parsing every file of a project would be slow, and a file too many does no harm. */
function declaresGlobally(file: string, sys: ts.System): boolean {
  if (/\.d\.[cm]?ts$/.test(file)) return true;
  const text = /\.[cm]?tsx?$/.test(file) && sys.readFile(file) || "";
  const isScript = !/^(import|export)\b/m.test(text);
  return /\bdeclare\s+(global|module)\b/.test(text) || isScript && /\b(interface|type|namespace)\s+\w/.test(text);
}
