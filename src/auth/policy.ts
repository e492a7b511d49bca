import { CallContext, type Identified, type Policy, type Refusal, type Requirement } from "../core/mod.ts";
import { vary } from "../http/mod.ts";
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
  return [authentication(access), ...access.scopes.length > 0 ? [authorization(access)] : []];
};

function authentication(access: Access): Requirement {
  const headers = [...new Set(access.schemes.map(({ header }) => header))];
  const description = access.isPublic ? "The credentials are wrong" : "The credentials are absent or wrong";
  const refusals: Refusal[] = [{ status: 401, description, headers: CHALLENGE }];
  if (access.schemes.some(({ oauth }) => oauth)) {
    refusals.push({ status: 503, description: "The token cannot be checked now, since its issuer is down" });
  }
  return {
    stage: "authentication",
    refusals,
    guard(context) {
      for (const header of headers) vary(context.response.headers, header);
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
      const scheme = schemes.find((it) => names.get(it) === (context as Identified).scheme)!;
      throw lacksScopes(scheme, scopes, context.caller?.scopes ?? []);
    },
  };
}
