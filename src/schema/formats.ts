import * as Standard from "typebox/format";

interface Format {
  readonly expected: string;
  test(text: string): boolean;
}

const DATE_TIME = /^(\d{4}-\d\d-\d\d)[T ]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$/i;
const EMAIL = /^[^\s@<>(),;:"[\]\\]+@[\p{L}\p{N}-]+(\.[\p{L}\p{N}-]+)+$/u;

/** The formats that every app checks. They are kept out of the validator's registry, which the whole process shares. */
export const FORMATS: ReadonlyMap<string, Format> = new Map<string, Format>([
  ["uuid", { expected: "a UUID", test: (text) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text) }],
  ["email", { expected: "an email address", test: (text) => text.length <= 254 && EMAIL.test(text) }],
  ["uri", { expected: "an absolute URI", test: (text) => !/\s/.test(text) && URL.canParse(text) }],
  ["date", { expected: "a date such as 2027-01-31", test: isDate }],
  ["date-time", { expected: "a time with its offset, such as 2027-01-31T09:30:00Z", test: isDateTime }],
]);

/** The formats of JSON Schema 2020-12, to the letter, which a strict app checks. */
export const STANDARD_FORMATS: ReadonlyMap<string, (text: string) => boolean> = new Map(Object.entries({
  "date": Standard.IsDate,
  "date-time": Standard.IsDateTime,
  "duration": Standard.IsDuration,
  "email": Standard.IsEmail,
  "hostname": Standard.IsHostname,
  "idn-email": Standard.IsIdnEmail,
  "idn-hostname": Standard.IsIdnHostname,
  "ipv4": Standard.IsIPv4,
  "ipv6": Standard.IsIPv6,
  "iri": Standard.IsIri,
  "iri-reference": Standard.IsIriReference,
  "json-pointer": Standard.IsJsonPointer,
  "regex": Standard.IsRegex,
  "relative-json-pointer": Standard.IsRelativeJsonPointer,
  "time": (text: string) => Standard.IsTime(text),
  "uri": Standard.IsUri,
  "uri-reference": Standard.IsUriReference,
  "uri-template": Standard.IsUriTemplate,
  "uuid": Standard.IsUuid,
}));

/** Reads a date as midnight UTC, or a time with its offset. A time without one would depend on the server's zone. */
export function parseDate(text: string): Date | undefined {
  return isDate(text) || isDateTime(text) ? new Date(text.toUpperCase().replace(" ", "T")) : undefined;
}

function isDate(text: string): boolean {
  // `Date` rolls 30 February over into March, which the round trip shows.
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

function isDateTime(text: string): boolean {
  return isDate(DATE_TIME.exec(text)?.[1] ?? "");
}
