import { relative } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { isInWorkspace } from "../describe/mod.ts";

const MAX_SHOWN = 20;
/** How often a check looks whether it is still wanted. */
const LOOK_MS = 100;
const ORIBI = import.meta.url.startsWith("file:") &&
  fileURLToPath(new URL("../..", import.meta.url)).replaceAll("\\", "/");

/** The runtime knows these names and modules without a declaration file, and reports an import that it lacks. */
const UNDECLARED = new RegExp(
  "^Cannot find (name(space)? '(Deno|Bun|process|Buffer|NodeJS|node:.*)'|module '[^.])|" +
    "^Could not find a declaration file|does not exist on type 'ImportMeta'",
);
/** What such a gap leads to: a callback's parameter that has no type. */
const IMPLICIT_ANY = [7006, 7019, 7031];

/**
 * Prints the errors in the app's own files, beginning with those in `first`. It lets other work in between files, and
 * gives up once `isOutdated`. Resolves to their number, or to nothing if it gave up.
 */
export async function showTypeErrors(
  program: ts.Program,
  first: readonly string[],
  isOutdated: () => boolean,
): Promise<number | undefined> {
  const files = program.getSourceFiles().filter((file) => isOwn(file, program))
    .sort((one, other) => Number(first.includes(other.fileName)) - Number(first.includes(one.fileName)));
  const token = cancelling(isOutdated);
  let count = 0;
  try {
    for (const file of files) {
      await nextTurn();
      token.throwIfCancellationRequested();
      for (const error of errorsIn(file, program, token)) {
        if (count++ < MAX_SHOWN) console.error("%s", format(error, file));
      }
    }
  } catch (error) {
    if (error instanceof ts.OperationCanceledException) return undefined;
    throw error;
  }
  return count;
}

function isOwn(file: ts.SourceFile, program: ts.Program): boolean {
  return isInWorkspace(file.fileName) && !program.isSourceFileDefaultLibrary(file) &&
    !(ORIBI && file.fileName.startsWith(ORIBI));
}

function errorsIn(file: ts.SourceFile, program: ts.Program, token: ts.CancellationToken): readonly ts.Diagnostic[] {
  const syntax = program.getSyntacticDiagnostics(file);
  if (syntax.length > 0) return syntax;
  const all = program.getSemanticDiagnostics(file, token);
  const errors = all.filter((error) => !UNDECLARED.test(textOf(error)));
  return errors.length === all.length ? errors : errors.filter(({ code }) => !IMPLICIT_ANY.includes(code));
}

function cancelling(isOutdated: () => boolean): ts.CancellationToken {
  let [lookedAt, isCancelled] = [performance.now(), false];
  const isCancellationRequested = (): boolean => {
    if (isCancelled || performance.now() - lookedAt < LOOK_MS) return isCancelled;
    isCancelled = isOutdated();
    lookedAt = performance.now();
    return isCancelled;
  };
  return {
    isCancellationRequested,
    throwIfCancellationRequested(): void {
      if (isCancellationRequested()) throw new ts.OperationCanceledException();
    },
  };
}

function textOf({ messageText }: ts.Diagnostic): string {
  return ts.flattenDiagnosticMessageText(messageText, "\n");
}

function format(error: ts.Diagnostic, file: ts.SourceFile): string {
  const { line, character } = file.getLineAndCharacterOfPosition(error.start ?? 0);
  return `${relative(".", file.fileName)}:${line + 1}:${character + 1}: ${textOf(error)} [TS${error.code}]`;
}
