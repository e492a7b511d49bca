import { Check, Compile } from "typebox/schema";
import { codeOf } from "./codes.ts";
import { expected, knownNames } from "./expected.ts";
import { FORMATS, STANDARD_FORMATS } from "./formats.ts";
import { type Fault, faultAt, stepTo } from "./invalid.ts";
import {
  ANYTHING,
  declaredIn,
  isData,
  kindOf,
  literalsOf,
  otherProperties,
  type Part,
  regExpOf,
  requiredIn,
} from "./part.ts";
import { allSchemas, type Draft, IN_PLACE, mapSubschemas, omit } from "./walk.ts";
import { isPattern } from "./wire-forms.ts";

type Test = (value: unknown) => boolean;

/** Enough to name every field of any form, while a huge list of bad items still gets a small answer. */
const MAX_FAULTS = 100;
/** The keywords whose faults are reported at a property or an item. */
const INNER = [
  "properties",
  "required",
  "patternProperties",
  "additionalProperties",
  "items",
  "prefixItems",
  "allOf",
  "unevaluatedProperties",
  "propertyNames",
];

/**
 * Stands in for a value that is to be refused as one `member` of a union, though it would fit another. It is a function,
 * since that has no JSON type and so fits none.
 */
export function misfit(member: Part, value: unknown): unknown {
  return Object.assign(() => {}, { misfit: [member, value] });
}

const refers = (part: Part) => allSchemas(part).some(({ $ref }) => $ref);

/** Checks values against a published JSON Schema that stands alone, or against any part of it. */
export class Validator {
  readonly #tests = new Map<Part, Test>();
  readonly #outer = new Map<Part, Part>();
  #memo: Map<unknown, Map<unknown, unknown>> | undefined;
  /** True if a recursive schema tries a value as several parts at each level. */
  readonly #branches: boolean;

  constructor(readonly root: Part, readonly strict = false) {
    const isChoice = ({ anyOf, oneOf, allOf }: Part) =>
      [anyOf, oneOf, allOf].flat().filter((member) => member && member.type !== "null").length > 1;
    this.#branches = root.$defs !== undefined && allSchemas(root).some((part) => isChoice(part) && refers(part));
  }

  readonly resolve = (part: Part): Part =>
    part.$ref ? this.resolve(this.root.$defs![part.$ref.slice("#/$defs/".length)]) : part;

  /** Compiled at first use, so that start-up does not pay for routes that nobody calls. */
  test(part: Part): Test {
    let test = this.#tests.get(part);
    if (!test) {
      const compiled = Compile(this.#withExtras(part));
      const check: Test = (value) => compiled.Check(value);
      this.#tests.set(part, test = refers(part) ? this.remembering(check) : check);
    }
    return test;
  }

  /** For a check that happens once, and so does not repay compiling. */
  accepts(value: unknown): boolean {
    return Check(this.#withExtras(this.root), value);
  }

  expected(part: Part = this.root, value?: unknown): string {
    return expected(part, this.resolve, value);
  }

  /**
   * Has `work` see each object only once, until the outermost such call ends. A recursive union tries a value as each
   * of its members, so without this each level of nesting would multiply the work.
   */
  remembering<Result, Other>(work: (value: unknown, other?: Other) => Result, always = this.#branches): typeof work {
    return !this.root.$defs ? work : (value, other) => {
      if (typeof value !== "object" || !(always || this.#memo)) return work(value, other);
      const outer = this.#memo;
      const memo = this.#memo ??= new Map();
      const known = memo.get(work) ?? memo.set(work, new Map()).get(work);
      try {
        if (!known.has(value)) known.set(value, work(value, other));
        return known.get(value);
      } finally {
        this.#memo = outer;
      }
    };
  }

  /** What is wrong with a value, by path. The library's own list has no bound, and repeats itself for each member. */
  faults(value: unknown): Fault[] {
    const found = new Map<string, Fault>();
    const report = (part: Part, value: unknown, path: string, missing = false) =>
      found.size < MAX_FAULTS && !found.has(path) &&
      found.set(
        path,
        faultAt(path, this.expected(part, value), missing ? "missing" : codeOf(part, value, this.resolve)),
      );
    const visit = (given: Part, value: unknown, parent: string, key?: string | number): void => {
      if (found.size === MAX_FAULTS || this.test(given)(value)) return;
      const [part, before] = [this.resolve(given), found.size];
      const path = key === undefined ? parent : parent + stepTo(key);
      const kind = kindOf(part);
      if (typeof value === "function" && "misfit" in value) return visit(...value.misfit as [Part, unknown], path);
      if (!this.#outer.has(part)) this.#outer.set(part, omit(part, INNER));
      for (const [key, wanted] of isData(value) ? this.#refusedKeys(part, value) : []) {
        const at = path + stepTo(key);
        if (found.size < MAX_FAULTS) {
          found.set(at, { ...faultAt(at, "", "unknown_field"), message: `Unknown field: expected ${wanted}` });
        }
      }
      if (kind === "union") {
        const meant = typeof value === "object" && value ? this.meant(part, value) : [];
        if (meant.length === 1) visit(meant[0], value, path);
      } else if (kind !== "intersection" && !this.test(this.#outer.get(part)!)(value)) report(part, value, path);
      for (const member of part.allOf ?? []) visit(member, value, path);
      // In a tuple of another length, there is no telling which item is which.
      if (kind === "array" && Array.isArray(value) && (part.items || found.size === before)) {
        value.forEach((item, at) => visit(part.prefixItems?.[at] ?? part.items ?? ANYTHING, item, path, at));
      } else if (kind === "object" && isData(value)) {
        const { properties = {}, required = [] } = part;
        const has = (key: string) => Object.hasOwn(value, key);
        for (const key of required) if (!has(key)) report(properties[key] ?? {}, undefined, path + stepTo(key), true);
        const otherPart = otherProperties(part);
        for (const key of otherPart ? Object.keys(value) : []) {
          if (!Object.hasOwn(properties, key)) visit(otherPart!(key) ?? ANYTHING, value[key], path, key);
        }
        for (const key in properties) if (has(key)) visit(properties[key], value[key], path, key);
      }
      if (found.size === before && (found.size === 0 || kind === "union")) report(part, value, path);
    };
    this.remembering(() => visit(this.root, value, ""), true)(value);
    return [...found.values()];
  }

  /** The keys of a value that a part forbids, each with what it takes instead. */
  #refusedKeys(part: Part, value: object): [key: string, wanted: string][] {
    const names = part.propertyNames as Part | undefined;
    const isClosed = part.additionalProperties === false || part.unevaluatedProperties === false;
    if (!isClosed && !names) return [];
    const known = part.additionalProperties === false
      ? Object.keys(part.properties ?? {})
      : declaredIn(part, this.resolve);
    const otherPart = otherProperties(part);
    const isUnknown = (key: string) => isClosed && !known.includes(key) && !otherPart?.(key);
    const isMisnamed = (key: string) => names && !this.test(names)(key);
    return Object.keys(value).filter((key) => isUnknown(key) || isMisnamed(key)).slice(0, MAX_FAULTS).map((key) => [
      key,
      isUnknown(key) ? knownNames(known) : `its name to be ${this.expected({ type: "string", ...names })}`,
    ]);
  }

  /** The members of a union that a value may be meant as, judged without looking deeper than its own properties. */
  meant(union: Part, value: unknown): Part[] {
    const possible = (union.anyOf ?? union.oneOf)!.filter((member) => this.couldBe(member, value));
    if (possible.length < 2 || !isData(value)) return possible;
    const isComplete = (part: Part) =>
      requiredIn(part).every((key) => value[key] !== undefined || part.properties?.[key]?.default !== undefined);
    const complete = possible.filter((member) => isComplete(this.resolve(member)));
    return complete.length > 0 ? complete : possible;
  }

  /** A quick look at whether a value is meant as this member of a union: by its type, and by any literal property. */
  couldBe(member: Part, value: unknown): boolean {
    const part = this.resolve(member);
    switch (kindOf(part)) {
      case "object":
        return isData(value) &&
          Object.entries(part.properties ?? {}).every(([key, { const: fixed, "~extras": extras }]) =>
            fixed === undefined || value[key] === undefined || value[key] === fixed || extras?.encode
          );
      case "array":
        return Array.isArray(value);
      case "union":
        return (part.anyOf ?? part.oneOf)!.some((inner) => this.couldBe(inner, value));
      case "intersection":
        return part.allOf!.every((inner) => this.couldBe(inner, value));
      case "any":
      case "not":
        return true;
      case "null":
        return value === null;
      case "file":
        return value instanceof File || isData(value);
      default:
        return value === null ? literalsOf(part)?.includes(null) === true : !isData(value) && !Array.isArray(value);
    }
  }

  /** Hands the library, as refinements, the checks that are Oribi's own or an adapter's. All other keywords stay. */
  #withExtras(part: Part, inPlace = true): Draft {
    const { $ref, $defs: _, format, pattern, "~extras": extras = {}, ...keywords } = part;
    const refinement = (check: Test) => ({ "~refine": [{ check, error: String }] });
    if (extras.native) return refinement(extras.native.check);
    const inner = (child: Part, keyword: string) => this.#withExtras(child, inPlace && IN_PLACE.includes(keyword));
    const schema = mapSubschemas(keywords, inner);
    const also = (other: Draft) => schema.allOf = [...schema.allOf as Draft[] ?? [], other];
    // A reference is written in place where `unevaluatedProperties` may have to see into it.
    const target = $ref && this.resolve(part);
    if (target) also(inPlace ? this.#withExtras(target) : refinement((value) => this.test(target)(value)));
    // Defaults are filled before the check, so an object that lacks one was read as another member of a union.
    const filled = extras.required?.filter((key) => part.properties?.[key]?.default !== undefined);
    if (filled?.length) also({ required: filled });
    if (extras.regExp ?? pattern) schema.pattern = extras.regExp ?? regExpOf(pattern!);
    // A format that nobody defined, such as `password`, is only a hint for documentation.
    const standard = this.strict ? STANDARD_FORMATS.get(format!) : FORMATS.get(format!)?.test;
    const own = FORMATS.has(format!) ? undefined : extras.format;
    if (own ?? standard) also(refinement((it) => typeof it !== "string" || (own?.(it) ?? standard?.(it) ?? true)));
    if (Object.keys(part.patternProperties ?? {}).every(isPattern)) return schema;
    // The library reads these patterns only as Unicode.
    const otherPart = otherProperties(part)!;
    const fits = ([key, value]: [string, unknown]) =>
      Object.hasOwn(part.properties ?? {}, key) || otherPart(key) !== undefined && this.test(otherPart(key)!)(value);
    also(refinement((value) => !isData(value) || Object.entries(value).every(fits)));
    return omit(schema, ["patternProperties", "additionalProperties"]);
  }
}
