/**
 * Reads from an app's source what compilation erases: doc comments and return types. This entry loads the TypeScript
 * compiler, so it belongs in a build step and not in a server.
 *
 * ```ts
 * import type { App } from "@oribi/oribi";
 * import { writeDescription } from "@oribi/oribi/describe";
 *
 * declare const app: App;
 * await writeDescription(app, "mcp.yml");
 * ```
 *
 * @module
 */

// `deno pack` takes only the files that an entry imports, and the command line loads these by a computed path.
import type {} from "../check/mod.ts";
import type {} from "../dev/mod.ts";

export { type DescribeOptions, generateDescription, writeDescription } from "./mod.ts";
