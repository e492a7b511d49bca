import { extname } from "node:path";
import type { App, Description } from "../../core/mod.ts";
import { isCompiled } from "../../runtime/mod.ts";
import { CliError } from "./errors.ts";

/** The parts of the package that load the TypeScript compiler, by folder. */
interface SourceTools {
  describe: { writeDescription(app: App, path?: string): Promise<Description> };
  check: { runCheck(app: App): Promise<number> };
  dev: { runDevLoop(variables: Record<string, string>): Promise<never> };
}

/**
 * Imports a sibling folder by a computed specifier, so that no bundler follows it and takes the compiler along.
 * `callerUrl` is the caller's `import.meta.url`, which equals this module's only if a bundler has merged the two.
 */
export function loadSourceTool<Name extends keyof SourceTools>(
  name: Name,
  flag: string,
  callerUrl: string,
): Promise<SourceTools[Name]> {
  if (callerUrl === import.meta.url || isCompiled()) {
    throw new CliError(`Cannot run ${flag} from a binary or a bundle: it reads the source, so run it from there`);
  }
  // The source has `.ts` files and the npm package `.js` files.
  return import(new URL(`../${name}/mod${extname(import.meta.url)}`, import.meta.url).href);
}
