import type { IssueCode } from "./invalid.ts";
import { isData, kindOf, literalsOf, membersOf, type Part } from "./part.ts";

/** The kind of fault that a value has, given that it does not fit the part. */
export function codeOf(given: Part, value: unknown, resolve: (part: Part) => Part): IssueCode {
  const leavesOf = (part: Part): Part[] => membersOf(resolve(part)).flatMap((it) => it.$ref ? leavesOf(it) : [it]);
  const members = leavesOf(given).filter((member) => member.type !== "null");
  if (members.length > 0 && members.every(literalsOf)) return "invalid_choice";
  const codes = new Set(members.map((member) => literalsOf(member) ? "invalid_type" : codeAs(member, value)));
  // In a union, the member of the value's own type is the one that was meant.
  codes.delete("invalid_type");
  return codes.size === 0 ? "invalid_type" : codes.size === 1 ? [...codes][0] : "invalid";
}

function codeAs(part: Part, value: unknown): IssueCode {
  if (part["~extras"]?.native) return part["~extras"].native.code(value);
  const type = Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
  const kind = kindOf(part);
  if (kind === "integer" ? !Number.isInteger(value) : part.type !== undefined && kind !== type) return "invalid_type";
  if (typeof value === "number") return outOfBounds(value, part) ?? "invalid";
  const [size, unit] = typeof value === "string"
    ? [[...value].length, "Length"]
    : [Object.keys(value ?? {}).length, isData(value) ? "Properties" : "Items"];
  const hasFormat = type === "string" && (part.format ?? part.pattern ?? part["~extras"]?.regExp);
  return outOfBounds(size, { minimum: part[`min${unit}`], maximum: part[`max${unit}`] }) ??
    (hasFormat ? "invalid_format" : "invalid");
}

/** `suffix` ends the name of each limit. */
export function outOfBounds(
  value: number,
  limits: Readonly<Record<string, unknown>>,
  suffix = "",
): IssueCode | undefined {
  const limit = (name: string) => limits[name + suffix] as number;
  if (value < limit("minimum") || value <= limit("exclusiveMinimum")) return "too_small";
  return value > limit("maximum") || value >= limit("exclusiveMaximum") ? "too_large" : undefined;
}
