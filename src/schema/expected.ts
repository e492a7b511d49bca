import { FORMATS } from "./formats.ts";
import { kindOf, literalsOf, membersOf, type Part, requiredIn } from "./part.ts";
import { withoutSafeBounds } from "./wire-forms.ts";

const BOUNDS = Object.entries({ minimum: "at least", exclusiveMinimum: "above", maximum: "at most" })
  .concat(Object.entries({ exclusiveMaximum: "below", multipleOf: "a multiple of" }));
const MAX_NAMES = 40;
/** Rules that have no short wording, and so are only named. */
const RULES = ["anyOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas"];

/** Says in words what a part takes, such as `an integer (at least 1)`. */
export function expected(part: Part, resolve: (part: Part) => Part, value?: unknown): string {
  const choicesOf = (part: Part): string[] =>
    membersOf(resolve(part)).flatMap((member) => {
      if (member.$ref) return choicesOf(member);
      const [noun, conditions = []] = member["~extras"]?.native?.expected(value) ?? describe(member, value);
      const rules = member.type && !member["~extras"]?.keys ? RULES.filter((keyword) => keyword in member) : [];
      const stated = [...conditions, ...rules.map((rule) => `fitting its "${rule}"`)].filter(Boolean).join(", ");
      return literalsOf(member)?.map((it) => JSON.stringify(it)) ?? (stated ? `${noun} (${stated})` : noun);
    });
  const choices = [...new Set(choicesOf(part))];
  return [choices.slice(0, -1).join(", "), choices.at(-1)].filter(Boolean).join(" or ");
}

function describe(part: Part, value: unknown): [noun: string, conditions?: unknown[]] {
  const { format = "", pattern = part["~extras"]?.regExp?.source, properties } = part;
  switch (kindOf(part)) {
    case "integer": {
      // The bounds of a safe integer are worth saying only to someone who crossed them.
      const crossed = typeof value === "bigint" || (Number.isInteger(value) && !Number.isSafeInteger(value));
      return ["an integer", bounds(crossed ? part : withoutSafeBounds(part))];
    }
    case "number":
      return ["a number", bounds(part)];
    case "string":
      return [FORMATS.get(format)?.expected ?? "a string", [
        ...sizes(part.minLength, part.maxLength, "characters"),
        pattern && `matching ${pattern}`,
        format && !FORMATS.has(format) && `in the format "${format}"`,
      ]];
    case "array":
      return ["a list", [...sizes(part.minItems, part.maxItems, "items"), part.uniqueItems && "no repeats"]];
    case "object":
    case "intersection": {
      // A property's fixed value is what tells the members of a union apart.
      const names = requiredIn(part).map((key) => [key, JSON.stringify(properties?.[key]?.const)].join(" ").trimEnd());
      const counts = sizes(part.minProperties, part.maxProperties, "properties");
      return ["an object", [names.length && `with ${names.join(", ")}`, ...counts]];
    }
    default:
      return [
        { boolean: "true or false", null: "null", never: "no value" }[kindOf(part)] ?? "a value that fits the schema",
      ];
  }
}

/** Lists the names that an object takes, in a bounded size. */
export function knownNames(names: Iterable<string>): string {
  const all = [...new Set(names)];
  const more = all.length > MAX_NAMES ? `, or ${all.length - MAX_NAMES} more` : "";
  return all.length === 0 ? "none" : `one of ${all.slice(0, MAX_NAMES).map((name) => `"${name}"`).join(", ")}${more}`;
}

export function bounds(limits: Readonly<Record<string, unknown>>): string[] {
  return BOUNDS.filter(([keyword]) => limits[keyword] != null).map(([keyword, words]) => `${words} ${limits[keyword]}`);
}

export function sizes(least: unknown, most: unknown, units: string): string[] {
  const counted = (count: unknown) => `${count} ${count === 1 ? units.replace(/ies$/, "y").replace(/s$/, "") : units}`;
  if (least != null && least === most) return [`exactly ${counted(least)}`];
  return [...least ? [`at least ${counted(least)}`] : [], ...most == null ? [] : [`at most ${counted(most)}`]];
}
