// What the other tools use of this folder. The package's entry is public.ts.

export { generateDescription, writeDescription } from "./generate.ts";
export { formatPlace, type Place, placeOf } from "./places.ts";
export { type DescribeOptions, readSource, type Source } from "./source.ts";
