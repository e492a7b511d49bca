// What the rest of src/ may import from this folder. It does not load jose. The package's entry is public.ts.

export { type Access, accessOf } from "./access.ts";
export { type Challenge, formatChallenges, parseChallenges } from "./challenges.ts";
export { identify } from "./identify.ts";
export { schemeNames } from "./names.ts";
export { covers } from "./resources.ts";
export { type Scheme, type SchemeDefinition, usesCookie } from "./scheme.ts";
