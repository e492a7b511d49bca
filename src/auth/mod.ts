// What the rest of src/ may import from this folder. It does not load jose. The package's entry is public.ts.

export { type Access, accessOf } from "./access.ts";
export { type Challenge, formatChallenges, parseChallenges } from "./challenges.ts";
export { hasScopes, identify } from "./identify.ts";
export { schemeNames } from "./names.ts";
export { ownerOf } from "./owner.ts";
export { covers } from "./resources.ts";
export { type Scheme, type SchemeDefinition, usesCookie } from "./scheme.ts";
