import { type Access, accessOf, type SchemeDefinition, schemeNames } from "../auth/mod.ts";
import type { ActionInfo, ParamInfo, Settings } from "../core/mod.ts";
import type { OpenApiOptions, SecurityRequirement, SecurityScheme } from "./options.ts";

type Schemes = Readonly<Record<string, SecurityScheme>>;

/** What an operation needs for admission, and the inputs that are left once its schemes cover theirs. */
interface Security {
  readonly requirements: readonly SecurityRequirement[];
  readonly inputs: readonly ParamInfo[];
}

/** The schemes of these actions' `@Authenticate`, and those of the options, which may describe one of them otherwise. */
export function securitySchemesOf(
  actions: readonly ActionInfo[],
  { securitySchemes }: OpenApiOptions,
  settings: Settings,
): Schemes | undefined {
  const names = schemeNames(settings);
  const used = [...new Set(actions.flatMap((action) => accessOf(action)?.schemes ?? []))];
  if (used.length === 0) return securitySchemes;
  const declared = used.map((scheme) => [names.get(scheme), scheme.describe(settings)]);
  return { ...Object.fromEntries(declared), ...securitySchemes };
}

/** `@Authenticate` is what is enforced, so the options have a say only about the actions without it. */
export function securityOf(action: ActionInfo, options: OpenApiOptions, settings?: Settings): Security {
  const access = settings && accessOf(action);
  return access ? declaredSecurity(action, access, options, settings) : documentedSecurity(action, options);
}

function declaredSecurity(action: ActionInfo, access: Access, options: OpenApiOptions, settings: Settings): Security {
  const described = access.schemes.map((scheme) => scheme.describe(settings) as SecurityScheme);
  return {
    requirements: requirementsOf(access, options, settings),
    inputs: action.inputs.filter((input) => !described.some((scheme) => covers(scheme, input))),
  };
}

export function requirementsOf(
  { schemes, scopes, isPublic }: Access,
  { openapi, securitySchemes = {} }: OpenApiOptions,
  settings: Settings,
): SecurityRequirement[] {
  const requirementOf = (scheme: SchemeDefinition): SecurityRequirement => {
    const name = schemeNames(settings).get(scheme)!;
    // OpenAPI 3.0 allows scopes for two types of scheme only. The 403 names them in any case.
    const takesScopes = openapi !== "3.0.3" || ["oauth2", "openIdConnect"].includes(securitySchemes[name]?.type);
    return { [name]: takesScopes ? scopes : [] };
  };
  return [...schemes.map(requirementOf), ...isPublic ? [{}] : []];
}

function documentedSecurity(action: ActionInfo, { security, securitySchemes = {} }: OpenApiOptions): Security {
  const requirements = (typeof security === "function" ? security(action) : security) ??
    inferred(action, securitySchemes);
  const schemes = requirements.flatMap(Object.keys).map((name) => {
    if (Object.hasOwn(securitySchemes, name)) return securitySchemes[name];
    throw new TypeError(
      `Cannot document ${action.verb} ${action.path}: its security scheme "${name}" is not in "securitySchemes"`,
    );
  });
  return { requirements, inputs: action.inputs.filter((input) => !schemes.some((scheme) => covers(scheme, input))) };
}

/** Each scheme whose credential the operation reads admits a request, together with those that it must have. */
function inferred({ inputs }: ActionInfo, schemes: Schemes): SecurityRequirement[] {
  const namesFor = (input: ParamInfo): string[] => Object.keys(schemes).filter((name) => covers(schemes[name], input));
  const credentials = inputs.filter((input) => namesFor(input).length > 0);
  const required = credentials.filter((input) => input.required);
  if (required.length === 0) return credentials.flatMap(namesFor).map((name) => ({ [name]: [] }));
  return required.reduce<SecurityRequirement[]>(
    (choices, input) => choices.flatMap((choice) => namesFor(input).map((name) => ({ ...choice, [name]: [] }))),
    [{}],
  );
}

function covers(scheme: SecurityScheme, input: ParamInfo): boolean {
  const isHeader = (name: string): boolean => input.in === "header" && input.name.toLowerCase() === name.toLowerCase();
  if (scheme.type === "mutualTLS") return false;
  if (scheme.type !== "apiKey") return isHeader("authorization");
  if (scheme.in === "query") return input.in === "query" && input.name === scheme.name;
  return isHeader(scheme.in === "header" ? scheme.name : "cookie");
}
