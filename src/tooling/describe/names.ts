import { posix } from "node:path";
import ts from "typescript";
import { claimName, safeName } from "../../schema/mod.ts";
import { isOwnSource, membersOf } from "./type-facts.ts";

/** The declaration that a type takes its name from. */
export interface Origin {
  readonly symbol: ts.Symbol;
  readonly declaration: ts.Declaration;
  readonly typeArguments: readonly ts.Type[];
}

const DECLARED = ts.SymbolFlags.Interface | ts.SymbolFlags.Class | ts.SymbolFlags.Enum;
const LITERAL = ts.TypeFlags.StringLiteral | ts.TypeFlags.NumberLiteral;

/** Chooses a unique name for each type that goes into the description's `types`. */
export class Names {
  readonly #program: ts.Program;
  readonly #checker: ts.TypeChecker;
  /** The compiler forgets the name in `type Room = Static<typeof schema>`, as it does for most computed types. */
  readonly #computed = new Map<ts.Type, ts.Symbol>();

  constructor(program: ts.Program) {
    this.#program = program;
    this.#checker = program.getTypeChecker();
    const aliases = program.getSourceFiles().filter((file) => isOwnSource(file, program))
      .sort((one, other) => one.fileName < other.fileName ? -1 : 1)
      .flatMap(({ statements }) => statements.filter(ts.isTypeAliasDeclaration))
      .filter(({ typeParameters }) => !typeParameters);
    for (const { name } of aliases) {
      const type = this.#checker.getTypeAtLocation(name);
      // `string[]` and `string | null` are the same type wherever they are written, and so belong to no one alias.
      const isDistinct = type.isUnion()
        ? type.types.every(({ flags }) => flags & (LITERAL | ts.TypeFlags.Object))
        : type.getProperties().length > 0 && !this.#checker.isArrayLikeType(type);
      if (isDistinct && !this.#computed.has(type)) this.#computed.set(type, this.#checker.getSymbolAtLocation(name)!);
    }
  }

  originOf(type: ts.Type): Origin | undefined {
    const { aliasSymbol, aliasTypeArguments = [], symbol } = type;
    if (aliasSymbol && aliasTypeArguments.length === 0) return origin(aliasSymbol);
    if (symbol?.flags & DECLARED && !this.#checker.isArrayType(type)) {
      const count = (type as ts.TypeReference).target?.typeParameters?.length;
      return origin(symbol, count ? this.#checker.getTypeArguments(type as ts.TypeReference).slice(0, count) : []);
    }
    if (this.#computed.has(type)) return origin(this.#computed.get(type)!);
    // A library's generic alias, such as `Omit` or `Record`, says how a type was made and not what it is.
    const isOwn = aliasSymbol?.declarations?.some((node) => isOwnSource(node.getSourceFile(), this.#program));
    return isOwn ? origin(aliasSymbol!, aliasTypeArguments) : undefined;
  }

  /** The types in the name of a generic, such as `Room` in `Page<Room>` and in `Room[]`. */
  #partsOf(type: ts.Type): readonly ts.Type[] {
    const named = this.originOf(type);
    if (named) return named.typeArguments;
    if (this.#checker.isArrayType(type) || this.#checker.isTupleType(type)) {
      return this.#checker.getTypeArguments(type as ts.TypeReference);
    }
    return type.isUnion() ? membersOf(type) : type.aliasTypeArguments ?? [];
  }

  /** Names all the types at once, since types with the same name are told apart by their files. */
  assign(types: readonly ts.Type[]): Map<ts.Type, string> {
    const mentioned = new Set(types);
    for (const type of mentioned) this.#partsOf(type).forEach((part) => mentioned.add(part));
    const symbols = new Set([...mentioned].flatMap((type) => this.originOf(type)?.symbol ?? []));
    const qualified = new Map([...Map.groupBy(symbols, nameOf).values()].flatMap((group) => this.#qualify(group)));

    const nameFor = (type: ts.Type, outer: readonly ts.Type[]): string => {
      const symbol = this.originOf(type)?.symbol;
      const parts = outer.includes(type) ? [] : this.#partsOf(type).map((part) => nameFor(part, [...outer, type]));
      if (symbol) return [qualified.get(symbol), ...parts].join("_");
      if (this.#checker.isArrayType(type)) return `${parts[0]}List`;
      if (type.flags & ts.TypeFlags.Boolean) return "boolean";
      if (type.isUnion()) return parts.join("_or_");
      if (parts.length > 0) return [type.aliasSymbol?.name ?? "Tuple", ...parts].join("_");
      if (!(type.flags & ts.TypeFlags.StructuredType)) return safeName(this.#checker.typeToString(type));
      return type.getProperties().slice(0, 3).map(({ name }) => name).join("_") || "object";
    };

    const names = new Map<ts.Type, string>();
    const taken = new Set<string>();
    for (const type of types) {
      // An anonymous type gets here only if it is recursive, and so needs a `$ref`.
      const wanted = safeName(this.originOf(type) ? nameFor(type, []) : `Recursive_${nameFor(type, [])}`);
      names.set(type, claimName(wanted, taken));
    }
    return names;
  }

  /** `Item` in `shop/models.ts` and in `stock/models.ts` become `shop.Item` and `stock.Item`. */
  #qualify(sameName: readonly ts.Symbol[]): [ts.Symbol, string][] {
    const paths = sameName.map((symbol) => this.#pathOf(origin(symbol).declaration));
    const shared = new Set(paths[0].filter((step) => paths.every((path) => path.includes(step))));
    return sameName.map((symbol, index) => {
      const own = paths[index].filter((step) => !shared.has(step));
      return [symbol, [...own, nameOf(symbol)].join(".")];
    });
  }

  /** The folders, file and namespaces around a declaration. They are the same on every machine. */
  #pathOf(declaration: ts.Node): string[] {
    const { fileName } = declaration.getSourceFile();
    // A package is in `node_modules`, in a cache or at a URL. Its version is dropped, so that upgrades rename nothing.
    const inPackage = fileName.match(/^(?:.*\/node_modules|.*\/deno\/npm\/[^/]+|https?:\/\/[^/]+)\/(.*)/)?.[1]
      .replace(/[@/]v?\d+\.\d+\.\d+[^/]*/, "");
    const entry = this.#program.getRootFileNames()[0].replaceAll("\\", "/");
    const file = (inPackage ?? posix.relative(posix.dirname(entry), fileName)).replace(/(\.d)?\.\w+$/, "");
    const scopes: string[] = [];
    for (let node = declaration.parent; node; node = node.parent) {
      if ((ts.isModuleDeclaration(node) || ts.isFunctionDeclaration(node)) && node.name) scopes.unshift(node.name.text);
    }
    return [...file.split("/").filter((step) => step !== ".."), ...scopes].map(safeName);
  }
}

function origin(symbol: ts.Symbol, typeArguments: readonly ts.Type[] = []): Origin {
  // A schema and its type often share a name, and so a symbol.
  const declaration = symbol.declarations!.find((node) => !ts.isVariableDeclaration(node))!;
  return { symbol, declaration, typeArguments };
}

function nameOf(symbol: ts.Symbol): string {
  // The symbol of a default export is called "default".
  return ts.getNameOfDeclaration(symbol.declarations?.[0])?.getText() ?? symbol.name;
}
