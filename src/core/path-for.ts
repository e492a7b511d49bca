import { toJson } from "../http/mod.ts";
import { schemaOf } from "../schema/mod.ts";
import { encodeLiteral, joinPath } from "./pattern.ts";
import type { ActionInfo, ParamInfo, Segment } from "./table.ts";

type ValueOf = (input: ParamInfo) => unknown;

// Any other stays escaped: the router ignores a last one, and a first one could make `//host`, which is another site.
const SEPARATING_SLASH = /(?<!^|%2F)%2F(?!$)/g;

/**
 * The path and query that reach an action with these values. A required segment without a value is left out. The inputs
 * that go into the path are added to `placed`.
 */
export function buildPath(action: ActionInfo, valueOf: ValueOf, placed: Set<ParamInfo> = new Set()): string {
  const { segments } = action;
  let skipped = false;
  const path = joinPath(segments, (segment, at) => {
    const input = inputFor(action, segment);
    if (!input) return encodeLiteral(segment.name);
    const value = valueOf(input);
    if (value === undefined || value === null || (segment.kind === "glob" && value === "")) {
      return void (skipped = true);
    }
    // After an absent segment, a later one would be taken for it, so the query carries that one.
    if (skipped && segment.kind !== "param") return undefined;
    placed.add(input);
    const text = paramTexts(input, value).map(encode).join(",");
    if (segment.kind === "glob") return text.replace(SEPARATING_SLASH, "/");
    // In `:from-:to`, a dash in the second value would be taken for the one between the two.
    const separator = segment.joined && segments[at - 1].joined ? segments[at - 1].name.at(-1)! : undefined;
    return separator ? text.replaceAll(separator, `%${separator.charCodeAt(0).toString(16).toUpperCase()}`) : text;
  });
  const fields = action.inputs
    .filter((input) => (input.in === "query" || input.in === "path") && !placed.has(input))
    .flatMap((input) => queryField(input, valueOf(input)));
  return `${path}${fields.length ? "?" : ""}${fields.join("&")}`;
}

/** True for the values that a URL drops or resolves, so that its path would name another route. */
export function isUnfitForPath(segment: Segment, text: string): boolean {
  return segment.kind === "glob" ? /(^|\/)\.\.?(\/|$)/.test(text) : text === "" || text === "." || text === "..";
}

export function inputFor(action: ActionInfo, { kind, name }: Segment): ParamInfo | undefined {
  return kind === "literal" ? undefined : action.inputs.find((input) => input.in === "path" && input.name === name);
}

/** The URL of a method, by the route of it that takes the most of the arguments into its path. */
export function pathFor(routes: readonly ActionInfo[], args: Readonly<Record<string, unknown>>): string {
  const given = (input: ParamInfo | undefined) => input && Object.hasOwn(args, input.key) ? args[input.key] : undefined;
  const lacking = (route: ActionInfo) =>
    route.segments.find((segment) => segment.kind === "param" && given(inputFor(route, segment)) == null);
  const used = (route: ActionInfo) =>
    route.segments.filter((segment) => given(inputFor(route, segment)) != null).length;
  const [route = routes[0]] = routes.filter((route) => !lacking(route)).sort((one, other) => used(other) - used(one));

  const failure = `Cannot build a path for ${route.controller.className}.${route.name}`;
  if (lacking(route)) throw new TypeError(`${failure}: "${lacking(route)!.name}" is missing`);
  const unknown = Object.keys(args).find((key) => !route.inputs.some((input) => input.key === key));
  if (unknown) throw new TypeError(`${failure}: it has no param "${unknown}"`);

  const valueOf: ValueOf = (input) =>
    given(input) == null ? undefined : schemaOf(input.schema).encodeArgument(given(input));
  for (const segment of route.segments) {
    const input = inputFor(route, segment);
    const text = input && given(input) != null ? paramText(input, valueOf(input)) : undefined;
    if (text !== undefined && isUnfitForPath(segment, text)) {
      throw new TypeError(`${failure}: a URL cannot carry "${text}" as "${segment.name}"`);
    }
  }
  return buildPath(route, valueOf);
}

function queryField(input: ParamInfo, value: unknown): string[] {
  if (value === undefined || value === null) return [];
  return [`${encode(input.name)}=${paramTexts(input, value).map(encode).join(",")}`];
}

function encode(text: string): string {
  return encodeURIComponent(text.toWellFormed());
}

/** A value as the text of a header or a form field. */
export function paramText(input: ParamInfo, value: unknown): string {
  return typeof value === "string" ? value : paramTexts(input, value).join(",");
}

/** A value as text, or a list as the text of each item. */
function paramTexts({ options: { radix, trueValue } }: ParamInfo, value: unknown): string[] {
  return (Array.isArray(value) ? value : [value]).map((item) => {
    if (typeof item === "number" || typeof item === "bigint") return item.toString(radix);
    if (typeof item === "boolean" && trueValue !== undefined) return item ? trueValue : `not-${trueValue}`;
    if (item instanceof Date) return item.toISOString();
    if (item instanceof Uint8Array) return item.toBase64();
    return typeof item === "object" ? toJson(item) : String(item);
  });
}
