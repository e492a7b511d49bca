// Small helpers that any folder may need.

export { readTextFile } from "./files.ts";
export { logError, type Logger } from "./logger.ts";
export { checkOptions, is, isObject, type Rule, type Rules } from "./options.ts";
export { andThen, isThenable, type MaybePromise, whenSettled } from "./promises.ts";
export { clip, snakeCase } from "./text.ts";
