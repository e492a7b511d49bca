import { type Stats, statSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { httpOnly, type Middleware } from "../core/mod.ts";
import { redirect } from "../http/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";
import { fileResponse } from "./file-response.ts";

/** Where and how {@linkcode staticFiles} serves. */
export interface StaticFilesOptions {
  /** The path under which the files appear. The default is `/`. */
  readonly prefix?: string;
  /** The file that stands for its folder. The default is `index.html`. */
  readonly index?: string | false;
  /** The default, `no-cache`, has browsers check their copy each time. */
  readonly cacheControl?: string;
}

const RULES: Rules<StaticFilesOptions> = {
  prefix: is.text,
  index: is.either(is.text, is.oneOf(false)),
  cacheControl: is.text,
};
const ABSENT = new Set(["ENOENT", "ENOTDIR", "ENAMETOOLONG", "ELOOP", "EACCES"]);

/**
 * Serves a folder's files to GET and HEAD, with `ETag` and `Range`, and passes every other request on. It serves
 * nothing outside the folder, by `..` or by a link, and no name that starts with a dot, except `.well-known`.
 */
export function staticFiles(folder: string | URL, options: StaticFilesOptions = {}): Middleware {
  checkOptions("staticFiles", options, RULES);
  const { prefix = "/", index = "index.html", cacheControl = "no-cache" } = options;
  const root = resolve(String(folder).startsWith("file:") ? fileURLToPath(folder) : String(folder));
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new TypeError(`Cannot serve files from "${root}": there is no such folder`);
  }
  const base = prefix.split("/").filter(Boolean);

  return httpOnly(async (request, next) => {
    const url = request.method !== "GET" && request.method !== "HEAD" ? null : URL.parse(request.url);
    const names = url && namesUnder(base, url.pathname);
    if (!url || !names) return await next();

    const asksForFolder = url.pathname.endsWith("/");
    let file = await find(root, names);
    const isFolder = file?.stats.isDirectory() === true;
    if (isFolder && index) file = await find(root, [...names, index]);
    if (!file?.stats.isFile() || (asksForFolder && !isFolder)) return await next();
    // The page's relative links need the slash. A relative target cannot name another site, and holds behind a proxy.
    if (isFolder && !asksForFolder) return redirect(`./${url.pathname.split("/").at(-1)}/${url.search}`, 308);
    return fileResponse(request, { ...file, name: isFolder && index ? index : names.at(-1)! }, cacheControl);
  });
}

/** The decoded names after the prefix, if a public file could have them. */
function namesUnder(base: readonly string[], pathname: string): string[] | undefined {
  let names: string[];
  try {
    names = pathname.split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return undefined;
  }
  if (!base.every((name, at) => names[at] === name)) return undefined;
  const rest = names.slice(base.length);
  return rest.every((name) => name === ".well-known" || !/^\.|[/\\\0]/.test(name)) ? rest : undefined;
}

async function find(root: string, names: readonly string[]): Promise<{ path: string; stats: Stats } | undefined> {
  try {
    const path = await realpath(join(root, names.join(sep)));
    // Resolved each time, since a deployment may switch a link to the folder.
    const inside = join(await realpath(root), sep);
    return join(path, sep).startsWith(inside) ? { path, stats: await stat(path) } : undefined;
  } catch (error) {
    if (ABSENT.has((error as { code: string }).code)) return undefined;
    throw error;
  }
}
