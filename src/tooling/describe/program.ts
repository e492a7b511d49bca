import { dirname, resolve } from "node:path";
import ts from "typescript";
import { Modules } from "./modules.ts";
import { isRemote } from "./places.ts";
import { Workspace } from "./workspace.ts";

/** These override the project's tsconfig.json. Without `strict`, the compiler would drop `null` from every type. */
const OPTIONS = {
  strict: true,
  strictNullChecks: true,
  noEmit: true,
  allowJs: true,
  allowImportingTsExtensions: true,
  resolveJsonModule: true,
  experimentalDecorators: false,
  // Otherwise the order of a union's members depends on which unrelated code was read first.
  stableTypeOrdering: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  lib: ["lib.esnext.d.ts", "lib.dom.d.ts"],
} satisfies ts.CompilerOptions;

/** Loads a file and all that it imports, and keeps what it has parsed and resolved for the next time. */
export class Compiler {
  readonly #entry: string;
  readonly #sys: ts.System;
  readonly #parsed = new Map<string, ts.SourceFile>();
  /** By importer, then by specifier. */
  readonly #resolved = new Map<string, Map<string, ts.ResolvedModuleFull>>();
  #packages: ts.ModuleResolutionCache | undefined;

  /** Every look at the project's files goes through `sys`, so a watcher can learn what the program depends on. */
  constructor(entry: string, sys: ts.System = ts.sys) {
    this.#entry = entry;
    this.#sys = sys;
  }

  /** Nothing is type-checked but the types that are asked for. `overrides` must not change how a file is parsed. */
  compile(overrides?: (project: ts.CompilerOptions) => ts.CompilerOptions): ts.Program {
    const workspace = new Workspace(this.#entry, this.#sys);
    const project = workspace.options;
    const options = { types: ["*"], jsx: ts.JsxEmit.Preserve, ...project, ...OPTIONS, ...overrides?.(project) };
    const host = this.#host(options, new Modules(this.#entry, options, workspace, this.#sys));
    const program = ts.createProgram([this.#entry, ...workspace.globalsFor([this.#entry])], options, host);
    // The imports may have led to other packages of the workspace, which have global declarations of their own.
    const globals = workspace.globalsFor(program.getSourceFiles().map(({ fileName }) => fileName));
    if (globals.every((file) => program.getSourceFile(file))) return program;
    return ts.createProgram([this.#entry, ...globals], options, host);
  }

  /** Drops what it knows from files that have been edited, added or deleted. */
  forget(files: readonly string[]): void {
    for (const file of files) {
      const wasSource = this.#parsed.delete(file);
      if (wasSource && this.#sys.fileExists(file)) continue;
      this.#resolved.clear();
      this.#packages = undefined;
      // Settings say how files are parsed, and a lock file says that installed packages have changed.
      if (!wasSource && /\.(jsonc?|lockb?|yaml)$/.test(file)) this.#parsed.clear();
    }
  }

  #host(options: ts.CompilerOptions, modules: Modules): ts.CompilerHost {
    const folder = dirname(this.#entry);
    const { fileExists, readFile } = this.#sys;
    const packages = this.#packages ??= ts.createModuleResolutionCache(folder, (name) => name, options);
    return {
      ...ts.createCompilerHost(options),
      fileExists,
      readFile,
      getCurrentDirectory: () => folder,
      // Without this, each file of a package has its package.json read again.
      getModuleResolutionCache: () => packages,
      getSourceFile: (file, settings) => {
        const source = this.#parsed.get(file) ?? parse(file, readFile(modules.pathOf(file)), settings);
        if (source) this.#parsed.set(file, source);
        return source;
      },
      resolveModuleNameLiterals: (literals, importer) =>
        literals.map(({ text }) => ({ resolvedModule: this.#resolve(text, importer, modules) })),
    };
  }

  #resolve(specifier: string, importer: string, modules: Modules): ts.ResolvedModuleFull | undefined {
    const known = this.#resolved.get(importer) ?? new Map<string, ts.ResolvedModuleFull>();
    if (known.has(specifier)) return known.get(specifier);
    // The runtime may load a file that the compiler passes over, such as text, or JavaScript that has a `.d.ts`.
    if (this.#sys !== ts.sys && specifier.startsWith(".") && !isRemote(importer)) {
      this.#sys.fileExists(resolve(dirname(importer), specifier));
    }
    const module = modules.resolve(specifier, importer);
    if (module) this.#resolved.set(importer, known.set(specifier, module));
    return module;
  }
}

function parse(
  file: string,
  text: string | undefined,
  settings: ts.ScriptTarget | ts.CreateSourceFileOptions,
): ts.SourceFile | undefined {
  if (text === undefined) return undefined;
  // The runtime's own declarations are most of the text, and most of that is comments.
  const isRuntime = /\/(lib\.[\w.]+\.d\.ts$|@types\/node\/|bun-types\/)/.test(file);
  const jsDocParsingMode = isRuntime ? ts.JSDocParsingMode.ParseNone : ts.JSDocParsingMode.ParseAll;
  return ts.createSourceFile(file, text, { ...settings as ts.CreateSourceFileOptions, jsDocParsingMode });
}
