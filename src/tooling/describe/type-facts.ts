import ts from "typescript";

/** Reports something that cannot be described. */
export type Warn = (message: string, node?: ts.Node) => void;

/** A type and all that it extends or intersects, the nearest first. */
export function lineageOf(type: ts.Type): ts.Type[] {
  const parents = type.isIntersection() ? type.types : ((type as ts.TypeReference).target ?? type).getBaseTypes() ?? [];
  return [type, ...parents.flatMap(lineageOf)];
}

/** The members of a union as they were written: `Status | null` has two, whatever `Status` holds. */
export function membersOf(type: ts.Type): readonly ts.Type[] {
  const { origin } = type as { origin?: ts.Type };
  return origin?.isUnion() ? origin.types : type.isUnion() ? type.types : [type];
}

/** Every member of a union, with the unions inside it taken apart. */
export function leavesOf(type: ts.Type): readonly ts.Type[] {
  return type.isUnion() ? type.types : [type];
}

/** True for the `any` that stands in for a type that the compiler could not work out. */
export function isUnresolved(type: ts.Type): boolean {
  return Boolean(type.flags & ts.TypeFlags.Any) && (type as { intrinsicName?: string }).intrinsicName !== "any";
}

/** True if a type lacks the properties of a parent that the compiler could not work out. */
export function extendsUnresolved(type: ts.Type, checker: ts.TypeChecker): boolean {
  return lineageOf(type).flatMap(({ symbol }) => symbol?.declarations ?? [])
    .flatMap((node) => (node as ts.InterfaceDeclaration).heritageClauses ?? [])
    .filter(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)
    .some(({ types }) => types.some((parent) => isUnresolved(checker.getTypeAtLocation(parent))));
}

/** True if `JSON.stringify` omits such a value from an object. */
export function isOmittedByJson(type: ts.Type): boolean {
  return Boolean(type.flags & (ts.TypeFlags.VoidLike | ts.TypeFlags.ESSymbolLike)) ||
    type.getCallSignatures().length > 0 || type.getConstructSignatures().length > 0 || type.symbol?.name === "Function";
}

export function hasWellKnownSymbol(type: ts.Type, name: "iterator" | "asyncIterator"): boolean {
  return type.getProperties().some(({ escapedName }) => String(escapedName).startsWith(`__@${name}@`));
}

/** The names of the runtime's own classes, such as `Date` and `Blob`, that a type is an instance of. */
export function builtInClassesOf(type: ts.Type, program: ts.Program): string[] {
  return lineageOf(type).map(({ symbol }) => symbol).filter((symbol) =>
    symbol?.flags & ts.SymbolFlags.Variable &&
    symbol.declarations?.some((node) => program.isSourceFileDefaultLibrary(node.getSourceFile()))
  ).map(({ name }) => name);
}

/** True for the app's own source, as opposed to that of a package or of the runtime. */
export function isOwnSource(file: ts.SourceFile, program: ts.Program): boolean {
  return !program.isSourceFileDefaultLibrary(file) && !/\/node_modules\/|^https?:/.test(file.fileName) &&
    !(file.isDeclarationFile && program.isSourceFileFromExternalLibrary(file));
}

/** False for private fields, and for what JSON skips: symbol keys and a class's accessors. */
export function isDataProperty({ escapedName, declarations = [] }: ts.Symbol): boolean {
  return !/^__[@#]/.test(String(escapedName)) &&
    !declarations.some((node) =>
      ts.getCombinedModifierFlags(node) &
        (ts.ModifierFlags.NonPublicAccessibilityModifier | ts.ModifierFlags.Accessor) ||
      ts.isAccessor(node) && ts.isClassLike(node.parent)
    );
}

/** True for the type `{}`, which `unknown` is narrowed to, and not for that of an empty object literal. */
export function isAnyButNull(type: ts.Type): boolean {
  const isAnonymous = type.flags & ts.TypeFlags.Object &&
    (type as ts.ObjectType).objectFlags & ts.ObjectFlags.Anonymous;
  const isLiteral = type.symbol && !(type.symbol.flags & ts.SymbolFlags.TypeLiteral);
  return Boolean(isAnonymous) && !isLiteral && type.getProperties().length === 0 &&
    !type.symbol?.members?.size;
}

/** A pattern for how the keys of an index signature start. It is empty if they may start with anything. */
export function keyStartOf(key: ts.Type): string {
  if (key.isIntersection()) return key.types.map(keyStartOf).find(Boolean) ?? "";
  if (key.flags & ts.TypeFlags.NumberLike) return "-?[0-9]";
  return key.flags & ts.TypeFlags.TemplateLiteral ? escapePattern((key as ts.TemplateLiteralType).texts[0]) : "";
}

export function escapePattern(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
}

/** True for a method or a field without a declared type, and for a property of an object literal. */
export function isInferred(node: ts.Node): boolean {
  const canDeclare = ts.isMethodDeclaration(node) || ts.isPropertyDeclaration(node);
  return canDeclare ? !node.type : ts.isObjectLiteralExpression(node.parent);
}
