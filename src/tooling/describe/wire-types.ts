import * as model from "ts-json-schema-generator";
import ts from "typescript";
import type { JsonSchema } from "../../description.ts";
import { wireForm } from "../../schema/mod.ts";
import { annotationsOf } from "./annotations.ts";
import { createWriter, union, Verbatim } from "./model.ts";
import { Names } from "./names.ts";
import {
  builtInClassesOf,
  extendsUnresolved,
  hasWellKnownSymbol,
  isLeftOut,
  isOwnData,
  isOwnSource,
  isUnresolved,
  leavesOf,
  membersOf,
  type Warn,
} from "./type-facts.ts";

const { TypeFlags } = ts;
const PRIMITIVE = TypeFlags.StringLike | TypeFlags.NumberLike | TypeFlags.BooleanLike | TypeFlags.BigIntLike;
// A generic can make a new type at every level. These bounds are beyond what a type that ends has use for.
const MAX_DEPTH = 40;
const MAX_REPEATS = 3;
const UNRESOLVED = "Cannot describe a type that the compiler cannot resolve: check its imports, or declare it";

/** How a named type was first reached. */
interface Use {
  readonly site: ts.Node;
  /** The generics that lead to it with no other named type between, and itself if it is one. */
  readonly generics: readonly ts.Symbol[];
}

class EndlessType extends Error {}

/**
 * Works out the JSON that values of a type become. The generator's own parser reads syntax, and fails on or misreads
 * inferred and computed types. So the compiler resolves each type, and its answer is put into the generator's model.
 */
export class WireTypes {
  readonly program: ts.Program;
  readonly checker: ts.TypeChecker;
  readonly warn: Warn;
  readonly #names: Names;
  readonly #write = createWriter();
  /** The types that are referred to by name. */
  readonly #named = new Map<ts.Type, Use>();
  readonly #open = new Set<ts.Type>();
  readonly #ids = new Map<ts.Type, string>();
  #assigned = new Map<ts.Type, string>();
  #generics: Use["generics"] = [];
  #depth = 0;

  constructor(program: ts.Program, warn: Warn) {
    this.program = program;
    this.checker = program.getTypeChecker();
    this.warn = warn;
    this.#names = new Names(program);
  }

  /** The schema of a value of any of these types. It can be written as JSON once `finish` has named the types. */
  schemaOf(types: readonly ts.Type[], site: ts.Node): JsonSchema | undefined {
    const type = this.#bounded(types[0], site, () => union(types.map((member) => this.#value(member, site))));
    return type instanceof model.AnyType ? undefined : { toJSON: () => this.#write(type) };
  }

  /** Defines the named types. The list grows as it is read, so a long chain of them needs no deep stack. */
  finish(): Record<string, JsonSchema> {
    const definitions = new Map<ts.Type, model.BaseType>();
    for (const [type, use] of this.#named) {
      const declaration = this.#names.originOf(type)?.declaration;
      const site = this.#nearest(declaration, use.site);
      this.#generics = use.generics;
      definitions.set(type, this.#annotated(this.#bounded(type, site, () => this.#structure(type, site)), declaration));
    }
    this.#assigned = this.#names.assign([...definitions.keys()]);
    const entries = [...definitions].map(([type, body]) => [this.#assigned.get(type)!, this.#write(body)] as const);
    return Object.fromEntries(entries.sort(([one], [other]) => one < other ? -1 : 1));
  }

  /** A value in an array or on its own, where what JSON cannot hold becomes `null`. */
  #value(type: ts.Type, site: ts.Node): model.BaseType {
    const present = this.#present(type, site);
    return leavesOf(type).some(isLeftOut) ? union([present, new model.NullType()]) : present;
  }

  /** The members of a type that JSON can hold. */
  #present(type: ts.Type, site: ts.Node): model.BaseType {
    if (!leavesOf(type).some(isLeftOut)) return this.#convert(type, site);
    return type.isUnion() ? union(membersOf(type).map((member) => this.#present(member, site))) : new model.NeverType();
  }

  #convert(type: ts.Type, site: ts.Node): model.BaseType {
    const simple = this.#primitive(type, site) ?? (type.isUnion() ? undefined : this.#special(type, site));
    if (simple) return simple;
    if (!this.#named.has(type) && !this.#open.has(type) && !this.#names.originOf(type)) {
      const structure = this.#inside(type, () => this.#structure(type, site));
      // It has a name by now if it turned out to hold itself.
      if (!this.#named.has(type)) return structure;
    }
    if (!this.#named.has(type)) {
      const { symbol, typeArguments = [] } = this.#names.originOf(type) ?? {};
      const generics = typeArguments.length > 0 ? [...this.#generics, symbol!] : [];
      if (generics.filter((outer) => outer === symbol).length > MAX_REPEATS) {
        return this.#refuse(symbol!.name, site, "it nests without end");
      }
      this.#named.set(type, { site, generics });
    }
    return new Verbatim(this.#id(type), () => ({ $ref: `#/types/${this.#assigned.get(type)}` }));
  }

  #primitive(type: ts.Type, site: ts.Node): model.BaseType | undefined {
    const { flags } = type;
    if (isUnresolved(type)) {
      this.warn(UNRESOLVED, site);
      return new model.AnyType();
    }
    if (flags & (TypeFlags.Any | TypeFlags.Unknown)) return new model.UnknownType(false);
    if (flags & TypeFlags.Never) return new model.NeverType();
    if (flags & TypeFlags.Null) return new model.NullType();
    if (flags & TypeFlags.Boolean) return new model.BooleanType();
    if (type.isUnion()) return undefined;
    if (type.isStringLiteral() || type.isNumberLiteral()) return new model.LiteralType(type.value);
    if (flags & TypeFlags.BooleanLiteral) return new model.LiteralType(this.checker.typeToString(type) === "true");
    if (flags & TypeFlags.StringLike) return new model.StringType();
    if (flags & TypeFlags.NumberLike) return new model.NumberType();
    if (flags & TypeFlags.BigIntLike) return new Verbatim("bigint", () => wireForm({ type: "bigint" }, "json"));
    if (flags & TypeFlags.Instantiable) {
      return this.#refuse(type, site, "it depends on a type argument that is not known");
    }
    // A brand, as in `string & { brand: "id" }`, is not there at run time.
    const branded = type.isIntersection() && type.types.find((part) => part.flags & PRIMITIVE);
    return branded ? this.#convert(branded, site) : undefined;
  }

  /** An object that JSON does not write property by property. */
  #special(type: ts.Type, site: ts.Node): model.BaseType | undefined {
    const classes = builtInClassesOf(type, this.program);
    if (classes.includes("Date")) return new Verbatim("Date", () => wireForm({ type: "Date" }, "json"));
    if (classes.includes("URL")) return new Verbatim("URL", () => ({ type: "string", format: "uri" }));
    const toJson = type.getProperty("toJSON");
    const written = toJson && this.checker.getTypeOfSymbol(toJson).getCallSignatures()[0]?.getReturnType();
    if (written && written !== type) return this.#inside(type, () => this.#value(written, site));
    if (this.checker.isArrayLikeType(type)) return undefined;
    if (classes.length > 0 || hasWellKnownSymbol(type, "iterator") || hasWellKnownSymbol(type, "asyncIterator")) {
      return this.#refuse(type, site, "JSON does not keep its content, so turn it into plain data");
    }
  }

  #structure(type: ts.Type, site: ts.Node): model.BaseType {
    const { checker } = this;
    if (type.isUnion()) return union(membersOf(type).map((member) => this.#convert(member, site)));
    if (checker.isTupleType(type)) return this.#tuple(type as ts.TupleTypeReference, site);
    if (checker.isArrayLikeType(type)) {
      const item = this.#value(type.getNumberIndexType()!, site);
      // `[]` is inferred as `never[]` only because nothing is known of its items.
      return new model.ArrayType(item instanceof model.NeverType ? new model.UnknownType(false) : item);
    }
    if (extendsUnresolved(type, checker)) this.warn(UNRESOLVED, site);
    const properties = type.getProperties().filter(isOwnData).flatMap((property) => {
      const [declaration] = property.declarations ?? [];
      const value = checker.getTypeOfSymbol(property);
      const present = this.#present(value, this.#nearest(declaration, site));
      if (present instanceof model.NeverType) return [];
      const mayBeAbsent = property.flags & ts.SymbolFlags.Optional || leavesOf(value).some(isLeftOut) ||
        value.flags & (TypeFlags.Any | TypeFlags.Unknown);
      // The generator strips one pair of quotes from a name.
      return new model.ObjectProperty(`"${property.name}"`, this.#annotated(present, declaration), !mayBeAbsent);
    });
    const rest = type.getStringIndexType() ?? type.getNumberIndexType();
    // Objects stay open, since a value may hold more than its type says.
    return new model.ObjectType(this.#id(type), [], properties, rest ? this.#present(rest, site) : true);
  }

  #tuple(type: ts.TupleTypeReference, site: ts.Node): model.BaseType {
    const { elementFlags } = type.target;
    const items = this.checker.getTypeArguments(type).slice(0, elementFlags.length)
      .map((item) => this.#value(item, site));
    // JSON Schema cannot count from the end.
    if (elementFlags.slice(0, -1).includes(ts.ElementFlags.Rest)) return new model.ArrayType(union(items));
    return new model.TupleType(items.map((item, index) => {
      if (elementFlags[index] === ts.ElementFlags.Rest) return new model.RestType(new model.ArrayType(item));
      return elementFlags[index] === ts.ElementFlags.Optional ? new model.OptionalType(item) : item;
    }));
  }

  #annotated(type: model.BaseType, declaration: ts.Node | undefined): model.BaseType {
    const { type: integer, ...annotations } = annotationsOf(declaration, this.checker, this.warn);
    const members = type instanceof model.UnionType ? type.getTypes() : [type];
    const narrowed = members.map((member) =>
      integer && member instanceof model.NumberType ? new Verbatim("integer", () => ({ type: "integer" })) : member
    );
    return new model.AnnotatedType(union(narrowed), annotations, false);
  }

  #inside(type: ts.Type, convert: () => model.BaseType): model.BaseType {
    if (this.#depth === MAX_DEPTH) throw new EndlessType();
    this.#depth++;
    this.#open.add(type);
    try {
      return convert();
    } finally {
      this.#depth--;
      this.#open.delete(type);
    }
  }

  #bounded(type: ts.Type, site: ts.Node, convert: () => model.BaseType): model.BaseType {
    try {
      return convert();
    } catch (error) {
      if (error instanceof EndlessType) return this.#refuse(type, site, "it nests without end");
      throw error;
    }
  }

  #refuse(type: ts.Type | string, site: ts.Node, reason: string): model.BaseType {
    const name = typeof type === "string" ? type : this.checker.typeToString(type);
    this.warn(`Cannot describe the type "${name}": ${reason}`, site);
    return new model.AnyType();
  }

  /** A warning points at a line that the user can change. */
  #nearest(declaration: ts.Node | undefined, outer: ts.Node): ts.Node {
    return declaration && isOwnSource(declaration.getSourceFile(), this.program) ? declaration : outer;
  }

  #id(type: ts.Type): string {
    if (!this.#ids.has(type)) this.#ids.set(type, `type-${this.#ids.size}`);
    return this.#ids.get(type)!;
  }
}
