import { clip } from "../util/mod.ts";
import type { Adapter, Decoder } from "./adapter.ts";
import type { StandardSchema } from "./declared.ts";
import { planDropped } from "./dropped.ts";
import { type Fault, Invalid, type IssueCode, Pending, stepTo } from "./invalid.ts";
import { adapterOver, alternativesOf, normalized, planRevival } from "./json-schema.ts";
import type { Part } from "./part.ts";
import { Shaper } from "./shape.ts";
import { Validator } from "./validator.ts";
import {
  CONVERTER_OPTIONS,
  encodeWithZod,
  optionsInZod,
  REMEDIES,
  validateWithZod,
  withExactBounds,
  withoutEmptyProperties,
  withoutLooseFormat,
} from "./vendors.ts";
import { allSchemas, type Draft, isSchema, type JsonSchema, mapDeep, omit } from "./walk.ts";

type Direction = "input" | "output";
type Converters = Record<Direction, (options: { target: string; libraryOptions: unknown }) => JsonSchema>;

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[];
  // The rest are not in the standard.
  readonly code?: string;
  readonly type?: string;
  readonly expected?: string;
  readonly keys?: readonly string[];
}

interface Result {
  readonly value?: unknown;
  readonly issues?: readonly Issue[];
}

const MAX_FAULTS = 100;
/** The libraries' names for a fault, which count where the JSON Schema does not show it, as after trimming. */
const CODES: [RegExp, IssueCode][] = [
  [/^(too_small|min|gt_value|non_empty|after)/, "too_small"],
  [/^(too_big|max|lt_value|before)/, "too_large"],
  [/^(invalid_format|regex|pattern|email|url|uuid)$/, "invalid_format"],
  [/^unrecognized_keys$/, "unknown_field"],
];

export function isStandard(value: unknown): value is StandardSchema {
  return typeof (value as StandardSchema | undefined)?.["~standard"]?.validate === "function";
}

/** The adapter for Zod, Valibot, ArkType and any other Standard Schema that can give its JSON Schema. */
export function standardAdapter(schema: StandardSchema): Adapter {
  const { vendor, jsonSchema } = schema["~standard"] as { vendor: string; jsonSchema?: Converters };
  if (!jsonSchema) {
    const remedy = REMEDIES[vendor] ?? "use a version of the library that implements Standard JSON Schema";
    throw new TypeError(`this ${vendor} schema cannot give its JSON Schema: ${remedy}`);
  }
  const converted: Partial<Record<Direction, JsonSchema>> = {};
  const schemaFor = (direction: Direction) => converted[direction] ??= normalized(convert(direction));
  function convert(direction: Direction): JsonSchema {
    const libraryOptions = CONVERTER_OPTIONS[vendor]?.(direction);
    const json = jsonSchema![direction]({ target: "draft-2020-12", libraryOptions });
    return mapDeep(
      json,
      vendor === "arktype" ? (it) => withoutLooseFormat(withoutEmptyProperties(it)) : withExactBounds,
    );
  }
  const isNoted = vendor === "zod" || vendor === "valibot";
  const note = alternativesOf(schemaFor("input")).find((part) => "~optional" in part);
  return {
    ...adapterOver(schemaFor),
    optional: isNoted ? note?.["~optional"] === true : takesUndefined(schema, schemaFor("input")),
    default: undefined,
    options: vendor === "zod" ? optionsInZod(schema) : undefined,
    decodesAbsent: true,
    assertUsable: (name, direction) => {
      if (direction === "input" || !losesShape(schemaFor("input"), schemaFor("output"), isNoted)) return;
      throw new TypeError(
        `a transform in "${name}" gives an unknown type, which cannot be stripped: pipe that into a schema`,
      );
    },
    planDecode: (validator) => planDecode(schema, validator),
    encodeArgument: (value) => vendor === "zod" ? encodeWithZod(schema, value) : value,
  };
}

/**
 * True if a value comes out as one of any type, so that a result would be sent whole. Where the library has noted such
 * a place, what comes of a single value is left to be judged in each result.
 */
function losesShape(input: JsonSchema, output: JsonSchema, isNoted: boolean): boolean {
  if (["type", "$ref", "anyOf", "oneOf", "allOf", "enum", "const", "not"].every((it) => !(it in output))) {
    return allSchemas(input).some(({ type, $ref }) =>
      type === "object" || type === "array" || $ref || type && !isNoted
    );
  }
  const inner = (schema: JsonSchema) => {
    const { properties, $defs, anyOf, oneOf, allOf, prefixItems, items, additionalProperties } = schema;
    return [properties, $defs, anyOf, oneOf, allOf, prefixItems, { items, additionalProperties }] as Draft[];
  };
  const outputs = inner(output);
  return inner(input).some((group, at) =>
    Object.entries(group ?? {}).some(([key, before]) =>
      isSchema(before) && isSchema(outputs[at]?.[key]) && losesShape(before, outputs[at][key], isNoted)
    )
  );
}

/** As with `t.Unknown`, a schema that takes anything still wants a value. */
function takesUndefined(schema: StandardSchema, json: JsonSchema): boolean {
  if (Object.keys(json).length === 0) return false;
  const result = schema["~standard"].validate(undefined);
  if (!(result instanceof Promise)) return !(result as Result).issues;
  result.catch(() => {});
  return json.default !== undefined;
}

/**
 * The library goes first, so that its messages are the ones sent. The published schema may forbid more, as with
 * `.meta({ maxLength: 3 })`, so it is checked too, except where the library rewrites a value before its own check.
 */
function planDecode(schema: StandardSchema, validator: Validator): Decoder {
  const standard = schema["~standard"];
  const validate = standard.vendor === "zod" ? validateWithZod(schema) : (value: unknown) => standard.validate(value);
  // ArkType keeps the properties that a type does not declare.
  const prepare = standard.vendor === "arktype"
    ? new Shaper(validator, "input").plan(validator.root)
    : planRevival(validator);
  const rewrites = allSchemas(validator.root).some((part: Part) => part["~extras"]?.rewritten);
  const asSent = !rewrites ? validator : new Validator(
    mapDeep(validator.root, (part: Part) => {
      const unchecked = part["~extras"]?.rewritten;
      return unchecked ? { ...omit(unchecked, ["id"]), ...part.$defs && { $defs: part.$defs } } : part;
    }),
    validator.strict,
  );
  // An unknown library does not say where it rewrites.
  const mayFitLater = rewrites || !Object.hasOwn(CONVERTER_OPTIONS, standard.vendor);
  const fitsAsSent = asSent.test(asSent.root);
  const dropped = planDropped(asSent);
  const conclude = (json: unknown, sent: unknown, { value, issues }: Result) => {
    if (issues) return new Invalid(faultsOf(issues, asSent.faults(sent), rewrites ? validator.faults(sent) : []));
    const lost = dropped?.after(json, value);
    if (lost) return lost;
    if (sent === undefined || fitsAsSent(sent) || mayFitLater && validator.test(validator.root)(value)) return value;
    return new Invalid(asSent.faults(sent));
  };
  return (json) => {
    const misfit = dropped?.before(json);
    if (misfit) return misfit;
    const sent = prepare && json !== undefined ? prepare(json) : json;
    const result = validate(sent);
    if (!(result instanceof Promise)) return conclude(json, sent, result as Result);
    return new Pending(result.then((settled) => conclude(json, sent, settled)));
  };
}

/** The library's messages, each with the code that Oribi's own check gives to the same place. */
function faultsOf(issues: readonly Issue[], certain: readonly Fault[], beforeRewriting: readonly Fault[]): Fault[] {
  const own = new Map([...beforeRewriting, ...certain].map((fault) => [fault.path, fault]));
  const faults = new Set<Fault>();
  for (const issue of Array.from(issues).slice(0, MAX_FAULTS)) {
    const steps = Array.from(issue.path ?? [], (step) => stepTo(String(typeof step === "object" ? step.key : step)));
    for (const last of issue.keys?.slice(0, MAX_FAULTS).map(stepTo) ?? [""]) {
      const path = clip(steps.join("") + last, 2000);
      // Some libraries take a list for an object, and then miss its properties.
      const outer = certain.find((it) => it.code === "invalid_type" && path.startsWith(`${it.path}.`));
      faults.add(own.has(path) || !outer ? faultOf(issue, path, own.get(path)) : outer);
    }
  }
  return [...faults].slice(0, MAX_FAULTS);
}

function faultOf({ message, code: name, type = name ?? "", expected = "" }: Issue, path: string, own?: Fault): Fault {
  const named = CODES.find(([names]) => names.test(name ?? type))?.[1];
  // The library would ask for a `Date` object, which no caller can send.
  if (own && !named && /^(an? )?(date|bigint|file|blob)( instance)?$/i.test(expected)) return own;
  const isCustom = /^(custom|(raw_|partial_)?check)$/.test(name ?? type);
  const code = own?.missing ? "missing" : named ?? (own && !isCustom ? own.code : "invalid");
  return { path, message: clip(message), missing: code === "missing", code };
}
