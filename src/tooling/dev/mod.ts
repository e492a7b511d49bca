// The loop behind `--dev`. It loads the TypeScript compiler, so the command line imports it by a computed path.

export { runDevLoop } from "./loop.ts";
