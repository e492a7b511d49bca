import { type Caller, contextOf, type Controller } from "../core/mod.ts";
import { HttpError } from "../http/mod.ts";
import { accessOf } from "./access.ts";
import { schemeNames } from "./names.ts";
import { unauthorized } from "./refusals.ts";
import type { Scheme } from "./scheme.ts";

/** The kind of caller that these schemes find. With none it is `Caller`. */
export type CallerOf<Schemes extends readonly Scheme[]> = Schemes extends readonly [] ? Caller
  : NonNullable<Schemes[number]["callerType"]>;

/**
 * Who makes the request, or `undefined` for an anonymous one. Name schemes to get the type that their `verify` returns.
 * A caller whom another scheme admitted is then `undefined` too.
 */
export function callerOf<const Schemes extends readonly Scheme[] = []>(
  controller: Controller,
  ...schemes: Schemes
): CallerOf<Schemes> | undefined {
  const context = contextOf(controller);
  const { caller, scheme } = context;
  // A unit test's caller comes from no scheme.
  const fits = schemes.length === 0 || scheme === undefined ||
    schemes.some((it) => schemeNames(context.settings).get(it) === scheme);
  return fits ? caller as CallerOf<Schemes> | undefined : undefined;
}

/** Like `callerOf`, but refuses the request where that gives `undefined`: 401 if it is anonymous, and else 403. */
export function requireCaller<const Schemes extends readonly Scheme[] = []>(
  controller: Controller,
  ...schemes: Schemes
): CallerOf<Schemes> {
  const caller = callerOf<Schemes>(controller, ...schemes);
  if (caller) return caller;
  const context = contextOf(controller);
  if (context.caller) throw new HttpError(403, "This needs another kind of credential");
  const access = accessOf(context.action!);
  if (!access) throw new TypeError("Cannot require a caller: put @Authenticate on the method or its class");
  if (access.isPublic) throw unauthorized(context, access);
  throw new TypeError("Cannot get the caller before authentication: ask in an action or a filter, not in a field");
}
