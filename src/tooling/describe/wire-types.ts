import * as model from "ts-json-schema-generator";
import ts from "typescript";
import type { JsonSchema } from "../../schema/mod.ts";
import { annotationsOf } from "./annotations.ts";
import { isBrand, isInteger, mayBeBrand, unbranded } from "./brands.ts";
import { BIGINT, builtInForm, INTEGER, isBytes } from "./built-ins.ts";
import { Enums } from "./enums.ts";
import { createWriter, RawSchemaType, union } from "./model.ts";
import { Names } from "./names.ts";
import { Heirs, mayBeOmitted, overridesToJson, writtenType } from "./to-json.ts";
import {
  builtInClassesOf,
  escapePattern,
  extendsUnresolved,
  hasWellKnownSymbol,
  isAnyButNull,
  isArrayLike,
  isDataProperty,
  isDeclaredGetter,
  isInferred,
  isOmittedByJson,
  isOwnSource,
  isUnresolved,
  keyPatternOf,
  leavesOf,
  type Warn,
} from "./type-facts.ts";
import { withNamedVariants } from "./variants.ts";

const { TypeFlags } = ts;
// A recursive generic can expand for ever. These limits stop that, and are above what a finite type needs.
const MAX_DEPTH = 40;
const MAX_REPEATS = 3;
const NO_VALUE = TypeFlags.Never | TypeFlags.Undefined;
const NOTHING = new RawSchemaType("nothing", () => ({ not: {} }));
const UNRESOLVED = "Cannot describe a type that the compiler cannot resolve: check its imports, or declare it";

/** How a named type was first reached. */
interface Use {
  readonly usedAt: ts.Node;
  /** The unbroken chain of generics that led to it, itself included. Repeats in it mean endless expansion. */
  readonly generics: readonly ts.Symbol[];
}

/** What converting a method's return type, or a named type, came across. */
interface Trail {
  readonly named: Set<ts.Type>;
  /** The first part that could not be described. */
  gap?: string;
}

class TooDeepError extends Error {}

/**
 * Works out the JSON that values of a type become. The generator's own parser reads syntax, and fails on or misreads
 * inferred and computed types. So the compiler resolves each type, and its answer is put into the generator's model.
 */
export class WireTypes {
  readonly program: ts.Program;
  readonly checker: ts.TypeChecker;
  readonly warn: Warn;
  readonly #names: Names;
  readonly #enums: Enums;
  readonly #heirs: Heirs;
  readonly #write = createWriter();
  /** The types that are referred to by name. */
  readonly #named = new Map<ts.Type, Use>();
  /** The types that are being converted, to detect recursion. */
  readonly #converting = new Set<ts.Type>();
  readonly #ids = new Map<ts.Type, string>();
  #assigned = new Map<ts.Type, string>();
  #generics: Use["generics"] = [];
  #depth = 0;
  readonly #trails = new Map<object, Trail>();
  #trail: Trail = { named: new Set() };
  readonly #strict: boolean;

  constructor(program: ts.Program, warn: Warn, strict: boolean) {
    this.#strict = strict;
    this.program = program;
    this.checker = program.getTypeChecker();
    this.warn = warn;
    this.#names = new Names(program);
    this.#enums = new Enums(program);
    this.#heirs = new Heirs(program);
  }

  /** Says whose type is converted from here on, for `gapIn`. */
  begin(owner: object): void {
    this.#trails.set(owner, this.#trail = { named: new Set() });
  }

  /** Warns of a part that is left out of the description, and remembers it. */
  warnOfGap(message: string, node: ts.Node): void {
    this.#trail.gap ??= message;
    this.warn(message, node);
  }

  /** Why an owner's type is not described in full, if it is not. This is known after `finish`. */
  gapIn(owner: object): string | undefined {
    const reached = new Set([owner]);
    for (const next of reached) {
      const { gap, named } = this.#trails.get(next)!;
      if (gap) return gap;
      for (const type of named) reached.add(type);
    }
  }

  /** The schema of a value of any of these types. It can be written as JSON once `finish` has named the types. */
  schemaOf(types: readonly ts.Type[], usedAt: ts.Node): JsonSchema | undefined {
    const type = this.#catchTooDeep(types[0], usedAt, () => union(types.map((member) => this.#value(member, usedAt))));
    return type instanceof model.AnyType ? undefined : { toJSON: () => this.#write(type) };
  }

  /** Defines the named types. The list grows as it is read, so a long chain of them needs no deep stack. */
  finish(): Record<string, JsonSchema> {
    const definitions = new Map<ts.Type, model.BaseType>();
    for (const [type, use] of this.#named) {
      const declaration = this.#names.originOf(type)?.declaration;
      const usedAt = this.#warningNode(declaration, use.usedAt);
      this.#generics = use.generics;
      this.begin(type);
      const members = this.#enums.schemaOf(type);
      const body = members
        ? new RawSchemaType(this.#id(type), () => members)
        : this.#catchTooDeep(type, usedAt, () => this.#structure(type, usedAt));
      definitions.set(type, this.#annotated(body, declaration, members?.description));
    }
    this.#assigned = this.#names.assign([...definitions.keys()]);
    const entries = [...definitions].map(([type, body]) => [this.#assigned.get(type)!, this.#write(body)] as const);
    const written = Object.fromEntries(entries);
    // More names change a generated client, so only a strict app gets them.
    const types = this.#strict ? withNamedVariants(written) : written;
    return Object.fromEntries(Object.entries(types).sort(([one], [other]) => one < other ? -1 : 1));
  }

  /** A value in an array or on its own, where what JSON cannot hold becomes `null`. */
  #value(type: ts.Type, usedAt: ts.Node): model.BaseType {
    const present = this.#withoutOmitted(type, usedAt);
    return mayBeOmitted(type, this.checker) ? union([present, new model.NullType()]) : present;
  }

  /** The members of a type that JSON can hold. */
  #withoutOmitted(type: ts.Type, usedAt: ts.Node): model.BaseType {
    if (!leavesOf(type).some(isOmittedByJson)) return this.#convert(type, usedAt);
    return type.isUnion()
      ? union(this.#enums.regrouped(type).map((member) => this.#withoutOmitted(member, usedAt)))
      : new model.NeverType();
  }

  #convert(type: ts.Type, usedAt: ts.Node): model.BaseType {
    const simple = this.#primitive(type, usedAt) ?? (type.isUnion() ? undefined : this.#nonPlainObject(type, usedAt));
    if (simple) return simple;
    if (!this.#named.has(type) && !this.#converting.has(type) && !this.#names.originOf(type)) {
      const structure = this.#descend(type, () => this.#structure(type, usedAt));
      // Converting a recursive type has put it in `#named`, and it becomes a `$ref` below.
      if (!this.#named.has(type)) return structure;
    }
    if (!this.#named.has(type)) {
      const { symbol, typeArguments = [] } = this.#names.originOf(type) ?? {};
      const generics = typeArguments.length > 0 ? [...this.#generics, symbol!] : [];
      if (generics.filter((outer) => outer === symbol).length > MAX_REPEATS) {
        return this.#warnAndAllowAny(symbol!.name, usedAt, "it nests without end");
      }
      this.#named.set(type, { usedAt, generics });
    }
    this.#trail.named.add(type);
    return new RawSchemaType(this.#id(type), () => ({ $ref: `#/types/${this.#assigned.get(type)}` }));
  }

  #primitive(type: ts.Type, usedAt: ts.Node): model.BaseType | undefined {
    const { flags } = type;
    if (isUnresolved(type)) {
      this.warnOfGap(UNRESOLVED, usedAt);
      return new model.AnyType();
    }
    if (this.#strict && flags & TypeFlags.Any && isInferred(usedAt, this.checker)) {
      this.warnOfGap(`Cannot describe a value that is inferred as "any": declare its type`, usedAt);
    }
    // A strict app would empty an `object` if it were described as one without properties.
    const open = TypeFlags.Any | TypeFlags.Unknown | (this.#strict ? TypeFlags.NonPrimitive : 0);
    if (flags & open) return new model.UnknownType(false);
    if (flags & TypeFlags.NonPrimitive) return new RawSchemaType("object", () => ({ type: ["object", "array"] }));
    if (flags & TypeFlags.Never) return new model.NeverType();
    if (flags & TypeFlags.Null) return new model.NullType();
    if (flags & TypeFlags.Boolean) return new model.BooleanType();
    if (type.isUnion()) return undefined;
    if (type.isStringLiteral() || type.isNumberLiteral()) return new model.LiteralType(type.value);
    if (flags & TypeFlags.BooleanLiteral) return new model.LiteralType(this.checker.typeToString(type) === "true");
    if (flags & TypeFlags.StringLike) return new model.StringType();
    if (flags & TypeFlags.NumberLike) return new model.NumberType();
    if (flags & TypeFlags.BigIntLike) return BIGINT;
    if (flags & TypeFlags.Instantiable) {
      return this.#warnAndAllowAny(type, usedAt, "it depends on a type argument that is not known");
    }
    if (isInteger(type)) return INTEGER;
    const under = unbranded(type, this.checker);
    if (!under) return undefined;
    const alias = type.aliasTypeArguments ? undefined : type.aliasSymbol?.declarations?.find(ts.isTypeAliasDeclaration);
    const isOwn = alias && isOwnSource(alias.getSourceFile(), this.program);
    return this.#annotated(this.#convert(under, usedAt), isOwn ? alias : undefined);
  }

  /** An object that JSON does not write property by property. */
  #nonPlainObject(type: ts.Type, usedAt: ts.Node): model.BaseType | undefined {
    const { checker, program } = this;
    const classes = builtInClassesOf(type, program);
    const written = writtenType(type, checker);
    // Bytes stay base64 if their `toJSON` gives an object, as that of a `Buffer` does.
    const isReplaced = overridesToJson(type, program) && !(isBytes(classes) && written!.flags & TypeFlags.Object);
    const builtIn = isReplaced ? undefined : builtInForm(classes);
    if (builtIn) return builtIn;
    if (written) return this.#throughToJson(type, written, usedAt);
    if (isAnyButNull(type)) {
      if (!this.#strict) return new model.UnknownType(false);
      return this.#warnAndAllowAny(type, usedAt, "it stands for any value, so declare its shape, or use unknown");
    }
    if (checker.isArrayLikeType(type)) return undefined;
    const isIterable = hasWellKnownSymbol(type, "iterator") || hasWellKnownSymbol(type, "asyncIterator");
    if (classes.length > 0 || isIterable || isArrayLike(type)) {
      return this.#warnAndAllowAny(type, usedAt, "JSON does not keep its content, so turn it into plain data");
    }
    const heir = this.#heirs.unlike(type);
    const reason = `its subclass "${heir?.symbol.name}" has a toJSON that writes other fields, so return plain data`;
    return heir && this.#warnAndAllowAny(type, usedAt, reason);
  }

  /** What a `toJSON` returns. It is `undefined` where that is the object itself or a copy, which `#object` describes. */
  #throughToJson(type: ts.Type, written: ts.Type, usedAt: ts.Node): model.BaseType | undefined {
    const method = type.getProperty("toJSON")!;
    if (method.flags & ts.SymbolFlags.Optional) {
      return this.#warnAndAllowAny(type, usedAt, "it may or may not have a toJSON, so return plain data");
    }
    // JSON calls `toJSON` once, and not again on what that returns.
    if (leavesOf(written).some((leaf) => writtenType(leaf, this.checker))) {
      const isPlain = !written.isUnion() && builtInClassesOf(written, this.program).length === 0;
      if (isPlain) return undefined;
      return this.#warnAndAllowAny(type, usedAt, "JSON does not call the toJSON of what its own returns, so call that");
    }
    const writtenAt = this.#strict ? this.#warningNode(method.valueDeclaration, usedAt) : usedAt;
    return this.#descend(type, () => this.#withoutOmitted(written, writtenAt));
  }

  #structure(declared: ts.Type, usedAt: ts.Node): model.BaseType {
    const { checker } = this;
    if (declared.isUnion()) return union(this.#enums.regrouped(declared).map((it) => this.#convert(it, usedAt)));
    const type = writtenType(declared, checker) ?? declared;
    if (checker.isTupleType(type)) return this.#tuple(type as ts.TupleTypeReference, usedAt);
    if (!checker.isArrayLikeType(type)) return this.#object(type, usedAt);
    const item = this.#value(type.getNumberIndexType()!, usedAt);
    if (!(item instanceof model.NeverType)) return new model.ArrayType(item);
    // `[]` is inferred as `never[]`. In a strict app, open items would let the other members of a union through whole.
    if (this.#strict) return new RawSchemaType("empty", () => ({ type: "array", maxItems: 0 }));
    return new model.ArrayType(new model.UnknownType(false));
  }

  #object(type: ts.Type, usedAt: ts.Node): model.BaseType {
    const { checker } = this;
    if (extendsUnresolved(type, checker)) this.warnOfGap(UNRESOLVED, usedAt);
    const properties = type.getProperties().filter((property) => isDataProperty(property) && !isBrand(property))
      .flatMap((property) => this.#property(property, type, usedAt) ?? []);
    const indexes = checker.getIndexInfosOfType(type).filter(({ keyType }) =>
      !(keyType.flags & TypeFlags.ESSymbolLike)
    );
    // Additional properties are allowed, since a value may hold more than its type says.
    const rest = indexes.length === 0 || union(indexes.map((index) => this.#withoutOmitted(index.type, usedAt)));
    const object = new model.ObjectType(this.#id(type), [], properties, rest);
    const keys = indexes.map(({ keyType }) => keyPatternOf(keyType));
    if (!this.#strict || keys.length === 0 || keys.includes(undefined)) return object;
    const pattern = `^(?:${[...keys, ...properties.map((it) => escapePattern(it.getName()))].join("|")})$`;
    return new model.AnnotatedType(object, { propertyNames: { pattern } }, false);
  }

  #property(property: ts.Symbol, owner: ts.Type, usedAt: ts.Node): model.ObjectProperty | undefined {
    const { checker } = this;
    const [declaration] = property.declarations ?? [];
    const value = checker.getTypeOfSymbol(property);
    const at = this.#warningNode(declaration, usedAt);
    // The generator loses this one name, and so do many clients.
    if (property.name === "__proto__") return void this.warnOfGap(`Cannot describe "__proto__": rename it`, at);
    // The generator strips one pair of quotes from a name.
    const name = `"${property.name}"`;
    const present = this.#withoutOmitted(value, at);
    if (present instanceof model.NeverType) {
      // That a property must be absent tells the members of a union apart.
      const isBanned = this.#strict && leavesOf(value).every(({ flags }) => flags & NO_VALUE);
      return isBanned ? new model.ObjectProperty(name, NOTHING, false) : undefined;
    }
    const mayBeAbsent = property.flags & ts.SymbolFlags.Optional || mayBeOmitted(value, checker) ||
      value.flags & (TypeFlags.Any | TypeFlags.Unknown) || mayBeBrand(property, owner) ||
      !this.#strict && isDeclaredGetter(property);
    return new model.ObjectProperty(name, this.#annotated(present, declaration), !mayBeAbsent);
  }

  #tuple(type: ts.TupleTypeReference, usedAt: ts.Node): model.BaseType {
    const { elementFlags } = type.target;
    const items = this.checker.getTypeArguments(type).slice(0, elementFlags.length)
      .map((item) => this.#value(item, usedAt));
    // JSON Schema has no form for a tuple with elements after its rest element.
    if (elementFlags.slice(0, -1).includes(ts.ElementFlags.Rest)) return new model.ArrayType(union(items));
    return new model.TupleType(items.map((item, index) => {
      if (elementFlags[index] === ts.ElementFlags.Rest) return new model.RestType(new model.ArrayType(item));
      return elementFlags[index] === ts.ElementFlags.Optional ? new model.OptionalType(item) : item;
    }));
  }

  /** Adds what the comment on a declaration says. `note` is text that follows the comment's own. */
  #annotated(type: model.BaseType, declaration: ts.Node | undefined, note?: unknown): model.BaseType {
    const { type: integer, ...annotations } = annotationsOf(declaration, this.checker, this.warn);
    if (note && annotations.description) annotations.description += `\n\n${note}`;
    const members = type instanceof model.UnionType ? type.getTypes() : [type];
    const narrowed = union(members.map((member) => integer && member instanceof model.NumberType ? INTEGER : member));
    return Object.keys(annotations).length > 0 ? new model.AnnotatedType(narrowed, annotations, false) : narrowed;
  }

  #descend(type: ts.Type, convert: () => model.BaseType): model.BaseType {
    if (this.#depth === MAX_DEPTH) throw new TooDeepError();
    this.#depth++;
    this.#converting.add(type);
    try {
      return convert();
    } finally {
      this.#depth--;
      this.#converting.delete(type);
    }
  }

  #catchTooDeep(type: ts.Type, usedAt: ts.Node, convert: () => model.BaseType): model.BaseType {
    try {
      return convert();
    } catch (error) {
      if (error instanceof TooDeepError) return this.#warnAndAllowAny(type, usedAt, "it nests without end");
      throw error;
    }
  }

  #warnAndAllowAny(type: ts.Type | string, usedAt: ts.Node, reason: string): model.BaseType {
    const name = typeof type === "string" ? type : this.checker.typeToString(type);
    this.warnOfGap(`Cannot describe the type "${name}": ${reason}`, usedAt);
    return new model.AnyType();
  }

  /** The node for a warning: the declaration if it is in the user's source, else the place that uses it. */
  #warningNode(declaration: ts.Node | undefined, outer: ts.Node): ts.Node {
    return declaration && isOwnSource(declaration.getSourceFile(), this.program) ? declaration : outer;
  }

  #id(type: ts.Type): string {
    if (!this.#ids.has(type)) this.#ids.set(type, `type-${this.#ids.size}`);
    return this.#ids.get(type)!;
  }
}
