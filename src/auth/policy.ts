import { CallContext, type Policy, type Requirement, type Settings } from "../core/mod.ts";
import { type Access, accessOf } from "./access.ts";
import { hasScopes, identify } from "./identify.ts";
import { register, schemeNames } from "./names.ts";
import { lacksScopes } from "./refusals.ts";
import { isBearer } from "./scheme.ts";

const CHALLENGE = { "WWW-Authenticate": { description: "How to authenticate", type: "string" } } as const;

/** The guards of `@Authenticate`, `@Public` and `@Scopes`. */
export const accessPolicy: Policy = (action, settings) => {
  const access = accessOf(action);
  if (!access) return [];
  for (const scheme of access.schemes) register(scheme, settings);
  return [authentication(access, settings), ...access.scopes.length > 0 ? [authorization(access)] : []];
};

function authentication(access: Access, settings: Settings): Requirement {
  const headers = [...new Set(access.schemes.map(({ header }) => header))];
  const description = access.isPublic ? "The credentials are wrong" : "The credentials are absent or wrong";
  const others = access.schemes.flatMap((scheme) => scheme.refusals?.(settings) ?? []);
  return {
    stage: "authentication",
    refusals: [{ status: 401, description, headers: CHALLENGE }, ...others],
    guard(context) {
      // No cache ever sees the answer to an in-process call.
      if (!context.call) context.guardedBy = headers;
      return identify(context, access, context instanceof CallContext ? context.call.credentials : undefined);
    },
  };
}

function authorization({ schemes, scopes }: Access): Requirement {
  const description = `The caller lacks a scope. It needs: ${scopes.join(", ")}`;
  return {
    stage: "authorization",
    refusals: [{ status: 403, description, ...schemes.some(isBearer) && { headers: CHALLENGE } }],
    guard(context) {
      if (hasScopes(context.caller, scopes)) return undefined;
      const names = schemeNames(context.settings);
      const scheme = schemes.find((it) => names.get(it) === context.scheme)!;
      throw lacksScopes(scheme, scopes, context.caller?.scopes ?? []);
    },
  };
}
