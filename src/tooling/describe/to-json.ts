import ts from "typescript";
import { isDataProperty, isOmittedByJson, isOwnSource, leavesOf, lineageOf } from "./type-facts.ts";

/** What the `toJSON` of a type returns, if it has one. */
export function writtenType(type: ts.Type, checker: ts.TypeChecker): ts.Type | undefined {
  const method = type.getProperty("toJSON");
  const signatures = method ? checker.getNonNullableType(checker.getTypeOfSymbol(method)).getCallSignatures() : [];
  // Of an ORM's overloads, the others are for callers who pass options or a type.
  const plain = signatures.filter(({ parameters: [first] }) =>
    !first?.valueDeclaration || checker.isOptionalParameter(first.valueDeclaration as ts.ParameterDeclaration)
  );
  const constrained = plain.find((it) => it.typeParameters?.includes(it.getReturnType()));
  const bound = constrained && checker.getBaseConstraintOfType(constrained.getReturnType());
  return bound ?? (plain.find(({ typeParameters }) => !typeParameters) ?? plain[0] ?? signatures[0])?.getReturnType();
}

/** True if JSON may leave such a value out, since it is `undefined` or its `toJSON` gives that. */
export function mayBeOmitted(type: ts.Type, checker: ts.TypeChecker): boolean {
  return leavesOf(type).some((leaf) => leavesOf(writtenType(leaf, checker) ?? leaf).some(isOmittedByJson));
}

/** True if the app or a library has replaced the `toJSON` of a class of the runtime, or has given it one. */
export function overridesToJson(type: ts.Type, program: ts.Program): boolean {
  return type.getProperty("toJSON")?.declarations?.some((node) =>
    ts.isClassLike(node.parent) && !program.isSourceFileDefaultLibrary(node.getSourceFile()) &&
    !["Buffer", "URL"].includes(node.parent.name?.text ?? "")
  ) ?? false;
}

/** Finds the app's classes that pass for a type and are written as something else. */
export class Heirs {
  readonly #program: ts.Program;
  readonly #checker: ts.TypeChecker;
  #byParent: Map<ts.Symbol, { heir: ts.Type }[]> | undefined;

  constructor(program: ts.Program) {
    this.#program = program;
    this.#checker = program.getTypeChecker();
  }

  /** A subclass whose `toJSON` lacks a field of this class, or gives it another type. */
  unlike(type: ts.Type): ts.Type | undefined {
    if (!(type.symbol?.flags & ts.SymbolFlags.Class)) return undefined;
    const checker = this.#checker;
    const keeps = (written: ts.Type, field: ts.Symbol): boolean => {
      const [declared, own] = [checker.getTypeOfSymbol(field), written.getProperty(field.name)];
      if (!own) return leavesOf(declared).some(isOmittedByJson);
      // A subclass may write a date as the text that it would become anyway.
      return leavesOf(declared).some((leaf) => writtenType(leaf, checker)) ||
        checker.isTypeAssignableTo(checker.getTypeOfSymbol(own), declared);
    };
    const fields = type.getProperties().filter(isDataProperty);
    return (this.#byParent ??= this.#index()).get(type.symbol)?.map(({ heir }) => heir).find((heir) =>
      leavesOf(writtenType(heir, checker)!).some((written) => !fields.every((field) => keeps(written, field)))
    );
  }

  #index(): Map<ts.Symbol, { heir: ts.Type }[]> {
    const heirs: ts.Type[] = [];
    const visit = (node: ts.Node): void => {
      if (ts.isClassDeclaration(node) && node.heritageClauses) heirs.push(this.#checker.getTypeAtLocation(node));
      ts.forEachChild(node, visit);
    };
    this.#program.getSourceFiles().filter((file) => isOwnSource(file, this.#program) && file.text.includes("toJSON"))
      .forEach(visit);
    const pairs = heirs.filter((heir) => writtenType(heir, this.#checker))
      .flatMap((heir) => lineageOf(heir).slice(1).map(({ symbol }) => ({ heir, parent: symbol })));
    return Map.groupBy(pairs, ({ parent }) => parent);
  }
}
