import ts from "typescript";
import { takesResponseSchema } from "../../core/mod.ts";
import { isBrand, mayBeBrand } from "./brands.ts";
import type { SourceMethod } from "./classes.ts";
import type { RouteOutline } from "../outline/mod.ts";
import { isOribiClass, kindOf } from "./results.ts";
import { writtenType } from "./to-json.ts";
import { builtInClassesOf, isDataProperty, isOmittedByJson, leavesOf, type Warn } from "./type-facts.ts";

const { TypeFlags, SyntaxKind } = ts;
const OPEN = TypeFlags.Any | TypeFlags.Unknown | TypeFlags.NonPrimitive;
// A recursive generic can expand for ever.
const MAX_DEPTH = 12;
const MAX_NAMED = 5;

/** Warns of each `return` that sends more than the description says. `routes` is empty for an error handler. */
export function warnOfUndeclared(
  { declarations, signatures }: SourceMethod,
  routes: readonly RouteOutline[],
  program: ts.Program,
  warn: Warn,
): void {
  const checker = program.getTypeChecker();
  const awaited = (type: ts.Type) => leavesOf(checker.getAwaitedType(type) ?? type);
  const argumentsOf = (reply: ts.Type) => checker.getTypeArguments(reply as ts.TypeReference);
  const isStripped = (status?: number) =>
    routes.length > 0 && routes.every((route) => route.response && takesResponseSchema(route, status));
  const declared = signatures.flatMap((signature) => awaited(signature.getReturnType()));
  const { body } = declarations.find((node) => (node as ts.MethodDeclaration).body) as ts.MethodDeclaration ?? {};

  for (const expression of body ? returnedIn(body) : []) {
    const found = new Undeclared(program);
    for (const type of awaited(checker.getTypeAtLocation(expression))) {
      if (!isOribiClass(type, "Reply")) {
        if (!isStripped()) found.compare(type, declared.filter((it) => !isOribiClass(it, "Reply")));
        continue;
      }
      const [statuses, value] = argumentsOf(type);
      if (leavesOf(statuses).every((it) => it.isNumberLiteral() && isStripped(it.value))) continue;
      const replies = declared.filter((it) => isOribiClass(it, "Reply")).map(argumentsOf);
      found.compare(value, replies.filter(([own]) => checker.isTypeAssignableTo(statuses, own)).map(([, it]) => it));
    }
    if (found.getters.size > 0) {
      warn(
        `The result has ${
          listed(found.getters)
        } only as a getter, which its return type requires and JSON leaves out: ` +
          `make the app strict, or return plain data`,
        expression,
      );
    }
    if (found.paths.size === 0) continue;
    warn(
      `The result holds ${listed(found.paths)}, which its return type does not declare and JSON sends: ` +
        `make the app strict, give the route a "response", or return only what is declared`,
      expression,
    );
  }
}

function listed(names: ReadonlySet<string>): string {
  return [...names].slice(0, MAX_NAMED).join(", ") + (names.size > MAX_NAMED ? " and more" : "");
}

/** The expressions that a function's body may return. A cast or a choice would hide what their types hold. */
function returnedIn(node: ts.Node, found: ts.Expression[] = []): ts.Expression[] {
  const add = (it: ts.Expression): unknown => {
    if (ts.isParenthesizedExpression(it) || ts.isAssertionExpression(it)) return add(it.expression);
    if (ts.isConditionalExpression(it)) return [it.whenTrue, it.whenFalse].forEach(add);
    const isChoice = ts.isBinaryExpression(it) &&
      [SyntaxKind.QuestionQuestionToken, SyntaxKind.BarBarToken].includes(it.operatorToken.kind);
    return isChoice ? [it.left, it.right].forEach(add) : found.push(it);
  };
  if (ts.isReturnStatement(node) && node.expression) add(node.expression);
  else if (!ts.isFunctionLike(node)) ts.forEachChild(node, (child) => void returnedIn(child, found));
  return found;
}

/** Gathers the properties that JSON writes for one type and not for those that it is declared as. */
class Undeclared {
  readonly paths = new Set<string>();
  /** The reverse: required properties that JSON does not write. */
  readonly getters = new Set<string>();
  readonly #checker: ts.TypeChecker;
  /** For each type, the declared types that it has been compared with. */
  readonly #seen = new Map<ts.Type, Set<ts.Type>>();

  constructor(private readonly program: ts.Program) {
    this.#checker = program.getTypeChecker();
  }

  compare(actual: ts.Type, declared: readonly ts.Type[], path: readonly string[] = []): void {
    if (path.length > MAX_DEPTH) return;
    const checker = this.#checker;
    const isOpen = declared.flatMap(leavesOf).some(({ flags }) => flags & OPEN);
    for (const type of this.#objectsIn(actual)) {
      // Where anything is declared, only private fields are a surprise.
      const alike = isOpen ? [type] : declared.flatMap((it) => this.#objectsIn(it))
        .filter((it) => checker.isArrayLikeType(it) === checker.isArrayLikeType(type));
      const fitting = alike.length > 1 ? alike.filter((it) => checker.isTypeAssignableTo(type, it)) : [];
      const members = fitting.length > 0 ? fitting : alike;
      const seen = this.#seen.get(type) ?? new Set();
      if (members.every((member) => seen.has(member))) continue;
      this.#seen.set(type, seen.union(new Set(members)));
      if (!checker.isArrayLikeType(type)) this.#compareObject(type, members, path);
      else this.compare(type.getNumberIndexType()!, members.map((it) => it.getNumberIndexType()!), path);
    }
  }

  #compareObject(type: ts.Type, members: readonly ts.Type[], path: readonly string[]): void {
    const checker = this.#checker;
    const restOf = (it: ts.Type) => checker.getIndexInfosOfType(it).at(0)?.type;
    const visit = (name: string, value: ts.Type, declared: ts.Type[], note = ""): void => {
      if (leavesOf(value).every((leaf) => isOmittedByJson(leaf) || leaf.flags & TypeFlags.Never)) return;
      if (declared.length > 0) this.compare(value, declared, [...path, name]);
      else this.paths.add(`${note}"${[...path, name].join(".")}"`);
    };
    for (const property of type.getProperties()) {
      const { name } = property;
      const value = checker.getTypeOfSymbol(property);
      if (isPrivateField(property)) visit(name, value, [], "the private field ");
      if (isClassGetter(property) && members.every((member) => isRequiredField(member.getProperty(name)))) {
        this.getters.add(`"${[...path, name].join(".")}"`);
      }
      if (!isDataProperty(property) || isBrand(property) || mayBeBrand(property, type)) continue;
      const declared = members.flatMap((member) => {
        const own = member.getProperty(name);
        return own && isDataProperty(own) ? checker.getTypeOfSymbol(own) : restOf(member) ?? [];
      });
      visit(name, value, declared);
    }
    const [rest, declaredRest] = [restOf(type), members.flatMap((member) => restOf(member) ?? [])];
    if (rest && declaredRest.length > 0) visit("*", rest, declaredRest);
  }

  /** The members of a type that JSON writes as an object or a list, after any `toJSON`. */
  #objectsIn(type: ts.Type, isWritten = false): ts.Type[] {
    return leavesOf(type).flatMap((leaf) => {
      const isObject = (leaf.isIntersection() ? leaf.types : [leaf]).every(({ flags }) => flags & TypeFlags.Object);
      if (!isObject || isOmittedByJson(leaf) || kindOf(leaf, this.program) !== "value") return [];
      const written = !isWritten && writtenType(leaf, this.#checker);
      if (written) return this.#objectsIn(written, true);
      return this.#checker.isArrayLikeType(leaf) || builtInClassesOf(leaf, this.program).length === 0 ? leaf : [];
    });
  }
}

function isClassGetter(property: ts.Symbol): boolean {
  return Boolean(property.flags & ts.SymbolFlags.GetAccessor) && !isDataProperty(property);
}

function isRequiredField(property: ts.Symbol | undefined): boolean {
  return !!property && isDataProperty(property) &&
    !(property.flags & (ts.SymbolFlags.Optional | ts.SymbolFlags.Accessor));
}

/** `private` and `protected` hide a field only from the compiler. A `.d.ts` file does not tell them from methods. */
function isPrivateField({ valueDeclaration: node }: ts.Symbol): boolean {
  if (!node || !(ts.isPropertyDeclaration(node) || ts.isParameter(node))) return false;
  const flags = ts.getCombinedModifierFlags(node);
  return Boolean(flags & ts.ModifierFlags.NonPublicAccessibilityModifier) &&
    !(flags & (ts.ModifierFlags.Ambient | ts.ModifierFlags.Accessor)) && !node.getSourceFile().isDeclarationFile;
}
