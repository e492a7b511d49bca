// Bundles the browser program in previewer/ into the module that the package serves it from.
// An argument names another file to write.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { bunPath, root } from "../tests/support/runtimes.ts";

const [output = join(root, "src/tooling/preview/bundle.generated.ts")] = process.argv.slice(2);
const cwd = join(root, "previewer");

function bundle(entry: string): string {
  return execFileSync(bunPath, ["build", "--target=browser", "--minify", entry], { cwd, encoding: "utf8" });
}

const assets = {
  PAGE_SCRIPT: bundle("main.ts"),
  SANDBOX_SCRIPT: bundle("sandbox.ts"),
  // Not bundled, since Bun would rewrite `light-dark()` for older browsers.
  STYLES: readFileSync(join(cwd, "styles.css"), "utf8").replace(/\s*\n\s*/g, " "),
};

const declarations = Object.entries(assets).map(([name, text]) => {
  const markup = /<\/(script|style)|<!--/i.exec(text);
  if (markup) throw new Error(`Cannot inline ${name} in a page: it holds "${markup[0]}"`);
  return `export const ${name}: string = ${JSON.stringify(text.trim())};\n`;
});
const header = "// deno-fmt-ignore-file\n// Generated from previewer/ by `deno task previewer`. Do not edit.\n";
writeFileSync(output, header + declarations.join(""));
