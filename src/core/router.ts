import { encodeLiteral, formatPattern, formsOf, namesOf } from "./pattern.ts";
import type { Segment } from "./table.ts";

/** One of the paths that a route's pattern stands for. `names` says which segment each capture belongs to. */
export interface Match<Target> {
  readonly target: Target;
  readonly names: readonly string[];
  readonly label: string;
}

class Node<Target> {
  literals: Map<string, Node<Target>> | undefined;
  /** For segments such as `:name.json`, those with the most text first. */
  mixed: { readonly texts: readonly string[]; readonly node: Node<Target> }[] | undefined;
  param: Node<Target> | undefined;
  glob: Node<Target> | undefined;
  byVerb: Map<string, Match<Target>> | undefined;

  matchFor(verb: string): Match<Target> | undefined {
    const { byVerb } = this;
    return byVerb && (byVerb.get(verb) ?? byVerb.get(ANY_VERB) ?? (verb === "HEAD" ? byVerb.get("GET") : undefined));
  }
}

export const ANY_VERB = "*";
const NO_NODES = [] as const;

/** An escaped letter, digit, `-`, `.` or `_`. */
const NEEDLESS_ESCAPE = /%(2[de]|3\d|[46][1-9a-f]|[57][\da]|5f)/i;

/** A tree of path segments, so that the time to match does not depend on the number of routes. */
export class Router<Target> {
  readonly #root = new Node<Target>();
  /** The nodes whose paths hold only literals, which are found in one step. */
  readonly #fixed = new Map<string, Node<Target>>();
  readonly #verbs = new Set(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]);

  add(verb: string, segments: readonly Segment[], target: Target, label: string): void {
    const forms = formsOf(segments);
    // A glob also matches an empty rest, so the path without it is left free for another route to claim.
    if (segments.at(-1)?.kind === "glob") forms.splice(1, 1);
    for (const form of forms) {
      const node = form.reduce(child, this.#root);
      const byVerb = node.byVerb ??= new Map<string, Match<Target>>();
      const rival = verb === ANY_VERB ? byVerb.values().next().value : byVerb.get(verb) ?? byVerb.get(ANY_VERB);
      if (rival) {
        throw new TypeError(
          `Cannot route ${verb} ${formatPattern(form)} to both ${rival.label} and ${label}: change the path of one`,
        );
      }
      const names = namesOf(form);
      byVerb.set(verb, { target, label, names });
      if (names.length === 0) this.#fixed.set(formatPattern(form), node);
    }
    if (verb !== ANY_VERB) this.#verbs.add(verb);
  }

  /** Fills `captures` with the text of the params, still encoded. */
  find(verb: string, path: string, captures: string[]): Match<Target> | undefined {
    const fixed = this.#fixed.get(path)?.matchFor(verb);
    if (fixed) return fixed;
    const end = path[path.length - 1] === "/" ? path.length - 1 : path.length;
    return descend(this.#root, verb, path, 1, end, captures);
  }

  verbsAt(path: string): string[] {
    return [...this.#verbs].filter((verb) => this.find(verb, path, []));
  }
}

function child<Target>(
  parent: Node<Target>,
  { kind, name, joined }: Segment,
  at: number,
  form: readonly Segment[],
): Node<Target> {
  if (joined) return parent;
  if (form[at + 1]?.joined) return mixedChild(parent, form.slice(at));
  if (kind === "glob") return parent.glob ??= new Node();
  if (kind !== "literal") return parent.param ??= new Node();
  const literals = parent.literals ??= new Map();
  if (!literals.has(name)) literals.set(name, new Node());
  return literals.get(name)!;
}

function mixedChild<Target>(parent: Node<Target>, segments: readonly Segment[]): Node<Target> {
  // The text before, between and after the params.
  const texts = [""];
  for (const { kind, name } of segments.filter((_, at) => segments.slice(1, at + 1).every((it) => it.joined))) {
    if (kind === "literal") texts[texts.length - 1] = encodeLiteral(name);
    else texts.push("");
  }
  const mixed = parent.mixed ??= [];
  const known = mixed.find((other) => other.texts.join("/") === texts.join("/"));
  if (known) return known.node;
  const node = new Node<Target>();
  mixed.push({ texts, node });
  mixed.sort((one, other) => other.texts.join("").length - one.texts.join("").length);
  return node;
}

/** The params between some texts, or `undefined`. Each text is sought from the right, so `a.b.json` has the name `a.b`. */
function paramsBetween(texts: readonly string[], segment: string): string[] | undefined {
  const [first, last] = [texts[0], texts.at(-1)!];
  if (!segment.startsWith(first) || !segment.endsWith(last)) return undefined;
  let rest = segment.slice(first.length, segment.length - last.length);
  const params: string[] = [];
  for (const text of texts.slice(1, -1).reverse()) {
    const at = rest.slice(0, -1).lastIndexOf(text);
    if (at < 0) return undefined;
    params.unshift(rest.slice(at + text.length));
    rest = rest.slice(0, at);
  }
  return rest === "" ? undefined : [rest, ...params];
}

/** Tries a literal, then params with text, then a param, then a glob, and backs out of any that leads nowhere. */
function descend<Target>(
  node: Node<Target>,
  verb: string,
  path: string,
  start: number,
  end: number,
  captures: string[],
): Match<Target> | undefined {
  if (start > end) return node.matchFor(verb) ?? node.glob?.matchFor(verb);
  let stop = path.indexOf("/", start);
  if (stop < 0) stop = end;
  const text = path.slice(start, stop);

  const literal = node.literals && (node.literals.get(text) ?? encodedLiteral(node.literals, text));
  let match = literal && descend(literal, verb, path, stop + 1, end, captures);
  if (match) return match;

  for (const { texts, node: next } of node.mixed ?? NO_NODES) {
    const params = paramsBetween(texts, text);
    if (!params) continue;
    captures.push(...params);
    match = descend(next, verb, path, stop + 1, end, captures);
    if (match) return match;
    captures.length -= params.length;
  }

  if (node.param && text !== "") {
    captures.push(text);
    match = descend(node.param, verb, path, stop + 1, end, captures);
    if (match) return match;
    captures.pop();
  }

  match = node.glob?.matchFor(verb);
  if (match) captures.push(path.slice(start, end));
  return match;
}

/** Finds `café` as `caf%C3%A9`, but not `admin` as `%61dmin`, which would slip past a check of the path's text. */
function encodedLiteral<Value>(literals: Map<string, Value>, text: string): Value | undefined {
  if (!text.includes("%") || NEEDLESS_ESCAPE.test(text)) return undefined;
  try {
    return literals.get(decodeURIComponent(text));
  } catch {
    return undefined;
  }
}
