import { annotate, checkCalled } from "../controller/mod.ts";
import { POLICY } from "../core/mod.ts";
import { ACCESS, type Access } from "./access.ts";
import { accessPolicy } from "./policy.ts";
import type { Scheme, SchemeDefinition } from "./scheme.ts";

/** A decorator for a controller or one of its actions. */
export type AccessDecorator = (target: unknown, context: ClassDecoratorContext | ClassMethodDecoratorContext) => void;

// What OAuth allows in a scope (RFC 6749, section 3.3).
const SCOPE = /^[!#-[\]-~]+$/;

/**
 * Refuses a request unless one of these schemes admits it, before any filter runs and before the body is read. It is
 * inherited, and the nearest one replaces the others.
 */
export function Authenticate(...schemes: [Scheme, ...Scheme[]]): AccessDecorator {
  checkCalled("Authenticate", arguments);
  if (schemes.length === 0 || !schemes.every(isScheme)) {
    throw new TypeError(
      "@Authenticate needs schemes: give what bearerJwt, apiKey, httpAuth or sessionAuth returns, " +
        "and look for a circular import",
    );
  }
  return ruling({ schemes: [...new Set(schemes as Scheme[] as SchemeDefinition[])] });
}

/** Admits a request without a credential too, and needs no scopes. A wrong credential is still refused. */
export function Public(): AccessDecorator {
  checkCalled("Public", arguments);
  if (arguments.length > 0) throw new TypeError("@Public takes no options: put it on each method that is public");
  return ruling({ isPublic: true });
}

/** Refuses a caller who lacks any of these scopes. Those of a method add to those of its classes. */
export function Scopes(...scopes: [string, ...string[]]): AccessDecorator {
  checkCalled("Scopes", arguments);
  if (scopes.length === 0) throw new TypeError("@Scopes needs a scope: name one, or leave the decorator out");
  for (const scope of scopes) {
    if (typeof scope === "string" && SCOPE.test(scope)) continue;
    throw new TypeError(
      `Cannot use ${JSON.stringify(scope)} in @Scopes: give each scope as a string of ASCII, without spaces or quotes`,
    );
  }
  return ruling({ scopes });
}

function ruling(rule: Partial<Access>): AccessDecorator {
  return (_target, context) => {
    annotate(context, POLICY, accessPolicy);
    annotate(context, ACCESS, { ...rule, origin: context.metadata });
  };
}

function isScheme(value: unknown): boolean {
  return typeof Object(value).read === "function" && typeof Object(value).verify === "function";
}
