import { type Fields, parseIfJson } from "../http/mod.ts";
import { convertRaw, FormReader, isBlank, type Raw } from "./form.ts";
import { Invalid } from "./invalid.ts";
import { MAX_BIGINT_DIGITS } from "./natives.ts";
import { kindOf, literalsOf, membersOf, type Part } from "./part.ts";
import type { Schema } from "./schema.ts";
import { Shaper } from "./shape.ts";
import type { ParamOptions } from "./t.ts";
import { ANNOTATIONS, hasOnly } from "./walk.ts";

/** Reads text as its schema says. Text that it cannot read comes back as it is, for the check to refuse. */
type Convert = (text: string) => unknown;

const TRUE = ["true", "1", "on", "yes"];
const FALSE = ["false", "0", "off", "no"];
const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz";
const DECIMAL = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i;

const fold = (text: string) => text.trim().toLowerCase();
const unchanged: Convert = (text) => text;
const readNumber: Convert = (text) => DECIMAL.test(text) ? Number(text) : text;
const readBoolean: Convert = (text) => TRUE.includes(fold(text)) || (FALSE.includes(fold(text)) ? false : text);
/** People type the `+` of an offset into a query, where it reads as a space. */
const restorePlus: Convert = (text) => text.replace(/(:\d\d(?:\.\d+)?) (\d\d:\d\d)$/, "$1+$2");

/** Reads the text of a param, a plain body or a form, led by its JSON Schema alone. */
export class TextReader {
  /** Turns one text into JSON, without checking it. */
  readonly convert: Convert;
  /** The same for the items of a list. It is `undefined` if the schema takes no list. */
  readonly convertList: ((items: readonly Raw[]) => unknown) | undefined;
  /** True for a plain string, which any text fits as it is. */
  readonly takesAnyText: boolean;
  /** True if a query may hold more of the value than one text: for a list, an object or a checkbox. */
  readonly spansFields: boolean;
  #formReader: FormReader | undefined;

  constructor(
    private readonly schema: Schema,
    private readonly jsonDepth: number,
    private readonly options: ParamOptions = {},
    private readonly required = schema.required,
  ) {
    const { root } = schema.validator;
    this.convert = options.convert ? guarded(options.convert) : this.#one(root);
    this.convertList = options.convert ? undefined : this.#list(root);
    this.spansFields = schema.kinds.some((kind) => /^(array|object|intersection|boolean)$/.test(kind));
    this.takesAnyText = !options.convert && !schema.adapter.decodesAbsent && root.type === "string" &&
      hasOnly(root, ["type", ...ANNOTATIONS]);
  }

  /** Gives the decoded value, what stands in for an absent one, or `Invalid`. */
  read(raw: Raw | undefined): unknown {
    if (this.takesAnyText && typeof raw === "string") return raw;
    if (raw === undefined || (raw === "" && this.#blankIsAbsent)) return this.schema.absent(this.required);
    const value = convertRaw(this.convert, raw);
    const decoded = value instanceof Invalid ? value : this.schema.decode(value);
    const { radix } = this.options;
    if (!(decoded instanceof Invalid) || !radix || kindOf(this.schema.validator.root) === "union") return decoded;
    return new Invalid(decoded.faults.map((fault) => ({ ...fault, message: `${fault.message} in base ${radix}` })));
  }

  readList(items: readonly Raw[] | undefined): unknown {
    if (items === undefined || (isBlank(items) && this.#blankIsAbsent)) return this.schema.absent(this.required);
    return this.schema.decode(this.convertList!(isBlank(items) ? [] : items));
  }

  /** Reads a form as the object that the schema describes, each field as a param would be. */
  readForm(form: Fields, params: readonly string[]): unknown {
    return this.schema.decode(this.#form.body(form, params));
  }

  /** The JSON of a param that is more than the text under its name, as `ids[]=1` is. Otherwise `undefined`. */
  convertFields(fields: Fields, name: string, params: readonly string[]): unknown {
    return this.options.convert ? undefined : this.#form.param(fields, name, params);
  }

  #one(given: Part): Convert {
    const part = this.schema.validator.resolve(given);
    const { radix = 10, trueValue } = this.options;
    const [kind, literals] = [kindOf(part), literalsOf(part)];
    if (literals && radix === 10) return literalReader(literals);
    switch (kind) {
      case "integer":
        return integerReader(radix, (text) => (radix === 10 ? Number(text) : parseInt(text, radix)) || 0);
      case "bigint":
        return integerReader(radix, (text) => parseBigInt(text.trim(), radix));
      case "number":
        return readNumber;
      case "boolean":
        return trueValue === undefined ? readBoolean : (text) => fold(text) === fold(trueValue);
      case "bytes":
        // A `+` that was typed into a query reads as a space, which base64 would skip.
        return (text) => text.replaceAll(" ", "+");
      case "union":
        if (part.anyOf?.length === 1) return this.#one(part.anyOf[0]);
        return this.#firstFit(membersOf(part), (member) => this.#one(member), this.#misfit(part));
      case "object":
      case "intersection":
      case "array":
        return (text) => parseIfJson(text, this.jsonDepth, false);
      default:
        return literals ? literalReader(literals) : part.format === "date-time" ? restorePlus : unchanged;
    }
  }

  #list(part: Part): ((items: readonly Raw[]) => unknown) | undefined {
    const { resolve } = this.schema.validator;
    const members = membersOf(resolve(part)).map(resolve);
    const list = members.find((member) => kindOf(member) === "array");
    if (!list) return undefined;
    const [first, rest] = [list.prefixItems?.map((item) => this.#one(item)), this.#one(list.items ?? {})];
    const convertAll = (items: readonly Raw[]) => items.map((item, at) => convertRaw(first?.[at] ?? rest, item));
    if (members.length === 1) return convertAll;
    // A lone value goes to a member that is written before the list, and to one after it if the list refuses it.
    const asList: Convert = (text) => convertAll([text]);
    const lone = this.#firstFit(members, (member) => member === list ? asList : this.#one(member), asList, []);
    return (items) => items.length === 1 && typeof items[0] === "string" ? lone(items[0]) : convertAll(items);
  }

  /** Reads text that no member of a union takes. A number out of bounds is still a number, and is refused as one. */
  #misfit(union: Part): Convert {
    const [only, ...others] = membersOf(union).filter(({ type }) => type !== "null");
    return others.length === 0 && /^(number|integer)$/.test(String(only?.type)) ? this.#one(only) : unchanged;
  }

  /** Reads text as the first member that then takes it, unless it is one of the `literals` exactly. */
  #firstFit(
    members: Part[],
    converterFor: (member: Part) => Convert,
    otherwise: Convert,
    literals = members.flatMap((member) => literalsOf(member) ?? []),
  ): Convert {
    const { validator } = this.schema;
    const shaper = new Shaper(validator, "input");
    const readers = members.map((member) => ({ member, convert: converterFor(member), shape: shaper.plan(member) }));
    return (text) => {
      if (literals.includes(text)) return text;
      for (const { member, convert, shape } of readers) {
        const value = convert(text);
        if (validator.test(member)(shape ? shape(value) : value)) return value;
      }
      return otherwise(text);
    };
  }

  get #blankIsAbsent(): boolean {
    return !this.required && !this.#form.takesEmptyText(this.schema.validator.root);
  }

  get #form(): FormReader {
    return this.#formReader ??= new FormReader(this.schema, this.jsonDepth, (part) => ({
      one: this.#one(part),
      list: this.#list(part),
    }));
  }
}

function integerReader(radix: number, parse: (text: string) => unknown): Convert {
  const pattern = new RegExp(`^\\s*[+-]?[${DIGITS.slice(0, radix)}]{1,${MAX_BIGINT_DIGITS}}\\s*$`, "i");
  return (text) => pattern.test(text) ? parse(text) : text;
}

function parseBigInt(text: string, radix: number): bigint {
  if (radix === 10) return BigInt(text);
  const digits = Array.from(text.replace(/^[+-]/, ""), (digit) => BigInt(parseInt(digit, radix)));
  const size = digits.reduce((sum, digit) => sum * BigInt(radix) + digit);
  return text[0] === "-" ? -size : size;
}

/** Letter case tells apart only two literals that differ in nothing else. */
function literalReader(literals: readonly unknown[]): Convert {
  const byText = new Map(literals.toReversed().map((it) => [typeof it === "string" ? fold(it) : it, it]));
  return (text) =>
    literals.includes(text)
      ? text
      : byText.get(fold(text)) ?? [readNumber(text), readBoolean(text)].find((it) => byText.has(it)) ?? text;
}

function guarded(convert: Convert): Convert {
  return (text) => {
    try {
      const value = convert(text);
      return value === undefined ? Invalid.because("Expected text in the form that this param takes") : value;
    } catch (error) {
      return Invalid.because(error instanceof Error ? error.message : String(error));
    }
  };
}
