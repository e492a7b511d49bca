import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { execPath } from "node:process";
import ts from "typescript";

interface Module {
  readonly specifier: string;
  /** The file that holds it, which for a remote module is in the cache. */
  readonly local?: string;
  readonly npmPackage?: string;
  readonly dependencies?: readonly { specifier: string; code?: Link; type?: Link }[];
  readonly typesDependency?: { dependency: Link };
}

interface Link {
  readonly specifier?: string;
}

/** An npm package, in `node_modules` or in Deno's cache. */
interface NpmPackage {
  readonly name: string;
  readonly localPath: string;
  readonly dependencies: readonly string[];
}

/** What an import leads to: a module by its URL, or a path in a package. */
export type Target = { readonly url: string } | { readonly package: NpmPackage; readonly subpath: string };

/** The module graph from `deno info`, which locates JSR packages, and npm packages in Deno's cache. */
export class DenoGraph {
  readonly #modules: Map<string, Module>;
  readonly #redirects: Readonly<Record<string, string>>;
  readonly #packages: Readonly<Record<string, NpmPackage>>;

  constructor(entry: string) {
    const { stdout, stderr, status, error } = spawnSync(execPath, ["info", "--json", entry], {
      cwd: dirname(entry),
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    if (status !== 0) throw new Error(`Cannot follow the imports of "${entry}": ${error?.message ?? stderr.trim()}`);
    const { modules, redirects, npmPackages } = JSON.parse(stdout);
    this.#modules = new Map(modules.map((module: Module) => [module.specifier, module]));
    this.#redirects = redirects;
    this.#packages = npmPackages ?? {};
  }

  pathOf(url: string): string | undefined {
    return this.#modules.get(url)?.local;
  }

  /** Follows an import of the module at this URL. */
  follow(specifier: string, importer: string): Target | undefined {
    const link = this.#modules.get(importer)?.dependencies?.find((link) => link.specifier === specifier);
    const module = this.#module(link?.type) ?? this.#module(link?.code);
    const typed = this.#module(module?.typesDependency?.dependency) ?? module;
    if (!typed?.npmPackage) return typed?.local ? { url: typed.specifier } : undefined;
    return { package: this.#packages[typed.npmPackage], subpath: typed.specifier.replace(/^npm:\/@?[^@]+@[^/]+/, "") };
  }

  /** Follows an import made inside an npm package, whose files `deno info` does not list. */
  followInPackage(specifier: string, importer: string): Target | undefined {
    const owner = Object.values(this.#packages)
      .find(({ localPath }) => importer.startsWith(`${localPath?.replaceAll("\\", "/")}/`));
    const found = owner?.dependencies.map((id) => this.#packages[id])
      .find(({ name }) => `${specifier}/`.startsWith(`${name}/`));
    return found && { package: found, subpath: specifier.slice(found.name.length) };
  }

  #module(link: Link | undefined): Module | undefined {
    let url = link?.specifier ?? "";
    while (Object.hasOwn(this.#redirects, url)) url = this.#redirects[url];
    return this.#modules.get(url);
  }
}

/** Resolves a path in a cached package through a virtual `node_modules`, the only place where the compiler looks. */
export function resolveInPackage(
  { name, localPath }: NpmPackage,
  subpath: string,
  options: ts.CompilerOptions,
): ts.ResolvedModuleFull | undefined {
  const real = (path: string): string => path.replace(`/cache/node_modules/${name}`, () => localPath);
  return ts.resolveModuleName(name + subpath, "/cache/main.ts", options, {
    fileExists: (path) => ts.sys.fileExists(real(path)),
    readFile: (path) => ts.sys.readFile(real(path)),
    realpath: (path) => ts.sys.realpath!(real(path)),
  }).resolvedModule;
}
