// What the other tools use of this folder. The package's entry is public.ts.

export { generateDescription, saveDescription, writeDescription } from "./generate.ts";
export { formatPlace, type Place, placeOf, toPath } from "./places.ts";
export { Compiler } from "./program.ts";
export { type DescribeOptions, describeProgram, readSource, type Source } from "./source.ts";
export { isInWorkspace } from "./workspace.ts";
