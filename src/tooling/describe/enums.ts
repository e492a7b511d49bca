import ts from "typescript";
import { type JsonSchema, withNote } from "../../schema/mod.ts";
import { commentAbove } from "./comments.ts";
import { isOwnSource, leavesOf, membersOf } from "./type-facts.ts";

const { SyntaxKind } = ts;
const COMBINING = new Set([
  ...[SyntaxKind.BarToken, SyntaxKind.AmpersandToken, SyntaxKind.CaretToken],
  ...[SyntaxKind.BarEqualsToken, SyntaxKind.AmpersandEqualsToken, SyntaxKind.CaretEqualsToken],
]);

interface Member {
  readonly name: string;
  readonly value: string | number;
  readonly doc: string | undefined;
}

/** Describes the enums of a program. */
export class Enums {
  readonly #program: ts.Program;
  readonly #checker: ts.TypeChecker;
  #combined: Set<ts.Symbol> | undefined;

  constructor(program: ts.Program) {
    this.#program = program;
    this.#checker = program.getTypeChecker();
  }

  /** The members of a union. A computed type may have taken an enum apart, and this puts it together again. */
  regrouped(union: ts.Type): ts.Type[] {
    const members = membersOf(union);
    const wholeOf = (member: ts.Type): ts.Type => {
      const whole = member.flags & ts.TypeFlags.EnumLike ? this.#checker.getBaseTypeOfLiteralType(member) : member;
      return whole !== member && whole !== union && leavesOf(whole).every((it) => members.includes(it))
        ? whole
        : member;
    };
    return [...new Set(members.map(wholeOf))];
  }

  /** The schema of a whole enum, with the names and the comments of its members. */
  schemaOf({ symbol }: ts.Type): JsonSchema | undefined {
    if (!(symbol?.flags & ts.SymbolFlags.Enum)) return undefined;
    const nodes = symbol.declarations!.filter(ts.isEnumDeclaration).flatMap(({ members }) => [...members]);
    const known = nodes.flatMap((node): Member[] => {
      const value = this.#checker.getConstantValue(node);
      return value === undefined
        ? []
        : [{ name: (node.name as ts.Identifier).text, value, doc: commentAbove(node)?.doc }];
    });
    // Two names may stand for one value.
    const members = [...Map.groupBy(known, ({ value }) => value).values()].map(([first]) => first);
    const values = members.map(({ value }) => value);
    const list = members.map(({ name, value, doc }) => `- \`${value}\`: ${name}${doc ? `. ${oneLine(doc)}` : ""}`)
      .join("\n");
    const types = [...new Set(values.map((value) => typeof value))];

    if (known.length < nodes.length || nodes.length === 0) {
      const open = { type: types.includes("string") ? ["string", "number"] : "number" };
      return list ? withNote(open, `Among its values:\n\n${list}`) : open;
    }
    if (values.every(Number.isInteger) && this.#isFlags(symbol, nodes, values as number[])) {
      return withNote({ type: "integer" }, `Any of these flags, joined by bitwise or:\n\n${list}`);
    }
    const schema = { type: types.length === 1 ? types[0] : types, enum: values };
    const letters = (text: string) => text.toLowerCase().replace(/[\s_-]/g, "");
    const saysMore = members.some(({ name, value, doc }) => doc || letters(name) !== letters(String(value)));
    // Client generators read the keyword, while people and models read the list.
    return saysMore ? withNote({ ...schema, "x-enum-varnames": members.map(({ name }) => name) }, list) : schema;
  }

  /** The compiler lets `Read | Write` pass for a member of any numeric enum, so flags are told by how they look. */
  #isFlags(symbol: ts.Symbol, nodes: readonly ts.EnumMember[], values: readonly number[]): boolean {
    const bits = values.filter((value) => value !== 0);
    return bits.length > 2 && bits.every((value) => Number.isInteger(Math.log2(value))) ||
      nodes.some(({ initializer }) => /<<|\||^0b/.test(initializer?.getText() ?? "")) ||
      (this.#combined ??= this.#findCombined()).has(symbol);
  }

  /** The enums to which the app applies a bitwise operator. */
  #findCombined(): Set<ts.Symbol> {
    const found = new Set<ts.Symbol>();
    const visit = (node: ts.Node): void => {
      if (ts.isBinaryExpression(node) && COMBINING.has(node.operatorToken.kind)) {
        for (const leaf of [node.left, node.right].flatMap((side) => leavesOf(this.#checker.getTypeAtLocation(side)))) {
          if (leaf.flags & ts.TypeFlags.EnumLike) found.add(this.#checker.getBaseTypeOfLiteralType(leaf).symbol);
        }
      }
      ts.forEachChild(node, visit);
    };
    this.#program.getSourceFiles().filter((file) => !file.isDeclarationFile && isOwnSource(file, this.#program))
      .forEach(visit);
    return found;
  }
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}
