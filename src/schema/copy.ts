import type { Data } from "./part.ts";

/** A property to copy. */
export interface CopiedField {
  readonly key: string;
  /** Makes the copy of a value that is there. */
  readonly step: ((value: unknown, key: string) => unknown) | undefined;
  /** Gives what stands in for one that is not. */
  readonly fallback?: () => unknown;
}

/** How often a copy runs before it is worth compiling. */
const RUNS_BEFORE_COMPILING = 50;

/**
 * Plans copying some properties to an object. One loop for every kind of object is several times slower than code that
 * names its properties, so a copy that is used often is compiled, unless the platform forbids that.
 */
export function planCopy(fields: readonly CopiedField[]): (from: Data, to: Data) => void {
  // An absent `constructor` must not be found on the prototype.
  const inherited = fields.map(({ key }) => key in Object.prototype);
  let runs = 0;
  let copy = (from: Data, to: Data): void => {
    if (++runs === RUNS_BEFORE_COMPILING && !inherited.includes(true)) copy = compiled(fields) ?? copy;
    fields.forEach(({ key, step, fallback }, at) => {
      let value = inherited[at] && !Object.hasOwn(from, key) ? undefined : from[key];
      if (value === undefined) value = fallback?.();
      if (value !== undefined) setOwn(to, key, step ? step(value, key) : value);
    });
  };
  return (from, to) => copy(from, to);
}

function compiled(fields: readonly CopiedField[]): ((from: Data, to: Data) => void) | undefined {
  const bindings = fields.map((_, at) => `const { step: step${at}, fallback: fallback${at} } = fields[${at}];`);
  const statements = fields.map(({ key, step, fallback }, at) => {
    // Only the schema's own keys are written into the code, as JSON strings.
    const name = JSON.stringify(key);
    return `value = from[${name}]; ${fallback ? `if (value === undefined) value = fallback${at}();` : ""}
      if (value !== undefined) to[${name}] = ${step ? `step${at}(value, ${name})` : "value"};`;
  });
  try {
    return new Function(
      "fields",
      `"use strict"; ${bindings.join("")} return (from, to) => { let value; ${statements.join("")} }`,
    )(fields);
  } catch (error) {
    if (error instanceof EvalError) return undefined;
    throw error;
  }
}

/** Assigning to `__proto__` would set the prototype. */
export function setOwn(target: Data, key: string, value: unknown): void {
  if (key !== "__proto__") target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}
