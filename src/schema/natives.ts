import { baseName } from "../http/mod.ts";
import { outOfBounds } from "./codes.ts";
import { bounds, sizes } from "./expected.ts";
import { FORMATS, parseDate } from "./formats.ts";
import type { Native } from "./part.ts";

type Limits = Readonly<Record<string, number | undefined>>;

/** Parsing is quadratic in the digits, so their number is bounded. */
export const MAX_BIGINT_DIGITS = 4096;

export function date(limits: Limits): Native {
  const { minimumTimestamp: from, maximumTimestamp: until } = limits;
  const isWithin = within(limits, "Timestamp");
  return {
    kind: "date",
    revive: (value) => typeof value === "string" ? parseDate(value) ?? value : value,
    check: (value) => value instanceof Date && isWithin(value.getTime()),
    code: (value) => value instanceof Date ? outOfBounds(+value, limits, "Timestamp") ?? "invalid" : unread(value),
    expected: () => [`a date such as 2027-01-31, or ${FORMATS.get("date-time")!.expected}`, [
      from !== undefined && `from ${new Date(from).toJSON()}`,
      until !== undefined && `until ${new Date(until).toJSON()}`,
    ]],
  };
}

export function bigInteger(limits: Limits): Native {
  const isWithin = within(limits, "");
  return {
    kind: "bigint",
    revive(value) {
      const isDigits = typeof value === "string" && value.length <= MAX_BIGINT_DIGITS && /^-?\d+$/.test(value);
      return isDigits || Number.isSafeInteger(value) ? BigInt(value as string | number) : value;
    },
    check: (value) => typeof value === "bigint" && isWithin(value as never),
    code: (value) => typeof value === "bigint" ? outOfBounds(value as never, limits) ?? "invalid" : "invalid_type",
    expected: (value) => ["an integer", [...bounds(limits), typeof value === "number" && "written out in digits"]],
  };
}

export function bytes({ minByteLength: minimum, maxByteLength: maximum }: Limits): Native {
  const isWithin = within({ minimum, maximum }, "");
  return {
    kind: "bytes",
    revive: (value) => fromBase64(value) ?? value,
    check: (value) => value instanceof Uint8Array && isWithin(value.length),
    code: (value) => value instanceof Uint8Array ? outOfBounds(value.length, { minimum, maximum })! : unread(value),
    expected: () => ["bytes in base64", sizes(minimum, maximum, "bytes")],
  };
}

export function file(
  { minBytes, maxBytes, mediaTypes }: { minBytes?: number; maxBytes?: number; mediaTypes?: readonly string[] },
): Native {
  const fits = (type: string) => (allowed: string) =>
    allowed.endsWith("/*") ? type.startsWith(allowed.slice(0, -1)) : type === allowed;
  return {
    kind: "file",
    revive(value) {
      const { data, name = "file", type = "" } = Object(value);
      const content = typeof name === "string" && typeof type === "string" && fromBase64(data);
      return content ? new File([content], baseName(name), { type }) : value;
    },
    check: (value) =>
      value instanceof File && value.size >= (minBytes ?? 0) && value.size <= (maxBytes ?? Infinity) &&
      (mediaTypes?.some(fits(value.type.split(";")[0])) ?? true),
    code: (value) =>
      value instanceof File
        ? outOfBounds(value.size, { minimum: minBytes, maximum: maxBytes }) ?? "invalid_format"
        : "invalid_type",
    expected: () => ["a file", [...sizes(minBytes, maxBytes, "bytes"), mediaTypes?.join(" or ")]],
  };
}

const unread = (value: unknown) => typeof value === "string" ? "invalid_format" : "invalid_type";

/** Works on big integers too. `suffix` ends the name of each limit. */
function within(limits: Limits, suffix: string): (value: number) => boolean {
  const [least = -Infinity, most = Infinity, above = -Infinity, below = Infinity, step] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
  ].map((name) => limits[name + suffix]);
  return (value) => value >= least && value <= most && value > above && value < below && !(step && value % step);
}

function fromBase64(value: unknown): Uint8Array<ArrayBuffer> | undefined {
  try {
    return typeof value === "string" ? Uint8Array.fromBase64(value) : undefined;
  } catch {
    return undefined;
  }
}
