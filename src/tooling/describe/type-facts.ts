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
  const own = lineageOf(type).flatMap(({ symbol }) => symbol?.declarations ?? []);
  // `Partial<Row>` leads back to `Row` only through its properties.
  const owners = type.getProperties().flatMap(({ declarations = [] }) => declarations.map(({ parent }) => parent));
  return [...new Set([...own, ...owners])].flatMap((node) => (node as ts.InterfaceDeclaration)?.heritageClauses ?? [])
    .filter(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)
    .some(({ types }) => types.some((parent) => isUnresolved(checker.getTypeAtLocation(parent))));
}

/** True if `JSON.stringify` omits such a value from an object. */
export function isOmittedByJson(type: ts.Type): boolean {
  return Boolean(type.flags & (ts.TypeFlags.VoidLike | ts.TypeFlags.ESSymbolLike)) ||
    type.getCallSignatures().length > 0 || type.getConstructSignatures().length > 0 ||
    isStandard(type, "Function") || isStandard(type, "Symbol");
}

/** True for one of the language's own interfaces, and not for an app's type of that name. */
function isStandard({ symbol }: ts.Type, name: string): boolean {
  return symbol?.name === name &&
    symbol.declarations?.some((node) => node.getSourceFile().fileName.endsWith("/lib.es5.d.ts")) === true;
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

/** False for private fields, and for what JSON skips: symbol keys, a class's accessors and a lone setter. */
export function isDataProperty({ escapedName, flags, declarations = [] }: ts.Symbol): boolean {
  return !/^__[@#]/.test(String(escapedName)) && (flags & ts.SymbolFlags.Accessor) !== ts.SymbolFlags.SetAccessor &&
    !declarations.some((node) =>
      ts.getCombinedModifierFlags(node) &
        (ts.ModifierFlags.NonPublicAccessibilityModifier | ts.ModifierFlags.Accessor) ||
      ts.isAccessor(node) && ts.isClassLike(node.parent)
    );
}

/** True for a getter of an interface. A class that implements it that way does not give it to JSON. */
export function isDeclaredGetter({ declarations = [] }: ts.Symbol): boolean {
  return declarations.some((node) => ts.isGetAccessor(node) && !ts.isObjectLiteralExpression(node.parent));
}

/** True for `ArrayLike`, which may be a list or an object. */
export function isArrayLike(type: ts.Type): boolean {
  return isStandard(type, "ArrayLike");
}

/** True for `Object` and `{}`, which `unknown` is narrowed to, and not for the type of an empty object literal. */
export function isAnyButNull(type: ts.Type): boolean {
  if (isStandard(type, "Object")) return true;
  const isAnonymous = type.flags & ts.TypeFlags.Object &&
    (type as ts.ObjectType).objectFlags & ts.ObjectFlags.Anonymous;
  const isLiteral = type.symbol && !(type.symbol.flags & ts.SymbolFlags.TypeLiteral);
  return Boolean(isAnonymous) && !isLiteral && type.getProperties().length === 0 &&
    !type.symbol?.members?.size;
}

/** A pattern for the keys of an index signature. It is `undefined` if they may be any text. */
export function keyPatternOf(key: ts.Type): string | undefined {
  if (key.isIntersection()) return key.types.map(keyPatternOf).find(Boolean);
  if (key.flags & (ts.TypeFlags.NumberLike | ts.TypeFlags.BigIntLike)) return "-?[0-9]+(?:\\.[0-9]+)?(?:e[-+][0-9]+)?";
  if (!(key.flags & ts.TypeFlags.TemplateLiteral)) return undefined;
  const { texts: [first, ...texts], types } = key as ts.TemplateLiteralType;
  return escapePattern(first) +
    types.map((hole, at) => (keyPatternOf(hole) ?? "[\\s\\S]*") + escapePattern(texts[at])).join("");
}

export function escapePattern(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
}

/** True for a method or a field without a declared type, and for a property of an object literal. */
export function isInferred(node: ts.Node, checker: ts.TypeChecker): boolean {
  if (ts.isMethodDeclaration(node) || ts.isPropertyDeclaration(node)) return !node.type;
  if (!ts.isObjectLiteralExpression(node.parent)) return false;
  // In `z.object({ data: z.any() })` or `t.Object({ data: t.Any() })`, the literal declares a type.
  const value = checker.getTypeAtLocation(node);
  return !value.getProperty("~standard") && !(value.getProperty("static") && value.getProperty("params"));
}
