import ts from "typescript";
import { defaultControllerName } from "../../controller/mod.ts";
import type { ControllerOutline } from "../outline/mod.ts";
import { formatPlace, placeOf } from "./places.ts";
import { lineageOf, type Warn } from "./type-facts.ts";

/** The source of a controller. */
export interface SourceClass {
  readonly declaration: ts.ClassLikeDeclaration;
  method(name: string): SourceMethod | undefined;
}

/** The source of a method, which the controller may have inherited. */
export interface SourceMethod {
  /** The method's declaration, then those of the methods that it overrides. */
  readonly declarations: readonly ts.Declaration[];
  /** The call signatures, with the type parameters of generic base classes filled in. */
  readonly signatures: readonly ts.Signature[];
}

const ANONYMOUS = "";

/** Finds a controller's source by its name, methods and `@Base`, since a running class does not know its file. */
export class ClassIndex {
  readonly #checker: ts.TypeChecker;
  readonly #byName: Map<string, ts.ClassLikeDeclaration[]>;

  constructor(program: ts.Program) {
    this.#checker = program.getTypeChecker();
    const classes: ts.ClassLikeDeclaration[] = [];
    const visit = (node: ts.Node): void => {
      if (ts.isClassLike(node) && node.heritageClauses) classes.push(node);
      ts.forEachChild(node, visit);
    };
    program.getSourceFiles().filter((file) => !program.isSourceFileDefaultLibrary(file)).forEach(visit);
    this.#byName = Map.groupBy(classes, (node) => {
      const name = ts.getNameOfDeclaration(node);
      return name && ts.isIdentifier(name) ? name.text : ANONYMOUS;
    });
  }

  find(controller: ControllerOutline, warn: Warn): SourceClass | undefined {
    const { className } = controller;
    const matching = (name: string): ts.ClassLikeDeclaration[] =>
      this.#byName.get(name)?.filter((node) => this.#matches(node, controller)) ?? [];
    const named = matching(className);
    const candidates = named.length > 0 ? named : matching(ANONYMOUS);
    if (candidates.length === 1) return this.#read(candidates[0]);
    if (candidates.length === 0) {
      warn(`Cannot find the source of ${className}: set "entry" to a file whose imports lead to it`);
    } else {
      const places = candidates.map((node) => formatPlace(placeOf(node))).join(" or ");
      warn(`Cannot tell whether "${controller.name}" is the class at ${places}: rename one`, candidates[0]);
    }
  }

  /** True unless the methods, or what `@Base` says, show this to be another class. */
  #matches(node: ts.ClassLikeDeclaration, controller: ControllerOutline): boolean {
    const written = node.members.filter(ts.isMethodDeclaration)
      .filter((method) => method.body && !(ts.getCombinedModifierFlags(method) & ts.ModifierFlags.Static))
      .flatMap(({ name }) => ts.isIdentifier(name) ? name.text : []);
    const type = this.#instanceType(node);
    if (!written.every((name) => controller.ownMembers.includes(name))) return false;
    if (!controller.methods.every(({ name, routes }) => routes.length === 0 || type.getProperty(name))) return false;
    // A declaration file keeps no decorators.
    if (node.getSourceFile().isDeclarationFile) return true;

    const running = controller.base;
    const base = ts.getDecorators(node)?.map(({ expression }) => expression).filter(ts.isCallExpression)
      .find(({ expression }) => this.#checker.getTypeAtLocation(expression).symbol?.name === "Base");
    if (!base) return !running || ts.getDecorators(node) !== undefined;
    const [path, options] = base.arguments.map((argument) => this.#checker.getTypeAtLocation(argument));
    if (!running || path?.isStringLiteral() && path.value !== running.path) return false;
    if (!options) return !node.name || running.name === defaultControllerName(node.name.text);
    const name = options.getProperty("name")?.valueDeclaration;
    const given = name && ts.isPropertyAssignment(name) && this.#checker.getTypeAtLocation(name.initializer);
    return !given || !given.isStringLiteral() || given.value === running.name;
  }

  #instanceType(node: ts.ClassLikeDeclaration): ts.Type {
    const type = this.#checker.getTypeAtLocation(node);
    return ts.isClassExpression(node) ? this.#checker.getDeclaredTypeOfSymbol(type.symbol) : type;
  }

  #read(declaration: ts.ClassLikeDeclaration): SourceClass {
    const type = this.#instanceType(declaration);
    const lineage = lineageOf(type);
    return {
      declaration,
      method: (name) => {
        const symbol = type.getProperty(name);
        return symbol && {
          declarations: lineage.flatMap((link) => link.getProperty(name)?.declarations ?? []),
          signatures: this.#checker.getTypeOfSymbol(symbol).getCallSignatures(),
        };
      },
    };
  }
}
