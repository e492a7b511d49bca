import type { Segment } from "./table.ts";

const PREFIXES = { literal: "", param: ":", optional: "?:", glob: "*:" } as const;

export function parsePattern(path: string): Segment[] {
  checkPath(path);
  const segments = path.split("/").filter(Boolean).map(parseSegment);
  const names = namesOf(segments);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated) throw new TypeError(`the path "${formatPattern(segments)}" has "${repeated}" twice: rename one`);
  if (segments.some(({ kind }, at) => kind === "glob" && at < segments.length - 1)) {
    throw new TypeError(`the path "${formatPattern(segments)}" goes on after a glob: put the glob last`);
  }
  return segments;
}

export function checkPath(path: unknown): void {
  if (typeof path !== "string") throw new TypeError('give a path, such as "/"');
}

/** The names of the segments that capture text. */
export function namesOf(segments: readonly Segment[]): string[] {
  return segments.filter(({ kind }) => kind !== "literal").map(({ name }) => name);
}

export function formatPattern(segments: readonly Segment[]): string {
  return `/${segments.map(({ kind, name }) => PREFIXES[kind] + name).join("/")}`;
}

/** The paths that a pattern stands for, longest first. Each lacks one more of the last segments that may be absent. */
export function formsOf(segments: readonly Segment[]): Segment[][] {
  const form = segments.map((segment): Segment =>
    segment.kind === "optional" ? { ...segment, kind: "param" } : segment
  );
  const last = segments.findLastIndex(({ kind }) => kind === "optional" || kind === "glob");
  return last < 0 ? [form] : [form, ...formsOf(segments.toSpliced(last, 1))];
}

function parseSegment(text: string): Segment {
  const named = /^([?*]?):([^:?*.]+)$/.exec(text);
  if (named) return { kind: named[1] === "?" ? "optional" : named[1] === "*" ? "glob" : "param", name: named[2] };
  if (/^[:*{]|[?#]|^\.\.?$/.test(text)) {
    throw new TypeError(`"${text}" is not a path segment: write a literal, ":name", "?:name" or "*:name"`);
  }
  return { kind: "literal", name: text };
}
