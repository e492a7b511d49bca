import type { ActionInfo, Annotation } from "../core/mod.ts";
import type { SchemeDefinition } from "./scheme.ts";

/** Who may call an action. The guards, OpenAPI and MCP are all made from this. */
export interface Access {
  /** Any one of them admits. */
  readonly schemes: readonly SchemeDefinition[];
  /** True if a request without a credential is admitted too. */
  readonly isPublic: boolean;
  /** A caller needs all of them. */
  readonly scopes: readonly string[];
}

/** What one decorator said. */
export interface AccessRule extends Partial<Access> {
  /** The decorator metadata of the class that it was written in. */
  readonly origin: unknown;
}

/** The key of an annotation whose value is an `AccessRule`. */
export const ACCESS: symbol = Symbol.for("oribi.auth.access");

/** Applies the rules from the furthest class to the method itself. Gives nothing if no `@Authenticate` is among them. */
export function accessOf(action: ActionInfo): Access | undefined {
  let schemes: Access["schemes"] | undefined;
  let scopes: string[] = [];
  let isPublic = false;
  let hasScopes = false;
  const ofMethod = levelsOf(action.annotations).map((rules) => rules.filter((rule) => holds(rule, action)));
  for (const rules of [...levelsOf(action.controller.annotations), ...ofMethod]) {
    const [own, rival] = rules.filter((rule) => rule.schemes);
    if (rival) throw new TypeError("it has @Authenticate twice: list the schemes in one, and any of them admits");
    const added = rules.flatMap((rule) => rule.scopes ?? []);
    const opens = rules.some((rule) => rule.isPublic);
    if (opens && added.length > 0) {
      throw new TypeError("@Public admits anyone, and @Scopes only some: keep one of the two");
    }
    schemes = own?.schemes ?? schemes;
    hasScopes ||= added.length > 0;
    scopes = opens ? [] : [...scopes, ...added];
    if (rules.length > 0) isPublic = opens;
  }
  if (schemes) return { schemes, isPublic, scopes: [...new Set(scopes)] };
  if (!hasScopes) return undefined;
  throw new TypeError("@Scopes has no caller to check: put @Authenticate on the method, its class or a base class");
}

/** The rules, grouped by the class that they were written in, ancestors first. */
function levelsOf(annotations: readonly Annotation[]): AccessRule[][] {
  const rules = annotations.filter(({ key }) => key === ACCESS).map(({ value }) => value as AccessRule);
  return [...Map.groupBy(rules, ({ origin }) => origin).values()];
}

/** `@Public` vouches for the code that it stands on, and so does not open a method that overrides that code. */
function holds({ isPublic, origin }: AccessRule, { controller, name }: ActionInfo): boolean {
  if (!isPublic) return true;
  for (let link = controller.class; link?.prototype; link = Object.getPrototypeOf(link)) {
    if (!Object.hasOwn(link.prototype, name)) continue;
    return Object.getOwnPropertySymbols(link).some((key) => Reflect.get(link, key) === origin);
  }
  return true;
}
