import { isAbsolute, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type ts from "typescript";

/** A line of source. */
export interface Place {
  /** An absolute path, or a URL. */
  readonly file: string;
  readonly line: number;
}

/** Something that could not be described. */
export interface Warning {
  readonly message: string;
  readonly place: Place | undefined;
}

/** Where a declaration's name is, which is below its comment and its decorators. */
export function placeOf(node: ts.Node): Place {
  const source = node.getSourceFile();
  const start = ((node as ts.NamedDeclaration).name ?? node).getStart();
  return { file: source.fileName, line: source.getLineAndCharacterOfPosition(start).line + 1 };
}

export function formatPlace({ file, line }: Place): string {
  return `${isAbsolute(file) ? relative(".", file) : file}:${line}`;
}

export function isRemote(location: string | URL): boolean {
  return /^https?:/.test(String(location));
}

export function toPath(location: string | URL): string {
  if (isRemote(location)) throw new TypeError(`Cannot use "${location}": give the path of a file`);
  return String(location).startsWith("file:") ? fileURLToPath(location) : resolve(String(location));
}
