import type { App } from "../../app.ts";
import type { Description } from "../../description.ts";
import { isCompiled } from "../../runtime/process.ts";
import { CliError } from "./errors.ts";

/** The parts of the package that load the TypeScript compiler, by folder. */
interface SourceTools {
  describe: { writeDescription(app: App, path?: string): Promise<Description> };
  check: { runCheck(app: App): Promise<number> };
}

/** The specifier is computed, so that no bundler follows it and takes the compiler along. */
export function loadSourceTool<Name extends keyof SourceTools>(name: Name, flag: string): Promise<SourceTools[Name]> {
  // An npm package holds `.js` files, and a bundle has another name altogether.
  const extension = /\/cli\/source-tools(\.[jt]s)$/.exec(import.meta.url)?.[1];
  if (!extension || isCompiled()) {
    throw new CliError(`Cannot run ${flag} from a binary or a bundle: it reads the source, so run it from there`);
  }
  return import(new URL(`../${name}/mod${extension}`, import.meta.url).href);
}
