import type { Segment } from "./table.ts";

const PREFIXES = { literal: "", param: ":", optional: "?:", glob: "*:" } as const;

// A param inside a segment starts at a colon that follows punctuation. After a name, as in `rooms:search`, it is text.
const INNER_PARAM = /(?<=^|[-_.,@~+=;()]):(\p{L}[^:.,@~+=;()]*?)(?=[-_]?:|[.,@~+=;()]|$)/u;

const isGlob = ({ kind }: Segment) => kind === "glob";
const mayBeAbsent = ({ kind }: Segment) => kind === "optional" || kind === "glob";

/** Parses a path, which may continue the segments of a `base`. */
export function parsePattern(path: string, base: readonly Segment[] = []): Segment[] {
  if (typeof path !== "string") throw new TypeError('give a path, such as "/"');
  const segments = [...base];
  for (const text of path.split("/")) if (text !== "") segments.push(...parseSegment(text));
  const names = namesOf(segments);
  const repeated = names.length > 1 && names.find((name, index) => names.indexOf(name) !== index);
  if (repeated) throw new TypeError(`the path "${formatPattern(segments)}" has "${repeated}" twice: rename one`);
  const glob = segments.findIndex(isGlob);
  if (glob < 0 || glob === segments.length - 1) return segments;
  throw new TypeError(`the path "${formatPattern(segments)}" goes on after a glob: put the glob last`);
}

/** The names of the segments that capture text. */
export function namesOf(segments: readonly Segment[]): string[] {
  const names = [];
  for (const { kind, name } of segments) if (kind !== "literal") names.push(name);
  return names;
}

export function formatPattern(segments: readonly Segment[]): string {
  return joinPath(segments, ({ kind, name }) => PREFIXES[kind] + name);
}

/** Writes a path. A segment whose text is `undefined` is left out. */
export function joinPath(
  segments: readonly Segment[],
  textOf: (segment: Segment, at: number) => string | undefined,
): string {
  let path = "";
  for (const [at, segment] of segments.entries()) {
    const text = textOf(segment, at);
    if (text !== undefined) path += segment.joined ? text : `/${text}`;
  }
  return path || "/";
}

/** A literal as a URL has it. */
export function encodeLiteral(text: string): string {
  return encodeURIComponent(text).replace(/%(24|2B|2C|3A|3B|3D|40)/g, decodeURIComponent);
}

/** The paths that a pattern stands for, longest first. Each lacks one more of the last segments that may be absent. */
export function formsOf(segments: readonly Segment[]): (readonly Segment[])[] {
  const last = segments.findLastIndex(mayBeAbsent);
  if (last < 0) return [segments];
  const form = segments.map((segment): Segment =>
    segment.kind === "optional" ? { ...segment, kind: "param" } : segment
  );
  return [form, ...formsOf(segments.toSpliced(last, 1))];
}

/** Gives several joined segments for text with a param inside it. */
function parseSegment(text: string): Segment[] {
  const named = /^([?*]?):([^:?*.]+)$/.exec(text);
  if (named) return [{ kind: named[1] === "?" ? "optional" : named[1] === "*" ? "glob" : "param", name: named[2] }];
  // Literals and names take turns.
  const pieces = text.includes(":") && !text.includes("*") ? text.split(INNER_PARAM) : [text];
  if (/^[:*{]/.test(pieces[0]) || /[?#]|^\.\.?$/.test(text)) {
    throw new TypeError(`"${text}" is not a path segment: write a literal, ":name", "?:name" or "*:name"`);
  }
  return pieces.map((name, at): Segment => ({ kind: at % 2 === 0 ? "literal" : "param", name }))
    .filter(({ name }) => name !== "")
    .map((segment, at) => at === 0 ? segment : { ...segment, joined: true });
}
