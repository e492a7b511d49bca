import { isBuiltin } from "node:module";
import { versions } from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";
import ts from "typescript";
import { ImportMaps } from "./config.ts";
import { DenoGraph, resolveInPackage } from "./deno-graph.ts";
import { isRemote } from "./places.ts";
import type { Workspace } from "./workspace.ts";

/** Finds the file behind an import, as the runtime would. A remote module's file name is its URL. */
export class Modules {
  readonly #entry: string;
  readonly #options: ts.CompilerOptions;
  readonly #importMaps: ImportMaps;
  readonly #workspace: Workspace;
  readonly #sys: ts.System;
  #graph: DenoGraph | undefined;

  constructor(entry: string, options: ts.CompilerOptions, workspace: Workspace, sys: ts.System) {
    this.#entry = entry;
    this.#options = options;
    this.#importMaps = new ImportMaps(entry, sys);
    this.#workspace = workspace;
    this.#sys = sys;
  }

  pathOf(file: string): string {
    return this.#graph?.pathOf(file) ?? file;
  }

  resolve(specifier: string, importer: string): ts.ResolvedModuleFull | undefined {
    if (isBuiltin(specifier)) return undefined;
    if (isRemote(importer)) return this.#inGraph(specifier, importer);
    if (importer.includes("/node_modules/")) return this.#onDisk(specifier, importer);
    const mapped = this.#importMaps.apply(specifier, importer);
    if (!versions.deno) return this.#onDisk(mapped, importer);
    return (/^(npm|jsr|https?):/.test(mapped) ? undefined : this.#onDisk(mapped, importer)) ??
      this.#inGraph(specifier, importer) ?? this.#onDisk(mapped, importer);
  }

  #onDisk(specifier: string, importer: string): ts.ResolvedModuleFull | undefined {
    const name = specifier.startsWith("file:")
      ? fileURLToPath(specifier)
      : specifier.replace(/^(?:npm|jsr):\/?(@?[^@]+)(@[^/]+)?/, "$1");
    const { options, cache } = this.#workspace.resolutionFor(importer, this.#options);
    return ts.resolveModuleName(name, importer, options, this.#sys, cache).resolvedModule;
  }

  #inGraph(specifier: string, importer: string): ts.ResolvedModuleFull | undefined {
    const graph = this.#graph ??= new DenoGraph(this.#entry);
    const target = graph.follow(specifier, isRemote(importer) ? importer : pathToFileURL(importer).href) ??
      graph.followInPackage(specifier, importer);
    if (!target) return undefined;
    if ("package" in target) return resolveInPackage(target.package, target.subpath, this.#options);
    if (!isRemote(target.url)) return this.#onDisk(target.url, importer);
    return { resolvedFileName: target.url, extension: /(\.d)?\.([cm]?[jt]sx?|json)$/.exec(target.url)?.[0] ?? ".ts" };
  }
}
