/** What an option's value must be. */
export interface Rule {
  /** Finishes the sentence "give …". */
  readonly wanted: string;
  readonly required?: boolean;
  test(value: unknown): boolean;
}

/** A rule for each option, so that one added to the type cannot be left unchecked. */
export type Rules<Options> = { readonly [Name in keyof Options]-?: Rule };

function rule(wanted: string, test: Rule["test"]): Rule {
  return { wanted, test };
}

/** The rules. `anything` is for a value that its user checks, such as a secret, which no message may repeat. */
export const is = {
  anything: rule("a value", () => true),
  text: rule("a string", (value) => typeof value === "string"),
  flag: rule("true or false", (value) => typeof value === "boolean"),
  callback: rule("a function", (value) => typeof value === "function"),
  object: rule("an object", isObject),
  list: rule("a list", Array.isArray),
  texts: rule("a list of strings", (value) => Array.isArray(value) && value.every((item) => typeof item === "string")),
  location: rule("a string or a URL", (value) => typeof value === "string" || value instanceof URL),
  count: rule("a number from 0", (value) => typeof value === "number" && value >= 0),
  wholeNumber: (least: number, most: number = Number.MAX_SAFE_INTEGER): Rule =>
    rule(
      `a whole number from ${least} to ${most}`,
      (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
    ),
  oneOf: (...choices: unknown[]): Rule =>
    rule(choices.map((choice) => JSON.stringify(choice)).join(" or "), (value) => choices.includes(value)),
  either: (...rules: Rule[]): Rule =>
    rule(rules.map(({ wanted }) => wanted).join(", or "), (value) => rules.some(({ test }) => test(value))),
  required: (optional: Rule): Rule => ({ ...optional, required: true }),
};

/**
 * Throws for an unknown option, a missing one, or a value of the wrong kind. Neither runtime checks types as it runs,
 * so a misspelt option would pass for absent, and the text "false" for true.
 */
export function checkOptions(
  owner: string,
  options: unknown,
  rules: Readonly<Record<string, Rule>>,
  unknownOption?: (name: string) => string,
): void {
  if (!isObject(options)) {
    throw new TypeError(`Cannot use ${shown(options)} as the options of ${owner}: give an object`);
  }
  for (const name of Object.keys(options)) {
    if (Object.hasOwn(rules, name)) continue;
    const refusal = unknownOption?.(name) ?? `"${name}" is not an option of ${owner}`;
    throw new TypeError(`${refusal}: use ${Object.keys(rules).join(", ")}`);
  }
  for (const name in rules) {
    const value = options[name];
    if (value === undefined ? !rules[name].required : rules[name].test(value)) continue;
    const { wanted } = rules[name];
    if (value === undefined) throw new TypeError(`${owner} needs "${name}": give ${wanted}`);
    const Refusal = typeof value === "number" ? RangeError : TypeError;
    throw new Refusal(`Cannot use ${shown(value)} as ${name} of ${owner}: give ${wanted}`);
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function shown(value: unknown): string {
  if (Array.isArray(value)) return "this list";
  return Object(value) === value ? `this ${typeof value}` : value === "" ? "an empty string" : String(value);
}
