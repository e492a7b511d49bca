import { dirname } from "node:path";
import ts from "typescript";
import { readTsconfig } from "./config.ts";
import { Modules } from "./modules.ts";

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

/** Loads a file and all that it imports. Nothing is type-checked but the types that are asked for. */
export function compile(entry: string): ts.Program {
  const project = readTsconfig(dirname(entry));
  const options = { types: ["*"], jsx: ts.JsxEmit.Preserve, ...project?.options, ...OPTIONS };
  const modules = new Modules(entry, options);
  const host = ts.createCompilerHost(options);
  host.getCurrentDirectory = () => dirname(entry);
  host.getSourceFile = (file, target) => {
    const text = ts.sys.readFile(modules.pathOf(file));
    // The runtime's own declarations are most of the text, and most of that is comments.
    const isRuntime = /\/(lib\.[\w.]+\.d\.ts$|@types\/node\/|bun-types\/)/.test(file);
    const jsDocParsingMode = isRuntime ? ts.JSDocParsingMode.ParseNone : ts.JSDocParsingMode.ParseAll;
    const settings = { ...target as ts.CreateSourceFileOptions, jsDocParsingMode };
    return text === undefined ? undefined : ts.createSourceFile(file, text, settings);
  };
  host.resolveModuleNameLiterals = (literals, importer) =>
    literals.map(({ text }) => ({ resolvedModule: modules.resolve(text, importer) }));
  const ambient = project?.fileNames.filter((file) => file.endsWith(".d.ts")) ?? [];
  return ts.createProgram([entry, ...ambient], options, host);
}
