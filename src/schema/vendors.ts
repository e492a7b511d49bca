// What the Standard Schema interface leaves to each library: how to convert what JSON Schema has no word for.
import type { StandardSchema } from "./declared.ts";
import { PARAM_OPTIONS, type ParamOptions } from "./t.ts";
import { type Draft, mapValues, omit } from "./walk.ts";

type Direction = "input" | "output";

/**
 * The options for a library's converter. They have it write dates, big integers and files as `t` does, and leave two
 * notes on a part: `~optional` if it may be absent, and `~rewritten` if the library changes a value before checking
 * it, as trimming does. The latter holds the keywords that the library does not check. In a result, `~opaque` marks a
 * custom type or what a transform gives.
 */
export const CONVERTER_OPTIONS: Readonly<Record<string, (direction: Direction) => Draft>> = { zod, valibot, arktype };

/** What to do about a schema that cannot give its JSON Schema. */
export const REMEDIES: Readonly<Record<string, string>> = {
  zod: 'import z from "zod" 4.2 or later, and not from "zod/mini" or "zod/v3"',
  valibot: 'wrap it in toStandardJsonSchema, from "@valibot/to-json-schema"',
};

const FILE = { type: "string", format: "binary" };
const NATIVES: Readonly<Record<string, Draft>> = {
  date: { type: "Date" },
  bigint: { type: "bigint" },
  file: FILE,
  blob: FILE,
  uint8array: { type: "Uint8Array" },
};

/** A bound of a date or a big integer as `t` has it. The latter is text until `withExactBounds`, to pass through JSON. */
function bound(keyword: string, value: unknown): Draft {
  if (value instanceof Date) return { [`${keyword}Timestamp`]: value.getTime() };
  return typeof value === "bigint" ? { [keyword]: String(value) } : {};
}

export function withExactBounds(part: Draft): Draft {
  if (part.type !== "bigint") return part;
  return mapValues(part, (value, keyword) => /imum$/.test(keyword) ? BigInt(value as string) : value);
}

function matches(pattern: unknown, text: string): boolean {
  return pattern !== undefined && new RegExp(pattern as string | RegExp).test(text);
}

function refuse(type: string): never {
  throw new TypeError(`JSON cannot carry a ${type}`);
}

interface ZodSchema extends StandardSchema {
  readonly _zod: {
    readonly def: Record<"in" | "out", ZodSchema> & Draft & { type: string; checks?: ZodSchema[] };
    readonly bag: { Class?: { name: string } };
    run(payload: { value: unknown; issues: unknown[] }, context: { async: true }): ZodPayload | Promise<ZodPayload>;
  };
  meta?(): Draft | undefined;
  safeParseAsync(value: unknown): Promise<{ data?: unknown; error?: { issues: unknown[] } }>;
  safeEncode(value: unknown): { success: boolean; data?: unknown };
}

type ZodPayload = { value: unknown; issues: unknown[] };

function zod(direction: Direction): Draft {
  function override({ zodSchema: schema, jsonSchema: json }: { zodSchema: ZodSchema; jsonSchema: Draft }): void {
    const { def, def: { type, checks = [] }, bag } = schema._zod;
    if (/^(map|set|symbol|function|promise)$/.test(type)) refuse(`z.${type}`);
    if (type === "file") {
      const types = [json, ...json.anyOf as Draft[] ?? []].flatMap((it) => it.contentMediaType ?? []);
      Object.assign(
        json,
        { minBytes: json.minLength, maxBytes: json.maxLength },
        types.length > 0 && { mediaTypes: types },
      );
      for (const key of ["contentEncoding", "contentMediaType", "anyOf", "minLength", "maxLength"]) delete json[key];
    }
    Object.assign(json, NATIVES[type === "custom" ? String(bag.Class?.name).toLowerCase() : type]);
    for (const { check, value, inclusive } of checks.map((it) => it._zod.def)) {
      if (check === "greater_than") Object.assign(json, bound(inclusive ? "minimum" : "exclusiveMinimum", value));
      if (check === "less_than") Object.assign(json, bound(inclusive ? "maximum" : "exclusiveMaximum", value));
    }
    if (typeof def.defaultValue === "bigint") json.default = String(def.defaultValue);
    // A `pattern` has no flags, and one that meant something else would refuse good values.
    const flagged = checks.map((check) => check._zod.def.pattern as RegExp).filter((it) =>
      /[ims]/.test(it?.flags ?? "")
    );
    for (const part of [json, ...json.allOf as Draft[] ?? []]) {
      if (flagged.some(({ source }) => source === part.pattern)) delete part.pattern;
    }
    // Zod takes fractions of a second in a duration, and any letters in some addresses. JSON Schema does not.
    const isUnicode = (it: ZodSchema) => it._zod.def.format === "email" && matches(it._zod.def.pattern, "é@example.fr");
    if (json.format === "duration" && json.pattern || [schema, ...checks].some(isUnicode)) delete json.format;
    if (direction === "output") {
      if (type === "custom" || type === "transform") json["~opaque"] = true;
      // Results are stripped, so saying this would only make a new property a breaking change.
      if (type === "object" && !def.catchall) delete json.additionalProperties;
      return;
    }
    if (/^(optional|default|prefault|nonoptional)$/.test(type)) json["~optional"] = type !== "nonoptional";
    const preprocesses = type === "pipe" && def.in._zod.def.type === "transform";
    const overwrites = checks.some((check) => check._zod.def.check === "overwrite") ||
      type === "string" && def.format === "url";
    if (preprocesses || overwrites || def.coerce || type === "catch") json["~rewritten"] = schema.meta?.() ?? {};
  }
  return { unrepresentable: "any", override };
}

/**
 * Zod's own `validate` tries a schema synchronously first, and drops the promise of an async refinement that it meets.
 * The refinement then runs twice, and if it rejects, the process ends.
 */
export function validateWithZod(given: StandardSchema): (value: unknown) => unknown {
  const schema = given as ZodSchema;
  const explain = (value: unknown) =>
    schema.safeParseAsync(value).then(({ data, error }) => ({ value: data, issues: error?.issues }));
  return (value) => {
    const result = schema._zod.run({ value, issues: [] }, { async: true });
    // Only the public methods give an issue its message.
    if (result instanceof Promise) return result.then((it) => it.issues.length ? explain(value) : { value: it.value });
    return result.issues.length > 0 ? schema["~standard"].validate(value) : { value: result.value };
  };
}

/** `param` can be written outside or inside an optional value or a list. */
export function optionsInZod(schema: StandardSchema): ParamOptions | undefined {
  const { innerType, element, in: first } = (schema as ZodSchema)._zod.def;
  const inner = (innerType ?? element ?? first) as ZodSchema | undefined;
  return inner && (Reflect.get(inner, PARAM_OPTIONS) ?? optionsInZod(inner));
}

/** Undoes Zod's codecs. A value that it cannot encode, as with a one-way transform, stays as it is. */
export function encodeWithZod(schema: StandardSchema, value: unknown): unknown {
  try {
    const { success, data } = (schema as ZodSchema).safeEncode(value);
    return success ? data : value;
  } catch {
    return value;
  }
}

interface ValibotItem {
  readonly kind: string;
  readonly type: string;
  readonly requirement?: unknown;
  readonly fallback?: unknown;
  readonly class?: { name: string };
}

const VALIBOT_BOUNDS: Readonly<Record<string, string>> = {
  min_value: "minimum",
  max_value: "maximum",
  gt_value: "exclusiveMinimum",
  lt_value: "exclusiveMaximum",
};
const CHANGES_TYPE = /^((raw_)?transform|(parse|stringify)_json|to_(number|string|boolean)|parse_boolean)$/;

function valibot(direction: Direction): Draft {
  return {
    // A rule that has no keyword, such as `v.check`, is still run by Valibot.
    errorMode: "ignore",
    overrideSchema({ valibotSchema: schema, jsonSchema }: { valibotSchema: ValibotItem; jsonSchema: Draft }): Draft {
      const { type } = schema;
      if (/^(map|set|symbol|function|promise)$/.test(type)) refuse(`v.${type}`);
      return Object.assign(
        jsonSchema,
        NATIVES[schema.class?.name.toLowerCase() ?? type],
        type === "loose_object" && { additionalProperties: true },
        /^(optional|exact_optional|nullish|undefinedable)$/.test(type) && { "~optional": true },
        direction === "output" && /^(custom|instance|any|unknown)$/.test(type) &&
          { "~opaque": type === "custom" || type === "instance" },
        "fallback" in schema && { "~rewritten": {} },
      );
    },
    overrideAction({ valibotAction: action, jsonSchema: json }: { valibotAction: ValibotItem; jsonSchema: Draft }) {
      const { kind, type, requirement } = action;
      const keyword = VALIBOT_BOUNDS[type];
      if (keyword && (json.type === "Date" || json.type === "bigint")) {
        delete json[keyword];
        Object.assign(json, bound(keyword, requirement));
      }
      if (type === "min_size") json.minBytes = requirement;
      if (type === "max_size") json.maxBytes = requirement;
      if (type === "mime_type") Object.assign(json, { mediaTypes: requirement, contentMediaType: undefined });
      if (type === "regex" && /[ims]/.test((requirement as RegExp).flags)) delete json.pattern;
      // Valibot's has no offset, which JSON Schema's requires.
      if (type === "iso_date_time" || type === "iso_time") delete json.format;
      if (kind !== "transformation" || /^(brand|flavor|readonly)$/.test(type)) return json;
      if (direction === "input") return Object.assign(json, { "~rewritten": {} });
      if (type === "to_date" || type === "to_bigint") return NATIVES[type.slice(3)];
      return CHANGES_TYPE.test(type) ? { "~opaque": true } : json;
    },
  };
}

function arktype(direction: Direction): Draft {
  type Context = { base: Draft; domain?: string; proto?: { name: string }; after?: Date; before?: Date };
  const native = ({ base }: Context, name = "") => ({ ...base, ...NATIVES[name.toLowerCase()] ?? refuse(name) });
  return {
    fallback: {
      date: (context: Context) => ({
        ...native(context, "Date"),
        ...bound("minimum", context.after),
        ...bound("maximum", context.before),
      }),
      domain: (context: Context) => native(context, context.domain),
      proto: (context: Context) => native(context, context.proto?.name),
      // A rule that has no keyword, such as `narrow`, is still run by ArkType.
      default: ({ base }: Context) => direction === "output" ? { ...base, "~opaque": true } : base,
    },
  };
}

/** ArkType calls its ISO dates `date-time`, though they need no time. */
export function withoutLooseFormat(part: Draft): Draft {
  return part.format === "date-time" && matches(part.pattern, "2020-01-01") ? omit(part, ["format"]) : part;
}

/** ArkType's `object` takes any properties, and would be stripped of all if it listed none. */
export function withoutEmptyProperties({ properties, ...part }: Draft): Draft {
  return properties && Object.keys(properties).length > 0 ? { ...part, properties } : part;
}
