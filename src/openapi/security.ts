import type { ActionInfo, ParamInfo } from "../core/mod.ts";
import type { OpenApiOptions, SecurityRequirement, SecurityScheme } from "./options.ts";

type Schemes = Readonly<Record<string, SecurityScheme>>;

/** What an operation needs for admission, and the inputs that are left once its schemes cover theirs. */
export function securityOf(
  action: ActionInfo,
  { security, securitySchemes = {} }: OpenApiOptions,
): { requirements: readonly SecurityRequirement[]; inputs: readonly ParamInfo[] } {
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
